import { bytes, count, duration, moment, plural } from "../data/format";
import type { Flow, Reach, Summary } from "../generated/timeline";
import { Badge, type Tone } from "../ui/badge";
import { Block, Facts, Notice } from "../ui/states";
import { type Lanes, ServerName } from "./lanes";

/** A session can touch more than a pane can list; the download has them all. */
const MOST = 200;

const integrityTones: Record<string, Tone> = { whole: "good", incomplete: "warn", edited: "bad" };

interface Props {
  summary: Summary;
  growing: boolean;
  lanes?: Lanes;
  stepHref: (step: number) => string;
}

/** The session or run as a whole: what went between servers, what it read and changed, and each tool's figures. */
export function ScopePane({ summary, growing, lanes, stepHref }: Props) {
  const unfinished = growing && summary.integrity === "incomplete";
  return (
    <section class="pane" aria-label="Scope">
      <div class="toolbar">
        <h2>{summary.sessions ? "Run" : "Session"}</h2>
        {summary.blocked > 0 && <Badge tone="bad">{count(summary.blocked)} blocked</Badge>}
        {summary.flagged > 0 && <Badge tone="warn">{count(summary.flagged)} flagged</Badge>}
        {!unfinished && (
          <Badge tone={integrityTones[summary.integrity]} title="Whether the log is as its recorder left it">
            {summary.integrity === "unknown" ? "integrity unknown" : summary.integrity}
          </Badge>
        )}
      </div>
      <div class="pane-body step">
        <Facts
          facts={[
            ["Agent", summary.agent],
            [lanes ? "Servers" : "Server", summary.server],
            ["Started", summary.started_ms && moment(summary.started_ms)],
            [
              "Steps",
              `${count(summary.steps)} in ${duration(summary.duration_ms ?? 0)}, with ${plural(summary.errors, "error")}`,
            ],
            ["Unanswered", summary.unanswered ? count(summary.unanswered) : undefined],
          ]}
        />
        {summary.findings?.slice(0, MOST).map(({ server, finding, tool, why }) => (
          <Notice key={`${server} ${finding} ${tool}`} tone="warn">
            <ServerName lanes={lanes} server={server} /> <code>{tool}</code>: {why}
          </Notice>
        ))}
        {lanes && <Flows flows={summary.scope.flows ?? []} lanes={lanes} stepHref={stepHref} />}
        <Reaches title="changed, or may have" reaches={summary.scope.changed ?? []} lanes={lanes} />
        <Reaches title="read" reaches={summary.scope.read ?? []} lanes={lanes} />
        {!!summary.tools?.length && (
          <Block title="tools">
            <table class="figures">
              <thead>
                <tr>
                  {["Tool", "Calls", "Errors", "p50", "p95", "Bytes"].map((title) => (
                    <th key={title}>{title}</th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {summary.tools.slice(0, MOST).map((tool) => (
                  <tr key={`${tool.server} ${tool.tool}`}>
                    <td>
                      <ServerName lanes={lanes} server={tool.server} /> {tool.tool}
                    </td>
                    <td>{count(tool.calls)}</td>
                    <td class={tool.errors ? "bad" : "faint"}>{count(tool.errors)}</td>
                    <td>{duration(tool.p50_ms)}</td>
                    <td>{duration(tool.p95_ms)}</td>
                    <td>{bytes(tool.bytes)}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </Block>
        )}
      </div>
    </section>
  );
}

function Flows({ flows, lanes, stepHref }: { flows: Flow[]; lanes: Lanes; stepHref: Props["stepHref"] }) {
  return (
    <Block title="what left which server, and where it went">
      <ul class="reaches flows">
        {flows.length === 0 && <li class="faint">No value was seen to be copied from one server to another</li>}
        {flows.slice(0, MOST).map((flow) => (
          <li key={`${flow.step} ${flow.from} ${flow.from_tool}`}>
            <ServerName lanes={lanes} server={flow.from} /> {flow.from_tool} → <ServerName lanes={lanes} server={flow.to} />{" "}
            {flow.to_tool}
            <div class="cluster">
              {flow.stopped && (
                <Badge tone="bad" title="The recorder kept the call from the server">
                  stopped
                </Badge>
              )}
              <a href={stepHref(flow.step)}>step {flow.step}</a>
              {flow.calls > 1 && <span class="faint">and {plural(flow.calls - 1, "later step")}</span>}
            </div>
            {flow.values.map((value) => (
              <div key={value} class="muted">
                {value}
              </div>
            ))}
          </li>
        ))}
        {flows.length > MOST && <li class="faint">and {count(flows.length - MOST)} more</li>}
      </ul>
    </Block>
  );
}

function Reaches({ title, reaches, lanes }: { title: string; reaches: Reach[]; lanes?: Lanes }) {
  return (
    <Block title={title}>
      <ul class="reaches">
        {reaches.length === 0 && <li class="faint">Nothing</li>}
        {reaches.slice(0, MOST).map(({ server, method, name, calls, targets }) => (
          <li key={`${server} ${method} ${name}`}>
            <ServerName lanes={lanes} server={server} /> {name} <span class="faint">×{count(calls)}</span>
            {targets?.map((target) => (
              <div key={target} class="muted">
                {target}
              </div>
            ))}
          </li>
        ))}
        {reaches.length > MOST && <li class="faint">and {count(reaches.length - MOST)} more</li>}
      </ul>
    </Block>
  );
}
