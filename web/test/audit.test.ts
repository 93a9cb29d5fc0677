import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { button, field, open, region, rows, shows, tab } from "./driving";
import { newLibrary } from "./libraries";

test("an admin deletes a session, and the audit log says who viewed and deleted it", async (t) => {
  const { library } = newLibrary();
  const recordings = () => readdirSync(library).filter((name) => name.endsWith(".jsonl"));
  const before = recordings().length;
  const { page } = await open(t, "--library", library, "--allow-targets=false");
  await tab(page, "Alerts");
  assert.equal(await button(page, "Add target").count(), 0);
  await rows(page, "Alerts").filter({ hasText: "keep-payroll" }).click();
  await shows(region(page, "Step"), "Payroll files are changed by people");

  await button(page, "Delete…").click();
  await button(page, "Keep").click();
  assert.equal(recordings().length, before);
  await button(page, "Delete…").click();
  await button(page, "Delete for good").click();
  await shows(page, "Deleted the session of tidier");
  assert.equal(recordings().length, before - 1);

  await tab(page, "Audit");
  await shows(page, /^2 events$/);
  await shows(rows(page, "Audit log").last(), "viewed payloads");
  await field(page, "Action").selectOption("deleted");
  await shows(page, /^1 event$/);
  await field(page, "User").fill("nobody");
  await shows(page, "No events");
});
