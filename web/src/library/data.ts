import { signal } from "@preact/signals";
import type { ComponentType } from "preact";
import { createContext } from "preact";
import { call } from "../data/api";
import { useLatest } from "../data/hooks";
import { libraryVersion } from "../data/hub";
import { param } from "../data/route";
import type { Role } from "../generated/access";
import type { Summary } from "../generated/library";

/** One tab of the library. */
export interface LibraryPage {
  /** Names it in the route. */
  name: string;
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

export interface Range {
  offset?: number;
  limit?: number;
}

/** The path of a view, narrowed by the page's filter. */
export const reviewPath = (view: string, { offset = 0, limit = 0 }: Range = {}) =>
  `v1/review/${view}?filter=${encodeURIComponent(filter.value)}&offset=${offset}&limit=${limit}`;

export const review = <T>(view: string, range?: Range) => call<T>("GET", reviewPath(view, range));

/** A view that follows the library and the filter. */
export const useReview = <T>(view: string, range?: Range) =>
  useLatest(`${libraryVersion.value} ${reviewPath(view, range)}`, () => review<T>(view, range));
