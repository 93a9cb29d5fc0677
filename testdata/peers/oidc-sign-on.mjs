// A team's sign-on provider, made of oidc-provider: oidc-sign-on.mjs REDIRECT… It prints its issuer.
// The client mcpg is public, and mcpg-confidential has the secret "the-secret". Both must use PKCE.
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const people = {
  ana: { email: "ana@example.com", email_verified: true, groups: ["engineering", "sec-team", "sales"] },
  ben: { email: "ben@example.com", email_verified: true, groups: ["engineering"] },
  cy: { email: "ana@example.com", email_verified: false, groups: "engineering" },
  zed: { email: "zed@example.com", email_verified: true, groups: ["sales"] },
};

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;
const redirect_uris = process.argv.slice(2);

const provider = new Provider(issuer, {
  clients: [
    { client_id: "mcpg", token_endpoint_auth_method: "none", redirect_uris },
    { client_id: "mcpg-confidential", client_secret: "the-secret", redirect_uris },
  ],
  claims: { openid: ["sub"], email: ["email", "email_verified"], profile: ["name"], groups: ["groups"] },
  pkce: { required: () => true },
  features: { devInteractions: { enabled: false } },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...people[sub] }) }),
});

// The page asks for a name, and whoever is not among the people is refused.
async function logIn(request, response) {
  const accountId = new URL(request.url, issuer).searchParams.get("name");
  if (accountId === null) {
    response.setHeader("Content-Type", "text/html");
    return response.end('<form><input name="name" aria-label="Name"><button>Log in</button></form>');
  }
  if (!people[accountId]) {
    return provider.interactionFinished(request, response, { error: "access_denied", error_description: "no such person" });
  }
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

const serveProvider = provider.callback();
server.on("request", (request, response) => {
  const serve = request.url.startsWith("/interaction/") ? logIn : serveProvider;
  serve(request, response);
});

console.log(issuer);
