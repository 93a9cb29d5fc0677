import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { startAgent } from "./agent";
import { button, open, region, rows, shows, tab } from "./driving";
import { newLibrary, signIn } from "./libraries";

/** Starts one agent with two servers, whose sessions have different owners. It has read an id from the first. */
async function startRun(t: TestContext, dir: string) {
  const connect = async (server: string, owner: string) => {
    const agent = await startAgent(
      ["--library", join(dir, "library"), "--agent", "biller", "--server", server, "--owner", owner],
      dir,
    );
    t.after(agent.end);
    return agent;
  };
  const [crm, mail] = [await connect("crm", "ana"), await connect("mail", "ben")];
  writeFileSync(join(dir, "due.txt"), "inv_5c07e1d4");
  await crm.use("read_text_file", { path: join(dir, "due.txt") });
  return () => mail.use("write_file", { path: join(dir, "letter.txt"), content: "Please pay inv_5c07e1d4 today" });
}

test("a run grows live, with a lane for each server and a line between them", async (t) => {
  const { dir, library } = newLibrary();
  const sendLetter = await startRun(t, dir);
  const { page } = await open(t, "--library", library);
  await page.setViewportSize({ width: 900, height: 900 });
  await tab(page, "Sessions");
  await rows(page, "Sessions").filter({ hasText: "biller" }).filter({ hasText: "crm" }).click();
  await page.getByRole("link", { name: "Whole run: crm, mail" }).click();
  await shows(region(page, "Scope"), "No value was seen to be copied");
  await shows(region(page, "Steps"), /^mail$/);

  await sendLetter();
  const letter = rows(page, "Steps").filter({ has: page.getByRole("img", { name: "on mail" }) });
  await letter.locator(".line").waitFor();
  await shows(region(page, "Scope"), "crm read_text_file → mail write_file");
  await letter.click();
  await shows(region(page, "Step"), "A part of content from step 1 on crm");
  await button(page, "Close step").click();
  await button(page, "Steps").click();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  assert.match(download.suggestedFilename(), /\.json$/);
});

test("a run shows a user only their own sessions, and no link to another's", async (t) => {
  const { dir, library, access, addUser } = newLibrary();
  const token = addUser("ben", "investigator");
  await (await startRun(t, dir))();
  const { page } = await open(t, "--library", library, "--access", access);
  await signIn(page, token);
  await tab(page, "Runs");
  await rows(page, "Runs").filter({ hasText: "biller" }).click();
  await rows(page, "Steps").filter({ hasText: "write_file" }).click();
  await shows(region(page, "Step"), "Please pay");
  assert.equal(await rows(page, "Steps").count(), 1);
  assert.doesNotMatch(await page.locator("body").innerText(), /crm|Uses/);
});
