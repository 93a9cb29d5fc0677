import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { button, choose, field, open, region, result, rows, run, shows, tab } from "./driving";
import { copyTidier, newLibrary, signIn, startHeldAgent } from "./libraries";

const tabs = (page: Page) => page.getByRole("navigation", { name: "Views" }).getByRole("link");

test("a held call comes to the board live, and is approved or denied there", async (t) => {
  const { dir, library } = newLibrary();
  const { page } = await open(t, "--library", library);
  await tab(page, "Approvals");
  await shows(page, "Nothing is waiting");

  const agent = await startHeldAgent(t, dir);
  const [yes, no] = [join(dir, "yes.txt"), join(dir, "no.txt")];
  const approved = agent.use("write_file", `{"path":${JSON.stringify(yes)},"content":"<b>hello</b>","order":9007199254740993}`);
  await shows(region(page, "Waiting"), "9007199254740993");
  await shows(region(page, "Waiting"), "<b>hello</b>");
  assert.equal(existsSync(yes), false);
  await page.getByRole("link", { name: "See step 1" }).click();
  await shows(region(page, "Step"), /^held$/);
  await button(page, "Go to the board").click();
  await button(page, "Approve…").click();
  await page.getByLabel("Reason").fill("Asked for in the ticket");
  await button(page, "Approve").click();
  assert.match(await approved, /Successfully wrote/);
  assert.equal(readFileSync(yes, "utf8"), "<b>hello</b>");
  await shows(rows(page, "History").filter({ hasText: "approved" }), "Asked for in the ticket");

  const denied = agent.use("write_file", { path: no, content: "" });
  await shows(region(page, "Waiting"), "no.txt");
  await button(page, "Deny…").click();
  await page.getByLabel("Reason").fill("Not that file");
  await page.keyboard.press("Enter");
  assert.match(await denied, /Not that file/);
  assert.equal(existsSync(no), false);
  await shows(page, /^2 approvals$/);
  await shows(page, "Nothing is waiting");

  await page.getByRole("navigation", { name: "Past calls" }).getByRole("link", { name: "Not observed" }).click();
  await shows(rows(page, "Not observed").filter({ hasText: "tidier" }), "write_file");
});

