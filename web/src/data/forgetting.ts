import { effect, untracked } from "@preact/signals";
import { ui } from "./api";
import { epoch, link, targets } from "./hub";
import { go, href, route } from "./route";
import { forget, stored } from "./stored";

/** What a person has typed for a server. All else that is stored of a target points into its log. */
const TYPED = ["draft", "search", "last", "roots", "filter"];
/** The views whose item is a name. That of any other is a place in the log. */
const CATALOG_VIEWS = ["tools", "resources", "prompts"];

/** The targets as this tab last saw them. */
const known = stored<{ id: string; server: string; log: string }[]>(["known-targets"], []);

function forgetTarget(id: string, keep: string[]) {
  const isOfTarget = (owner: string) => owner === id || owner.startsWith(ui(id, "/"));
  forget(([kind = "", owner = ""]) => isOfTarget(owner) && !keep.includes(kind));
  const { target, view } = route.value;
  if (target === id && !CATALOG_VIEWS.includes(view)) go(href(id, view), "replace");
  epoch.value++;
}

/** Keeps what was stored for a target from passing to another of its name, or to its next log. */
export function forgetWhatHasGone() {
  effect(() => {
    if (link.value !== "open") return;
    const present = targets.value.map(({ id, serial, address, log }) => ({ id, server: `${serial} ${address}`, log: log.id }));
    untracked(() => {
      if (JSON.stringify(present) === JSON.stringify(known.value)) return;
      for (const before of known.value) {
        const now = present.find(({ id }) => id === before.id);
        if (now?.server !== before.server) forgetTarget(before.id, []);
        else if (now.log !== before.log) forgetTarget(before.id, TYPED);
      }
      known.value = present;
    });
  });
}
