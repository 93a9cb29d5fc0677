import { useMemo, useState } from "preact/hooks";
import { call } from "../data/api";
import { clock, duration, plural } from "../data/format";
import { useLatest } from "../data/hooks";
import { go } from "../data/route";
import type { Row as Step } from "../generated/timeline";
import { lanesColumn, lanesOf } from "../timeline/lanes";
import { DecisionBadge, StepFacts, StepOutcome } from "../timeline/step-pane";
import { Button } from "../ui/button";
import { Icon } from "../ui/icon";
import { filterOf, useRevealing } from "../ui/row-filter";
import { Search } from "../ui/search";
import { Empty, Notice, Unloaded } from "../ui/states";
import { type Column, cellsOf, TableHead } from "../ui/table";
import { VirtualList } from "../ui/virtual-list";
import { toolOf } from "./parts";

const numberColumn: Column<Step> = { title: "#", class: "w-seq right faint", cell: (row) => row.step };
const laterColumns: Column<Step>[] = [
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

interface Props {
  path: string;
  /** Changes when the steps may have. */
  version: string;
  servers?: string[];
  stepHref: (step: number) => string;
  chosen: number;
}

/** The steps of a session or a run as a viewer gets them: with no payloads. */
export function BareSteps({ path, version, servers, stepHref, chosen }: Props) {
  const lanes = lanesOf(servers);
  const columns = [numberColumn, ...(lanes ? [lanesColumn(lanes, chosen)] : []), ...laterColumns];
  const [{ first, fits }, setRange] = useState({ first: 0, fits: 0 });
  const filter = filterOf(path);
  const loaded = useLatest(`${version} ${filter.value}`, () =>
    call<{ steps: Step[] }>("GET", `${path}?filter=${encodeURIComponent(filter.value)}`),
  );
  const steps = useMemo(() => loaded.value?.steps.map((step): Step => ({ ...step, used_by: [] })), [loaded.value]);
  const inView = steps?.slice(first, first + fits);
  const index = useMemo(() => steps?.findIndex(({ step }) => step === chosen) ?? -1, [steps, chosen]);
  useRevealing(filter, chosen, steps && index < 0);
  const step = steps?.[index];
  const hrefOf = (number = 0) => stepHref(number);
  return (
    <div class="split">
      <section class="table" aria-label="Steps" style={lanes?.style}>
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
            row={(at) => cellsOf(columns, steps[at], inView)}
            rowClass={(at) => (steps[at]?.decision === "blocked" ? "faulty" : "")}
            onRange={(first, fits) => setRange({ first, fits })}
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
            <StepFacts step={step} stepHref={hrefOf} />
            <Notice tone="neutral">
              <Icon name="lock" /> Its arguments and result need the investigator role. Ask an admin for it.
            </Notice>
          </div>
        </section>
      )}
    </div>
  );
}
