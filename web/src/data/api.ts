import type { Failure } from "../generated/service";
import { forPage } from "./advice";
import { sessionOfTarget } from "./route";

const TOKEN = "mcpg-token";

/** The token that this origin's tabs share. */
export const storedToken = () => localStorage.getItem(TOKEN) ?? "";

/** A tab keeps its own copy, so that it never acts as a user whom it does not show. */
let ownToken = storedToken();
export const token = () => ownToken;

export function setToken(value: string) {
  ownToken = value;
  localStorage.setItem(TOKEN, value);
}

/** Moves the token from the address bar into this origin's storage. */
export function adoptToken() {
  const given = new URLSearchParams(location.search).get("token");
  if (given === null) return;
  setToken(given);
  history.replaceState(null, "", location.pathname + location.hash);
}

/** Forgets the token, and all that this tab has kept of what it was shown. */
export function signOut() {
  localStorage.removeItem(TOKEN);
  sessionStorage.clear();
  location.replace(location.pathname);
}

export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : String(error));

type Method = "GET" | "POST" | "PUT" | "DELETE";
/** A string or a file is sent as it is, and anything else as JSON. */
type Body = string | Blob | object;

export async function request(method: Method, path: string, body?: Body, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(`api/${path}`, {
    method,
    signal,
    headers: { Authorization: `Bearer ${token()}` },
    body: typeof body === "string" || body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError("offline", "mcpg inspector serve did not answer. Is it still running?");
  });
  if (response.ok) return response;
  const { error } = (await response.json()) as { error: Failure };
  throw new ApiError(error.code, forPage(error.message));
}

/** For answers of our own making. What a server sent is read with `text`, to keep its digits. */
export const call = async <T>(method: Method, path: string, body?: Body) =>
  (await (await request(method, path, body)).json()) as T;
export const text = async (method: Method, path: string, body?: Body) => (await request(method, path, body)).text();

function placeOf(target: string) {
  const session = sessionOfTarget(target);
  return `${session ? "review/sessions" : "targets"}/${encodeURIComponent(session || target)}`;
}

/** The paths of a target's public routes, and of those that are the page's own. */
export const v1 = (id: string, rest = "") => `v1/${placeOf(id)}${rest}`;
export const ui = (id: string, rest: string) => `ui/${placeOf(id)}${rest}`;
