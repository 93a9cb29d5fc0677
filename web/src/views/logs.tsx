import { ui } from "../data/api";
import { clock, withoutColours } from "../data/format";
import { go, href } from "../data/route";
import type { Row } from "../generated/service";
import { FramePane } from "../log/frame";
import { logVersion } from "../log/wire-panel";
import { Badge, type Tone } from "../ui/badge";
import { Empty } from "../ui/states";
import { type Column, Table } from "../ui/table";
import type { View, ViewProps } from ".";

function toneOf(level: string): Tone {
  if (["error", "critical", "alert", "emergency"].includes(level)) return "bad";
  return level === "warning" ? "warn" : "neutral";
}

function Level({ row: { kind, level, method } }: { row: Row }) {
  if (kind === "stderr") return <span class="muted">stderr</span>;
  if (level) return <Badge tone={toneOf(level)}>{level}</Badge>;
  return (
    <Badge tone="accent">
      {method?.endsWith("/updated") ? "updated" : method?.endsWith("/list_changed") ? "list changed" : "log"}
    </Badge>
  );
}

const columns: Column<Row>[] = [
  { title: "Time", class: "w-time faint", cell: (row) => clock(row.ts_ms) },
  { title: "Level", class: "w-time", cell: (row) => <Level row={row} /> },
  { title: "Message", class: "w-rest", cell: (row) => withoutColours(row.preview) || row.method },
];

function Logs({ target, item }: ViewProps) {
  const selected = Number(item) || 0;
  const select = (position: number) => go(href(target.id, "logs", position || ""), "replace");
  return (
    <div class="split">
      <Table
        path={ui(target.id, "/logs")}
        version={logVersion(target)}
        label="Logs"
        noun="line"
        example="timeout -debug"
        columns={columns}
        keyOf={(row) => row.position}
        selected={selected}
        onSelect={(row) => select(row.position)}
        empty={
          <Empty title="The server has logged nothing">
            Its stderr, log messages and list changes appear here, as do updates to a{" "}
            <a href={href(target.id, "resources")}>resource</a> that you subscribe to.
          </Empty>
        }
      />
      {selected > 0 && <FramePane target={target.id} position={selected} onSelect={select} />}
    </div>
  );
}

export const logs: View = { name: "logs", label: "Logs", Component: Logs };
