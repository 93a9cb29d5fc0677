import { useMemo, useRef } from "preact/hooks";
import { searchCatalog } from "../data/catalog";
import { useLatest } from "../data/hooks";
import type { Surface } from "../data/target";
import type { Item } from "../generated/service";

export interface Listed {
  surface: Surface;
  item: Item;
}

/** Narrows a list by the service's search. The last matches stay until those of a newer query have come. */
export function useSearch(target: string, surfaces: Surface[], all: Listed[], query: string) {
  const byKey = useMemo(() => new Map(all.map((listed) => [listed.item.key, listed])), [all]);
  // A new list has to be searched again, even under the same query.
  const lists = useRef({ latest: all, version: 0 });
  if (lists.current.latest !== all) lists.current = { latest: all, version: lists.current.version + 1 };

  const find = async () => {
    if (!query) return all;
    const keys = await searchCatalog(target, surfaces, query);
    return keys.flatMap((key) => byKey.get(key) ?? []);
  };
  const { value, error } = useLatest(`${lists.current.version} ${query}`, find);
  return { shown: query && value ? value : all, error: query ? error : undefined, find };
}
