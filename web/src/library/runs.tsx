import { count } from "../data/format";
import { go, runHref } from "../data/route";
import type { Run, Runs } from "../generated/library";
import { Badge } from "../ui/badge";
import type { Column } from "../ui/table";
import { type LibraryPage, review } from "./data";
import { Listing } from "./listing";
import { NoSessions, Risk, Tally, VerdictBadge } from "./parts";
import { startedColumn } from "./sessions";

export const nameOfRun = ({ agent, runId }: Run) => agent || runId;

export const LiveBadge = ({ run }: { run: Run }) =>
  run.live ? (
    <Badge tone="good" title="The agent is still at work">
      live
    </Badge>
  ) : null;

const columns: Column<Run>[] = [
  { title: "Verdict", class: "w-badge", cell: (row) => <VerdictBadge verdict={row.verdict} /> },
  {
    title: "Agent",
    class: "w-agent",
    cell: (row) => (
      <>
        <strong title={row.runId}>{nameOfRun(row)}</strong> <LiveBadge run={row} />
      </>
    ),
  },
  { title: "Servers", class: "w-servers muted", cell: (row) => row.servers.join(", ") },
  { title: "Owner", class: "w-person muted if-wide", cell: (row) => row.owner },
  startedColumn,
  { title: "Steps", class: "w-count right", cell: (row) => count(row.steps) },
  { title: "Blocked", class: "w-count right", cell: (row) => <Tally n={row.blockedSteps} tone="bad" /> },
  { title: "Flagged", class: "w-count right if-medium", cell: (row) => <Tally n={row.flaggedSteps} tone="warn" /> },
  { title: "Failed", class: "w-count right if-medium", cell: (row) => <Tally n={row.failedSteps} /> },
  { title: "Risk", class: "w-risk", cell: (row) => <Risk session={row} /> },
];

export const runs: LibraryPage = {
  name: "runs",
  label: "Runs",
  count: (whole) => whole.runCount,
  Component: () => (
    <Listing
      label="Runs"
      noun="run"
      load={(range) => review<Runs>("runs", range).then(({ runs, total }) => ({ rows: runs, total }))}
      columns={columns}
      onOpen={(row) => go(runHref(row.runId))}
      empty={<NoSessions />}
    />
  ),
};
