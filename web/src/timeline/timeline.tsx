import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { call } from "../data/api";
import { clock, duration } from "../data/format";
import { useLatest } from "../data/hooks";
import { go } from "../data/route";
import type { Overview } from "../generated/service";
import type { Row as Step } from "../generated/timeline";
import { ExportDialog } from "../shell/export";
import { Button } from "../ui/button";
import { filterOf } from "../ui/row-filter";
import { type Column, Table } from "../ui/table";
import { Bar, Links, spanLabel } from "./chart";
import { type Lanes, lanesColumn, lanesOf, ServerName } from "./lanes";
import { ScopePane } from "./scope-pane";
import type { Source } from "./source";
import { DecisionBadge, StepOutcome, StepPane } from "./step-pane";
import { Transport } from "./transport";

const columns = (chosen: number, lanes?: Lanes): Column<Step>[] => [
  { title: "#", class: "w-seq right faint", cell: (row) => row.step },
  lanes
    ? lanesColumn(lanes, chosen)
    : { title: "", class: "w-links", cell: (row, rows) => <Links row={row} rows={rows} chosen={chosen} /> },
  { title: "Time", class: "w-time faint if-wide", cell: (row) => row.ts_ms && clock(row.ts_ms) },
  {
    title: "Step",
    class: "w-step",
    cell: (row) => (
      <>
        {lanes?.narrow && <ServerName lanes={lanes} server={row.server} />} <strong>{row.tool}</strong>{" "}
        <DecisionBadge step={row} /> <span class="faint">{row.preview}</span>
      </>
    ),
  },
  {
    title: "Outcome",
    class: "w-status",
    cell: (row) => (row.outcome === "ok" ? <span class="good">ok</span> : <StepOutcome step={row} />),
  },
  { title: "Took", class: "w-number right", cell: (row) => duration(row.duration_ms) },
  {
    title: "Waterfall",
    heading: spanLabel,
    class: `w-waterfall ${lanes ? "if-medium" : ""}`,
    cell: (row, rows) => <Bar row={row} rows={rows} />,
  },
];

interface Props {
  source: Source;
  /** Those of a run, which get a lane each if there are several. */
  servers?: string[];
  chosen: number;
  empty: ComponentChildren;
}

/** What an agent did, step by step, with the chosen step or else the scope of them all beside it. */
export function Timeline({ source, servers, chosen, empty }: Props) {
  const lanes = lanesOf(servers);
  const path = `${source.base}/timeline`;
  const filter = filterOf(path).value;
  const [scans, setScans] = useState(0);
  const { value: overview } = useLatest(`${source.version} ${scans}`, async () => {
    const fetched = await call<Overview>("GET", `${source.base}/overview`);
    if (fetched.scanning) setScans((n) => n + 1);
    return fetched;
  });
  const [exporting, setExporting] = useState(false);
  return (
    <div class="split">
      <div class="timeline" style={lanes?.style}>
        <Transport source={source} overview={overview} filter={filter} chosen={chosen} />
        <Table
          path={path}
          version={source.version}
          label="Steps"
          noun="step"
          example="-decision:allowed tool:delete* slower:1s"
          columns={columns(chosen, lanes)}
          keyOf={(row) => row.step}
          rowClass={(row) => (row.decision === "blocked" ? "faulty" : "")}
          selected={chosen}
          onSelect={(row) => go(source.stepHref(row.step), "replace")}
          fromTop={!source.growing}
          empty={empty}
          trail={
            <Button
              kind="quiet"
              icon="download"
              title="Download the steps that the filter shows, as JSON"
              onClick={() => setExporting(true)}
            >
              Steps
            </Button>
          }
        />
      </div>
      {exporting && <ExportDialog {...source.exported} stepsFilter={filter} onClose={() => setExporting(false)} />}
      {chosen > 0 ? (
        <StepPane source={source} number={chosen} />
      ) : (
        !!overview?.summary.steps && (
          <ScopePane summary={overview.summary} growing={source.growing} lanes={lanes} stepHref={source.stepHref} />
        )
      )}
    </div>
  );
}
