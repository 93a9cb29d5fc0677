import { request } from "../data/api";
import { count, moment } from "../data/format";
import { stepHref } from "../data/route";
import type { Approval, Sample } from "../generated/library";
import { Button, download } from "../ui/button";
import type { Column } from "../ui/table";
import { Lead, Tiles } from "./dashboard";
import { type LibraryPage, narrowedHref, reviewPath, stepsHref, useReview } from "./data";
import { agentColumn, Card, nameOf, Rows, Sheet, stepColumn } from "./parts";
import { Case } from "./priorities";
import { sharedWithColumn, visibilityColumn } from "./sharing";

const FEW = 8;

const approvalColumns: Column<Approval>[] = [
  agentColumn,
  stepColumn,
  { title: "Asked", class: "w-moment muted right", cell: (row) => moment(row.askedAt) },
];

const save = async () => download("review-sample.json", await (await request("GET", reviewPath("sample"))).blob());

function SamplePage() {
  const trail = (
    <span class="tally">
      <Button icon="download" title="All of this as one JSON payload, with every share" onClick={save}>
        JSON
      </Button>
    </span>
  );
  return (
    <Sheet label="Sample" loaded={useReview<Sample>("sample", { limit: FEW })} trail={trail}>
      {({ dashboard, prioritySession: top, openApprovals, shareMatrix }) =>
        top && (
          <>
            <Lead summary={dashboard} />
            <Tiles summary={dashboard} />
            <div class="cards">
              <Card title={`Top session: ${nameOf(top)}`} aside={<a href={stepHref(top.sessionId)}>Timeline</a>}>
                <Case session={top} />
              </Card>
              <div class="stack">
                <Card title="Open approvals" aside={<a href={stepsHref("approvals")}>Approval board</a>}>
                  {openApprovals.length === 0 && <p class="muted">Nothing is waiting.</p>}
                  <Rows
                    rows={openApprovals.slice(0, FEW)}
                    columns={approvalColumns}
                    hrefOf={(row) => stepHref(row.sessionId, row.step)}
                  />
                </Card>
                <Card title="Sharing" aside={<a href={narrowedHref("shares")}>All {count(dashboard.sessionCount)}</a>}>
                  <Rows
                    rows={shareMatrix}
                    columns={[visibilityColumn, agentColumn, sharedWithColumn]}
                    hrefOf={(row) => stepHref(row.sessionId)}
                  />
                </Card>
              </div>
            </div>
          </>
        )
      }
    </Sheet>
  );
}

export const sample: LibraryPage = { name: "sample", label: "Sample", Component: SamplePage };
