// What the page says of a target is so, and stays so when the target changes.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type TestContext, test } from "node:test";
import type { Page } from "playwright-core";
import { button, choose, drop, field, open, result, rows, run, shows, tab } from "./driving";
import { httpServer, slow } from "./harness";
import { mirror, object, scratchFolder, string } from "./mirror";

const strip = (page: Page) => page.getByRole("navigation", { name: "Targets" });
const dialog = (page: Page) => page.getByRole("dialog");
const login = { login: object({ password: string }) };

/** Starts `record` in front of a mirror server, and resolves once the file is there. */
async function record(t: TestContext, file: string, schemas: object) {
  const { command, args } = mirror(t, schemas).program;
  const proxy = spawn(process.env.MCPG ?? "", ["inspector", "record", "-o", file, "--", command, ...args]);
  const ended = once(proxy, "exit");
  const end = () => {
    proxy.stdin.end();
    return ended;
  };
  t.after(end);
  await once(proxy.stderr, "data");
  const lines = createInterface(proxy.stdout)[Symbol.asyncIterator]();
  const ask = (id: number, method: string, params: object) => {
    proxy.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
    return lines.next();
  };
  const shakeHands = async () => {
    await ask(1, "initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "script", version: "1" } });
    await ask(2, "tools/list", {});
  };
  return { shakeHands, end };
}

test("a followed file shows its tools once they come, and moves on when the client is restarted", async (t) => {
  const file = join(scratchFolder(t), "live.jsonl");
  const first = await record(t, file, { early: object({}) });
  const { page } = await open(t, "--target", `recording:${file}`);
  await shows(page, "No tools yet");
  await first.shakeHands();
  await shows(rows(page, "tools"), "early");
  await first.end();

  const second = await record(t, file, { later: object({}) });
  await second.shakeHands();
  await shows(rows(page, "tools"), "later");
  await shows(page, "growing");
  assert.equal(await rows(page, "tools").count(), 1);
});

test("a replay says so for as long as its file is gone or empty", async (t) => {
  const file = join(scratchFolder(t), "made.jsonl");
  const recorder = await record(t, file, { original: object({}) });
  await recorder.shakeHands();
  await recorder.end();
  const { page } = await open(t, "--target", `recording:${file}`);
  await shows(rows(page, "tools"), "original");
  const notice = page.getByText("the file has been deleted or moved");
  renameSync(file, `${file}.away`);
  await notice.waitFor();
  renameSync(`${file}.away`, file);
  await notice.waitFor({ state: "detached" });
  writeFileSync(file, "");
  await shows(page, "the file is now empty");
});

test("dropped files are labelled as replays, by their own names, and a bad one skips no other", async (t) => {
  const file = join(scratchFolder(t), "made.jsonl");
  const recorder = await record(t, file, { original: object({}) });
  await recorder.shakeHands();
  await recorder.end();
  const text = readFileSync(file, "utf8");
  const { page } = await open(t);
  await shows(page, "Nothing to inspect yet");
  await drop(page, { "good.jsonl": text, "notes.txt": "hello", "changed.jsonl": text.replace("original", "tampered") });
  await shows(page.locator(".toasts"), "notes.txt");
  await shows(rows(page, "tools"), "tampered");
  await shows(page.locator(".view-bar"), /^replay of \d/);
  await shows(page.locator(".view-bar"), /^edited$/);
  await strip(page).getByRole("img", { name: "replay", exact: true }).waitFor();
  await page.setViewportSize({ width: 1100, height: 720 });
  assert.ok(await page.locator(".tabs").evaluate((tabs) => tabs.scrollWidth <= tabs.clientWidth), "a badge hides a view's tab");

  await run(page);
  await shows(result(page), "not in the recording");
  await button(page, "Copy command").click();
  await shows(page, "Copied");
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), / recording:changed\.jsonl /);
  await tab(page, "Server");
  await shows(page, /^recording:changed\.jsonl$/);
});

