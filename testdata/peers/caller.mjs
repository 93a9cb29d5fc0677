// The official TypeScript client: caller.mjs ACTION TOOL ARGUMENTS (URL | COMMAND ARG…) lists the tools, calls one,
// answers any elicitation with ACTION, and prints the result's text or the error.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [action, name, toolArguments, command, ...args] = process.argv.slice(2);
const client = new Client({ name: "typescript", version: "1" }, { capabilities: { elicitation: {} } });
client.setRequestHandler(ElicitRequestSchema, () => JSON.parse(action));
await client.connect(
  command.startsWith("http") ? new StreamableHTTPClientTransport(new URL(command)) : new StdioClientTransport({ command, args }),
);
await client.setLoggingLevel("info");
await client.listTools();
try {
  const { content } = await client.callTool({ name, arguments: JSON.parse(toolArguments) });
  console.log(content.map((block) => block.text).join("\n"));
} catch (error) {
  console.log(error.message);
}
await client.close();
