import { catalogs } from "../data/catalog";
import { go, href } from "../data/route";
import { stored } from "../data/stored";
import type { Surface } from "../data/target";
import { blankDraft, compose } from "../form/form";
import type { Entry, Item } from "../generated/service";
import { recall, type Source } from "./calls";

export const draftOf = (target: string, surface: Surface, key: string) => stored(["draft", target, surface, key], blankDraft);
export const sourceOf = (target: string, surface: Surface, key: string) =>
  stored<Source | null>(["source", target, surface, key], null);

/** Stands in for an item that the server does not list, which can be asked for all the same. */
export const unlisted = (key: string): Item => ({ key, bytes: 0, definition: "", schema: "" });

/** Puts arguments into an item's form. Masked values are left empty. */
export async function fill(target: string, surface: Surface, item: Item, json: string) {
  const { state, errors } = await compose(target, { surface, key: item.key, schema: item.schema }, { state: {}, json });
  draftOf(target, surface, item.key).value = errors ? { state: {}, json } : { state };
}

/** Opens a call of the history in its form, with its outcome, or its progress if it is still running. */
export async function reopen(target: string, { op, subject, call, ts_ms }: Entry) {
  const surface = op.split(".")[0] as Surface;
  const list = catalogs.value.get(target)?.find((candidate) => candidate.surface === surface);
  const item = list?.items.find(({ key }) => key === subject) ?? unlisted(subject);
  const outcome = await recall(target, call);
  await fill(target, surface, item, outcome.arguments.text);
  sourceOf(target, surface, subject).value = outcome.run ? { run: outcome.run } : { call, ts_ms };
  go(href(target, surface, subject));
}
