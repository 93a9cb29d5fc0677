import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";

const POLICY = `
rules:
  - {name: keep-payroll, tool: "write_*", arguments: {path: payroll}, action: block, reason: Payroll files are changed by people}
  - {name: watch-changes, destructive: true, action: flag}
`;

const filesystem = join(
  import.meta.dirname,
  "../../testdata/peers/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js",
);

/** Connects through `record` to the real server-filesystem, which serves a folder. It makes one call at a time. */
export async function startAgent(flags: string[], files: string) {
  const proxy = spawn(process.env.MCPG ?? "", ["inspector", "record", ...flags, "--", process.execPath, filesystem, files], {
    stdio: ["pipe", "pipe", "ignore"],
  });
  const ended = once(proxy, "exit");
  const lines = createInterface(proxy.stdout)[Symbol.asyncIterator]();
  let id = 0;
  const ask = async (method: string, params: string) => {
    proxy.stdin.write(`{"jsonrpc":"2.0","id":${++id},"method":"${method}","params":${params}}\n`);
    return JSON.parse(String((await lines.next()).value ?? "{}")) as { result?: { content?: { text: string }[] } };
  };
  await ask("initialize", '{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"script","version":"1"}}');
  await ask("tools/list", "{}");
  return {
    /** Returns the result's text. Arguments that are a string are sent as they are. */
    async use(name: string, args: object | string) {
      const json = typeof args === "string" ? args : JSON.stringify(args);
      return (await ask("tools/call", `{"name":"${name}","arguments":${json}}`)).result?.content?.[0]?.text ?? "";
    },
    async end() {
      proxy.stdin.end();
      await ended;
    },
  };
}

/** Records a scripted agent that tidies a folder through the real server-filesystem, under a policy. */
export async function recordTidyingAgent() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "mcpg-")));
  const [files, policy, recording] = ["files", "policy.yaml", "agent.jsonl"].map((name) => join(dir, name)) as [
    string,
    string,
    string,
  ];
  mkdirSync(files);
  writeFileSync(policy, POLICY);
  writeFileSync(join(files, "march-invoices.csv"), "id,total\ninv_8f3a91c2,189.50\n");
  writeFileSync(join(files, "payroll.csv"), "team,total\nroastery,8200\n");

  const flags = ["-o", recording, "--policy", policy, "--agent", "tidier", "--owner", "ana"];
  const { use, end } = await startAgent(flags, files);
  await use("list_allowed_directories", {});
  const [invoices, payroll] = (await use("search_files", { path: files, pattern: "*.csv" })).split("\n").sort();
  await use("read_text_file", { path: invoices });
  await use("read_text_file", { path: join(files, "april-invoices.csv") });
  await use("write_file", { path: join(files, "summary.txt"), content: "inv_8f3a91c2" });
  await use("write_file", { path: payroll, content: "" });
  await use("list_directory", { path: files });
  await end();
  return { dir, recording };
}
