import { count, duration, moment } from "../data/format";
import { library, may } from "../data/hub";
import { go, libraryHref, param, stepHref } from "../data/route";
import type { Approval, Approvals, Unobserved } from "../generated/library";
import { Badge, OutcomeBadge, type Tone } from "../ui/badge";
import { Empty } from "../ui/states";
import type { Column } from "../ui/table";
import { filter, type LibraryPage, match, type Range, review, useReview } from "./data";
import { Listing } from "./listing";
import { agentColumn, serverColumn, stepColumn } from "./parts";
import { Waiting } from "./waiting";

const statusTones: Record<Approval["status"], Tone> = { open: "warn", approved: "good", denied: "bad", expired: "neutral" };

const historyColumns: Column<Approval>[] = [
  {
    title: "Status",
    class: "w-badge",
    cell: (row) => <Badge tone={statusTones[row.status]}>{row.unknown ? "unknown" : row.status}</Badge>,
  },
  { title: "Asked", class: "w-moment muted if-wide", cell: (row) => moment(row.askedAt) },
  agentColumn,
  stepColumn,
  { title: "Decided by", class: "w-person", cell: (row) => row.decidedBy },
  { title: "Waited", class: "w-span right muted", cell: (row) => row.waitedMs !== undefined && duration(row.waitedMs) },
];
const reasonColumn: Column<Approval> = {
  title: "Reason",
  class: "w-why muted",
  cell: (row) => <span title={row.reason}>{row.reason}</span>,
};

const unobservedColumns: Column<Unobserved>[] = [
  { title: "When", class: "w-moment muted", cell: (row) => moment(row.at) },
  agentColumn,
  serverColumn,
  stepColumn,
  {
    title: "Tool is",
    class: "w-person",
    cell: (row) =>
      row.unmarked ? (
        <span class="muted" title="It has no annotations">
          unmarked
        </span>
      ) : (
        "destructive"
      ),
  },
  { title: "Owner", class: "w-person muted", cell: (row) => row.owner },
  { title: "Outcome", class: "w-status", cell: (row) => <OutcomeBadge outcome={row.outcome} /> },
];

/** The route lists open approvals first, and those have cards of their own. */
async function loadHistory({ offset, limit }: Required<Range>) {
  const most = library.peek().held.length;
  const leading = most ? (await review<Approvals>("approvals", { limit: most })).approvals : [];
  const open = leading.filter(({ status }) => status === "open").length;
  const { approvals, total } = await review<Approvals>("approvals", { offset: offset + open, limit });
  return { rows: approvals, total: total - open };
}

const loadUnobserved = (range: Range) =>
  review<Approvals>("approvals", range).then(({ notObserved, notObservedTotal }) => ({
    rows: notObserved,
    total: notObservedTotal,
  }));

const openStep = (row: Approval | Unobserved) => go(stepHref(row.sessionId, row.step));

function Board() {
  const unobserved = param("list").value === "not-observed";
  // Open approvals are listed first, so this has all of those that match.
  const { value: board } = useReview<Approvals>("approvals", { limit: library.value.held.length + 1 });
  const notObservedCalls = board?.notObservedTotal;
  const narrowing = { filter: filter.value, match: match.value };
  return (
    <div class="pane fill">
      <Waiting matching={board?.approvals} />
      <div class="view-bar">
        <nav class="tabs" aria-label="Past calls">
          <a href={libraryHref("approvals", narrowing)} aria-current={unobserved ? undefined : "page"}>
            History
          </a>
          <a
            href={libraryHref("approvals", { ...narrowing, list: "not-observed" })}
            aria-current={unobserved ? "page" : undefined}
          >
            Not observed {!!notObservedCalls && <span class="faint">{count(notObservedCalls)}</span>}
          </a>
        </nav>
        <span class="detail right">{unobserved && "Destructive or unmarked calls that went ahead with no approval"}</span>
      </div>
      {unobserved ? (
        <Listing
          key="unobserved"
          label="Not observed"
          noun="call"
          load={loadUnobserved}
          columns={unobservedColumns}
          onOpen={openStep}
          empty={<Empty title="None">No destructive or unmarked call went ahead without an approval.</Empty>}
        />
      ) : (
        <Listing
          key="history"
          label="History"
          noun="approval"
          load={loadHistory}
          columns={may("investigator") ? [...historyColumns, reasonColumn] : historyColumns}
          onOpen={openStep}
          empty={<Empty title="Nothing has been decided yet">Who approved or denied each held call appears here.</Empty>}
        />
      )}
    </div>
  );
}

export const approvals: LibraryPage = {
  name: "approvals",
  label: "Approvals",
  count: (whole) => whole.openApprovals,
  Component: Board,
};