test("nothing of a removed target passes to the next of its name", async (t) => {
  const { target } = mirror(t, login);
  const { page } = await open(t, "--target", target);
  await field(page, "password").fill("hunter2");
  await rows(page, "Wire").last().click();
  await field(page, "Filter wire").fill("dir:sent");
  await page.getByTitle("Remove mirror").click();
  await button(dialog(page), "Remove").click();
  await button(page, "Add a target").click();
  await field(page, "Command").fill(target);
  await page.keyboard.press("Enter");
  assert.equal(await field(page, "password").inputValue(), "");
  assert.equal(await field(page, "Filter wire").inputValue(), "");
  assert.equal(await button(page, "Close frame").count(), 0);
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(sessionStorage)), /hunter2/);
});

test("a wrong API key shows the server's reason, and is corrected under Edit", async (t) => {
  const server = await httpServer(t, "right-key");
  const { page } = await open(t, "--target", server.url, "--header", "X-Api-Key: wrong-key");
  await shows(page.getByRole("alert"), /that key has expired; give it a valid token or header under Edit$/);
  assert.equal(await button(page, "Sign in").count(), 0);

  await button(page, "Edit").click();
  assert.equal(await page.getByLabel("Headers").inputValue(), "X-Api-Key: (unchanged)");
  await page.getByLabel("Headers").fill("X-Api-Key: right-key");
  await button(page, "Save and connect").click();
  await shows(rows(page, "tools"), "greet");

  await button(page, "Edit").click();
  await field(dialog(page), "Name").fill("shop");
  await page.keyboard.press("Enter");
  await strip(page).getByRole("link", { name: "ready shop" }).waitFor();
  await shows(rows(page, "tools"), "greet");
});

test("a config's missing key is asked for in its file, which is then read again", async (t) => {
  const { url } = await httpServer(t, "right-key");
  const file = join(scratchFolder(t), "mcp.json");
  const configure = (headers: object) => writeFileSync(file, JSON.stringify({ mcpServers: { shop: { url, headers } } }));
  configure({});
  const { page } = await open(t, "--target", `config:${file}#shop`);
  await shows(page, `that key has expired; give it a valid token or header in ${file}#shop`);
  configure({ "X-Api-Key": "right-key" });
  await button(page, "Read the config again").click();
  await shows(rows(page, "tools"), "greet");
});

test("a token that is typed over a kept one replaces it", async (t) => {
  const { url } = await httpServer(t);
  const { page } = await open(t, "--target", url, "--bearer", "old-token");
  await button(page, "Edit").click();
  await page.getByLabel("Bearer token").click();
  await page.keyboard.type("new-token");
  assert.equal(await page.getByLabel("Bearer token").inputValue(), "new-token");
});

test("roots and subscriptions outlast an edit", async (t) => {
  const { page } = await open(t, "--target", mirror(t, {}).target);
  await tab(page, "Resources");
  await button(page, "Subscribe").click();
  await tab(page, "Server");
  const roots = page.getByLabel("Folders to give the server");
  await roots.fill("file:///srv/shop");
  await button(page, "Set roots").click();
  await shows(rows(page, "Wire"), "roots/list_changed");

  await button(page, "Edit").click();
  await page.getByLabel("Variables").fill("SERVER_NAME=edited");
  await button(page, "Save and connect").click();
  await shows(page.locator(".view-bar"), "edited 1");
  await button(page, "Unsubscribe").waitFor();
  assert.equal(await roots.inputValue(), "file:///srv/shop");
});

test("a config's own timeout is not fixed by an edit, and applies again once one that was typed is cleared", async (t) => {
  const file = join(scratchFolder(t), "config.toml");
  const { command, args } = JSON.parse(slow) as { command: string; args: string[] };
  const entry = `[mcp_servers.slow]\ncommand = ${JSON.stringify(command)}\nargs = ${JSON.stringify(args)}\n`;
  writeFileSync(file, `${entry}tool_timeout_sec = 1\n`);
  const { page } = await open(t, "--target", `config:${file}#slow`);
  const replaceTimeout = async (shown: string, typed: string) => {
    const view = await page.locator(".view-bar").elementHandle();
    await button(page, "Edit").click();
    assert.equal(await page.getByLabel("Timeout").inputValue(), shown);
    await page.getByLabel("Timeout").fill(typed);
    await button(page, "Save and connect").click();
    await view?.waitForElementState("hidden");
  };
  await replaceTimeout("", "600000");
  writeFileSync(file, `${entry}tool_timeout_sec = 3\n`);
  await replaceTimeout("600000", "");
  await button(page, /^Run/).click();
  await shows(result(page), "within 3s");
});

