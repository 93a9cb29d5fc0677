import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { promisify } from "node:util";
import { button, choose, field, open, result, rows, run, shows, tab } from "./driving";

const mcpg = (...args: string[]) => promisify(execFile)(process.env.MCPG ?? "", ["inspector", ...args]);

/** A server that counts its calls, with tools of the given descriptions. */
const serverCode = (tools: Record<string, string>) => `
let calls = 0;
const inputSchema = { type: "object", properties: { note: { type: "string" } } };
const tools = Object.entries(${JSON.stringify(tools)}).map(([name, description]) => ({ name, description, inputSchema }));
const results = {
  initialize: () => ({ protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "counter", version: "1" } }),
  "tools/list": () => ({ tools }),
  "tools/call": () => ({ content: [{ type: "text", text: "call number " + ++calls }] }),
};
require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  const answer = results[method] ? { result: results[method]() } : { error: { code: -32601, message: "no such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});`;

function counter(t: TestContext) {
  const folder = mkdtempSync(join(tmpdir(), "mcpg-"));
  const code = join(folder, "server.cjs");
  const save = (tools: Record<string, string>) => writeFileSync(code, serverCode(tools));
  save({ count: "Counts" });
  process.env.MCPG_INSPECTOR_STATE = folder;
  t.after(async () => {
    await mcpg("disconnect", "--all");
    rmSync(folder, { recursive: true });
  });
  return { code, save, target: JSON.stringify({ command: process.execPath, args: [code] }) };
}

test("the page watches a script's calls, and shares their server", async (t) => {
  const { target } = counter(t);
  await mcpg("connect", "shared", target);
  const { page } = await open(t, "--target", "@shared");
  await tab(page, "History");
  await mcpg("call", "@shared", "count", "note=from-the-script");
  await shows(rows(page, "History"), "from-the-script");
  await tab(page, "Tools");
  await choose(page, "tools", "count");
  await run(page);
  await shows(result(page), "call number 2");
});

for (const watcher of ["serve", "connect"]) {
  test(`a restart by ${watcher} --watch keeps the form, marks the changes, and History brings the state back`, async (t) => {
    const { code, save, target } = counter(t);
    if (watcher === "connect") await mcpg("connect", "dev", target, "--watch", code);
    const { page } = await open(t, "--target", ...(watcher === "connect" ? ["@dev"] : [target, "--watch", code]));
    await field(page, "note").fill("typed before");
    for (const number of [1, 2]) {
      await run(page);
      await shows(result(page), `call number ${number}`);
    }

    save({ count: "Counts its calls", total: "Adds up" });
    await rows(page, "tools").getByText("new", { exact: true }).waitFor();
    await rows(page, "tools").getByText("changed", { exact: true }).waitFor();
    assert.equal(await field(page, "note").inputValue(), "typed before");

    await tab(page, "History");
    await rows(page, "History").getByRole("checkbox").nth(0).click();
    await rows(page, "History")
      .getByRole("checkbox")
      .nth(1)
      .click({ modifiers: ["Shift"] });
    await button(page, "Send again").click();
    await shows(page, "Sent 2 calls again.");
    await tab(page, "Tools");
    await field(page, "note").waitFor();
    await run(page);
    await shows(result(page), "call number 3");
  });
}
