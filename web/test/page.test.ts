import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { test } from "node:test";
import { recordTidyingAgent } from "./agent";
import { button, choose, drop, field, open, region, result, rows, run, shows, tab } from "./driving";
import { awkward, everything } from "./harness";
import "./advice.test";
import "./format.test";
import "./json.test";

test("one click masks a value in the export and in the views", async (t) => {
  const stray = "q7Zk2Vw9Xb4Lm8Rt1Yc6Hn3Jd5Fs0Gp";
  const { page } = await open(t, "--target", everything);
  await choose(page, "tools", "echo");
  await field(page, "message").fill(stray);
  await run(page);
  await shows(result(page), `Echo: ${stray}`);

  await button(page, "Export recording").click();
  const dialog = page.getByRole("dialog");
  await shows(dialog, "params.arguments.message");
  await button(dialog, "Mask").click();
  await shows(dialog, "(1 custom)");
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  assert.ok(!readFileSync(await download.path(), "utf8").includes(stray));
  await shows(result(page), "Echo: [redacted:custom:");
});

test("call, answer, export, stop the server, and replay the download", async (t) => {
  const { page, server } = await open(t, "--target", everything, "--root", "file:///tmp");
  await choose(page, "tools", "get-sum");
  await field(page, "a").fill("2");
  await field(page, "b").fill("3");
  await run(page);
  await shows(result(page), "The sum of 2 and 3 is 5.");

  await choose(page, "tools", "trigger-elicitation-request");
  await run(page);
  await field(page.getByRole("dialog"), "name").fill("Ada");
  await button(page, "Accept").click();
  await shows(result(page), "Name: Ada");

  await button(page, "Export recording").click();
  await shows(page.getByRole("dialog"), "Arguments and results are included");
  await shows(page.getByRole("dialog"), /nothing was masked|credentials? masked/);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  const recording = readFileSync(await download.path(), "utf8");
  await server.stop();
  await shows(page, "The inspector has stopped");

  const { page: replay } = await open(t);
  await shows(replay, "Nothing to inspect yet");
  await drop(replay, { "saved.jsonl": recording });
  await choose(replay, "tools", "get-sum");
  await field(replay, "a").fill("2");
  await field(replay, "b").fill("4");
  await run(replay);
  await shows(result(replay), "is not in the recording with these arguments");
  await button(replay, "Load into the form").click();
  await replay.waitForFunction(() => [...document.querySelectorAll("input")].some((input) => input.value === "3"));
  await run(replay);
  await shows(result(replay), "The sum of 2 and 3 is 5.");

  await tab(replay, "History");
  await rows(replay, "History").filter({ hasText: "trigger-elicitation-request" }).click();
  await shows(result(replay), "Name: Ada");
});

test("a form sends what was entered, digit for digit, and nothing else", async (t) => {
  const { page } = await open(t, "--target", awkward);
  await field(page, "id").fill("9007199254740993");
  await field(page, "price").fill("1.10");
  await page.getByTitle("Send null for note").click();
  await page.getByTitle('Send "" for label').click();
  await field(page, "colour").selectOption("green");
  await page.getByTitle("Add an item to tags").click();
  await field(page, "[0]").fill("00123");
  await field(page, "m").check();
  await field(page, "city").fill("Oslo");
  await field(page, "anything").fill('{"a":');
  await run(page);
  await shows(page, "This cannot be sent");
  assert.equal(await field(page, "anything").inputValue(), '{"a":');
  await field(page, "anything").fill("[1e3]");
  await run(page);
  const sent =
    '{"id":9007199254740993,"price":1.10,"note":null,"label":"","colour":"green","tags":["00123"],"sizes":["m"],"address":{"city":"Oslo"},"anything":[1e3]}';
  await shows(result(page), `"arguments":${sent}`);

  await button(page, "Copy command").click();
  await shows(page, "Copied");
  assert.ok((await page.evaluate(() => navigator.clipboard.readText())).endsWith(` shapes --args '${sent}'`));
  await button(page, "JSON").click();
  assert.match(await field(page, "Arguments as JSON").inputValue(), /"id": 9007199254740993,\s+"price": 1\.10/);

  await choose(page, "tools", "pay");
  await field(page, "Kind of arguments").selectOption("Bank");
  await field(page, "iban").fill("NO93");
  await run(page);
  await shows(result(page), '"arguments":{"by":"bank","iban":"NO93"}');
});