test("a timeout's advice is for the page", async (t) => {
  const { page } = await open(t, "--target", slow);
  await button(page, "Edit").click();
  await page.getByLabel("Timeout").fill("3000");
  await page.keyboard.press("Enter");
  await dialog(page).waitFor({ state: "detached" });
  await button(page, /^Run/).click();
  await shows(result(page), "within 3s; allow longer under Edit");
});

test("a client's server is offered, takes a name and a version, and is read again once it is corrected", async (t) => {
  const home = scratchFolder(t);
  const { program } = mirror(t, login);
  mkdirSync(join(home, ".cursor"));
  const configure = (entry: object) =>
    writeFileSync(join(home, ".cursor/mcp.json"), JSON.stringify({ mcpServers: { shop: entry } }));
  configure({ command: "no-such-program" });
  const { HOME } = process.env;
  process.env.HOME = home;
  const { page } = await open(t).finally(() => Object.assign(process.env, { HOME }));

  await button(page, "Add a target").click();
  await button(page, "Config").click();
  await button(dialog(page), "shop Cursor").click();
  await field(page, "Name").fill("mine");
  await page.getByLabel("Protocol version").selectOption("2025-11-25");
  await button(page, "Add").click();
  await shows(page, "Could not connect to mine");
  configure(program);
  await button(page, "Try again").click();
  await field(page, "password").fill("typed");
  assert.doesNotMatch(await page.getByRole("listbox", { name: "Wire" }).innerText(), /server\/discover/);

  // Now the log has a call, which must not be lost unasked.
  await run(page);
  await shows(result(page), "got");
  configure({ ...program, env: { SERVER_NAME: "corrected" } });
  await page.getByTitle("Reconnect").click();
  await button(page, "Use the new settings").click();
  await shows(page.locator(".view-bar"), "corrected 1");
  assert.equal(await field(page, "password").inputValue(), "typed");
});

test("the current one of many targets is in sight", async (t) => {
  const names = Array.from({ length: 8 }, (_, n) => `a-server-with-a-long-name-${n}`);
  const { page } = await open(t, ...names.flatMap((name) => ["--target", JSON.stringify({ name, demo: true })]));
  await rows(page, "tools").first().waitFor();
  await page.goto(page.url().replace(/#.*/, `#/targets/${names.at(-1)}/tools`));
  await page.waitForFunction((name) => {
    const link = document.querySelector(".targets [aria-current]");
    const box = link?.getBoundingClientRect();
    return box && link?.textContent?.includes(name ?? "") && link.contains(document.elementFromPoint(box.right - 2, box.top + 5));
  }, names.at(-1));
});

test("downloads keep their names, Logs has no colour codes, and a subscription outlasts a reconnect", async (t) => {
  const { page } = await open(t, "--target", mirror(t, {}).target);
  await tab(page, "Resources");
  for (const [name, file] of [
    ["report", "Q3-report.pdf"],
    ["main", "main.py"],
  ] as const) {
    await choose(page, "resources", name);
    await page.getByRole("heading", { name }).waitFor();
    await run(page);
    const [download] = await Promise.all([page.waitForEvent("download"), button(result(page), "Download").click()]);
    assert.equal(download.suggestedFilename(), file);
  }
  await button(page, "Subscribe").click();
  await button(page, "Unsubscribe").waitFor();
  await page.getByTitle("Reconnect").click();
  await field(page, "Filter wire").fill("method:resources/subscribe dir:sent");
  await shows(page, /^2 frames$/);
  await button(page, "Unsubscribe").waitFor();
  await tab(page, "Logs");
  await shows(rows(page, "Logs"), /^INFO ready$/);
});
