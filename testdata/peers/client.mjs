// The official TypeScript client: client.mjs (URL | COMMAND ARG…) prints what a short session gave.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "typescript", version: "1" });
await client.connect(
  command.startsWith("http") ? new StreamableHTTPClientTransport(new URL(command)) : new StdioClientTransport({ command, args }),
);
const { tools } = await client.listTools();
const { content } = await client.callTool({ name: "test_simple_text", arguments: {} });
await client.ping();
console.log(`${client.getServerVersion().name}, ${tools.length > 20}, ${content[0].text}`);
await client.close();
