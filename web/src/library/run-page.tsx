import { ApiError, call } from "../data/api";
import { moment, plural } from "../data/format";
import { useLatest, useTitle } from "../data/hooks";
import { libraryVersion, may } from "../data/hub";
import { go, libraryHref, route, runHref, targetOfSession } from "../data/route";
import type { Run } from "../generated/library";
import { Timeline } from "../timeline/timeline";
import { Button } from "../ui/button";
import { Contained, Empty, Notice, Unloaded } from "../ui/states";
import { BareSteps } from "./bare-steps";
import { BackLink, Risk, VerdictBadge } from "./parts";
import { LiveBadge, nameOfRun } from "./runs";
import { term } from "./terms";

const placeOf = (id: string) => `review/runs/${encodeURIComponent(id)}`;

/** A run as far as the user may see it, or null if there is none. */
export const useRun = (id: string) =>
  useLatest(`${libraryVersion.value} ${id}`, () =>
    call<Run>("GET", `v1/${placeOf(id)}`).catch((error: unknown) => {
      if (error instanceof ApiError && error.code === "not_found") return null;
      throw error;
    }),
  );

/** All that one agent did, with whichever servers. */
export function RunPage({ id }: { id: string }) {
  const loaded = useRun(id);
  if (loaded.value) return <Opened run={loaded.value} />;
  if (loaded.value === undefined) return <Unloaded what="the run" loaded={loaded} />;
  return (
    <Empty title="No such run" actions={<Button onClick={() => go(libraryHref("runs"))}>Go to the runs</Button>}>
      Its files have left the library, or none is shared with you. An admin can share them.
    </Empty>
  );
}

function Opened({ run }: { run: Run }) {
  useTitle("Run", nameOfRun(run));
  const chosen = Number(route.value.item) || 0;
  const stepHref = (step: number) => runHref(run.runId, step);
  return (
    <>
      <div class="session-bar">
        <BackLink otherwise={{ label: "Runs", href: libraryHref("runs") }} />
        <span class="faint">/</span>
        <h1 title={run.runId}>{nameOfRun(run)}</h1>
        <VerdictBadge verdict={run.verdict} />
        <LiveBadge run={run} />
        <span class="detail">{[run.servers.join(", "), run.owner, moment(run.startedAt)].filter(Boolean).join(" · ")}</span>
        <span class="faint">Risk</span>
        <Risk session={run} />
        <a href={libraryHref("sessions", { filter: term("run", run.runId) })}>{plural(run.sessionIds.length, "session")}</a>
      </div>
      {run.openApprovals > 0 && (
        <Notice tone="warn" actions={<Button onClick={() => go(libraryHref("approvals"))}>Go to the board</Button>}>
          This run has {plural(run.openApprovals, "call")} waiting for an approval.
        </Notice>
      )}
      <main>
        <Contained>
          {may("investigator") ? (
            <Timeline
              source={{
                base: `ui/${placeOf(run.runId)}`,
                exported: { run: run.runId },
                targetOf: (step) => targetOfSession(step.sessionId),
                version: libraryVersion.value,
                growing: run.live,
                stepHref,
              }}
              servers={run.servers}
              chosen={chosen}
              empty={<Empty title="No steps yet">The agent has called no tool, read no resource and got no prompt.</Empty>}
            />
          ) : (
            <BareSteps
              path={`v1/${placeOf(run.runId)}/steps`}
              version={JSON.stringify(run)}
              servers={run.servers}
              stepHref={stepHref}
              chosen={chosen}
            />
          )}
        </Contained>
      </main>
    </>
  );
}
