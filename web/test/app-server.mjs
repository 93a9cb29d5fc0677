// A stdio server with an app that uses no library: app-server.mjs [THE_RESOURCE'S_META_UI [REVISION]]
// Like many real ones, it names its app only to a client that offers the extension.
import { createInterface } from "node:readline";

const html = `<!doctype html><html lang="en"><head><title>Probe</title></head><body>
<p id="input"></p><p id="result"></p><p id="context"></p><a href="#end">To the end</a><p id="end"></p>
<script>
  const waiting = new Map();
  const context = {};
  const show = (id, value) => (document.getElementById(id).textContent = id + " " + JSON.stringify(value));
  const showContext = (change) => show("context", [Object.assign(context, change).theme, context.displayMode]);
  window.post = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  window.ask = (method, params) => new Promise((resolve) => post({ id: waiting.set(waiting.size + 1, resolve).size, method, params }));
  addEventListener("message", ({ data: { id, method, params, result, error } }) => {
    if (!method) waiting.get(id)?.(result ?? { error });
    if (method === "ui/notifications/tool-input") show("input", params.arguments);
    if (method === "ui/notifications/tool-result") show("result", params.structuredContent);
    if (method === "ui/notifications/tool-cancelled") show("result", "cancelled");
    if (method === "ui/notifications/host-context-changed") showContext(params);
    if (method === "ui/resource-teardown") post({ id, result: {} });
  });
  const appCapabilities = { availableDisplayModes: ["inline", "fullscreen"] };
  ask("ui/initialize", { protocolVersion: "2026-01-26", appInfo: { name: "probe", version: "1" }, appCapabilities }).then((host) => {
    showContext(host.hostContext);
    post({ method: "ui/notifications/initialized" });
  });
</script></body></html>`;

const uri = "ui://probe/app.html";
const meta = { ui: JSON.parse(process.argv[2] ?? "{}") };
const inputSchema = { type: "object", properties: { city: { type: "string" } } };
const readOnly = { readOnlyHint: true };
let offered = false;
let count = 0;

const isModern = process.argv[3] === "2026-07-28";
const capabilities = { tools: {}, resources: {} };
const handshake = isModern
  ? { "server/discover": () => ({ supportedVersions: ["2026-07-28"], capabilities }) }
  : { initialize: () => ({ protocolVersion: "2025-11-25", capabilities, serverInfo: { name: "probe", version: "1" } }) };

const results = {
  ...handshake,
  "tools/list": () => ({
    tools: [
      { name: "show", inputSchema, _meta: offered ? { ui: { resourceUri: uri } } : {} },
      { name: "peek", inputSchema, annotations: readOnly, _meta: { ui: { visibility: ["app"] } } },
      { name: "bump", inputSchema },
      { name: "private", inputSchema, annotations: readOnly, _meta: { ui: { visibility: ["model"] } } },
      { name: "lost", inputSchema, _meta: { ui: { resourceUri: "ui://probe/lost.html" } } },
    ],
  }),
  "tools/call"({ name }) {
    if (name === "bump") count++;
    return { content: [{ type: "text", text: `${name} answered` }], structuredContent: { count } };
  },
  "resources/list": () => ({ resources: [{ uri, name: "app" }] }),
  "resources/read": (params) =>
    params.uri === uri && { contents: [{ uri, mimeType: "text/html;profile=mcp-app", text: html, _meta: meta }] },
};

for await (const line of createInterface(process.stdin)) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || params?.arguments?.city === "never") continue;
  // The newer revision declares them with every request.
  const declared = isModern ? params._meta["io.modelcontextprotocol/clientCapabilities"] : params?.capabilities;
  if (declared) offered = declared.extensions?.["io.modelcontextprotocol/ui"]?.mimeTypes.includes("text/html;profile=mcp-app");
  const result = results[method]?.(params);
  if (result && isModern) result.resultType = "complete";
  const error =
    method in results ? { code: -32002, message: "no such resource", data: params } : { code: -32601, message: "no such method" };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...(result ? { result } : { error }) }));
}
