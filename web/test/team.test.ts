// Two replicas on the PostgreSQL that the Go test has started, with oidc-provider for single sign-on.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { appendFileSync, existsSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, type TestContext, test } from "node:test";
import type { Page } from "playwright-core";
import { startAgent } from "./agent";
import { browser, button, field, region, rows, shows } from "./driving";
import { serve } from "./harness";

const { MCPG = "", DATABASE = "" } = process.env;
const dir = realpathSync(mkdtempSync(join(tmpdir(), "mcpg-")));
const access = join(dir, "users.yaml");
const addRecorder = ["inspector", "user", "add", "ci", "--role", "recorder", "--with", "ana@example.com", "--access", access];
const recorderToken = execFileSync(MCPG, addRecorder, { encoding: "utf8", stdio: "pipe" }).trim();

const startReplica = () => serve("--library", DATABASE, "--access", access);
const [one, other] = await Promise.all([startReplica(), startReplica()]);
const provider = spawn(process.execPath, [join(import.meta.dirname, "../../testdata/peers/oidc-sign-on.mjs"), one.url], {
  stdio: ["ignore", "pipe", "ignore"],
});
after(async () => {
  provider.kill();
  await Promise.all([one.stop(), other.stop()]);
  rmSync(dir, { recursive: true });
});

async function awaitIssuer() {
  for await (const line of createInterface(provider.stdout)) if (line.startsWith("http")) return line;
  throw new Error("the provider did not start");
}
const roles = "{sec-team: approver, engineering: investigator}";
appendFileSync(access, `oidc: {issuer: "${await awaitIssuer()}", client_id: mcpg, roles: ${roles}}\n`);

async function visit(t: TestContext, address: string) {
  const context = await browser.newContext();
  t.after(() => context.close());
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  await page.goto(address);
  return page;
}

async function signInAs(page: Page, name: string) {
  await button(page, /^Sign in at 127/).click();
  await field(page, "Name").fill(name);
  await button(page, "Log in").click();
}

const tokenOf = (page: Page) => page.evaluate(() => localStorage.getItem("mcpg-token") ?? "");
const askOther = (token: string, method: string, path: string) =>
  fetch(`${other.url}api/${path}`, { method, headers: { Authorization: `Bearer ${token}` } });

test("a person follows a link, signs in through the provider and approves a call held on another replica", async (t) => {
  const policy = join(dir, "policy.yaml");
  writeFileSync(policy, "approval_timeout: 1h\nrules:\n  - {name: confirm, destructive: true, action: approve}\n");
  const pushing = ["--library", join(dir, "local"), "--push", other.url, "--token", recorderToken];
  const agent = await startAgent([...pushing, "--policy", policy], dir);
  t.after(agent.end);
  const plan = join(dir, "plan.txt");
  const result = agent.use("write_file", { path: plan, content: "ship on Friday" });

  const page = await visit(t, `${one.url}#/library/approvals`);
  await signInAs(page, "ana");
  await shows(region(page, "Waiting"), "ship on Friday");
  assert.equal(page.url(), `${one.url}#/library/approvals`);
  assert.equal(existsSync(plan), false);
  await button(page, "Approve…").click();
  await button(page, "Approve").click();
  assert.match(await result, /Successfully wrote/);
  assert.equal(readFileSync(plan, "utf8"), "ship on Friday");
  await shows(rows(page, "History").filter({ hasText: "approved" }), "ana@example.com");

  const token = await tokenOf(page);
  assert.equal((await askOther(token, "GET", "v1/meta")).status, 200);
  await button(page, "Sign out").click();
  await shows(page, "Sign in to this library");
  assert.equal((await askOther(token, "GET", "v1/meta")).status, 401);
});

test("a session that ends on another replica ends on an open page", async (t) => {
  const page = await visit(t, one.url);
  await signInAs(page, "ben");
  await shows(page, "investigator");
  await askOther(await tokenOf(page), "DELETE", "ui/sign-on");
  await shows(page, "Your session has ended");
});

test("whoever cannot sign in is told why", async (t) => {
  const page = await visit(t, `${one.url}?code=a&state=b`);
  await shows(page, "That sign-in was not started in this tab");
  await signInAs(page, "nobody");
  await shows(page, "The provider refused: no such person");
  await signInAs(page, "zed");
  await shows(page, "zed@example.com is in no group that has a role here");
  await field(page, "Address or token").fill(recorderToken);
  await button(page, "Continue").click();
  await shows(page, "That token was not accepted");
});
