// A Streamable HTTP server of the TypeScript SDK's. It prints its URL. With an argument it wants that as X-Api-Key.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { createRequire } from "node:module";

const peer = createRequire(new URL("../../testdata/peers/package.json", import.meta.url));
const { McpServer } = peer("@modelcontextprotocol/sdk/server/mcp.js");
const { StreamableHTTPServerTransport } = peer("@modelcontextprotocol/sdk/server/streamableHttp.js");

const [apiKey] = process.argv.slice(2);
const text = (text) => ({ content: [{ type: "text", text }] });
const transports = new Map();

async function newTransport() {
  const server = new McpServer({ name: "over-http", version: "1" }, { capabilities: { logging: {} } });
  server.registerTool("greet", {}, async ({ requestId }) => {
    const requestedSchema = { type: "object", properties: { name: { type: "string" } } };
    const { action, content } = await server.server.elicitInput(
      { message: "Who?", requestedSchema },
      { relatedRequestId: requestId },
    );
    return text(`${action} ${content?.name}`);
  });
  server.registerTool("grind", {}, async ({ _meta, sendNotification, signal }) => {
    const aborted = new Promise((resolve) => signal.addEventListener("abort", resolve));
    await sendNotification({
      method: "notifications/progress",
      params: { progressToken: _meta.progressToken, progress: 1, total: 4 },
    });
    await aborted;
    console.log("cancelled");
    return text("stopped");
  });
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => transports.set(id, transport),
  });
  await server.connect(transport);
  return transport;
}

const listener = createServer(async (request, response) => {
  if (apiKey && request.headers["x-api-key"] !== apiKey) return response.writeHead(401).end("that key has expired");
  const transport = transports.get(request.headers["mcp-session-id"]) ?? (await newTransport());
  await transport.handleRequest(request, response);
});
listener.listen(0, "127.0.0.1", () => console.log(`http://127.0.0.1:${listener.address().port}/mcp`));
