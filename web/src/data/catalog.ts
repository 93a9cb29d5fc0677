import { effect, signal } from "@preact/signals";
import type { ItemList } from "../generated/service";
import { attempt } from "../ui/toast";
import { call, ui } from "./api";
import { epoch, targets, visited } from "./hub";
import type { Surface } from "./target";

type SurfaceList = ItemList & { surface: Surface };

/** Each target's lists. They stay after a disconnection, so that its forms and results do. */
export const catalogs = signal(new Map<string, SurfaceList[]>());

/** The version of each target's catalog that is loaded, or being loaded. */
const wantedVersions = new Map<string, string>();
/** The log that each of those catalogs goes with. A target with another may be another server. */
const logs = new Map<string, string>();
const loading = new Set<string>();

export async function loadCatalog(id: string, query: "" | "?fresh" = "") {
  const log = logs.get(id);
  const lists = await call<SurfaceList[]>("POST", ui(id, `/catalog${query}`));
  if (logs.get(id) === log && wantedVersions.has(id)) catalogs.value = new Map(catalogs.peek()).set(id, lists);
}

/** Returns the keys of the items that match a query, best first. */
export function searchCatalog(id: string, surfaces: Surface[], query: string) {
  const parameters = new URLSearchParams({ q: query });
  for (const surface of surfaces) parameters.append("surface", surface);
  return call<string[]>("GET", ui(id, `/catalog/search?${parameters}`));
}

/** Loads a target's catalog, and again if a newer one was announced meanwhile. */
async function loadUntilCurrent(id: string) {
  if (loading.has(id)) return;
  loading.add(id);
  let loaded: string | undefined;
  while (wantedVersions.has(id) && loaded !== wantedVersions.get(id)) {
    loaded = wantedVersions.get(id);
    await attempt(() => loadCatalog(id));
  }
  loading.delete(id);
}

effect(() => {
  const all = targets.value.concat(visited.value?.target ?? []);
  for (const [id, log] of logs) {
    if (all.some((target) => target.id === id && target.log.id === log)) continue;
    logs.delete(id);
    wantedVersions.delete(id);
    catalogs.value = new Map([...catalogs.peek()].filter(([other]) => other !== id));
  }
  for (const { id, session, catalog, log } of all) {
    logs.set(id, log.id);
    const version = `${epoch.peek()} ${log.id} ${catalog}`;
    if (session.state !== "ready" || wantedVersions.get(id) === version) continue;
    wantedVersions.set(id, version);
    void loadUntilCurrent(id);
  }
});