test("an alert leads to its step, and on to the session's wire and catalog", async (t) => {
  const { page } = await open(t, "--library", newLibrary().library);
  await shows(region(page, "Do next"), "write_file at step 6");
  await tab(page, "Alerts");
  await field(page, "Status").selectOption("Blocked call");
  await shows(page, /^1 alert$/);
  assert.match(page.url(), /#\/library\/alerts\?filter=decision:blocked$/);
  await rows(page, "Alerts").filter({ hasText: "keep-payroll" }).click();
  assert.match(page.url(), /#\/library\/sessions\/\w+\/timeline\/6$/);
  await page.reload();
  await shows(region(page, "Step"), "Payroll files are changed by people");

  await region(page, "Step")
    .getByRole("link", { name: /^request/ })
    .click();
  await shows(region(page, "Frame"), "payroll.csv");
  await tab(page, "Tools");
  await choose(page, "tools", "list_allowed_directories");
  await run(page);
  await shows(result(page), "Allowed directories");

  await button(page, "Export recording").click();
  await shows(page.getByRole("dialog"), /\d+ frames/);
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  assert.match(readFileSync(await download.path(), "utf8"), /keep-payroll/);
});

test("a viewer is shown no payload, and nothing that would be refused", async (t) => {
  const { dir, library, access, addUser } = newLibrary();
  const token = addUser("ana", "viewer");
  void (await startHeldAgent(t, dir)).use("write_file", { path: join(dir, "plan.txt"), content: "inv_8f3a91c2" });
  const { page } = await open(t, "--library", library, "--access", access);
  await field(page, "Address or token").waitFor();
  const received: Promise<string>[] = [];
  const refused: string[] = [];
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => received.push(Promise.resolve(String(payload)))));
  page.on("response", (response) => {
    received.push(response.text().catch(() => ""));
    if (!response.ok()) refused.push(response.url());
  });
  await signIn(page, token);

  const landmarks = {
    Dashboard: "keep-payroll",
    Approvals: "Arguments are not shown to a viewer",
    Priorities: "1 call was blocked or denied",
    Alerts: "watch-changes",
    Sharing: "Credentials masked",
    "Auth posture": "stdio",
    Sample: "Top session",
    Runs: "2 runs",
    Sessions: "2 sessions",
  };
  for (const [name, landmark] of Object.entries(landmarks)) {
    await tab(page, name);
    await shows(page.getByRole("main"), landmark);
    assert.equal(
      await button(page, /Approve|Deny|Add target/)
        .or(page.getByText("Change", { exact: true }))
        .count(),
      0,
    );
  }
  assert.equal(await tabs(page).count(), 9);
  await rows(page, "Sessions").filter({ hasText: "tidier" }).click();
  await rows(page, "Steps").filter({ hasText: "keep-payroll" }).click();
  await shows(region(page, "Step"), "need the investigator role");
  assert.equal(await tabs(page).count(), 2);
  assert.equal(await button(page, /Export|Share/).count(), 0);

  await page.goto(page.url().replace("timeline", "wire"));
  await rows(page, "Steps").first().waitFor();
  await page.goto(page.url().replace(/#.*/, "#/library/recollection?q=payroll"));
  await shows(page, "Search needs the investigator role");
  await page.goto(page.url().replace(/#.*/, "#/targets/demo/tools"));
  await region(page, "Do next").waitFor();

  const all = (await Promise.all(received)).join("\n");
  assert.match(all, /keep-payroll/);
  assert.doesNotMatch(all, /inv_8f3a91c2|payroll\.csv|plan\.txt/);
  assert.deepEqual(refused, []);
});

test("an admin shares a session, and the investigator then finds it by a question", async (t) => {
  const { library, access, addUser } = newLibrary();
  const [admin, investigator] = [addUser("chloe", "admin"), addUser("ben", "investigator")];
  const { page, server } = await open(t, "--library", library, "--access", access);
  await signIn(page, investigator);
  await shows(page, "No sessions for you yet");
  await button(page, "Sign out").click();

  await signIn(page, admin);
  await tab(page, "Sharing");
  await rows(page, "Sharing matrix").filter({ hasText: "tidier" }).click();
  await page.getByRole("radio", { name: /^shared/i }).check();
  await button(page, "Save").click();
  await shows(page.getByRole("dialog"), "name at least one user");
  await button(page, /^ben/).click();
  await button(page, "Save").click();
  await shows(rows(page, "Sharing matrix"), "ben");

  await page.goto(`${server.url}?token=${investigator}`);
  await tab(page, "Search");
  await field(page, "Question").fill('who read the "march" invoices (*.csv)?');
  await page.keyboard.press("Enter");
  await page
    .getByRole("link", { name: "Step 3" })
    .filter({ has: page.locator("mark", { hasText: "march" }) })
    .click();
  await shows(region(page, "Step"), "inv_8f3a91c2");
});

test("a long inventory follows its folder, is filtered, and works by keyboard", async (t) => {
  const { library } = newLibrary();
  for (let n = 1; n <= 300; n++) {
    const agent = n % 100 ? `agent-${n}` : "night shift";
    copyTidier(library, String(n), { agent, recordedAtMs: Date.UTC(2026, 0, 1, 12) - n * 86_400_000 });
  }
  const { page } = await open(t, "--library", library);
  await region(page, "Do next").waitFor();
  await page.keyboard.press("3");
  await shows(page, /^301 sessions$/);
  assert.ok((await rows(page, "Sessions").count()) < 40);
  await page.keyboard.press("End");
  await shows(page.getByRole("option", { selected: true }), "night shift");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "agent-299" }).waitFor();
  await page.goBack();
  await shows(page.getByRole("option", { selected: true }), "agent-299");

  await field(page, "Agent").selectOption("night shift");
  await shows(page, /^3 sessions$/);
  await field(page, "Time").selectOption("Between dates…");
  await field(page, "First day").fill("2025-06-01");
  await button(page, "Apply").click();
  await shows(page, /^2 sessions$/);
  assert.equal(await field(page, "Filter sessions").inputValue(), 'agent:"night shift" since:2025-06-01');
  rmSync(join(library, "100.jsonl"));
  await shows(page, /^1 session$/);
  await field(page, "Filter sessions").fill("verdict:nonsense");
  await shows(page.getByRole("alert"), "choose from review, watch, stable");

  writeFileSync(join(library, "notes.jsonl"), "not a recording\n");
  await button(page, "List them").click();
  await shows(page.getByRole("dialog"), "notes.jsonl");
});
