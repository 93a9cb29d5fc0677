import { moment } from "../data/format";
import { go, stepHref } from "../data/route";
import type { Alert, Alerts } from "../generated/library";
import { Badge, decisionTones } from "../ui/badge";
import { Empty } from "../ui/states";
import type { Column } from "../ui/table";
import { type LibraryPage, review } from "./data";
import { Listing } from "./listing";
import { agentColumn, serverColumn, stepColumn } from "./parts";

export const decisionColumn: Column<{ decision: string }> = {
  title: "Decision",
  class: "w-badge",
  cell: ({ decision }) => <Badge tone={decisionTones[decision]}>{decision}</Badge>,
};

const columns: Column<Alert>[] = [
  decisionColumn,
  { title: "When", class: "w-moment muted if-medium", cell: (row) => moment(row.at) },
  agentColumn,
  { ...serverColumn, class: `${serverColumn.class} if-wide` },
  stepColumn,
  {
    title: "Why",
    class: "w-why",
    cell: (row) => (
      <span title={row.why?.join("\n")}>
        <Badge>{row.reasons.join(", ")}</Badge> <span class="muted">{row.why?.join("; ")}</span>
      </span>
    ),
  },
];

export const alerts: LibraryPage = {
  name: "alerts",
  label: "Alerts",
  count: (whole) => whole.alertCount,
  Component: () => (
    <Listing
      label="Alerts"
      noun="alert"
      load={(range) => review<Alerts>("alerts", range).then(({ alerts, total }) => ({ rows: alerts, total }))}
      columns={columns}
      onOpen={(row) => go(stepHref(row.sessionId, row.step))}
      empty={
        <Empty title="No alerts">
          A step appears here when a policy flags or blocks it, or when it loops or carries a credential. To set rules of your
          own, record with <code>--policy FILE</code>.
        </Empty>
      }
    />
  ),
};
