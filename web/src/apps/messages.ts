import { computed, type Signal, signal } from "@preact/signals";
import { stored } from "../data/stored";
import type { Target } from "../data/target";
import { BLOCKED } from "./methods";

// The limits on what a tab keeps of each target's apps.
const MOST_MESSAGES = 2000;
const LONGEST_MESSAGE = 32_000;

/** A message between the page and an app. Its direction is as the page sees it. */
export interface AppMessage {
  seq: number;
  ts_ms: number;
  direction: "sent" | "received";
  kind: "request" | "response" | "notification" | "error" | "blocked" | "malformed";
  /** For an answer, its request's. */
  method: string;
  id: string;
  preview: string;
  /** Its JSON, or the start of that if it is cut. */
  body: string;
  cut: boolean;
  bytes: number;
}

const logs = new Map<string, Signal<AppMessage[]>>();

/** The latest messages of a target's apps. They go with its log, but are never written to that. */
export function messagesOf(target: Target) {
  const messages = logs.get(target.log.id) ?? signal<AppMessage[]>([]);
  logs.set(target.log.id, messages);
  return messages;
}

/** Unlike the list, this changes only once, so that the server's wire is not drawn again for each message. */
export const hasMessages = (target: Target) => computed(() => messagesOf(target).value.length > 0);

/** Which side's messages the wire shows. */
export const wireSideOf = (target: Target) => stored(["wire-side", target.id], "Server");

type Fields = { jsonrpc?: unknown; id?: unknown; method?: unknown; params?: unknown; result?: unknown; error?: unknown };

/** An app can post what JSON cannot hold, such as an object that contains itself. */
export function jsonOf(value: unknown) {
  try {
    return JSON.stringify(value) as string | undefined;
  } catch {
    return undefined;
  }
}

function kindOf({ jsonrpc, id, method, result, error }: Fields): AppMessage["kind"] {
  if (jsonrpc !== "2.0") return "malformed";
  if (method === BLOCKED) return "blocked";
  if (typeof method === "string") return id === undefined ? "notification" : "request";
  if (error !== undefined) return "error";
  return result === undefined ? "malformed" : "response";
}

/** Copies the start of a text, so that the rest can be freed. */
const startOf = (text: string, length: number) => structuredClone(text.slice(0, length));

/** Adds a message, given as JSON, to a target's list, and returns its entry. */
export function note(target: Target, direction: AppMessage["direction"], json: string): AppMessage {
  const messages = messagesOf(target);
  const earlier = messages.peek();
  const fields: Fields = Object(JSON.parse(json));
  const kind = kindOf(fields);
  const id = startOf(jsonOf(fields.id) ?? "", 100);
  const isItsRequest = (other: AppMessage) => other.kind === "request" && other.id === id && other.direction !== direction;
  const method = typeof fields.method === "string" ? startOf(fields.method, 100) : earlier.findLast(isItsRequest)?.method;
  const content = kind === "malformed" ? json : jsonOf(fields.params ?? fields.result ?? fields.error);
  const message = {
    seq: (earlier.at(-1)?.seq ?? 0) + 1,
    ts_ms: Date.now(),
    direction,
    kind,
    method: method ?? "",
    id,
    preview: startOf(content ?? "", 300),
    body: startOf(json, LONGEST_MESSAGE),
    cut: json.length > LONGEST_MESSAGE,
    bytes: new TextEncoder().encode(json).length,
  };
  messages.value = [...earlier.slice(1 - MOST_MESSAGES), message];
  return message;
}
