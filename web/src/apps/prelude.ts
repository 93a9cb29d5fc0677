/**
 * Runs in the app's frame before the app does. It is sent there as text, so it can use nothing outside itself.
 * It guards nothing: the app can undo all of it.
 */
export function prelude(blockedMethod: string) {
  const report = (params: object) => parent.postMessage({ jsonrpc: "2.0", method: blockedMethod, params }, "*");
  addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI }) => {
    report({ directive: effectiveDirective, blocked: blockedURI });
  });

  // A content policy does not cover WebRTC, and a browser that blocks it by other means says nothing.
  function refusePeer() {
    report({ directive: "webrtc", blocked: "RTCPeerConnection" });
    throw new DOMException("An app cannot use WebRTC.", "SecurityError");
  }
  Object.assign(window, { RTCPeerConnection: refusePeer, webkitRTCPeerConnection: refusePeer });

  // Other hosts give an app storage. In this frame the mere mention of it would throw, so it gets some in memory.
  for (const name of ["localStorage", "sessionStorage"]) {
    const items: Record<string, string> = Object.create({
      getItem: (key: string) => (Object.hasOwn(items, key) ? String(items[key]) : null),
      setItem: (key: string, value: unknown) => void Object.assign(items, { [key]: String(value) }),
      removeItem: (key: string) => void Reflect.deleteProperty(items, key),
      clear() {
        for (const key of Object.keys(items)) delete items[key];
      },
      key: (index: number) => Object.keys(items)[index] ?? null,
      get length() {
        return Object.keys(items).length;
      },
    });
    Object.defineProperty(window, name, { value: items, configurable: true });
  }

  // A link to "#part" would be read as one to the outer frame's address, and be blocked.
  addEventListener("click", (event) => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    const address = link?.getAttribute("href");
    if (event.defaultPrevented || !address?.startsWith("#")) return;
    event.preventDefault();
    location.hash = address;
  });
}
