import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { TestContext } from "node:test";
import { chromium } from "playwright-core";

// The Go test or benchmark that runs this says where the programs are.
const { MCPG = "", CHROMIUM = "" } = process.env;

export const launch = () => chromium.launch({ executablePath: CHROMIUM });

const nodeTarget = (name: string, script: string) =>
  JSON.stringify({ name, command: process.execPath, args: [join(import.meta.dirname, script)] });
export const awkward = nodeTarget("awkward", "awkward-server.mjs");
export const slow = nodeTarget("slow", "slow-server.mjs");
export const everything = nodeTarget(
  "everything",
  "../../testdata/peers/node_modules/@modelcontextprotocol/server-everything/dist/index.js",
);

/** Starts `mcpg inspector serve` on a free port. */
export async function serve(...args: string[]) {
  const child = spawn(MCPG, ["inspector", "serve", "--bind", "127.0.0.1:0", ...args], { stdio: ["ignore", "inherit", "pipe"] });
  const ended = once(child, "exit");
  const [url] = (await Promise.race([once(createInterface(child.stderr), "line"), ended])) as [unknown];
  if (typeof url !== "string" || !url.startsWith("http")) throw new Error(`serve did not start: ${url}`);
  return {
    url,
    async stop() {
      child.kill();
      await ended;
    },
  };
}

/** Starts http-server.mjs. `nextLine` resolves with what it prints next. */
export async function httpServer(t: TestContext, ...args: string[]) {
  const child = spawn(process.execPath, [join(import.meta.dirname, "http-server.mjs"), ...args], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  t.after(() => child.kill());
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const nextLine = async () => String((await lines.next()).value);
  return { url: await nextLine(), nextLine };
}
