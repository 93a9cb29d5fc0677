// The script of the outer frame, which has an origin of its own. It puts the app into an inner frame with yet
// another, and passes messages between that and the page. The inner frame inherits this document's content
// policy, which also decides where that frame may navigate: with one frame, an app could leave for any address.
import { BLOCKED, SANDBOX_PREFIX } from "./methods";
import { prelude } from "./prelude";

// The address is the page's, although the origin is not.
const pageOrigin = new URL(location.href).origin;
const toPage = (message: unknown) => parent.postMessage(message, pageOrigin);

// A frame prefers the colour scheme of its element, so this hands the page's theme on to the app's media queries.
document.documentElement.style.colorScheme = "light dark";

const inner = document.createElement("iframe");
inner.title = "App";
inner.sandbox.add("allow-scripts", "allow-forms");
inner.style.cssText = "position: fixed; inset: 0; width: 100%; height: 100%; border: 0";

function load(html: string) {
  // A srcdoc document is never in quirks mode, so a script may come before its doctype.
  inner.srcdoc = `<script>(${prelude})(${JSON.stringify(BLOCKED)})</script>${html}`;
  document.body.append(inner);
}

addEventListener("message", ({ source, origin, data }) => {
  const method = String(data?.method);
  if (source === parent && origin === pageOrigin) {
    if (method === `${SANDBOX_PREFIX}resource-ready`) load(data.params.html);
    else inner.contentWindow?.postMessage(data, "*");
  } else if (source === inner.contentWindow && (method === BLOCKED || !method.startsWith(SANDBOX_PREFIX))) {
    toPage(data);
  }
});

addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI }) => {
  toPage({ jsonrpc: "2.0", method: BLOCKED, params: { directive: effectiveDirective, blocked: blockedURI } });
});

toPage({ jsonrpc: "2.0", method: `${SANDBOX_PREFIX}proxy-ready`, params: {} });
