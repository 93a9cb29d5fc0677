// A stdio server with the schemas and results that are hard on a page.
import { createInterface } from "node:readline";

const string = { type: "string" };
const object = (properties, more) => ({ type: "object", properties, ...more });
const tools = [
  {
    name: "shapes",
    description: "Answers with the request, as it came",
    inputSchema: object(
      {
        id: { type: "integer" },
        price: { type: "number", default: 0 },
        note: { anyOf: [string, { type: "null" }], default: null },
        label: { type: ["string", "null"] },
        colour: { $ref: "#/$defs/colour" },
        tags: { type: "array", items: string },
        sizes: { type: "array", uniqueItems: true, items: { enum: ["s", "m", "l"] } },
        gift: { type: "boolean", default: false },
        address: { allOf: [object({ street: string }), object({ city: string })] },
        tree: { $ref: "#/$defs/tree" },
        anything: {},
        constructor: string,
        password: string,
      },
      {
        required: ["id"],
        $defs: { colour: { enum: ["red", "green"] }, tree: object({ leaf: string, more: { $ref: "#/$defs/tree" } }) },
      },
    ),
  },
  {
    name: "pay",
    inputSchema: {
      type: "object",
      oneOf: [
        object({ by: { const: "card" }, number: string }, { title: "Card", required: ["by"] }),
        object({ by: { const: "bank" }, iban: string }, { title: "Bank", required: ["by"] }),
      ],
    },
  },
  { name: "markup", description: "<b>bold</b>", inputSchema: object({}), outputSchema: object({ total: string }) },
  { name: "large", inputSchema: object({ as: { enum: ["text", "rows"] } }) },
  { name: "visit", inputSchema: object({ url: string }) },
  { name: "chatter", inputSchema: object({}) },
  { name: "stall", inputSchema: object({}) },
  { name: "exit", inputSchema: object({}) },
];

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (text) => ({ content: [{ type: "text", text }] });
const markup = `{"content":[{"type":"text","text":"<img src=x onerror=alert(1)>"},{"type":"resource_link","uri":"javascript:alert(1)","name":"link"}],"structuredContent":{"b":1.10,"2":0,"total":9007199254740993}}`;

function chatter(id) {
  for (let n = 0; n < 2000; n++) send({ method: "notifications/message", params: { level: "info", data: `line ${n}` } });
  send({ id, result: text("that was all") });
}

function callTool({ id, params: { name, arguments: args, _meta } }, line) {
  if (name === "exit") process.exit(3);
  else if (name === "chatter") chatter(id);
  else if (name === "markup") console.log(`{"jsonrpc":"2.0","id":${id},"result":${markup}}`);
  else if (name === "stall")
    send({ method: "notifications/progress", params: { progressToken: _meta.progressToken, progress: 1, total: 4 } });
  else if (name === "visit")
    send({
      id: `for ${id}`,
      method: "elicitation/create",
      params: { mode: "url", message: "Sign in", elicitationId: "1", url: args.url },
    });
  else if (name !== "large") send({ id, result: text(`got ${line}`) });
  else if (args.as === "text") send({ id, result: text('A line of "ordinary" prose, about fifty bytes.\n'.repeat(213_000)) });
  else
    send({
      id,
      result: {
        content: [],
        structuredContent: { rows: Array.from({ length: 250_000 }, (_, n) => ({ n, name: `row ${n}`, ok: true })) },
      },
    });
}

console.log("Awkward server starting");
console.error("listening on stdio");
for await (const line of createInterface(process.stdin)) {
  const message = JSON.parse(line);
  const { id, method } = message;
  if (method === "initialize")
    send({
      id,
      result: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "awkward", version: "1" } },
    });
  else if (method === "tools/list") send({ id, result: { tools } });
  else if (method === "tools/call") callTool(message, line);
  else if (!method) send({ id: Number(id.slice(4)), result: text(`you chose to ${message.result.action}`) });
  else if (id !== undefined) send({ id, error: { code: -32601, message: "no such method" } });
}
