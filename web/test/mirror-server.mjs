// A stdio server that lists the tools of a JSON file, and answers each request with its params: mirror-server.mjs FILE
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const schemas = JSON.parse(readFileSync(process.argv[2], "utf8"));
const tools = Object.entries(schemas).map(([name, inputSchema]) => ({ name, inputSchema }));
const base64 = (text) => Buffer.from(text).toString("base64");
const files = [
  { uri: "files://docs/Q3%20report.pdf", name: "report", mimeType: "application/pdf", blob: base64("%PDF-1.7") },
  { uri: "files://src/main.py", name: "main", mimeType: "text/plain", text: "print(1)" },
];

const results = {
  initialize: () => ({
    protocolVersion: "2025-11-25",
    capabilities: { tools: {}, prompts: {}, resources: { subscribe: true }, completions: {} },
    serverInfo: { name: process.env.SERVER_NAME ?? "mirror", version: "1" },
  }),
  "tools/list": () => ({ tools }),
  "tools/call": (params) => ({ content: [{ type: "text", text: `got ${JSON.stringify(params.arguments)}` }] }),
  "prompts/list": () => ({ prompts: [{ name: "review", arguments: [{ name: "code" }] }] }),
  "resources/list": () => ({ resources: files.map(({ uri, name }) => ({ uri, name })) }),
  "resources/templates/list": () => ({ resourceTemplates: [{ name: "tree", uriTemplate: "tree://root{/seg*}" }] }),
  "resources/read": ({ uri }) => ({ contents: [files.find((file) => file.uri === uri) ?? { uri, text: `read ${uri}` }] }),
  "resources/subscribe": () => ({}),
  "completion/complete": ({ argument }) => ({ completion: { values: [`for ${argument.name}`] } }),
};

console.error("\x1b[32mINFO\x1b[0m ready");
for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  const answer = method in results ? { result: results[method](params) } : { error: { code: -32601, message: "no such method" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}
