import { useMemo } from "preact/hooks";
import { call, v1 } from "../data/api";
import { clock, duration, plural } from "../data/format";
import { useLatest } from "../data/hooks";
import { go, stepHref, targetOfSession } from "../data/route";
import type { Session } from "../generated/library";
import type { Row as Step } from "../generated/timeline";
import { DecisionBadge, StepFacts, StepOutcome } from "../timeline/step-pane";
import { Button } from "../ui/button";
import { Icon } from "../ui/icon";
import { Search } from "../ui/search";
import { Empty, Notice, Unloaded } from "../ui/states";
import { type Column, cellsOf, filterOf, TableHead } from "../ui/table";
import { VirtualList } from "../ui/virtual-list";
import { toolOf } from "./parts";

const columns: Column<Step>[] = [
  { title: "#", class: "w-seq right faint", cell: (row) => row.step },
  { title: "Time", class: "w-time faint if-medium", cell: (row) => row.ts_ms && clock(row.ts_ms) },
  {
    title: "Step",
    class: "w-step",
    cell: (row) => (
      <>
        <strong>{toolOf(row)}</strong> <DecisionBadge step={row} />
      </>
    ),
  },
  { title: "Outcome", class: "w-status", cell: (row) => <StepOutcome step={row} /> },
  { title: "Took", class: "w-number right", cell: (row) => duration(row.duration_ms) },
];

/** A session's steps as a viewer gets them: with no payloads. */
export function BareSteps({ session, chosen }: { session: Session; chosen: number }) {
  const path = v1(targetOfSession(session.sessionId), "/steps");
  const filter = filterOf(path);
  const loaded = useLatest(`${JSON.stringify(session)} ${filter.value}`, () =>
    call<{ steps: Step[] }>("GET", `${path}?filter=${encodeURIComponent(filter.value)}`),
  );
  const steps = loaded.value?.steps;
  const index = useMemo(() => steps?.findIndex(({ step }) => step === chosen) ?? -1, [steps, chosen]);
  const step = steps?.[index];
  const hrefOf = (number?: number) => stepHref(session.sessionId, number);
  return (
    <div class="split">
      <section class="table" aria-label="Steps">
        <div class="toolbar">
          <Search
            label="Filter steps"
            placeholder="Filter: -decision:allowed tool:delete*"
            text={filter}
            invalid={!!loaded.error}
          />
          <span class="muted tally">{steps && plural(steps.length, "step")}</span>
        </div>
        {steps && loaded.error && <Notice tone="bad">{loaded.error}</Notice>}
        <TableHead columns={columns} />
        {!steps ? (
          <Unloaded what="the steps" loaded={loaded} />
        ) : steps.length === 0 ? (
          <Empty title={filter.value ? "Nothing matches" : "No steps"}>
            {filter.value ? "Try fewer terms." : "The agent has called no tool, read no resource and got no prompt."}
          </Empty>
        ) : (
          <VirtualList
            label="Steps"
            total={steps.length}
            rowHeight={24}
            row={(at) => cellsOf(columns, steps[at])}
            rowClass={(at) => (steps[at]?.decision === "blocked" ? "faulty" : "")}
            selected={index}
            onSelect={(at) => go(hrefOf(steps[at]?.step), "replace")}
          />
        )}
      </section>
      {step && (
        <section class="pane" aria-label="Step">
          <div class="toolbar">
            <h2>
              <span class="muted">Step {step.step}</span> {toolOf(step)}
            </h2>
            <StepOutcome step={step} />
            <Button kind="quiet" icon="close" title="Close step" onClick={() => go(hrefOf(), "replace")} />
          </div>
          <div class="pane-body step">
            <StepFacts step={{ ...step, used_by: [] }} stepHref={hrefOf} />
            <Notice tone="neutral">
              <Icon name="lock" /> Its arguments and result need the investigator role. Ask an admin for it.
            </Notice>
          </div>
        </section>
      )}
    </div>
  );
}
