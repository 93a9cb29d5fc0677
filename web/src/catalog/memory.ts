import { ApiError, text, ui } from "../data/api";
import { catalogs } from "../data/catalog";
import { targets, until } from "../data/hub";
import { Json } from "../data/json";
import { go, href } from "../data/route";
import { stored } from "../data/stored";
import type { Surface } from "../data/target";
import { blankDraft, compose } from "../form/form";
import type { Entry, Item } from "../generated/service";

/** Where an item's latest outcome is kept: with a run of ours, or in the log. */
export type Source = { run: string } | { call: number; ts_ms: number };

export const draftOf = (target: string, surface: Surface, key: string) => stored(["draft", target, surface, key], blankDraft);
export const sourceOf = (target: string, surface: Surface, key: string) =>
  stored<Source | null>(["source", target, surface, key], null);

/** Stands in for an item that the server does not list, which can be asked for all the same. */
export const unlisted = (key: string): Item => ({ key, bytes: 0, definition: "", schema: "" });

/** Returns a browse.Outcome once there is one, or nothing if it has been forgotten. */
export async function outcomeOf(target: string, source: Source): Promise<Json | undefined> {
  try {
    if ("call" in source) {
      const outcome = await Json.scanned(await text("POST", ui(target, `/history/${source.call}/recall`)));
      // After a restart, the number belongs to another call.
      return outcome.get("ts_ms").text === String(source.ts_ms) ? outcome : undefined;
    }
    for (;;) {
      const outcome = await Json.scanned(await text("GET", ui(target, `/runs/${source.run}`)));
      if (outcome.kind === "object") return outcome;
      await until(() => !targets.value.some(({ running }) => running.some(({ id }) => id === source.run)));
    }
  } catch (error) {
    if (error instanceof ApiError && error.code === "not_found") return undefined;
    throw error;
  }
}

/** Puts arguments into an item's form. Masked values are left empty. */
export async function fill(target: string, surface: Surface, item: Item, json: string) {
  const { state, errors } = await compose(target, { surface, key: item.key, schema: item.schema }, { state: {}, json });
  draftOf(target, surface, item.key).value = errors ? { state: {}, json } : { state };
}

/** Opens a call of the history in its form, with the result that it had. */
export async function reopen(target: string, { op, subject, call, ts_ms }: Entry) {
  const surface = op.split(".")[0] as Surface;
  const shelf = catalogs.value.get(target)?.find((candidate) => candidate.surface === surface);
  const item = shelf?.items.find(({ key }) => key === subject) ?? unlisted(subject);
  const exchange = Json.of(await text("GET", ui(target, `/history/${call}`)));
  await fill(target, surface, item, exchange.get("arguments").text);
  sourceOf(target, surface, subject).value = { call, ts_ms };
  go(href(target, surface, subject));
}