test("a bad call is sent only on purpose, and history marks a masked value", async (t) => {
  const { page } = await open(t, "--target", awkward);
  await field(page, "password").fill("correct-horse-battery");
  await field(page, "label").fill("kept");
  await run(page);
  await shows(page, "id is required");
  await shows(result(page), "No result yet");
  await button(page, /Send anyway/).click();
  await shows(result(page), "correct-horse-battery");
  await button(page, "Clear").click();

  await tab(page, "History");
  await rows(page, "History").filter({ hasText: "shapes" }).click();
  await shows(page, "password was masked in the log");
  assert.match(await field(page, "password").inputValue(), /^\[redacted:/);
  assert.equal(await field(page, "label").inputValue(), "kept");
});

test("a server's content stays text, and is checked against outputSchema", async (t) => {
  const { page } = await open(t, "--target", awkward);
  await choose(page, "tools", "markup");
  await run(page);
  await shows(result(page), "<img src=x onerror=alert(1)>");
  await shows(result(page), "does not match the tool's outputSchema");
  assert.equal(await result(page).locator(".tree").innerText(), "b: 1.10\n2: 0\ntotal: 9007199254740993");
  assert.equal(await page.locator('main img, main b, a[href^="javascript"]').count(), 0);

  await choose(page, "tools", "visit");
  await field(page, "url").fill("javascript:alert(1)");
  await run(page);
  await shows(page, "Only http and https addresses are opened");
  assert.ok(await button(page, "Open and accept").isDisabled());
  await button(page, "Decline").click();
  await shows(result(page), "you chose to decline");
});

test("a reload keeps the view, the form, the result and a running call", async (t) => {
  const { page } = await open(t, "--target", awkward);
  await field(page, "id").fill("7");
  await run(page);
  await shows(result(page), '{"id":7}');
  await choose(page, "tools", "stall");
  await run(page);
  await shows(result(page), "1 of 4");
  assert.match(page.url(), /:\d+\/#\/targets\/awkward\/tools\/stall$/);
  await page.reload();
  await shows(result(page), "1 of 4");
  await button(page, "Cancel").click();
  await shows(result(page), "The call was cancelled");
  await shows(rows(page, "Wire"), "notifications/cancelled");
  await choose(page, "tools", "shapes");
  await shows(result(page), '{"id":7}');
  assert.equal(await field(page, "id").inputValue(), "7");
});

test("the wire links, marks and filters frames; a dead server can be started again", async (t) => {
  const { page } = await open(t, "--target", awkward);
  await choose(page, "tools", "exit");
  await run(page);
  await shows(page.getByRole("alert"), "exited with code 3");
  await button(page, "Try again").click();
  await button(page, "Disconnect").waitFor();
  await tab(page, "Logs");
  await shows(rows(page, "Logs"), "listening on stdio");

  await tab(page, "Wire");
  await shows(rows(page, "Wire").filter({ hasText: "Awkward server starting" }), "malformed");
  await field(page, "Filter wire").fill("outcome:nonsense");
  await shows(page.getByRole("alert"), "nonsense");
  await field(page, "Filter wire").fill("method:initialize dir:sent");
  await shows(page, /^2 frames$/);
  await rows(page, "Wire").first().click();
  await button(page, "Go to response").click();
  await shows(region(page, "Frame"), '"awkward"');
});

test("a long wire follows, pauses when scrolled back, and goes to a linked frame", async (t) => {
  const { page } = await open(t, "--target", awkward);
  await choose(page, "tools", "chatter");
  await run(page);
  await shows(rows(page, "Wire"), "that was all");
  await tab(page, "Wire");
  await rows(page, "Wire").filter({ hasText: "that was all" }).click();
  await button(page, "Go to request").click();
  const chosen = page.getByRole("option", { selected: true });
  await shows(chosen, "chatter");
  assert.notEqual(await chosen.evaluate((row) => getComputedStyle(row).backgroundColor), "rgba(0, 0, 0, 0)");
  await rows(page, "Wire")
    .filter({ hasText: /line 0$/ })
    .waitFor();
  assert.ok((await rows(page, "Wire").count()) < 50);
  await button(page, "Close frame").click();
  await shows(rows(page, "Wire"), "that was all");
  await page.getByRole("listbox", { name: "Wire" }).hover();
  await page.mouse.wheel(0, -5000);
  await button(page, "Follow").click();
  await shows(rows(page, "Wire"), "that was all");
});

test("prompts complete, templates expand, and subscriptions reach the logs", async (t) => {
  const { page } = await open(t, "--demo");
  await tab(page, "Prompts");
  await field(page, "tone").fill("fo");
  await shows(rows(page, "Completions"), "formal");
  await field(page, "id").fill("ord_7f3a91c2");
  await run(page);
  await shows(result(page), "Write a short reply");

  await tab(page, "Resources");
  await choose(page, "resources", "orders/");
  await field(page, "id").fill("ord_7f3a91c2");
  await shows(page, "Reads shop://orders/ord_7f3a91c2");
  await button(page, "Subscribe").click();
  await button(page, "Unsubscribe").waitFor();
  await tab(page, "Tools");
  await choose(page, "tools", "refund_order");
  await field(page, "id").fill("ord_7f3a91c2");
  await run(page);
  await button(page.getByRole("dialog"), "true").click();
  await button(page, "Accept").click();
  await shows(result(page), '"refunded"');
  await tab(page, "Logs");
  await shows(rows(page, "Logs"), "shop://orders/ord_7f3a91c2");
});

test("a call's question that was put aside comes back before a request for roots", async (t) => {
  const { page } = await open(t);
  await button(page, "Add a target").click();
  await field(page, "Command").fill(everything);
  await page.keyboard.press("Enter");
  await shows(page, "asks for your roots");
  await choose(page, "tools", "trigger-sampling-request");
  await field(page, "prompt").fill("What is the time?");
  await run(page);
  await shows(page.getByRole("dialog"), "What is the time?");
  await page.keyboard.press("Escape");
  await button(page, "Answer").click();
  await shows(page.getByRole("dialog"), "What is the time?");
});

test("a target is added from the page, and its roots and sampling are answered", async (t) => {
  const { page } = await open(t);
  await button(page, "Add a target").click();
  await field(page, "Command").fill(everything);
  await page.keyboard.press("Enter");
  await button(page, "Answer").click();
  await page.getByLabel("Folders that the server may work in").fill("/tmp/my project");
  await button(page, "Send").click();
  await shows(rows(page, "Wire"), "file:///tmp/my%20project");

  await choose(page, "tools", "trigger-sampling-request");
  await field(page, "prompt").fill("What is the time?");
  await run(page);
  await shows(page.getByRole("dialog"), "What is the time?");
  await page.getByLabel("Your answer").fill("Half past nine");
  await button(page, "Send").click();
  await shows(result(page), "Half past nine");

  await choose(page, "tools", "get-tiny-image");
  await run(page);
  await page.waitForFunction(() => document.querySelector<HTMLImageElement>("main img")?.naturalWidth);
  await tab(page, "Wire");
  // Rows come and go as the list finds its size, so both are measured at one moment.
  await page.waitForFunction(() => {
    const list = document.querySelector('[role="listbox"][aria-label="Wire"]');
    const row = list?.querySelector('[role="option"]');
    return list && row && list.clientHeight / row.clientHeight >= 25;
  });
});

test("without its token the page says what to do, and takes the printed address", async (t) => {
  const { page, server } = await open(t, "--demo");
  await rows(page, "tools").first().waitFor();
  assert.deepEqual(await page.context().cookies(), []);
  await page.evaluate(() => localStorage.clear());
  await page.reload();
  await shows(page, "This page needs its token");
  await field(page, "Address or token").fill(server.url);
  await button(page, "Continue").click();
  await rows(page, "tools").first().waitFor();
});

test("an agent's timeline plays, jumps to its blocked step, and leads from an output to the next input", async (t) => {
  const { dir, recording } = await recordTidyingAgent();
  t.after(() => rmSync(dir, { recursive: true }));
  const { page } = await open(t, "--target", `recording:${recording}`);
  const step = region(page, "Step");
  await tab(page, "Timeline");
  await shows(region(page, "Scope"), "summary.txt");

  await button(page, "16×").click();
  await button(page, "Play (Space)").click();
  await shows(step, "Step 7");
  await button(page, "Play (Space)").waitFor();

  await page.keyboard.press("n");
  await shows(step, "watch-changes");
  await page.keyboard.press("n");
  await shows(step, "Payroll files are changed by people");
  await shows(step, "by the policy, at the time");

  await step.getByRole("link", { name: "step 2" }).click();
  await shows(step, "search_files");
  await rows(page, "Steps").nth(2).locator("path.lit").first().waitFor({ state: "attached" });
  await step.getByRole("link", { name: "step 3" }).click();
  await shows(step, "inv_8f3a91c2");
  await page.keyboard.press("ArrowRight");
  await shows(step, "april-invoices.csv");
  await page.reload();
  await page.getByRole("option", { selected: true }).filter({ hasText: "read_text_file" }).waitFor();
  await page.keyboard.press("ArrowUp");
  await shows(step, "inv_8f3a91c2");
  await page.keyboard.press("ArrowRight");
  await shows(step, "april-invoices.csv");

  await field(page, "Filter steps").fill("decision:blocked");
  await shows(page, "1 step");
  await button(page, "Steps").click();
  const [saved] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  const { steps } = JSON.parse(readFileSync(await saved.path(), "utf8")) as { steps: { step: number; reasons: string[] }[] };
  assert.deepEqual(
    steps.map(({ step, reasons }) => [step, reasons]),
    [[6, ["keep-payroll"]]],
  );

  await step.getByRole("link", { name: /^request/ }).click();
  await shows(region(page, "Frame"), "april-invoices.csv");
});
