import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { bytes, clock, plural } from "../data/format";
import { Json } from "../data/json";
import { stored } from "../data/stored";
import type { Target } from "../data/target";
import { Badge } from "../ui/badge";
import { Button, copy } from "../ui/button";
import { Icon } from "../ui/icon";
import { JsonTree } from "../ui/json-tree";
import { LongText } from "../ui/long-text";
import { Search } from "../ui/search";
import { Notice } from "../ui/states";
import { type Column, cellsOf, TableHead } from "../ui/table";
import { VirtualList } from "../ui/virtual-list";
import { type AppMessage, messagesOf } from "./messages";

const faultTones: Partial<Record<AppMessage["kind"], "warn" | "bad">> = { blocked: "warn", error: "bad", malformed: "bad" };

const columns: Column<AppMessage>[] = [
  { title: "#", class: "w-seq right faint", cell: (row) => row.seq },
  { title: "Time", class: "w-time faint if-wide", cell: (row) => clock(row.ts_ms) },
  { title: "Message", class: "w-message", cell: (row) => <Name message={row} /> },
  { title: "Id", class: "w-id faint if-wide", cell: (row) => row.id },
  { title: "Status", class: "w-status", cell: (row) => <Status message={row} /> },
  { title: "Size", class: "w-number right faint if-wide", cell: (row) => bytes(row.bytes) },
  { title: "Content", class: "w-rest muted if-medium", cell: (row) => row.preview },
];

function Name({ message: { direction, kind, method } }: { message: AppMessage }) {
  const way = direction === "sent" ? "to the app" : "from the app";
  return (
    <>
      <span role="img" aria-label={way} title={way}>
        <Icon name={direction} />
      </span>
      <span class={kind === "request" ? undefined : "muted"}>{kind === "blocked" ? "content policy" : method}</span>
    </>
  );
}

function Status({ message: { kind } }: { message: AppMessage }) {
  if (kind === "response") return <span class="good">ok</span>;
  const tone = faultTones[kind];
  return tone ? <Badge tone={tone}>{kind}</Badge> : null;
}

/** The wire between the page and a target's apps. */
export function AppWire({ target, lead }: { target: Target; lead: ComponentChildren }) {
  const filter = stored(["app-filter", target.id], "");
  const [selected, setSelected] = useState(0);
  const [following, setFollowing] = useState(true);
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = ({ kind, method, body }: AppMessage) =>
    words.every((word) => `${kind} ${method} ${body}`.toLowerCase().includes(word));
  const all = messagesOf(target).value;
  const rows = all.filter(matches);
  const chosen = all.find((message) => message.seq === selected);
  const dropped = (all[0]?.seq ?? 1) - 1;
  return (
    <div class="split">
      <section class="table" aria-label="App messages">
        <div class="toolbar">
          {lead}
          <Search label="Filter app messages" placeholder="Filter: blocked" text={filter} />
          <span class="muted tally">
            {plural(rows.length, "message")}
            {dropped > 0 && `; the first ${dropped} are not kept`}
          </span>
          <Button kind="quiet" icon={following ? "pause" : "play"} onClick={() => setFollowing(!following)}>
            {following ? "Pause" : "Follow"}
          </Button>
        </div>
        <TableHead columns={columns} />
        <VirtualList
          label="App messages"
          total={rows.length}
          rowHeight={24}
          row={(at) => cellsOf(columns, rows[at])}
          selected={rows.findIndex((row) => row.seq === selected)}
          onSelect={(at) => {
            setFollowing(false);
            setSelected(rows[at]?.seq ?? 0);
          }}
          pinned={following}
          onScrollBack={() => setFollowing(false)}
        />
      </section>
      {chosen && <MessagePane key={chosen.seq} message={chosen} onClose={() => setSelected(0)} />}
    </div>
  );
}

function MessagePane({ message: { seq, kind, body, cut }, onClose }: { message: AppMessage; onClose: () => void }) {
  return (
    <section class="pane frame" aria-label="App message">
      <div class="toolbar">
        <h2>
          #{seq} {kind}
        </h2>
        {!cut && <Button kind="quiet" icon="copy" title="Copy message" onClick={() => copy(body, "the message")} />}
        <Button kind="quiet" icon="close" title="Close message" onClick={onClose} />
      </div>
      <div class="pane-body stack">
        {cut && <Notice tone="neutral">Only the start of this message is kept.</Notice>}
        {cut ? <LongText value={body} /> : <JsonTree value={Json.of(body)} />}
      </div>
    </section>
  );
}
