import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../data/api";
import { count, plural } from "../data/format";
import { useLatest } from "../data/hooks";
import type { Page } from "../generated/service";
import { Button } from "./button";
import { filterOf, useRevealing } from "./row-filter";
import { Search } from "./search";
import { Empty, Notice } from "./states";
import { attempt } from "./toast";
import { VirtualList } from "./virtual-list";

export interface Column<T> {
  title: string;
  /** Classes of table.css, which set its width, and hide it in a narrow table. */
  class: string;
  /** Also gets the rows in view, for a column that draws across them. */
  cell: (row: T, inView: T[]) => ComponentChildren;
  /** Replaces the title, where that depends on the rows in view. */
  heading?: (inView: T[]) => ComponentChildren;
}

interface Props<T> {
  /** A route that answers ?filter=&offset=&limit=&around= with a Page. */
  path: string;
  /** Changes when there may be new rows. */
  version: string;
  label: string;
  noun: string;
  example: string;
  columns: Column<T>[];
  keyOf: (row: T) => number;
  rowClass?: (row: T, selected?: T) => string;
  /** The key of the chosen row, or 0. */
  selected: number;
  onSelect: (row: T, entered: boolean) => unknown;
  /** Space was pressed on the chosen row. */
  onTick?: (row: T) => void;
  /** Opens at the first row, where it would otherwise follow the last. */
  fromTop?: boolean;
  empty: ComponentChildren;
  /** Goes at the start of the toolbar. */
  lead?: ComponentChildren;
  /** Goes at its end. */
  trail?: ComponentChildren;
}

const ROW_HEIGHT = 24;
/** Rows are fetched in steps of this many, with as many to spare on each side. */
const STRIDE = 50;

/** The rows to fetch for those in view. */
export const rangeOf = (first: number, fits: number) => ({
  offset: Math.max(0, Math.floor(first / STRIDE) - 1) * STRIDE,
  limit: (Math.floor(fits / STRIDE) + 4) * STRIDE,
});

export const cellsOf = <T,>(columns: Column<T>[], row: T | undefined, inView: T[] = []) =>
  columns.map((column) => (
    <span key={column.title} class={column.class}>
      {row && column.cell(row, inView)}
    </span>
  ));

export function TableHead<T>({ columns, inView = [] }: { columns: Column<T>[]; inView?: T[] }) {
  return (
    <div class="table-head" aria-hidden="true">
      {columns.map((column) => (
        <span key={column.title} class={column.class}>
          {column.heading?.(inView) ?? column.title}
        </span>
      ))}
    </div>
  );
}

/** A filtered table of any length, of which only the rows near the view are fetched. */
export function Table<T>({
  path,
  version,
  label,
  noun,
  example,
  columns,
  keyOf,
  rowClass,
  selected,
  onSelect,
  onTick,
  fromTop,
  empty,
  lead,
  trail,
}: Props<T>) {
  const filter = filterOf(path);
  const [following, setFollowing] = useState(selected === 0 && !fromTop);
  const [{ first, fits }, setRange] = useState({ first: 0, fits: 0 });
  const range = rangeOf(first, fits);
  const [scans, setScans] = useState(0);
  const fetchPage = (query: string) => call<Page<T>>("GET", `${path}?filter=${encodeURIComponent(filter.value)}&${query}`);

  const view = `offset=${following ? -1 : range.offset}&limit=${range.limit}`;
  const { value: page, error } = useLatest(`${version} ${scans} ${view} ${filter.value}`, async () => {
    const fetched = await fetchPage(view);
    if (fetched.scanning) setScans((n) => n + 1);
    return fetched;
  });
  const rowAt = (index: number) => page?.rows[index - page.offset];
  const locate = (within?: Page<T>) => {
    const at = within?.rows.findIndex((row) => keyOf(row) === selected) ?? -1;
    return within && at >= 0 ? within.offset + at : -1;
  };
  // The chosen row can be far from the view, as when a link leads to it.
  const sought = `${selected} ${filter.value} ${page?.scanning}`;
  const { value: around } = useLatest(sought, async () =>
    selected ? { ...(await fetchPage(`around=${selected}&limit=1`)), sought } : undefined,
  );
  const index = locate(page) >= 0 ? locate(page) : locate(around);
  useRevealing(filter, selected, around?.sought === sought && !around.scanning ? locate(around) < 0 : undefined);
  // Choosing a row stops the list from following new rows, until no row is chosen.
  const pausedByChoice = useRef(false);
  useLayoutEffect(() => {
    if (selected) {
      pausedByChoice.current ||= following;
      setFollowing(false);
    } else if (pausedByChoice.current) {
      pausedByChoice.current = false;
      setFollowing(true);
    }
  }, [selected]);

  // A row may have to be fetched first, and only the latest pick counts.
  const picks = useRef(0);
  const pick = async (at: number, entered: boolean) => {
    picks.current++;
    const turn = picks.current;
    const row = rowAt(at) ?? (await fetchPage(`offset=${at}&limit=1`)).rows[0];
    if (row && turn === picks.current) await onSelect(row, entered);
  };
  const inView = page?.rows.slice(Math.max(0, first - page.offset), Math.max(0, first + fits - page.offset)) ?? [];
  const total = page?.total ?? 0;
  const tickOnSpace = (event: KeyboardEvent) => {
    const row = rowAt(index);
    if (event.key !== " " || !onTick || !row || !(event.target as Element).matches(".virtual")) return;
    event.preventDefault();
    onTick(row);
  };
  return (
    <section class="table" aria-label={label} onKeyDown={tickOnSpace}>
      <div class="toolbar">
        {lead}
        <Search label={`Filter ${label.toLowerCase()}`} placeholder={`Filter: ${example}`} text={filter} invalid={!!error} />
        <span class="muted tally">{page?.scanning ? `${count(total)} so far…` : plural(total, noun)}</span>
        <Button
          kind="quiet"
          icon={following ? "pause" : "play"}
          title={following ? "Stop scrolling to new rows" : "Scroll to new rows"}
          onClick={() => setFollowing(!following)}
        >
          {following ? "Pause" : "Follow"}
        </Button>
        {trail}
      </div>
      {error && <Notice tone="bad">{error}</Notice>}
      <TableHead columns={columns} inView={inView} />
      {page && total === 0 && !page.scanning ? (
        filter.value ? (
          <Empty title="Nothing matches">
            Try fewer terms, such as <code>{example}</code>
          </Empty>
        ) : (
          empty
        )
      ) : (
        <VirtualList
          label={label}
          total={total}
          rowHeight={ROW_HEIGHT}
          row={(at) => cellsOf(columns, rowAt(at), inView)}
          rowClass={(at) => {
            const row = rowAt(at);
            return (row && rowClass?.(row, rowAt(index))) ?? "";
          }}
          selected={index}
          onSelect={(at, entered) => attempt(() => pick(at, entered))}
          pinned={following}
          onScrollBack={() => setFollowing(false)}
          onRange={(first, fits) => setRange({ first, fits })}
        />
      )}
    </section>
  );
}
