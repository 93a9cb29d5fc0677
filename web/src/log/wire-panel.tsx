import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { AppWire } from "../apps/app-wire";
import { hasMessages, wireSideOf } from "../apps/messages";
import { ui } from "../data/api";
import { bytes, clock, duration, withoutColours } from "../data/format";
import { epoch } from "../data/hub";
import type { Target } from "../data/target";
import type { Row } from "../generated/service";
import { Badge, OutcomeBadge } from "../ui/badge";
import { Switch } from "../ui/button";
import { Icon } from "../ui/icon";
import { Empty } from "../ui/states";
import { type Column, Table } from "../ui/table";
import { FramePane } from "./frame";

/** Changes whenever a target's log has. */
export const logVersion = ({ log }: Target) => `${epoch.value} ${log.frames}`;

const columns: Column<Row>[] = [
  { title: "#", class: "w-seq right faint", cell: (row) => row.seq },
  { title: "Time", class: "w-time faint if-wide", cell: (row) => clock(row.ts_ms) },
  {
    title: "Message",
    class: "w-message",
    cell: (row) => (
      <>
        <span role="img" aria-label={row.direction} title={row.direction}>
          <Icon name={row.direction} />
        </span>
        <span class={row.kind === "request" ? undefined : "muted"}>
          {row.method ?? (row.kind === "malformed" ? row.channel : row.kind)}
        </span>
        {row.subject && <span class="subject">{row.subject}</span>}
      </>
    ),
  },
  { title: "Id", class: "w-id faint if-wide", cell: (row) => row.id },
  { title: "Status", class: "w-status", cell: (row) => <Status row={row} /> },
  { title: "Latency", class: "w-number right", cell: (row) => duration(row.latency_ms) },
  { title: "Size", class: "w-number right faint if-wide", cell: (row) => bytes(row.bytes) },
  { title: "Content", class: "w-rest muted if-medium", cell: (row) => withoutColours(row.preview) },
];

function Status({ row }: { row: Row }) {
  const plain = row.outcome === "ok" || (row.kind === "request" && row.latency_ms !== undefined && row.partner);
  return (
    <>
      {row.status && <span class={row.status >= 400 ? "bad" : "muted"}>{row.status} </span>}
      {row.probe && !row.problem && <Badge title="Part of a check, and of no call">probe</Badge>}
      {row.problem ? (
        <Badge tone={row.kind === "malformed" ? "bad" : "warn"} title={row.problem}>
          {row.kind === "malformed" ? "malformed" : "irregular"}
        </Badge>
      ) : plain ? (
        row.kind === "response" && <span class="good">ok</span>
      ) : (
        row.outcome && <OutcomeBadge outcome={row.outcome} />
      )}
    </>
  );
}

interface Props {
  target: Target;
  selected: number;
  onSelect: (position: number) => void;
  lead?: ComponentChildren;
}

/** The messages with the server or, once an app has run, those with it. */
export function WirePanel(props: Props) {
  const { target } = props;
  const appHasRun = useMemo(() => hasMessages(target), [target.log.id]).value;
  const side = wireSideOf(target);
  if (!appHasRun) return <Frames {...props} />;
  const lead = (
    <>
      {props.lead}
      <Switch label="Messages with" options={["Server", "App"]} choice={side} />
    </>
  );
  return side.value === "App" ? <AppWire target={target} lead={lead} /> : <Frames {...props} lead={lead} />;
}

/** Every frame, with the chosen one beside the list. */
function Frames({ target, selected, onSelect, lead }: Props) {
  return (
    <div class="split">
      <Table
        path={ui(target.id, "/wire")}
        version={logVersion(target)}
        label="Wire"
        noun="frame"
        example="tool:get* dir:received -outcome:ok slower:200ms"
        columns={columns}
        keyOf={(row) => row.position}
        rowClass={(row, chosen) => (chosen?.partner === row.position ? "partner" : row.kind === "malformed" ? "faulty" : "")}
        selected={selected}
        onSelect={(row) => onSelect(row.position)}
        empty={<Empty title="No frames yet">Connect, and every frame in either direction appears here.</Empty>}
        lead={lead}
      />
      {selected > 0 && <FramePane target={target.id} position={selected} onSelect={onSelect} />}
    </div>
  );
}
