import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestContext } from "node:test";

export const string = { type: "string" };
export const object = (properties: object, more?: object) => ({ type: "object", properties, ...more });

export function scratchFolder(t: TestContext) {
  const folder = mkdtempSync(join(tmpdir(), "mcpg-web-"));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Prepares a mirror server whose tools have the given schemas. After `define`, it has others from its next start. */
export function mirror(t: TestContext, schemas: object) {
  const file = join(scratchFolder(t), "tools.json");
  const define = (next: object) => writeFileSync(file, JSON.stringify(next));
  define(schemas);
  const program = { command: process.execPath, args: [join(import.meta.dirname, "mirror-server.mjs"), file] };
  return { program, target: JSON.stringify({ name: "mirror", ...program }), define };
}
