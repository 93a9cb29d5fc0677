import { count, percent, plural } from "../data/format";
import { may } from "../data/hub";
import { go, libraryHref, stepHref } from "../data/route";
import type { Alert, Alerts, Priorities, Priority, Summary } from "../generated/library";
import { Button } from "../ui/button";
import type { Column } from "../ui/table";
import { ActivityChart } from "./activity";
import { decisionColumn } from "./alerts";
import { type LibraryPage, narrowedHref, stepsHref, useReview } from "./data";
import { agentColumn, Card, Meter, Rows, Sheet, stepColumn, Tile } from "./parts";
import { riskColumn, verdictColumn } from "./sessions";
import { VERDICTS } from "./terms";

const FEW = { limit: 7 };

function Dashboard() {
  return (
    <Sheet label="Dashboard" loaded={useReview<Summary>("summary")}>
      {(summary) =>
        summary.sessionCount > 0 && (
          <>
            <Lead summary={summary} />
            <Tiles summary={summary} />
            <div class="cards wide-first">
              <Card
                title="Sessions over time"
                aside={
                  <span class="legend">
                    <span class="faint">per {summary.activity.unit}</span>
                    {VERDICTS.map((verdict) => (
                      <span key={verdict}>
                        <span class={`swatch ${verdict}`} /> {verdict}
                      </span>
                    ))}
                  </span>
                }
              >
                <ActivityChart activity={summary.activity} />
              </Card>
              <Averages summary={summary} />
            </div>
            <div class="cards">
              <TopPriorities />
              <LatestAlerts />
            </div>
          </>
        )
      }
    </Sheet>
  );
}

/** The one thing to do next. */
export function Lead({ summary: { leadRecommendation, leadSessionId, leadStep, openApprovals } }: { summary: Summary }) {
  const decides = openApprovals > 0 && may("approver");
  return (
    <section class="card lead" aria-label="Do next">
      <div>
        <h2>Do next</h2>
        <p>{leadRecommendation}</p>
      </div>
      {leadSessionId && (
        <Button kind={decides ? "plain" : "primary"} onClick={() => go(stepHref(leadSessionId, leadStep))}>
          {leadStep ? `Open step ${leadStep}` : "Open the session"}
        </Button>
      )}
      {decides && (
        <Button kind="primary" onClick={() => go(libraryHref("approvals"))}>
          Go to the board
        </Button>
      )}
    </section>
  );
}

export function Tiles({ summary }: { summary: Summary }) {
  const { sessionCount, liveSessions, stepCount } = summary;
  return (
    <div class="tiles">
      <Tile
        label="Sessions"
        value={count(sessionCount)}
        note={liveSessions ? `${count(liveSessions)} live now` : plural(stepCount, "step")}
        href={narrowedHref("sessions")}
      />
      {VERDICTS.map((verdict) => (
        <Tile
          key={verdict}
          label={verdict}
          verdict={verdict}
          value={count(summary[`${verdict}Sessions`])}
          note={`${percent(summary[`${verdict}Sessions`] / sessionCount)} of sessions`}
          href={narrowedHref("sessions", `verdict:${verdict}`)}
        />
      ))}
      <Tile
        label="Open approvals"
        value={count(summary.openApprovals)}
        note={summary.openApprovals ? `in ${plural(summary.approvalRequiredSessions, "session")}` : "nothing waits"}
        href={stepsHref("approvals")}
      />
      <Tile
        label="Not observed"
        value={count(summary.notObservedCalls)}
        note={notObservedNote(summary)}
        href={stepsHref("approvals", "not-observed")}
      />
    </div>
  );
}

function notObservedNote({ destructiveToolCalls, unmarkedToolCalls, notObservedCalls, unmarkedNotObservedCalls }: Summary) {
  const destructive = `${count(notObservedCalls - unmarkedNotObservedCalls)} of ${count(destructiveToolCalls - unmarkedToolCalls)} destructive`;
  return unmarkedNotObservedCalls ? `${destructive}, ${count(unmarkedNotObservedCalls)} unmarked` : `${destructive} calls`;
}

function Averages({ summary }: { summary: Summary }) {
  const evidence = summary.stepCount ? summary.averageEvidenceCoverage : null;
  const citation = summary.changingSteps ? summary.averageCitationCoverage : null;
  const averages: [string, string, number | null, string][] = [
    ["Risk score", summary.averageRiskScore.toFixed(0), summary.averageRiskScore / 100, "From 0 to 100"],
    ["Evidence coverage", percent(evidence), evidence, "Steps with their request and outcome whole"],
    ["Citation coverage", percent(citation), citation, "Changes that trace to an earlier result"],
  ];
  return (
    <Card title="Averages">
      <div class="averages">
        {averages.map(([label, value, share, note]) => (
          <div key={label}>
            <span>{label}</span>
            <strong>{value}</strong>
            <Meter share={share ?? 0} />
            <span class="faint">{note}</span>
          </div>
        ))}
      </div>
    </Card>
  );
}

const priorityColumns: Column<Priority>[] = [
  verdictColumn,
  agentColumn,
  { title: "Reason", class: "w-rest muted", cell: (row) => row.reasons[0] ?? row.nextAction },
  riskColumn,
];

function TopPriorities() {
  const { value, error } = useReview<Priorities>("priorities", FEW);
  return (
    <Card title="Replay first" aside={<a href={narrowedHref("priorities")}>All priorities</a>}>
      {error && <p class="bad">{error}</p>}
      <Rows rows={value?.priorities ?? []} columns={priorityColumns} hrefOf={(row) => stepHref(row.sessionId, row.nextStep)} />
    </Card>
  );
}

const alertColumns: Column<Alert>[] = [
  decisionColumn,
  agentColumn,
  stepColumn,
  { title: "Reasons", class: "w-server muted right", cell: (row) => row.reasons.join(", ") },
];

function LatestAlerts() {
  const { value, error } = useReview<Alerts>("alerts", FEW, "sessions");
  return (
    <Card
      title="Latest alerts"
      aside={<a href={stepsHref("alerts")}>{value?.total ? plural(value.total, "alert") : "All alerts"}</a>}
    >
      {error && <p class="bad">{error}</p>}
      {value?.total === 0 && <p class="muted">No step was flagged or blocked.</p>}
      <Rows rows={value?.alerts ?? []} columns={alertColumns} hrefOf={(row) => stepHref(row.sessionId, row.step)} />
    </Card>
  );
}

export const dashboard: LibraryPage = { name: "dashboard", label: "Dashboard", Component: Dashboard };
