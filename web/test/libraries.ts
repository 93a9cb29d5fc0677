// What the library's tests share: a recorded agent, folders to serve, and users.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, type TestContext } from "node:test";
import type { Page } from "playwright-core";
import { recordTidyingAgent, startAgent } from "./agent";
import { button, field } from "./driving";

export const tidier = await recordTidyingAgent();
after(() => rmSync(tidier.dir, { recursive: true }));

/** A folder with a library in it, which holds the session of the tidier, owned by ana. */
export function newLibrary() {
  const dir = realpathSync(mkdtempSync(join(tidier.dir, "test-")));
  const library = join(dir, "library");
  mkdirSync(library);
  copyFileSync(tidier.recording, join(library, "tidier.jsonl"));
  const access = join(dir, "users.yaml");
  const addUser = (name: string, role: string) => {
    const args = ["inspector", "user", "add", name, "--role", role, "--access", access, "--json"];
    return (JSON.parse(execFileSync(process.env.MCPG ?? "", args, { encoding: "utf8" })) as { token: string }).token;
  };
  return { dir, library, access, addUser };
}

/** Starts an agent of ana's whose every change is held for an approval. */
export async function startHeldAgent(t: TestContext, dir: string) {
  const policy = join(dir, "policy.yaml");
  writeFileSync(policy, "approval_timeout: 1h\nrules:\n  - {name: confirm, destructive: true, action: approve}\n");
  const agent = await startAgent(
    ["--library", join(dir, "library"), "--policy", policy, "--agent", "writer", "--owner", "ana"],
    dir,
  );
  t.after(agent.end);
  return agent;
}

export async function signIn(page: Page, token: string) {
  await field(page, "Address or token").fill(token);
  await button(page, "Continue").click();
  await button(page, "Sign out").waitFor();
}

/** Adds the tidier's session to a library again, as a run of its own and with some of its header changed. */
export function copyTidier(library: string, name: string, changes: object) {
  const [header = "", ...rest] = readFileSync(tidier.recording, "utf8").trim().split("\n");
  const own = JSON.stringify({ ...JSON.parse(header), id: `copy${name}`, run: undefined, ...changes });
  writeFileSync(join(library, `${name}.jsonl`), [own, ...rest.slice(0, -1), ""].join("\n"));
}
