import { useState } from "preact/hooks";
import { call } from "../data/api";
import { moment, plural } from "../data/format";
import { useLatest } from "../data/hooks";
import { libraryVersion } from "../data/hub";
import { go, param, stepHref } from "../data/route";
import type { Action, Audit, AuditEvent } from "../generated/library";
import { Badge, type Tone } from "../ui/badge";
import { Button } from "../ui/button";
import { Search } from "../ui/search";
import { Empty, Notice, Unloaded } from "../ui/states";
import { type Column, cellsOf, rangeOf, TableHead } from "../ui/table";
import { VirtualList } from "../ui/virtual-list";
import type { LibraryPage } from "./data";

const actions: Record<Action, [label: string, tone: Tone]> = {
  view: ["viewed payloads", "neutral"],
  "view-held": ["saw a held call", "neutral"],
  search: ["found by search", "neutral"],
  export: ["exported", "warn"],
  share: ["shared", "accent"],
  approve: ["approved", "good"],
  deny: ["denied", "bad"],
  delete: ["deleted", "bad"],
};

function ActionBadge({ action }: { action: Action }) {
  // A later release may have logged an action that this one does not know.
  const [label, tone] = actions[action] ?? [action, "neutral"];
  return <Badge tone={tone}>{label}</Badge>;
}

const columns: Column<AuditEvent>[] = [
  { title: "When", class: "w-moment muted", cell: (row) => <span title={row.at}>{moment(row.at)}</span> },
  { title: "User", class: "w-agent", cell: (row) => <strong>{row.user}</strong> },
  { title: "Action", class: "w-moment", cell: (row) => <ActionBadge action={row.action} /> },
  { title: "Session", class: "w-tool", cell: (row) => <code>{row.sessionId}</code> },
  { title: "Detail", class: "w-rest muted", cell: (row) => row.detail },
];

const user = param("user");
const action = param("action");
const session = param("session");

function AuditLog() {
  const [{ first, fits }, setView] = useState({ first: 0, fits: 0 });
  const [selected, setSelected] = useState(-1);
  const { offset, limit } = rangeOf(first, fits);
  const match = String(new URLSearchParams({ user: user.value.trim(), action: action.value, session: session.value.trim() }));
  const path = `v1/review/audit?${match}&offset=${offset}&limit=${limit}`;
  const loaded = useLatest(`${libraryVersion.value} ${path}`, async () => ({
    ...(await call<Audit>("GET", path)),
    offset,
    match,
  }));
  const { value: page, error } = loaded;
  const rowAt = (index: number) => page?.events[index - page.offset];
  const select = (index: number, entered: boolean) => {
    setSelected(index);
    const row = rowAt(index);
    if (entered && row && row.action !== "delete") go(stepHref(row.sessionId));
  };
  return (
    <div class="pane fill">
      <div class="toolbar filter-bar">
        <Search label="User" placeholder="A user's whole name" text={user} />
        <Search label="Session" placeholder="A session's id" text={session} />
        <select
          aria-label="Action"
          class={action.value ? "set" : ""}
          value={action.value}
          onChange={(event) => {
            action.value = event.currentTarget.value;
          }}
        >
          <option value="">Any action</option>
          {Object.entries(actions).map(([name, [label]]) => (
            <option key={name} value={name}>
              {label}
            </option>
          ))}
        </select>
        <Button kind="quiet" onClick={loaded.retry}>
          Refresh
        </Button>
        <span class="muted tally">{page && plural(page.total, "event")}</span>
      </div>
      {page && error && <Notice tone="bad">{error}</Notice>}
      {!page ? (
        <Unloaded what="the audit log" loaded={loaded} />
      ) : page.total === 0 ? (
        <Empty title="No events">This log says who viewed payloads, exported, shared, approved, denied and deleted.</Empty>
      ) : (
        <div class="split">
          <section class="table listing" aria-label="Audit log">
            <TableHead columns={columns} />
            <VirtualList
              key={page.match}
              label="Audit log"
              total={page.total}
              rowHeight={32}
              row={(index) => cellsOf(columns, rowAt(index))}
              selected={selected}
              onSelect={select}
              onRange={(first, fits) => setView({ first, fits })}
            />
          </section>
        </div>
      )}
    </div>
  );
}

export const audit: LibraryPage = { name: "audit", label: "Audit", role: "admin", Component: AuditLog };
