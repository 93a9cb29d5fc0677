import { signal } from "@preact/signals";
import type { ComponentType } from "preact";
import { createContext } from "preact";
import { call } from "../data/api";
import { useLatest } from "../data/hooks";
import { libraryVersion } from "../data/hub";
import { libraryHref, param } from "../data/route";
import type { Role } from "../generated/access";
import type { Summary } from "../generated/library";
import { addTerms } from "./terms";

/** One tab of the library. */
export interface LibraryPage {
  /** Names it in the route. */
  name: string;
  /** Links with this name still lead to it. */
  formerName?: string;
  label: string;
  /** The least that may see it, if that is more than a viewer. */
  role?: Role;
  Component: ComponentType;
  count?: (whole: Summary) => number;
}

/** The summary of all that the user sees, whatever the filter. */
export const Whole = createContext<Summary | undefined>(undefined);

export interface Place {
  label: string;
  href: string;
}

/** The page that a session or run was opened from, with its filter. */
export const lastPage = signal<Place | undefined>(undefined);

export const filter = param("filter");

/** Set to "sessions", a list of steps has all those of the sessions that the filter matches, which is what the dashboard counts. */
export const match = param("match");

export interface Range {
  offset?: number;
  limit?: number;
}

/** Rows show times in the browser's zone, so the filter's dates and the chart's days must be in it too. */
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The path of a view, narrowed by the page's filter. */
export function reviewPath(view: string, { offset = 0, limit = 0 }: Range = {}, matching = match.value) {
  const query = new URLSearchParams({ filter: filter.value, match: matching, offset: String(offset), limit: String(limit) });
  if (zone && zone !== "Etc/Unknown") query.set("zone", zone);
  return `v1/review/${view}?${query}`;
}

export const review = <T>(view: string, range?: Range) => call<T>("GET", reviewPath(view, range));

/** A view that follows the library and the filter. */
export function useReview<T>(view: string, range?: Range, matching?: string) {
  const path = reviewPath(view, range, matching);
  return useLatest(`${libraryVersion.value} ${path}`, () => call<T>("GET", path));
}

/** Leads from a figure to the list behind it, by adding to the page's filter. */
export const narrowedHref = (page: string, terms = "") => libraryHref(page, { filter: addTerms(filter.value, terms) });

/** Leads from a count of steps to their list. */
export const stepsHref = (page: string, list = "") =>
  libraryHref(page, { filter: filter.value, match: filter.value && "sessions", list });
