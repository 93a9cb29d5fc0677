// A stdio server whose calls do not end by themselves. The tool release answers those of hold.
import { createInterface } from "node:readline";

const inputSchema = { type: "object", properties: { note: { type: "string" } } };
const tools = [
  { name: "hold", inputSchema },
  { name: "release", inputSchema },
  { name: "task", inputSchema, execution: { taskSupport: "required" } },
];
const task = { taskId: "t1", status: "working", statusMessage: "grinding", pollInterval: 200 };

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const text = (text) => ({ content: [{ type: "text", text }] });
const held = [];

function callTool({ id, params }) {
  if (params.name === "hold") {
    held.push(id);
    send({ method: "notifications/progress", params: { progressToken: params._meta.progressToken, progress: 1, total: 4 } });
  } else if (params.name === "release") {
    for (const waiting of held.splice(0)) send({ id: waiting, result: text("released") });
    send({ id, result: text("done") });
  } else {
    send({ id, result: { task } });
  }
}

const results = {
  initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "slow", version: "1" } },
  "tools/list": { tools },
  "tasks/get": task,
  "tasks/cancel": { ...task, status: "cancelled" },
};

for await (const line of createInterface(process.stdin)) {
  const message = JSON.parse(line);
  const { id, method } = message;
  if (method === "tools/call") callTool(message);
  else if (method in results) send({ id, result: results[method] });
  else if (id !== undefined) send({ id, error: { code: -32601, message: "no such method" } });
}
