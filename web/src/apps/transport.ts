import type { AppBridge } from "./bridge";
import { type AppMessage, jsonOf } from "./messages";

type Transport = Parameters<AppBridge["connect"]>[0];

/**
 * Connects the bridge to a sandbox's frame. Unlike the library's transport it shows every message to `observe`,
 * even a malformed one, and the bridge then gets the very JSON that was shown.
 */
export function frameTransport(
  frame: HTMLIFrameElement,
  observe: (direction: AppMessage["direction"], json: string) => AppMessage,
): Transport {
  const receive = (event: MessageEvent) => {
    if (!event.source || event.source !== frame.contentWindow) return;
    const json = jsonOf(event.data) ?? '"(not JSON)"';
    const { kind } = observe("received", json);
    if (kind !== "malformed" && kind !== "blocked") transport.onmessage?.(JSON.parse(json));
  };
  const transport: Transport = {
    async start() {
      addEventListener("message", receive);
    },
    async send(message) {
      observe("sent", JSON.stringify(message));
      // The frame's origin has no name to give here. Only the sandbox can be in it, as an app cannot navigate its parent.
      frame.contentWindow?.postMessage(message, "*");
    },
    async close() {
      removeEventListener("message", receive);
      transport.onclose?.();
    },
  };
  return transport;
}
