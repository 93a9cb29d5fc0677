import { batch, computed, effect, signal } from "@preact/signals";
import type { Role, User } from "../generated/access";
import type { ReviewMessage, StateMessage } from "../generated/api";
import type { State as LibraryState } from "../generated/store";
import { ApiError, call, setToken, storedToken, token } from "./api";
import { Json } from "./json";
import type { Target } from "./target";

export const targets = signal<Target[]>([]);
export const link = signal<"starting" | "open" | "lost" | "unauthorized">("starting");
/** Goes up when all that was fetched may be stale: with each socket, as its server may be new, and when a value is masked. */
export const epoch = signal(0);

/** Who the token belongs to. It is named only where serve has an access file. */
export const user = signal<User & { named: boolean }>({ name: "", role: "viewer", named: false });
export const hasLibrary = signal(false);

const ROLES: Role[] = ["viewer", "investigator", "approver", "admin"];
/** Says what to offer. What is allowed is for the server to decide. */
export const may = (role: Role) => ROLES.indexOf(user.value.role) >= ROLES.indexOf(role);

const targetsOff = signal(false);
/** Whether to offer targets, which start programs where serve runs. */
export const mayUseTargets = () => may("admin") && !targetsOff.value;

/** Where the library stands, with the open approvals as they were sent. */
export const library = signal<LibraryState & { held: Json[] }>({
  ready: false,
  progress: { done: 0, total: 0 },
  revision: 0,
  held: [],
});
/** Changes whenever a view of the library may have. */
export const libraryVersion = computed(() => `${epoch.value} ${library.value.revision}`);

/** The library's session that is on show as a target, with its state as it was sent. */
export const visited = signal<{ target: Target; raw: Json } | undefined>(undefined);

const maskedValues = computed(() => targets.value.reduce((sum, { log }) => sum + log.masked_by_hand, 0));
maskedValues.subscribe((total) => {
  if (total > 0) epoch.value = epoch.peek() + 1;
});

type Message = (StateMessage & { type: "state" }) | (ReviewMessage & { type: "review" });

let latest = "";
let retry: number | undefined;
let socket: WebSocket | undefined;

/** Keeps these signals up to date for as long as the page is open. */
export function follow() {
  if (socket && socket.readyState !== WebSocket.CLOSED) return;
  clearTimeout(retry);
  const url = new URL(`api/v1/ws?token=${encodeURIComponent(token())}`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  socket = new WebSocket(url);
  socket.onopen = () => epoch.value++;
  socket.onmessage = ({ data }: MessageEvent<string>) => {
    const message = JSON.parse(data) as Message;
    if (message.type === "review") {
      const held = Json.of(data).get("approvals").entries(Infinity);
      library.value = { ...message, held: held.map(([, approval]) => approval) };
    }
    if (message.type !== "state") return;
    if (user.value.named && user.value.name !== message.user.name) return startAfresh();
    latest = data;
    batch(() => {
      targets.value = message.targets;
      user.value = { ...message.user, named: message.access };
      hasLibrary.value = message.library;
      targetsOff.value = !!message.targetsOff;
      link.value = "open";
    });
  };
  socket.onclose = async () => {
    // A socket does not tell why it was refused.
    const failure = await call("GET", "v1/meta").catch((error: unknown) => error);
    // A recorder's token is known, but forbidden here.
    const refused = failure instanceof ApiError && ["unauthorized", "forbidden"].includes(failure.code);
    link.value = refused ? "unauthorized" : "lost";
    if (link.value === "lost") retry = window.setTimeout(follow, 1000);
  };
}

/** Drops all that was shown to the last user, or typed by them. */
function startAfresh() {
  sessionStorage.clear();
  location.reload();
}

// Another tab has signed out, or been given a new token.
addEventListener("storage", () => {
  if (storedToken() === token()) return;
  if (user.value.named) {
    startAfresh();
  } else if (link.value !== "open" && storedToken()) {
    setToken(storedToken());
    follow();
  }
});

/** A target's state as it was sent, for the parts that a server wrote. */
export function rawTarget(id: string): Json {
  if (visited.value?.target.id === id) return visited.value.raw;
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
