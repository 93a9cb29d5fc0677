import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { plural } from "../data/format";
import { useLatest } from "../data/hooks";
import { libraryVersion } from "../data/hub";
import { stored } from "../data/stored";
import { Button } from "../ui/button";
import { Notice, Unloaded } from "../ui/states";
import { type Column, cellsOf, rangeOf, TableHead } from "../ui/table";
import { VirtualList } from "../ui/virtual-list";
import { filter, match, type Range } from "./data";
import { FilterBar } from "./filter-bar";
import { NothingMatches } from "./parts";

interface Props<T> {
  label: string;
  noun: string;
  load: (range: Required<Range>) => Promise<{ rows: T[]; total: number }>;
  columns: Column<T>[];
  /** A row was clicked or entered. */
  onOpen?: (row: T) => void;
  /** Shows the chosen row, which at first is the top one, beside the list. */
  aside?: (row: T) => ComponentChildren;
  empty: ComponentChildren;
}

const ROW_HEIGHT = 32;

function matchEachRow() {
  match.value = "";
}

/** One of the library's lists under the page's filter. Only the rows near the view are fetched. */
export function Listing<T>({ label, noun, load, columns, onOpen, aside, empty }: Props<T>) {
  const [{ first, fits }, setView] = useState({ first: 0, fits: 0 });
  const range = rangeOf(first, fits);
  const wanted = filter.value;
  const loaded = useLatest(`${libraryVersion.value} ${range.offset} ${range.limit} ${match.value} ${wanted}`, async () => ({
    ...(await load(range)),
    offset: range.offset,
    filter: wanted,
  }));
  const { value: page, error } = loaded;
  const rowAt = (index: number) => page?.rows[index - page.offset];

  // It is stored so that Back returns to the row that was opened.
  const cursor = stored(["cursor", label], { filter: "", index: -1 });
  const placed = cursor.value.filter === page?.filter ? cursor.value.index : -1;
  const index = Math.min(Math.max(placed, aside ? 0 : -1), (page?.total ?? 0) - 1);
  const [last] = useState<{ row?: T }>({});
  // The chosen row stays on show when it is scrolled out of those that are held.
  last.row = index < 0 ? undefined : (rowAt(index) ?? last.row);
  const select = (at: number, entered: boolean) => {
    cursor.value = { filter: page?.filter ?? "", index: at };
    const row = rowAt(at);
    if (entered && row) onOpen?.(row);
  };
  return (
    <div class="pane fill">
      <FilterBar label={label} invalid={!!error}>
        <span class="muted tally">{page && plural(page.total, noun)}</span>
      </FilterBar>
      {wanted && match.value && (
        <Notice tone="neutral" actions={<Button onClick={matchEachRow}>Filter the {noun}s</Button>}>
          The filter picks sessions here, as on the dashboard. All of their {noun}s are listed.
        </Notice>
      )}
      {page && error && <Notice tone="bad">{error}</Notice>}
      {!page ? (
        <Unloaded what={label.toLowerCase()} loaded={loaded} />
      ) : page.total === 0 ? (
        page.filter ? (
          <NothingMatches />
        ) : (
          empty
        )
      ) : (
        <div class="split">
          <section class="table listing" aria-label={label}>
            <TableHead columns={columns} />
            <VirtualList
              key={page.filter}
              label={label}
              total={page.total}
              rowHeight={ROW_HEIGHT}
              row={(at) => cellsOf(columns, rowAt(at))}
              selected={index}
              onSelect={select}
              onRange={(first, fits) => setView({ first, fits })}
            />
          </section>
          {last.row && aside?.(last.row)}
        </div>
      )}
    </div>
  );
}
