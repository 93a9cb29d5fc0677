import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { button, choose, drop, field, open, region, result, run, shows, tab } from "./driving";

test("chosen calls become a test, which passes until it expects something else", async (t) => {
  const { page } = await open(t, "--demo");
  await choose(page, "tools", "list_orders");
  await run(page);
  await shows(result(page), "ok");
  await tab(page, "History");
  await page.getByRole("checkbox").click();

  await button(page, "Save as test").click();
  const saving = page.waitForEvent("download");
  await button(page.getByRole("dialog"), "Download").click();
  const saved = await readFile(await (await saving).path(), "utf8");
  assert.match(saved, /call: list_orders/);

  await button(page, "Save as test").click();
  await button(page, "Open in Tests").click();
  const editor = field(page, "Text of the scenario");
  assert.equal(await editor.inputValue(), saved);
  await button(page, "Run").click();
  await shows(region(page, "Verdicts"), "1 passed");

  await editor.fill(saved.replaceAll("shipped", "lost"));
  await shows(page, "has been edited since this run");
  await run(page);
  await shows(region(page, "Verdicts"), "1 failed");
  await button(page, /Go to line/).click();
  const selected = await editor.evaluate((area: HTMLTextAreaElement) => area.value.slice(area.selectionStart, area.selectionEnd));
  assert.match(selected, /^ +text:/);
});

test("a dropped scenario runs on the target in view, with the values that are typed", async (t) => {
  const { page } = await open(t, "--demo");
  await shows(page, "list_orders");
  const text = `target: stdio:no-such-command\r\ntests:\r\n- steps:\r\n  - call: search_products\r\n    arguments: {query: "\${env:PATH}"}\r\n    expcet: {text: "<b>\${env:PATH}"}\r\n`;
  await drop(page, { "t.yaml": text });
  await shows(page, 'line 6: unknown field "expcet"');
  assert.ok(await button(page, "Run").isDisabled());

  await field(page, "Text of the scenario").fill(text.replace("expcet", "expect"));
  const value = field(page, `\${env:PATH}`);
  await value.waitFor();
  assert.ok(await button(page, "Run").isDisabled());
  await value.fill("grinder");
  await button(page, "Run").click();
  await shows(region(page, "Verdicts"), `<b>\${env:PATH}`);
  assert.doesNotMatch(await region(page, "Verdicts").innerText(), /grinder/);
});

test("verdicts do not pass for those of other values, or of another server of the same name", async (t) => {
  const { page } = await open(t, "--target", "demo");
  await shows(page, "list_orders");
  await drop(page, { "t.yaml": `tests:\n- steps:\n  - call: search_products\n    arguments: {query: "\${word}"}\n` });
  const value = field(page, `\${word}`);
  await value.fill("grinder");
  await value.press("Enter");
  const passed = region(page, "Verdicts").getByText("1 passed");
  await passed.waitFor();
  assert.equal(await value.inputValue(), "grinder");

  await value.fill("kettle");
  await shows(page, "A variable has been changed since this run");
  assert.equal(await passed.count(), 0);
  await value.fill("grinder");
  await passed.waitFor();

  await button(page, "Edit").click();
  await field(page, "Command").fill("no-such-program");
  await button(page, "Save and connect").click();
  await button(page, "Try again").waitFor();
  await value.waitFor();
  assert.equal(await passed.count(), 0);
});
