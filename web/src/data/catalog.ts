import { effect, signal } from "@preact/signals";
import type { Shelf as SentList } from "../generated/service";
import { attempt } from "../ui/toast";
import { call, ui } from "./api";
import { epoch, targets, visited } from "./hub";
import type { Surface } from "./target";

type Shelf = SentList & { surface: Surface };

/** Each target's lists. They stay after a disconnection, so that its forms and results do. */
export const catalogs = signal(new Map<string, Shelf[]>());

const wanted = new Map<string, string>();
const loading = new Set<string>();

export async function loadCatalog(id: string, query: "" | "?fresh" = "") {
  const shelves = await call<Shelf[]>("POST", ui(id, `/catalog${query}`));
  if (wanted.has(id)) catalogs.value = new Map(catalogs.peek()).set(id, shelves);
}

async function catchUp(id: string) {
  if (loading.has(id)) return;
  loading.add(id);
  for (let version: string | undefined; wanted.has(id) && version !== wanted.get(id); ) {
    version = wanted.get(id);
    await attempt(() => loadCatalog(id));
  }
  loading.delete(id);
}

effect(() => {
  const all = targets.value.concat(visited.value?.target ?? []);
  for (const id of wanted.keys()) {
    if (all.some((target) => target.id === id)) continue;
    wanted.delete(id);
    catalogs.value = new Map([...catalogs.peek()].filter(([other]) => other !== id));
  }
  for (const { id, session, catalog } of all) {
    const version = `${epoch.peek()} ${catalog}`;
    if (session.state !== "ready" || wanted.get(id) === version) continue;
    wanted.set(id, version);
    void catchUp(id);
  }
});
