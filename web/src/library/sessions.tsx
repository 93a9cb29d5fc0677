import { count, duration, moment } from "../data/format";
import { go, stepHref } from "../data/route";
import type { Session, Sessions } from "../generated/library";
import { Badge } from "../ui/badge";
import type { Column } from "../ui/table";
import { type LibraryPage, review } from "./data";
import { Listing } from "./listing";
import { agentColumn, NoSessions, Risk, serverColumn, Tally, VerdictBadge } from "./parts";

export const verdictColumn: Column<Session> = {
  title: "Verdict",
  class: "w-badge",
  cell: (row) => <VerdictBadge verdict={row.verdict} />,
};
export const riskColumn: Column<Session> = { title: "Risk", class: "w-risk", cell: (row) => <Risk session={row} /> };
export const startedColumn: Column<{ startedAt: string }> = {
  title: "Started",
  class: "w-moment muted",
  cell: (row) => moment(row.startedAt),
};

/** What is unusual about a session's file. */
export function FileBadge({ session: { live, integrity } }: { session: Session }) {
  if (live)
    return (
      <Badge tone="good" title="The agent is still at work">
        live
      </Badge>
    );
  if (integrity === "edited")
    return (
      <Badge tone="bad" title="The file was changed after it was recorded">
        edited
      </Badge>
    );
  return integrity === "incomplete" ? (
    <Badge title="The file was not finished, was narrowed by a filter, or continues one that was lost">incomplete</Badge>
  ) : null;
}

const columns: Column<Session>[] = [
  verdictColumn,
  {
    ...agentColumn,
    cell: (row) => (
      <>
        {agentColumn.cell(row, [])} <FileBadge session={row} />
      </>
    ),
  },
  serverColumn,
  { title: "Owner", class: "w-person muted if-wide", cell: (row) => row.owner },
  startedColumn,
  { title: "Took", class: "w-span right muted if-wide", cell: (row) => duration(row.durationMs) },
  { title: "Steps", class: "w-count right", cell: (row) => count(row.stepCount) },
  { title: "Blocked", class: "w-count right", cell: (row) => <Tally n={row.blockedSteps} tone="bad" /> },
  { title: "Flagged", class: "w-count right", cell: (row) => <Tally n={row.flaggedSteps} tone="warn" /> },
  { title: "Failed", class: "w-count right if-medium", cell: (row) => <Tally n={row.failedSteps} /> },
  riskColumn,
];

export const sessions: LibraryPage = {
  name: "sessions",
  label: "Sessions",
  count: (whole) => whole.sessionCount,
  Component: () => (
    <Listing
      label="Sessions"
      noun="session"
      load={(range) => review<Sessions>("sessions", range).then(({ sessions, total }) => ({ rows: sessions, total }))}
      columns={columns}
      onOpen={(row) => go(stepHref(row.sessionId))}
      empty={<NoSessions />}
    />
  ),
};
