import { catalogs } from "../data/catalog";
import { go, href } from "../data/route";
import { stored } from "../data/stored";
import type { Surface } from "../data/target";
import { blankDraft, compose, type Draft } from "../form/form";
import type { Entry, Item } from "../generated/service";
import { recall, type Source } from "./calls";

export const draftOf = (target: string, surface: Surface, key: string) => stored(["draft", target, surface, key], blankDraft);
export const sourceOf = (target: string, surface: Surface, key: string) =>
  stored<Source | null>(["source", target, surface, key], null);

/** Stands in for an item that the server does not list, which can be asked for all the same. */
export const unlisted = (key: string): Item => ({ key, bytes: 0, definition: "", schema: "" });

/** What an item's form and result were before a call of the log took their place, and what took it. */
type Replaced = { draft: Draft; source: Source | null; by: string };
const replacedOf = (target: string, surface: Surface, key: string) =>
  stored<Replaced | null>(["replaced", target, surface, key], null);

/** Returns what a load has replaced, for as long as the form has not been edited since. */
function replacedNow(target: string, surface: Surface, key: string) {
  const replaced = replacedOf(target, surface, key).value;
  return replaced?.by === JSON.stringify(draftOf(target, surface, key).value) ? replaced : undefined;
}

/** Returns the way to take back a load, if that has replaced something that was typed. */
export function undoOf(target: string, surface: Surface, key: string) {
  const replaced = replacedNow(target, surface, key);
  if (!replaced || JSON.stringify(replaced.draft) === JSON.stringify(blankDraft)) return undefined;
  return () => {
    draftOf(target, surface, key).value = replaced.draft;
    sourceOf(target, surface, key).value = replaced.source;
    replacedOf(target, surface, key).value = null;
  };
}

/** Puts arguments from the log into an item's form. */
export async function fill(target: string, surface: Surface, { key, schema }: Item, json: string) {
  const { state, errors } = await compose(target, { surface, key, schema }, { state: {}, json });
  const loaded: Draft = { state, json: errors && json, entered_under: schema, from_log: true };
  const draft = draftOf(target, surface, key);
  // After several loads in a row, undoing still leads back to what was typed.
  const before = replacedNow(target, surface, key) ?? { draft: draft.value, source: sourceOf(target, surface, key).value };
  replacedOf(target, surface, key).value = { ...before, by: JSON.stringify(loaded) };
  draft.value = loaded;
}

/** Opens a call of the history in its form, with its outcome, or its progress if it is still running. */
export async function reopen(target: string, { op, subject, call, ts_ms }: Entry) {
  const outcome = await recall(target, call);
  const view = op.split(".")[0] as Surface;
  const surface = outcome.template ? "templates" : view;
  const key = outcome.template ?? subject;
  const list = catalogs.value.get(target)?.find((candidate) => candidate.surface === surface);
  const item = list?.items.find((candidate) => candidate.key === key) ?? unlisted(key);
  await fill(target, surface, item, outcome.arguments.text);
  sourceOf(target, surface, key).value = outcome.run
    ? { run: outcome.run, input: item.app && outcome.arguments.text }
    : { call, ts_ms };
  go(href(target, view, key));
}
