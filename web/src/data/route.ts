import { signal } from "@preact/signals";

/**
 * Where the page is, of which the later parts may be empty:
 * #/targets/TARGET/VIEW/ITEM, #/library/PAGE?QUERY, #/library/sessions/SESSION/VIEW/ITEM
 * or #/library/runs/RUN/timeline/ITEM.
 */
export interface Route {
  area: string;
  page: string;
  query: URLSearchParams;
  target: string;
  run: string;
  view: string;
  item: string;
}

/** A library's session is shown by a target's views, under an id that starts with what no name does. */
const SESSION = "\0";
export const targetOfSession = (session: string) => SESSION + session;
export const sessionOfTarget = (target: string) => (target.startsWith(SESSION) ? target.slice(SESSION.length) : "");

function partsOf(path: string): string[] {
  try {
    return path.split("/").slice(1).map(decodeURIComponent);
  } catch {
    return [];
  }
}

function read(): Route {
  const [path = "", ...query] = location.hash.split("?");
  const [area = "", ...rest] = partsOf(path);
  const page = area === "library" ? (rest.shift() ?? "") : "";
  const [id = "", view = "", item = ""] = rest;
  const common = { area, page, query: new URLSearchParams(query.join("?")), view, item };
  if (page === "runs") return { ...common, target: "", run: id };
  return { ...common, target: page && id ? targetOfSession(id) : id, run: "" };
}

export const route = signal(read());
addEventListener("hashchange", () => {
  route.value = read();
});

export function href(target: string, view = "", item: string | number = "") {
  const session = sessionOfTarget(target);
  const parts = [session || target, view, String(item)].filter(Boolean).map(encodeURIComponent);
  return `#/${session ? "library/sessions" : "targets"}/${parts.join("/")}`;
}

export function libraryHref(page: string, query: Record<string, string> = {}) {
  const given = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value)));
  return `#/library/${page}${given && `?${given.replaceAll("%3A", ":")}`}`;
}

/** Leads to a session's timeline, at a step if one is given. */
export const stepHref = (session: string, step = 0) => href(targetOfSession(session), "timeline", step || "");

/** Leads to a run's timeline, at a step if one is given. */
export const runHref = (run: string, step = 0) => `#/library/runs/${encodeURIComponent(run)}/timeline${step ? `/${step}` : ""}`;

/** Moving within a list replaces the history entry, so that Back leaves the list. */
export function go(to: string, how: "push" | "replace" = "push") {
  history[`${how}State`](null, "", to);
  route.value = read();
}

/** One part of a library page's query, to read and to set. */
export const param = (name: string) => ({
  get value() {
    return route.value.query.get(name) ?? "";
  },
  set value(text: string) {
    const { page, query } = route.peek();
    go(libraryHref(page, { ...Object.fromEntries(query), [name]: text }), "replace");
  },
});
