// Over generated schemas and edits: what the fields show, the preview, and what the server gets are the same.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { button, open, region, result } from "./driving";
import { mirror, object, string } from "./mirror";

const { FORM_SEED = "1", FORM_COUNT = "12" } = process.env;
const EDITS = 14;

let seed = Number(FORM_SEED);
function below(limit: number) {
  seed = (seed * 48271) % 2147483647;
  return Math.floor(seed / 256) % limit;
}
const oneOf = <T>(choices: T[]) => choices[below(choices.length)] as T;

const leaves = [string, string, { type: "number" }, { type: "boolean", default: true }, { enum: ["a", 1] }, {}];

function anySchema(depth: number): object {
  if (depth === 0) return oneOf(leaves);
  const inner = () => anySchema(below(depth));
  const kind = (tag: string) => object({ kind: { const: tag }, p: inner() }, { required: ["kind"] });
  return oneOf([
    () => object({ p: inner(), q: inner() }),
    () => ({ type: "array", items: inner() }),
    () => ({ type: "array", items: { oneOf: [kind("cat"), kind("dog")] } }),
    () => ({ anyOf: [inner(), { type: "null" }] }),
    () => ({ anyOf: [string, { type: "number" }, kind("cat")] }),
  ])();
}

/** Does one thing that a person could do in the form. */
async function editAtRandom(form: Locator) {
  const controls = form.locator("button, textarea, input, select:enabled");
  const control = controls.nth(below(await controls.count()));
  const kind = await control.evaluate((element) =>
    [element.localName, element.getAttribute("type"), element.classList[0]].join(),
  );
  if (kind.startsWith("select")) await control.selectOption({ index: below(await control.locator("option").count()) });
  else if (kind.endsWith("string")) await control.fill(oneOf(["", "x", "a\nb", " 5", "null", "[redacted] said hi"]));
  else if (kind.startsWith("textarea")) await control.fill(oneOf(["", "[1]", "null"]));
  else if (kind.startsWith("input,text")) await control.fill(oneOf(["", "0", ".5", "-2"]));
  else await control.click();
}

/** Reads the form as a person would, from what is drawn alone. It runs in the page. A blank row reads as BLANK. */
function readShown(root: Element): unknown {
  const BLANK = "BLANK";
  const labelled = (within: Element) => [...within.querySelectorAll(":scope > .field")];
  const note = (within: Element) => within.querySelector(":scope > .faint, :scope > .cluster > .faint")?.textContent ?? "";
  const readField = (field: Element) =>
    field.querySelector(":scope > .field-head [aria-pressed=true]") ? null : read(field.children[1] as Element);
  const required = (value: unknown) => (value === undefined ? BLANK : value);

  function read(control: Element): unknown {
    if (control instanceof HTMLInputElement) return control.value ? Number(control.value) : undefined;
    if (control instanceof HTMLTextAreaElement || control instanceof HTMLSelectElement)
      return control.value ? JSON.parse(control.value) : undefined;
    if (control.matches(".completing")) {
      const { value, placeholder } = control.firstElementChild as HTMLTextAreaElement;
      return value || (placeholder.startsWith('""') ? "" : undefined);
    }
    if (control.matches(".union")) {
      const [kind, chosen] = control.children;
      return (kind as HTMLSelectElement).value ? required(read(chosen as Element)) : undefined;
    }
    if (control.matches(".list, fieldset")) {
      const ticks = [...control.querySelectorAll(":scope > .check:has(:checked)")];
      const items = labelled(control).map((row) => required(readField(row)));
      items.push(...ticks.map(({ textContent }) => Number(textContent) || textContent));
      return items.length > 0 || note(control).startsWith("[]") ? items : undefined;
    }
    if (control.matches(".cluster")) {
      const pressed = control.querySelector("[aria-pressed=true]");
      return pressed ? pressed.textContent === "true" : undefined;
    }
    const members = labelled(control)
      .map((field) => [field.querySelector("label")?.textContent, readField(field)])
      .filter(([, value]) => value !== undefined);
    return members.length > 0 || note(control).startsWith("{}") ? Object.fromEntries(members) : undefined;
  }
  return read(root) ?? {};
}

test("generated forms send exactly what they show", async (t) => {
  const schemas = Array.from({ length: Number(FORM_COUNT) }, () => object({ a: anySchema(3), b: anySchema(2), c: anySchema(1) }));
  const { page } = await open(t, "--target", mirror(t, { ...schemas }).target);
  const request = region(page, "Request");
  const form = request.locator(".fields").first();
  let sent = 0;
  for (const [name, schema] of schemas.entries()) {
    await page.goto(page.url().replace(/#.*|$/, `#/targets/mirror/tools/${name}`));
    await request.getByRole("heading", { name: String(name), exact: true }).waitFor();
    await form.waitFor();
    for (let edits = 0; edits < EDITS; edits++) await editAtRandom(form);
    const shown = await form.evaluate(readShown);
    const about = `shown: ${JSON.stringify(shown)}\nschema: ${JSON.stringify(schema)}`;

    await button(request, /^Run/).click();
    const answer = result(page).getByText(/^got /);
    const anyway = button(request, /^Send anyway/);
    const refusal = request.getByText("This cannot be sent");
    await answer.or(anyway).or(refusal).waitFor();
    assert.equal(await refusal.isVisible(), JSON.stringify(shown).includes("BLANK"), about);
    if (await refusal.isVisible()) continue;
    if (await anyway.isVisible()) await anyway.click();
    assert.deepEqual(JSON.parse((await answer.innerText()).slice("got ".length)), shown, about);
    assert.deepEqual(JSON.parse(await request.locator(".preview pre").innerText()), shown, about);
    sent++;
  }
  assert.ok(sent > schemas.length / 2, `only ${sent} forms could be sent`);
});
