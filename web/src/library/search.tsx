import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { call } from "../data/api";
import { moment, plural } from "../data/format";
import { useLatest } from "../data/hooks";
import { go, libraryHref, param, stepHref } from "../data/route";
import type { Recollection } from "../generated/library";
import type { Match } from "../generated/search";
import { Button } from "../ui/button";
import { Search } from "../ui/search";
import { Empty, Notice, Unloaded } from "../ui/states";
import { filter, type LibraryPage, reviewPath } from "./data";
import { FilterBar } from "./filter-bar";
import { nameOf, Risk, VerdictBadge } from "./parts";

const AT_ONCE = 10;

function SearchPage() {
  const asked = param("q").value;
  const draft = useSignal(asked);
  const [searches, setSearches] = useState(0);
  const form = useRef<HTMLFormElement>(null);
  useLayoutEffect(() => {
    draft.value = asked;
    if (!asked) form.current?.querySelector("input")?.focus();
  }, [asked]);
  const ask = (event: Event) => {
    event.preventDefault();
    const q = draft.value.trim();
    go(libraryHref("search", { q, filter: filter.value }), q === asked ? "replace" : "push");
    setSearches(searches + 1);
  };
  return (
    <div class="pane fill">
      <form ref={form} class="question" onSubmit={ask}>
        <Search label="Question" placeholder="Ask in plain words, such as: who cancelled an order?" text={draft} />
        <button type="submit" class="button primary">
          Search
        </button>
      </form>
      <FilterBar label="Sessions" />
      {asked.trim() ? (
        <Answer key={`${searches} ${asked}`} prompt={asked} />
      ) : (
        <Empty title="Find a session by what happened in it">
          Any of your words may match a tool, an argument or a result. Sessions with the rarer words come first. Put a phrase in
          quotes to find exactly that.
        </Empty>
      )}
    </div>
  );
}

/** It does not follow the library, so that results hold still while they are read. */
function Answer({ prompt }: { prompt: string }) {
  const [limit, setLimit] = useState(AT_ONCE);
  const path = reviewPath("recollect", { limit });
  const loaded = useLatest(path, () => call<Recollection>("POST", path, { prompt }));
  const { value, error } = loaded;
  if (!value) return <Unloaded what="the matches" loaded={loaded} />;
  const { rankedSessions, total, nextAction } = value;
  return (
    <>
      {error && <Notice tone="bad">{error}</Notice>}
      {total === 0 ? (
        <Empty title="Nothing matches">{nextAction}.</Empty>
      ) : (
        <div class="pane-body board">
          <div class="sheet ranked stack">
            <p class="muted" role="status">
              {value.partial && "These words are common, so only the latest sessions with them were ranked: "}
              {plural(total, "session")}. {nextAction}.
            </p>
            {rankedSessions.map((session) => (
              <article key={session.sessionId} class="card">
                <header>
                  <h2>
                    <a href={stepHref(session.sessionId)}>{nameOf(session)}</a>
                  </h2>
                  <span class="detail">{[session.serverName, moment(session.startedAt)].filter(Boolean).join(" · ")}</span>
                  <VerdictBadge verdict={session.verdict} />
                  <Risk session={session} />
                </header>
                {session.matches.length === 0 && <p class="muted">The words are in its names, and in none of its steps.</p>}
                {session.matches.map((match) => (
                  <a key={match.step} class="match" href={stepHref(session.sessionId, match.step)}>
                    <span>
                      <span class="accent">Step {match.step}</span> <code>{match.tool}</code>{" "}
                      <span class="faint">in {match.in}</span>
                    </span>
                    <Snippet match={match} />
                  </a>
                ))}
              </article>
            ))}
            {total > rankedSessions.length && <Button onClick={() => setLimit(limit + AT_ONCE)}>Show more</Button>}
          </div>
        </div>
      )}
    </>
  );
}

function Snippet({ match: { snippet, words } }: { match: Match }) {
  const longestFirst = (words ?? [])
    .toSorted((a, b) => b.length - a.length)
    .map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pieces = longestFirst.length ? snippet.split(new RegExp(`(${longestFirst.join("|")})`)) : [snippet];
  return <code class="muted">{pieces.map((piece, index) => (index % 2 ? <mark key={index}>{piece}</mark> : piece))}</code>;
}

export const search: LibraryPage = {
  name: "search",
  formerName: "recollection",
  label: "Search",
  role: "investigator",
  Component: SearchPage,
};
