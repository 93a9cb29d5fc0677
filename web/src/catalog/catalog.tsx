import { useLayoutEffect, useMemo } from "preact/hooks";
import { forPage } from "../data/advice";
import { catalogs, loadCatalog } from "../data/catalog";
import { bytes, plural } from "../data/format";
import { go, href } from "../data/route";
import { stored } from "../data/stored";
import type { Surface, Target } from "../data/target";
import type { Item } from "../generated/service";
import { NotReady } from "../shell/connection";
import { OutcomeBadge, outcomeTone } from "../ui/badge";
import { Button } from "../ui/button";
import { Search } from "../ui/search";
import { Empty, Notice } from "../ui/states";
import { attempt } from "../ui/toast";
import { VirtualList } from "../ui/virtual-list";
import type { ViewProps } from "../views";
import { MainBadge } from "./badges";
import { runningCalls } from "./calls";
import { unlisted } from "./memory";
import { useSearch } from "./search";
import { Workbench } from "./workbench";

interface Props extends ViewProps {
  /** The first names the view. */
  surfaces: [Surface, ...Surface[]];
  noun: string;
}

const listsOf = ({ id }: Target, surfaces: Surface[]) =>
  catalogs.value.get(id)?.filter(({ surface }) => surfaces.includes(surface));

export const countOf = (target: Target, surfaces: Surface[]) =>
  listsOf(target, surfaces)?.reduce((sum, { items }) => sum + items.length, 0);

/** A searchable list, with the chosen item's form and result beside it. */
export function Catalog({ target, item: named, surfaces, noun }: Props) {
  const [view] = surfaces;
  const catalog = catalogs.value.get(target.id);
  const lists = listsOf(target, surfaces);
  const search = stored(["search", target.id, view], "");
  const last = stored(["last", target.id, view], "");
  const query = search.value.trim();
  const all = useMemo(() => lists?.flatMap(({ surface, items }) => items.map((item) => ({ surface, item }))) ?? [], [catalog]);
  const { shown, error: searchError, find } = useSearch(target.id, surfaces, all, query);
  const listed = (key: string) => all.find(({ item }) => item.key === key);
  const chosen = named ? (listed(named) ?? { surface: view, item: unlisted(named) }) : (listed(last.value) ?? all[0]);
  useLayoutEffect(() => {
    if (named) last.value = named;
  }, [named, last]);

  if (!lists && (target.session.state === "ready" || !named)) {
    return target.session.state === "ready" ? (
      <Empty title={`Loading ${view}…`}>The wire shows what the server has answered so far.</Empty>
    ) : (
      <NotReady target={target} />
    );
  }
  const open = (key?: string) => {
    if (key !== undefined) go(href(target.id, view, key), "replace");
  };
  const at = shown.findIndex(({ item }) => item.key === chosen?.item.key);
  // Enter can come before the matches of what was typed, so it waits for them.
  const openMatch = async () => {
    const matches = await find();
    const stays = matches.some(({ item }) => item.key === chosen?.item.key);
    open(stays ? chosen?.item.key : matches[0]?.item.key);
  };
  const onSearchKey = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey) return;
    if (event.key === "Enter") void attempt(openMatch);
    else if (event.key === "ArrowDown") open(shown[at + 1]?.item.key);
    else if (event.key === "ArrowUp") open(shown[at - 1]?.item.key);
    else return;
    event.preventDefault();
  };
  return (
    <div class="catalog">
      <aside class="pane">
        <div class="toolbar">
          <Search
            label={`Search ${view}`}
            placeholder={view === "resources" ? "Search or enter URI" : undefined}
            text={search}
            onKeyDown={onSearchKey}
          />
          <Button
            kind="quiet"
            icon="refresh"
            title="List again"
            disabled={target.session.state !== "ready"}
            onClick={() => loadCatalog(target.id, "?fresh")}
          />
        </div>
        {lists?.map(
          ({ surface, error }) =>
            error && (
              <Notice key={surface} tone={outcomeTone(error.code)}>
                {forPage(error.message)}
              </Notice>
            ),
        )}
        {searchError && <Notice tone="bad">{searchError}</Notice>}
        {query && shown.length === 0 ? (
          <Empty
            title="Nothing matches"
            actions={<Button onClick={() => open(query)}>Use it as a {view === "resources" ? "URI" : "name"}</Button>}
          />
        ) : (
          <VirtualList
            label={view}
            total={shown.length}
            rowHeight={48}
            selected={at}
            onSelect={(index) => open(shown[index]?.item.key)}
            rowClass={() => "item"}
            row={(index) =>
              shown[index] && (
                <ItemRow
                  {...shown[index]}
                  running={runningCalls(target, shown[index].surface, shown[index].item.key).length > 0}
                />
              )
            }
          />
        )}
        <footer class="pane-foot" title="The definitions' size is what a model has to read">
          <span>{plural(shown.length, noun)}</span>
          <span>{bytes(shown.reduce((sum, { item }) => sum + item.bytes, 0))}</span>
        </footer>
      </aside>
      {chosen ? (
        <Workbench key={`${chosen.surface} ${chosen.item.key}`} target={target} {...chosen} />
      ) : lists?.some(({ error }) => error) ? (
        <Empty title={`The ${view} could not be listed`}>
          <a href={href(target.id, "history")}>History</a> has any that were used. To ask for one, type it in the search box.
        </Empty>
      ) : target.recording && target.log.growing && !lists?.length ? (
        <Empty title={`No ${view} yet`}>
          The recording is still being written. They appear here if its server comes to offer any.
        </Empty>
      ) : (
        <Empty title={`No ${view}`}>
          {lists?.length ? `The server lists no ${view}.` : `The server does not declare the ${view} capability.`} To ask for one
          anyway, type it in the search box.
        </Empty>
      )}
    </div>
  );
}

function ItemRow({ surface, item, running }: { surface: Surface; item: Item; running: boolean }) {
  const keyIsName = surface === "tools" || surface === "prompts";
  const name = keyIsName ? item.key : (item.title ?? item.key);
  const about = keyIsName ? (item.description ?? item.title) : item.key;
  return (
    <>
      <span class="item-name" title={item.key}>
        {name}
      </span>
      <span class="item-end faint" title="Size of the definition">
        {bytes(item.bytes)}
      </span>
      <span class="item-line">
        <span class="item-about">{about?.slice(0, 200) ?? <i>No description</i>}</span>
        {running ? <OutcomeBadge outcome="running" /> : <MainBadge surface={surface} item={item} />}
      </span>
    </>
  );
}
