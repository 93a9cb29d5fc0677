import { batch, effect, signal } from "@preact/signals";
import { ApiError, call, token } from "./api";
import { Json } from "./json";
import type { Target } from "./types";

export const targets = signal<Target[]>([]);
export const link = signal<"starting" | "open" | "lost" | "unauthorized">("starting");
/** Goes up with each socket, as the server behind it may be a new one. */
export const epoch = signal(0);

let latest = "";
let retry: number | undefined;
let socket: WebSocket | undefined;

/** Keeps `targets` up to date for as long as the page is open. */
export function follow() {
  if (socket && socket.readyState !== WebSocket.CLOSED) return;
  clearTimeout(retry);
  const url = new URL(`api/v1/ws?token=${encodeURIComponent(token())}`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  socket = new WebSocket(url);
  socket.onopen = () => epoch.value++;
  socket.onmessage = ({ data }: MessageEvent<string>) => {
    const message = JSON.parse(data) as { type: string; targets: Target[] };
    if (message.type !== "state") return;
    latest = data;
    batch(() => {
      targets.value = message.targets;
      link.value = "open";
    });
  };
  socket.onclose = async () => {
    // A socket does not tell why it was refused.
    const failure = await call("GET", "v1/meta").catch((error: unknown) => error);
    link.value = failure instanceof ApiError && failure.code === "unauthorized" ? "unauthorized" : "lost";
    if (link.value === "lost") retry = window.setTimeout(follow, 1000);
  };
}

// Another tab has been given a new token.
addEventListener("storage", () => link.value === "unauthorized" && follow());

/** A target's state as it was sent, for the parts that a server wrote. */
export function rawTarget(id: string): Json {
  const all = Json.of(latest).get("targets").entries(Infinity);
  return all.find(([, target]) => target.get("id").str === id)?.[1] ?? Json.of("");
}

/** Resolves once a condition on signals holds. */
export function until(holds: () => boolean): Promise<void> {
  let stop = () => {};
  return new Promise<void>((resolve) => {
    stop = effect(() => void (holds() && resolve()));
  }).then(() => stop());
}
