import { useState } from "preact/hooks";
import { reopen } from "../catalog/memory";
import { call, ui } from "../data/api";
import { clock, duration } from "../data/format";
import { go, href } from "../data/route";
import type { Target } from "../data/target";
import type { Entry } from "../generated/service";
import { logVersion } from "../log/wire-panel";
import { ExportDialog } from "../shell/export";
import { OutcomeBadge } from "../ui/badge";
import { Button } from "../ui/button";
import { Empty } from "../ui/states";
import { type Column, Table } from "../ui/table";
import { toast } from "../ui/toast";
import type { View, ViewProps } from ".";
import { CallTick, chosenCalls, setChosenCalls, toggleCall } from "./chosen-calls";

const columnsOf = (target: string): Column<Entry>[] => [
  {
    title: "",
    class: "w-tick",
    cell: (entry, inView) => <CallTick target={target} call={entry.call} inView={inView.map(({ call }) => call)} />,
  },
  { title: "Time", class: "w-time faint", cell: (entry) => clock(entry.ts_ms) },
  { title: "Method", class: "w-status muted", cell: (entry) => entry.op.replaceAll(".", "/") },
  { title: "Name", class: "w-name", cell: (entry) => entry.subject },
  { title: "Outcome", class: "w-status", cell: (entry) => <OutcomeBadge outcome={entry.outcome} /> },
  { title: "Duration", class: "w-number right", cell: (entry) => duration(entry.duration_ms) },
  { title: "Arguments", class: "w-rest muted", cell: (entry) => entry.preview },
];

/** A call can end without a frame, as one does that is cancelled while the server's question is open. */
const historyVersion = (target: Target) => [logVersion(target), ...target.running.map(({ id }) => id)].join(" ");

function SendAgain({ target, calls }: { target: Target; calls: number[] }) {
  const [sending, setSending] = useState(false);
  const send = async () => {
    setSending(true);
    try {
      const { summary, stopped } = await call<{ summary: string; stopped: boolean }>("POST", ui(target.id, "/resend"), { calls });
      toast(summary, stopped);
    } finally {
      setSending(false);
    }
  };
  return (
    <Button
      icon="play"
      title="Send the ticked calls again, oldest first, with the ids that the server gives this time"
      disabled={sending || target.session.state !== "ready"}
      onClick={send}
    >
      {sending ? "Sending…" : "Send again"}
    </Button>
  );
}

function SaveAsTest({ target, calls }: { target: Target; calls: number[] }) {
  const [saving, setSaving] = useState(false);
  return (
    <>
      <Button icon="download" title="Make a scenario that expects the ticked calls' results" onClick={() => setSaving(true)}>
        Save as test
      </Button>
      {saving && <ExportDialog target={target.id} testOf={calls} onClose={() => setSaving(false)} />}
    </>
  );
}

/** What can be done with the ticked calls. */
function ChosenActions({ target }: { target: Target }) {
  const calls = chosenCalls(target.id);
  if (calls.length === 0) return null;
  return (
    <>
      <SendAgain target={target} calls={calls} />
      <SaveAsTest target={target} calls={calls} />
      <Button kind="quiet" title="Untick them" onClick={() => setChosenCalls(target.id, [])}>
        Clear {calls.length} chosen
      </Button>
    </>
  );
}

function History({ target, item }: ViewProps) {
  return (
    <Table
      path={ui(target.id, "/history")}
      version={historyVersion(target)}
      label="History"
      noun="call"
      example="tool:get* outcome:tool_error slower:1s"
      columns={columnsOf(target.id)}
      trail={<ChosenActions target={target} />}
      onTick={(entry) => toggleCall(target.id, entry.call)}
      keyOf={(entry) => entry.call}
      selected={Number(item) || 0}
      onSelect={(entry, entered) => {
        go(href(target.id, "history", entry.call), "replace");
        return entered && reopen(target.id, entry);
      }}
      empty={
        <Empty title="No calls yet">
          Run a <a href={href(target.id, "tools")}>tool</a>, read a resource or get a prompt. A click here then loads it back into
          its form.
        </Empty>
      }
    />
  );
}

export const history: View = { name: "history", label: "History", Component: History };
