import type { ComponentChildren } from "preact";
import { count } from "../data/format";
import type { Loaded } from "../data/hooks";
import { may } from "../data/hub";
import type { Verdict } from "../generated/digest";
import type { Origin, Session } from "../generated/library";
import type { Visibility } from "../generated/store";
import { Badge, type Tone } from "../ui/badge";
import { Button } from "../ui/button";
import { Empty, Notice, Unloaded } from "../ui/states";
import { type Column, cellsOf } from "../ui/table";
import { filter, lastPage, type Place } from "./data";
import { clearFilter, FilterBar } from "./filter-bar";

const verdictTones: Record<Verdict, Tone> = { review: "bad", watch: "warn", stable: "good" };
const visibilityTones: Record<Visibility, Tone> = { private: "neutral", shared: "accent", public: "warn" };

const verdictMeanings: Record<Verdict, string> = {
  review: "A call was blocked, denied or is held, or the risk is high",
  watch: "Something was flagged, or a destructive call had no approval",
  stable: "Nothing stands out",
};

export const VerdictBadge = ({ verdict }: { verdict: Verdict }) => (
  <Badge tone={verdictTones[verdict]} title={verdictMeanings[verdict]}>
    {verdict}
  </Badge>
);
export const VisibilityBadge = ({ visibility }: { visibility: Visibility }) => (
  <Badge tone={visibilityTones[visibility]}>{visibility}</Badge>
);

export const nameOf = ({ agent, file }: Origin) => agent || file;
/** A viewer is not told a resource's URI, which is that read's argument. */
export const toolOf = ({ tool, method }: { tool: string; method?: string }) => tool || method;

export function Meter({ share, verdict }: { share: number; verdict?: Verdict }) {
  return (
    <span class="meter">
      <span class={verdict} style={{ width: `${share * 100}%` }} />
    </span>
  );
}

export function Risk({
  session: { riskScore, riskParts, verdict },
}: {
  session: Pick<Session, "riskScore" | "riskParts" | "verdict">;
}) {
  return (
    <span class="risk" title={riskParts.map(({ points, reason }) => `+${points}  ${reason}`).join("\n")}>
      <span>{riskScore}</span>
      <Meter share={riskScore / 100} verdict={verdict} />
    </span>
  );
}

/** A count that stands out unless it is 0. */
export const Tally = ({ n, tone }: { n: number; tone?: Tone }) => <span class={n ? tone : "faint"}>{n ? count(n) : "–"}</span>;

export const agentColumn: Column<Origin> = {
  title: "Agent",
  class: "w-agent",
  cell: (row) => <strong title={row.file}>{nameOf(row)}</strong>,
};
export const serverColumn: Column<Origin> = { title: "Server", class: "w-server muted", cell: (row) => row.serverName };
export const stepColumn: Column<{ step: number; tool: string; method?: string }> = {
  title: "Step",
  class: "w-tool",
  cell: (row) => (
    <>
      <span class="faint step-number">{row.step}</span>
      <code>{toolOf(row)}</code>
    </>
  ),
};

export function BackLink({ otherwise }: { otherwise: Place }) {
  const { label, href } = lastPage.value ?? otherwise;
  return <a href={href}>{label}</a>;
}

export function NothingMatches() {
  return (
    <Empty title="Nothing matches" actions={<Button onClick={clearFilter}>Clear the filter</Button>}>
      Try fewer terms, or a longer stretch of time.
    </Empty>
  );
}

export function NoSessions() {
  if (filter.value) return <NothingMatches />;
  if (!may("admin"))
    return (
      <Empty title="No sessions for you yet">
        You see the sessions that you own, and those that are shared with you or public. Ask an admin to share one.
      </Empty>
    );
  return (
    <Empty title="No sessions yet">
      <p>
        Copy recordings into the library's folder, or put the recorder in front of an agent's server. They appear here at once.
      </p>
      <pre class="command">mcpg inspector record --library DIR -- node server.js</pre>
    </Empty>
  );
}

interface SheetProps<T> {
  label: string;
  loaded: Loaded<T>;
  /** Goes at the end of the filter bar. */
  trail?: ComponentChildren;
  /** Returns nothing where there are no sessions. */
  children: (value: T) => ComponentChildren;
}

/** A page that is one filtered answer. */
export function Sheet<T>({ label, loaded, trail, children }: SheetProps<T>) {
  const { value, error } = loaded;
  const content = value && children(value);
  return (
    <div class="pane fill">
      <FilterBar label={label} invalid={!!error}>
        {trail}
      </FilterBar>
      {value && error && <Notice tone="bad">{error}</Notice>}
      {!value ? (
        <Unloaded what={`the ${label.toLowerCase()}`} loaded={loaded} />
      ) : content ? (
        <div class="pane-body board">
          <div class="board-content stack">{content}</div>
        </div>
      ) : (
        <NoSessions />
      )}
    </div>
  );
}

export function Card({ title, aside, children }: { title: string; aside?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Tile(props: { label: string; value: string; note: string; verdict?: Verdict; href?: string }) {
  const Box = props.href ? "a" : "div";
  return (
    <Box class="card tile" href={props.href} title={props.verdict && verdictMeanings[props.verdict]}>
      <span class="tile-label">
        {props.verdict && <span class={`swatch ${props.verdict}`} />}
        {props.label}
      </span>
      <strong>{props.value}</strong>
      <span class="faint">{props.note}</span>
    </Box>
  );
}

/** A few rows in a card, each a link. */
export function Rows<T>({ rows, columns, hrefOf }: { rows: T[]; columns: Column<T>[]; hrefOf: (row: T) => string }) {
  return (
    <div class="rows">
      {rows.map((row) => (
        <a key={hrefOf(row)} href={hrefOf(row)}>
          {cellsOf(columns, row)}
        </a>
      ))}
    </div>
  );
}
