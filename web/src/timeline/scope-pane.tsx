import { bytes, count, duration, moment, plural } from "../data/format";
import type { Reach, Summary } from "../generated/timeline";
import { Badge, type Tone } from "../ui/badge";
import { Block, Facts, Notice } from "../ui/states";

/** A session can touch more than a pane can list; the download has them all. */
const MOST = 200;

const integrityTones: Record<string, Tone> = { whole: "good", incomplete: "warn", edited: "bad" };

/** The session as a whole: what it read, what it changed, and each tool's figures. */
export function ScopePane({ summary }: { summary: Summary }) {
  return (
    <section class="pane" aria-label="Scope">
      <div class="toolbar">
        <h2>Session</h2>
        {summary.blocked > 0 && <Badge tone="bad">{count(summary.blocked)} blocked</Badge>}
        {summary.flagged > 0 && <Badge tone="warn">{count(summary.flagged)} flagged</Badge>}
        <Badge tone={integrityTones[summary.integrity]} title="Whether the log is as its recorder left it">
          {summary.integrity === "unknown" ? "integrity unknown" : summary.integrity}
        </Badge>
      </div>
      <div class="pane-body step">
        <Facts
          facts={[
            ["Agent", summary.agent],
            ["Server", summary.server],
            ["Started", summary.started_ms && moment(summary.started_ms)],
            [
              "Steps",
              `${count(summary.steps)} in ${duration(summary.duration_ms ?? 0)}, with ${plural(summary.errors, "error")}`,
            ],
          ]}
        />
        {summary.findings?.slice(0, MOST).map(({ finding, tool, why }) => (
          <Notice key={finding + tool} tone="warn">
            <code>{tool}</code>: {why}
          </Notice>
        ))}
        <Reaches title="changed, or may have" reaches={summary.scope.changed ?? []} />
        <Reaches title="read" reaches={summary.scope.read ?? []} />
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
                  <tr key={tool.tool}>
                    <td>{tool.tool}</td>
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

function Reaches({ title, reaches }: { title: string; reaches: Reach[] }) {
  return (
    <Block title={title}>
      <ul class="reaches">
        {reaches.length === 0 && <li class="faint">Nothing</li>}
        {reaches.slice(0, MOST).map(({ method, name, calls, targets }) => (
          <li key={method + name}>
            {name} <span class="faint">×{count(calls)}</span>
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
