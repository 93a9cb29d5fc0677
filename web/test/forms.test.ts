// Forms send exactly what they show, and once.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { button, choose, field, open, region, result, rows, run, shows, tab } from "./driving";
import { mirror, object, string } from "./mirror";
import "./forms-property.test";

const got = (page: Page, sent: object) => shows(result(page), `got ${JSON.stringify(sent)}`);
const preview = (page: Page) => region(page, "Request").locator(".preview");

async function callCount(page: Page, expected: string) {
  await tab(page, "History");
  await shows(region(page, "History"), /^[1-9]\d* calls?$/);
  assert.equal(await region(page, "History").locator(".tally").innerText(), expected);
}

test("every row of a list is sent, or named as blank", async (t) => {
  const pet = (title: string) => object({ kind: { const: title.toLowerCase() }, name: string }, { title, required: ["kind"] });
  const pets = { type: "array", items: { oneOf: [pet("Cat"), pet("Dog")] } };
  const ages = { type: "array", items: { type: "number" } };
  const { page } = await open(t, "--target", mirror(t, { adopt: object({ pets, ages }) }).target);
  await page.getByTitle("Add an item to pets").click();
  await page.getByTitle("Add an item to pets").click();
  await field(page, "Kind of [1]").selectOption("Dog");
  await page.getByTitle("Add an item to ages").click();
  await page.getByTitle("Add an item to ages").click();
  await field(page, "[1]").fill(".5");
  await run(page);
  await shows(page.getByRole("alert"), "ages.0 is blank");
  await page.getByTitle("Remove ages.0").click();
  await run(page);
  await got(page, { pets: [{ kind: "cat" }, { kind: "dog" }], ages: [0.5] });
});

test("any string holds lines, survives JSON, and is previewed unless it is secret", async (t) => {
  const { page } = await open(t, "--target", mirror(t, { ask: object({ query: string, password: string }) }).target);
  const query = "[redacted] said hi\nFROM t\n  WHERE x";
  await page.evaluate((text) => navigator.clipboard.writeText(text), query);
  await field(page, "query").press("Control+V");
  await button(page, "JSON").click();
  await field(page, "Arguments as JSON").waitFor();
  await button(page, "Form").click();
  assert.equal(await field(page, "query").inputValue(), query);
  await field(page, "password").fill("hunter2");
  await shows(preview(page), '"password": "••••••••"');
  await field(page, "password").press("Enter");
  await got(page, { query, password: "hunter2" });
});

test("a double click runs once, and does not overrule a warning", async (t) => {
  const { page } = await open(t, "--target", mirror(t, { add: object({ n: { type: "integer" } }, { required: ["n"] }) }).target);
  await button(page, /^Run/).hover();
  await page.mouse.down();
  await page.mouse.up();
  await button(page, /^Send anyway/).hover();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await field(page, "n").fill("1");
  await button(page, /^Run/).dblclick({ delay: 60 });
  await got(page, { n: 1 });
  await callCount(page, "1 call");
});

test("a double click adds one demo server", async (t) => {
  const { page } = await open(t);
  await button(page, "Try the demo server").dblclick();
  await rows(page, "tools").first().waitFor();
  assert.equal(await page.getByRole("navigation", { name: "Targets" }).getByRole("link").count(), 1);
});

test("History keeps the words around a mask, stops at the mask, and can be undone", async (t) => {
  const { page } = await open(t, "--target", mirror(t, { note: object({ text: string }) }).target);
  await field(page, "text").fill(`use ghp_${"a1B2c3".repeat(6)} today`);
  await run(page);
  await shows(result(page), "today");
  await field(page, "text").fill("a draft");
  await tab(page, "History");
  await rows(page, "History").first().click();
  await shows(page, "text was masked in the log");
  assert.match(await field(page, "text").inputValue(), /^use \[redacted:.*\] today$/);
  await run(page);
  await button(page, /^Send anyway/).waitFor();
  await button(page, "Undo").click();
  assert.equal(await field(page, "text").inputValue(), "a draft");
  await callCount(page, "1 call");
});

test("a value stays in sight when the server changes its type", async (t) => {
  const server = mirror(t, { set: object({ level: { type: "integer" }, old: string }) });
  const { page } = await open(t, "--target", server.target);
  await field(page, "level").fill("5");
  await field(page, "old").fill("x");
  server.define({ set: object({ level: { enum: ["low", "high"] } }) });
  await page.getByTitle("Reconnect").click();
  await shows(page, 'level must be one of "low", "high"');
  assert.equal(await field(page, "level").inputValue(), "5");
  assert.match(await page.getByLabel("Other properties").inputValue(), /"old": "x"/);
  await page.getByLabel("Other properties").fill("");
  await page.getByTitle("Leave out level").click();
  await field(page, "level").selectOption("high");
  await run(page);
  await got(page, { level: "high" });
});

test("a map and zod's optional nullable string have their controls", async (t) => {
  const zod = { anyOf: [{ anyOf: [{ not: {} }, string] }, { type: "null" }] };
  const schemas = { labels: { type: "object", additionalProperties: string }, zod: object({ note: zod }) };
  const { page } = await open(t, "--target", mirror(t, schemas).target);
  await page.getByLabel("Properties, as a JSON object").fill('{"a":"b"}');
  await run(page);
  await got(page, { a: "b" });
  await choose(page, "tools", "zod");
  await field(page, "note").fill("plain text");
  await run(page);
  await got(page, { note: "plain text" });
});

test("long text and list rows complete, and History leads back to a template", async (t) => {
  const { page } = await open(t, "--target", mirror(t, {}).target);
  await tab(page, "Prompts");
  await field(page, "code").focus();
  await rows(page, "Completions").getByText("for code").click();
  assert.equal(await field(page, "code").inputValue(), "for code");

  await tab(page, "Resources");
  await choose(page, "resources", "tree");
  await page.getByTitle("Add an item to seg").click();
  await field(page, "[0]").focus();
  await rows(page, "Completions").first().waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await shows(page, "Reads tree://root/for%20seg");
  await run(page);
  await shows(result(page), "read tree://root/for%20seg");
  await button(page, "Clear").click();
  await tab(page, "History");
  await rows(page, "History").first().click();
  assert.equal(await field(page, "[0]").inputValue(), "for seg");
});
