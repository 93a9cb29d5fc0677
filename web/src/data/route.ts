import { signal } from "@preact/signals";

/** Where the page is: #/targets/TARGET/VIEW/ITEM, of which the later parts may be empty. */
export interface Route {
  target: string;
  view: string;
  item: string;
}

function read(): Route {
  try {
    const [, , target = "", view = "", item = ""] = location.hash.split("/").map(decodeURIComponent);
    return { target, view, item };
  } catch {
    return { target: "", view: "", item: "" };
  }
}

export const route = signal(read());
addEventListener("hashchange", () => {
  route.value = read();
});

export const href = (target: string, view = "", item: string | number = "") =>
  `#/targets/${[target, view, String(item)].filter(Boolean).map(encodeURIComponent).join("/")}`;

/** Moving within a list replaces the history entry, so that Back leaves the list. */
export function go(to: string, how: "push" | "replace" = "push") {
  history[`${how}State`](null, "", to);
  route.value = read();
}
