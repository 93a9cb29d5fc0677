import { duration } from "../data/format";
import type { Row as Step } from "../generated/timeline";

export const ROW = 24;
const CHANNELS = 5;
const CHANNEL = 7;
const GUTTER = CHANNELS * CHANNEL + 8;

/** A line from a step, on a server, down to the steps that use its result. */
interface Link {
  from: number;
  server: string;
  users: number[];
  channel: number;
}

const drawn = new WeakMap<Step[], Link[]>();

/** Gives the links that touch the rows in view a channel each, for as long as their server has a free one. */
export function linksOf(rows: Step[], chosen: number, channels: number): Link[] {
  const known = drawn.get(rows);
  if (known) return known;
  const bySource = new Map<number, Link>();
  const add = (from: number, server: string, user: number) => {
    const link = bySource.get(from) ?? { from, server, users: [], channel: -1 };
    link.users.push(user);
    bySource.set(from, link);
  };
  for (const row of rows) {
    for (const use of row.uses) add(use.step, use.server ?? row.server, row.step);
    for (const user of row.used_by) add(row.step, row.server, user);
  }
  const end = (link: Link) => Math.max(...link.users);
  // Short links lie innermost, so that fewer lines cross.
  const links = [...bySource.values()].sort((a, b) => end(a) - a.from - (end(b) - b.from));
  const placed: Link[] = [];
  for (const link of links) {
    const beside = placed.filter((other) => other.server === link.server && other.from < end(link) && link.from < end(other));
    const taken = beside.map((other) => other.channel);
    link.channel = Array.from({ length: channels }, (_, channel) => channel).find((channel) => !taken.includes(channel)) ?? -1;
    if (link.channel < 0 && touches(link, chosen)) link.channel = channels - 1;
    if (link.channel >= 0) placed.push(link);
  }
  placed.sort((a, b) => Number(touches(a, chosen)) - Number(touches(b, chosen)));
  drawn.set(rows, placed);
  return placed;
}

export const touches = (link: Link, step: number) => link.from === step || link.users.includes(step);

/** One row's piece of the lines from causes to effects. */
export function Links({ row, rows, chosen }: { row: Step; rows: Step[]; chosen: number }) {
  const pieces = linksOf(rows, chosen, CHANNELS).flatMap((link) => {
    const last = Math.max(...link.users);
    if (row.step < link.from || row.step > last) return [];
    const x = GUTTER - 12.5 - link.channel * CHANNEL;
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
