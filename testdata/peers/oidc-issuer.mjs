// An MCP server whose issuer is oidc-provider. It prints the server's URL.
// A POST to /expire ends every access token, and answers with the number of refreshes so far.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import Provider, { errors } from "oidc-provider";

async function listen() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return [server, `http://127.0.0.1:${server.address().port}`];
}

const [issuerServer, issuer] = await listen();
const [mcpServer, origin] = await listen();
const resource = `${origin}/mcp`;

const provider = new Provider(issuer, {
  scopes: ["openid", "offline_access", "tools"],
  rotateRefreshToken: true,
  features: {
    devInteractions: { enabled: false },
    registration: { enabled: true },
    revocation: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo(_, indicator) {
        if (indicator !== resource) throw new errors.InvalidTarget();
        return { scope: "tools" };
      },
    },
  },
});

const accessTokens = [];
let refreshes = 0;
provider.on("access_token.saved", (token) => accessTokens.push(token));
provider.on("refresh_token.consumed", () => refreshes++);

// The person is ana, and agrees to all that is asked.
async function agree(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: "ana", clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  grant.addResourceScope(resource, "tools");
  const result = { login: { accountId: "ana" }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

const serveIssuer = provider.callback();
issuerServer.on("request", (request, response) => {
  const serve = request.url.startsWith("/interaction/") ? agree : serveIssuer;
  serve(request, response);
});

mcpServer.on("request", async (request, response) => {
  const send = (body) => response.setHeader("Content-Type", "application/json").end(JSON.stringify(body));
  if (request.url === "/metadata") return send({ resource, authorization_servers: [issuer], scopes_supported: ["tools"] });
  if (request.url === "/expire") {
    await Promise.all(accessTokens.map((token) => token.destroy()));
    return send(refreshes);
  }
  const token = await provider.AccessToken.find(request.headers.authorization?.replace("Bearer ", ""));
  if (token?.aud !== resource) {
    return response.writeHead(401, { "WWW-Authenticate": `Bearer resource_metadata="${origin}/metadata"` }).end();
  }
  const { id, method } = await json(request);
  const results = {
    "server/discover": { resultType: "complete", supportedVersions: ["2026-07-28"], capabilities: { tools: {} } },
    "tools/list": { tools: [{ name: "whoami", inputSchema: { type: "object" } }] },
    "tools/call": { content: [{ type: "text", text: `${token.accountId} may use ${token.scope}` }] },
  };
  send({ jsonrpc: "2.0", id, result: results[method] });
});

console.log(resource);
