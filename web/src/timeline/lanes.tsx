import type { Row as Step } from "../generated/timeline";
import type { Column } from "../ui/table";
import { linksOf, ROW, touches } from "./chart";

/** Any more servers share the last lane. */
const MOST_LANES = 12;
const COLOURS = 6;
/** Where a lane's rail is, from its left edge. The lines that leave it run in channels to its right. */
const RAIL = 9;
const CHANNEL = 5;
const MIDDLE = ROW / 2;

/** Places the servers of a run side by side. */
export class Lanes {
  readonly names: string[];
  readonly laneWidth: number;

  constructor(servers: string[]) {
    const all = [...new Set(servers)];
    this.names = all.length > MOST_LANES ? [...all.slice(0, MOST_LANES - 1), "others"] : all;
    this.laneWidth = Math.max(30, Math.min(64, Math.floor(320 / this.names.length)));
  }

  get width() {
    return this.names.length * this.laneWidth;
  }

  /** Goes on an element around the table. */
  get style() {
    return { "--lanes": `${this.width}px` };
  }

  /** The heading has no room for the names, so each row says its server. */
  get narrow() {
    return this.laneWidth < 64;
  }

  of(server: string) {
    const lane = this.names.indexOf(server);
    return lane < 0 ? this.names.length - 1 : lane;
  }

  rail(lane: number) {
    return lane * this.laneWidth + RAIL;
  }

  colour(server: string) {
    return `lane-${this.of(server) % COLOURS}`;
  }
}

/** A single server needs no lanes. */
export const lanesOf = (servers: string[] = []) => (servers.length > 1 ? new Lanes(servers) : undefined);

export const ServerName = ({ lanes, server }: { lanes?: Lanes; server?: string }) =>
  lanes && server ? <span class={`lane-name ${lanes.colour(server)}`}>{server}</span> : null;

/** A step is a dot in its server's lane, and a line runs from a result to each step that uses it. */
export const lanesColumn = (lanes: Lanes, chosen: number): Column<Step> => ({
  title: "Servers",
  class: "w-lanes",
  heading: () =>
    lanes.names.map((name) => (
      <span key={name} class={`lane-name ${lanes.colour(name)}`} style={{ width: `${lanes.laneWidth}px` }} title={name}>
        {name}
      </span>
    )),
  cell: (row, rows) => <LanesRow lanes={lanes} row={row} rows={rows} chosen={chosen} />,
});

/** The piece of a line that leaves its channel at x, and ends at a step's dot. */
function branch(x: number, dot: number) {
  const side = dot > x ? 1 : -1;
  const tip = dot - side * 6;
  return `M${x} ${MIDDLE - 4}q0 4 ${side * 4} 4H${tip}m${-side * 3} -3l${side * 3} 3l${-side * 3} 3`;
}

function LanesRow({ lanes, row, rows, chosen }: { lanes: Lanes; row: Step; rows: Step[]; chosen: number }) {
  const dot = lanes.rail(lanes.of(row.server));
  const channels = Math.floor((lanes.laneWidth - 20) / CHANNEL);
  const stopped = row.outcome === "blocked";
  const lines = linksOf(rows, chosen, channels).flatMap((link) => {
    const last = Math.max(...link.users);
    if (row.step < link.from || row.step > last) return [];
    const x = lanes.rail(lanes.of(link.server)) + 13 + link.channel * CHANNEL;
    const trunk =
      row.step === link.from ? `M${dot} ${MIDDLE}L${x} ${ROW - 2}V${ROW}` : `M${x} 0V${row.step === last ? MIDDLE - 4 : ROW}`;
    const look = `${lanes.colour(link.server)} ${touches(link, chosen) ? "lit" : ""}`;
    return (
      <g key={link.from} class={`line ${look}`}>
        <path d={trunk} />
        {link.users.includes(row.step) && <path class={stopped ? "stopped" : undefined} d={branch(x, dot)} />}
      </g>
    );
  });
  return (
    <svg class="lanes" width={lanes.width} height={ROW} role="img" aria-label={`on ${row.server}`}>
      {lanes.names.map((name, lane) => (
        <path key={name} class={`rail ${lanes.colour(name)}`} d={`M${lanes.rail(lane)} 0V${ROW}`} />
      ))}
      {lines}
      {stopped ? (
        <path class="cross" d={`M${dot - 3.5} ${MIDDLE - 3.5}l7 7m0 -7l-7 7`} />
      ) : (
        <circle class={lanes.colour(row.server)} cx={dot} cy={MIDDLE} r={4} />
      )}
    </svg>
  );
}
