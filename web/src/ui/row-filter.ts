import type { Signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { stored } from "../data/stored";
import { toast } from "./toast";

/** The filter that is typed in the table of a path. */
export const filterOf = (path: string) => stored(["filter", path], "");

/** Clears a filter that hides the row which was asked for, and says so. */
export function dropFilter(filter: Signal<string>) {
  toast(`Cleared the filter ${filter.value}, which hid this row`);
  filter.value = "";
}

/**
 * Clears the filter when a row that it hides becomes the chosen one, as by a link. A filter that is typed
 * afterwards may hide the row. `isHidden` is undefined until that is known for this row and this filter.
 */
export function useRevealing(filter: Signal<string>, chosen: number, isHidden: boolean | undefined) {
  const filterOnArrival = useRef("");
  useLayoutEffect(() => {
    filterOnArrival.current = chosen ? filter.peek() : "";
  }, [filter, chosen]);
  useLayoutEffect(() => {
    if (isHidden === undefined) return;
    if (isHidden && filter.value && filter.value === filterOnArrival.current) dropFilter(filter);
    filterOnArrival.current = "";
  }, [chosen, isHidden]);
}
