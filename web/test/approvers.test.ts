import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { button, field, open, region, rows, shows, tab } from "./driving";
import { newLibrary, signIn, startHeldAgent } from "./libraries";

/** Serves a library in which a call of ana's waits. Ana is signed in, and chloe may answer too. */
async function withHeldCall(t: TestContext) {
  const { dir, library, access, addUser } = newLibrary();
  const [ana, chloe] = [addUser("ana", "approver"), addUser("chloe", "admin")];
  const file = join(dir, "a-file-with-a-name-that-is-too-long-for-one-line-of-a-phone.txt");
  const answer = (await startHeldAgent(t, dir)).use("write_file", { path: file, content: "hello" });
  const { page, server } = await open(t, "--library", library, "--access", access);
  await signIn(page, ana);
  await page.getByRole("link", { name: "1 waiting" }).click();
  await shows(region(page, "Waiting"), "hello");
  return { page, server, chloe, file, answer };
}

test("every tab follows a sign-out, and answers only under the name that it shows", async (t) => {
  const { page, chloe, answer } = await withHeldCall(t);
  const other = await page.context().newPage();
  other.setDefaultTimeout(60_000);
  await other.goto(page.url());
  await button(other, "Sign out").click();
  await field(page, "Address or token").waitFor();
  assert.doesNotMatch(await page.locator("body").innerText(), /hello|waiting/);

  await signIn(other, chloe);
  await shows(page.getByRole("banner"), "chloe");
  await button(page, "Deny…").click();
  await button(page, "Deny").click();
  assert.match(await answer, /denied by chloe/);
});

test("a removed user's shares do not pass to the next user of that name", async (t) => {
  const { library, access, addUser } = newLibrary();
  const inspector = (...args: string[]) => execFileSync(process.env.MCPG ?? "", ["inspector", ...args], { stdio: "ignore" });
  addUser("chloe", "admin");
  const first = addUser("ben", "investigator");
  inspector("share", join(library, "tidier.jsonl"), "--with", "ben");
  const { page } = await open(t, "--library", library, "--access", access);
  await signIn(page, first);
  await shows(region(page, "Do next"), "tidier");

  inspector("user", "remove", "ben", "--access", access);
  await signIn(page, addUser("ben", "investigator"));
  await shows(page, "No sessions for you yet");
});

test("a Deny dialog stays when someone else approves first, and keeps the keys", async (t) => {
  const { page, server, chloe, file, answer } = await withHeldCall(t);
  await button(page, "Deny…").click();
  const reason = field(page, "Reason, sent to the agent and kept in the recording");
  await reason.fill("Wrong file ");

  const approvals = new URL("/api/v1/review/approvals", server.url);
  const headers = { Authorization: `Bearer ${chloe}` };
  const listed = (await (await fetch(approvals, { headers })).json()) as { approvals: { id: string }[] };
  await fetch(`${approvals}/${listed.approvals[0]?.id}`, { method: "POST", headers, body: '{"approve":true}' });
  await answer;
  assert.ok(existsSync(file));

  await shows(page.getByRole("dialog"), "chloe has approved this call");
  await page.keyboard.type("1/2\n");
  assert.equal(await reason.inputValue(), "Wrong file 1/2");
  assert.ok(await button(page, "Deny").isDisabled());
  await reason.blur();
  await page.keyboard.press("1");
  await button(page, "Done").click();
  assert.match(page.url(), /approvals$/);
});

const PHONE = { width: 375, height: 667 };

async function assertOnScreen(page: Page, ...parts: Locator[]) {
  for (const part of parts) {
    const box = await part.boundingBox();
    const fits = box && box.x >= 0 && box.x + box.width <= PHONE.width && box.y + box.height <= PHONE.height;
    assert.ok(fits, `${part} is at ${JSON.stringify(box)}`);
  }
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.width);
}

test("on a phone, an approver goes from the dashboard to a step, and answers", async (t) => {
  const { page, answer } = await withHeldCall(t);
  await page.setViewportSize(PHONE);
  await tab(page, "Dashboard");
  await assertOnScreen(page, button(page, "Go to the board"), button(page, "Sign out"), field(page, "Status"));
  await button(page, "Open step 1").click();
  await shows(region(page, "Step"), "hello");
  await assertOnScreen(page, region(page, "Step"), rows(page, "Steps"), button(page, "Next flagged"));
  await button(page, "Go to the board").click();
  await assertOnScreen(page, button(page, "Deny…"), button(page, "Approve…"));
  await button(page, "Approve…").click();
  await assertOnScreen(page, button(page, "Cancel"), button(page, "Approve"));
  await button(page, "Approve").click();
  assert.match(await answer, /Successfully wrote/);
  await button(page, "Sign out").click();
  await assertOnScreen(page, field(page, "Address or token"), button(page, "Continue"));
});
