import { count, duration, moment, percent } from "../data/format";
import { go, stepHref } from "../data/route";
import type { Priorities, Priority } from "../generated/library";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Block, Facts } from "../ui/states";
import type { Column } from "../ui/table";
import { type LibraryPage, review } from "./data";
import { Listing } from "./listing";
import { agentColumn, Meter, NoSessions, nameOf, toolOf, VerdictBadge } from "./parts";
import { FileBadge, riskColumn, startedColumn, verdictColumn } from "./sessions";

const columns: Column<Priority>[] = [
  verdictColumn,
  riskColumn,
  agentColumn,
  { ...startedColumn, class: `${startedColumn.class} if-medium` },
  { title: "Next action", class: "w-why muted if-medium", cell: (row) => row.nextAction },
];

/** The case for looking at a session: what to do, the score's parts, and the steps behind them. */
export function Case({ session }: { session: Priority }) {
  const { sessionId, riskScore, riskParts, verdict, evidence, nextStep } = session;
  const sum = riskParts.reduce((sum, { points }) => sum + points, 0);
  return (
    <div class="case">
      <Block title="next action">
        {nextStep ? <a href={stepHref(sessionId, nextStep)}>{session.nextAction}</a> : <p>{session.nextAction}</p>}
      </Block>
      <Block title="risk score">
        <div class="score">
          <strong>{riskScore}</strong>
          <span class="faint">of 100{sum > riskScore && `, capped from ${sum}`}</span>
          <Meter share={riskScore / 100} verdict={verdict} />
        </div>
        <ul class="parts">
          {riskParts.length === 0 && <li class="muted">Nothing adds to it.</li>}
          {riskParts.map(({ name, points, reason }) => (
            <li key={name} title={name}>
              <strong>+{points}</strong> <span>{reason}</span>
            </li>
          ))}
        </ul>
      </Block>
      {evidence.length > 0 && (
        <Block title="evidence">
          <ul class="parts">
            {evidence.map((each) => (
              <li key={each.step} class="cluster">
                <a href={stepHref(sessionId, each.step)}>Step {each.step}</a>
                <code>{toolOf(each)}</code>
                {each.reasons.map((reason) => (
                  <Badge key={reason} tone={reason === "unmarked" ? "neutral" : each.decision === "blocked" ? "bad" : "warn"}>
                    {reason}
                  </Badge>
                ))}
              </li>
            ))}
          </ul>
        </Block>
      )}
      <Block title="session">
        <Facts
          facts={[
            ["Server", session.serverName],
            ["Owner", session.owner],
            ["Started", moment(session.startedAt)],
            ["Steps", `${count(session.stepCount)} in ${duration(session.durationMs)}`],
            ["Destructive calls", count(session.destructiveToolCalls - session.unmarkedToolCalls)],
            [
              "Unmarked calls",
              session.unmarkedToolCalls > 0 && `${count(session.unmarkedToolCalls)}, to tools with no annotations`,
            ],
            ["Evidence coverage", percent(session.evidenceCoverage)],
            ["Citation coverage", percent(session.citationCoverage)],
            ["File", <code key="file">{session.file}</code>],
          ]}
        />
      </Block>
    </div>
  );
}

function CasePane({ session }: { session: Priority }) {
  return (
    <section class="pane" aria-label="Priority">
      <div class="toolbar">
        <h2>
          {nameOf(session)} <VerdictBadge verdict={session.verdict} /> <FileBadge session={session} />
        </h2>
        <Button kind="primary" icon="play" onClick={() => go(stepHref(session.sessionId, session.nextStep))}>
          Replay
        </Button>
      </div>
      <div class="pane-body">
        <Case session={session} />
      </div>
    </section>
  );
}

export const priorities: LibraryPage = {
  name: "priorities",
  label: "Priorities",
  Component: () => (
    <Listing
      label="Replay priorities"
      noun="session"
      load={(range) => review<Priorities>("priorities", range).then(({ priorities, total }) => ({ rows: priorities, total }))}
      columns={columns}
      aside={(row) => <CasePane session={row} />}
      empty={<NoSessions />}
    />
  ),
};
