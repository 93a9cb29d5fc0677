import { duration } from "../data/format";
import type { Row as Step } from "../generated/timeline";

const ROW = 24;
const LANES = 5;
const LANE = 7;
const GUTTER = LANES * LANE + 8;

/** A line from a step down to the steps that use its result. */
interface Link {
  from: number;
  users: number[];
  lane: number;
}

/** Gives the links that touch the rows in view a lane each, for as long as there is a free one. */
function linksOf(rows: Step[], chosen: number): Link[] {
  const users = new Map<number, number[]>();
  const add = (from: number, user: number) => users.set(from, [...(users.get(from) ?? []), user]);
  for (const row of rows) {
    for (const use of row.uses) add(use.step, row.step);
    for (const user of row.used_by) add(row.step, user);
  }
  const end = (link: Link) => Math.max(...link.users);
  const links = [...users].map(([from, to]) => ({ from, users: to, lane: -1 }));
  // Short links lie innermost, so that fewer lines cross.
  links.sort((a, b) => end(a) - a.from - (end(b) - b.from));
  const placed: Link[] = [];
  for (const link of links) {
    const taken = placed.filter((other) => other.from < end(link) && link.from < end(other)).map((other) => other.lane);
    link.lane = Array.from({ length: LANES }, (_, lane) => lane).find((lane) => !taken.includes(lane)) ?? -1;
    if (link.lane < 0 && touches(link, chosen)) link.lane = LANES - 1;
    if (link.lane >= 0) placed.push(link);
  }
  return placed.sort((a, b) => Number(touches(a, chosen)) - Number(touches(b, chosen)));
}

const touches = (link: Link, step: number) => link.from === step || link.users.includes(step);

const drawn = new WeakMap<Step[], Link[]>();

/** One row's piece of the lines from causes to effects. */
export function Links({ row, rows, chosen }: { row: Step; rows: Step[]; chosen: number }) {
  const links = drawn.get(rows) ?? linksOf(rows, chosen);
  drawn.set(rows, links);
  const pieces = links.flatMap((link) => {
    const last = Math.max(...link.users);
    if (row.step < link.from || row.step > last) return [];
    const x = GUTTER - 12.5 - link.lane * LANE;
    const tip = GUTTER - 1;
    let path = row.step === link.from ? `M${tip} 16.5H${x + 3}q-3 0-3 3V${ROW}` : `M${x} 0V${row.step === last ? 6 : ROW}`;
    if (link.users.includes(row.step)) path += `M${x} 6.5q0 3 3 3H${tip}m-3-3l3 3-3 3`;
    return [<path key={link.from} d={path} class={touches(link, chosen) ? "lit" : undefined} />];
  });
  return (
    <svg class="links" width={GUTTER} height={ROW} aria-hidden="true">
      {pieces}
    </svg>
  );
}

/** The stretch of time that the rows in view cover, which the waterfall is scaled to. */
function stretchOf(rows: Step[]) {
  const start = Math.min(...rows.map((row) => row.at_ms));
  return { start, length: Math.max(1, ...rows.map((row) => row.at_ms + (row.duration_ms ?? 0) - start)) };
}

export const spanLabel = (rows: Step[]) => (rows.length ? `Over ${duration(stretchOf(rows).length)}` : "Waterfall");

/** One row's bar of the waterfall. A call with no answer runs on to the edge. */
export function Bar({ row, rows }: { row: Step; rows: Step[] }) {
  const { start, length } = stretchOf(rows);
  const left = (row.at_ms - start) / length;
  const open = row.duration_ms === null && row.outcome === "unanswered";
  const width = open ? 1 - left : (row.duration_ms ?? 0) / length;
  const tone = row.decision !== "allowed" ? row.decision : row.outcome.endsWith("_error") ? "failed" : "";
  const idle = row.shortened && `${duration(row.gap_ms ?? 0)} idle`;
  return (
    <span class="track">
      <span class={`bar ${tone} ${open ? "open" : ""}`} style={{ left: `${left * 100}%`, width: `${width * 100}%` }} />
      {idle && (
        <span class="idle" style={left > 0.3 ? { right: `${(1 - left) * 100}%` } : { left: `${(left + width) * 100}%` }}>
          {idle}
        </span>
      )}
    </span>
  );
}
