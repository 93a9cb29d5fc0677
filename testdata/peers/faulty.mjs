// A server on the official TypeScript SDK, whose tools have faults that the SDK catches and
// answers as errors. With the argument "fixed", the tools refuse those arguments themselves.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "faulty", version: "1" });
const say = (text) => ({ content: [{ type: "text", text }] });

function register(name, answer, outputSchema) {
  const definition = { inputSchema: { items: z.array(z.boolean()) }, outputSchema, annotations: { readOnlyHint: true } };
  server.registerTool(name, definition, ({ items }) => {
    if (items.length === 0 && process.argv.includes("fixed")) {
      throw new Error("give at least one item");
    }
    return answer(items);
  });
}

register("first", (items) => say(items[0].toString()));
register("last", (items) => say(items.at(-1)?.toString()));
register("share", (items) => ({ ...say("done"), structuredContent: { share: 1 / items.length } }), { share: z.number().max(1) });
await server.connect(new StdioServerTransport());
