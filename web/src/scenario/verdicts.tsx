import { forPage } from "../data/advice";
import { duration } from "../data/format";
import type { TestVerdict } from "../generated/api";
import { Badge } from "../ui/badge";
import { Button } from "../ui/button";
import { Notice } from "../ui/states";
import type { Run } from "./state";

/** The counts of a run. They are green only if every test has passed. */
export function Totals({ run: { tests, verdicts, error, stop } }: { run: Run }) {
  const passed = verdicts.filter(({ ok }) => ok).length;
  const failed = verdicts.length - passed;
  const left = tests.length - verdicts.length;
  return (
    <>
      {failed > 0 && <Badge tone="bad">{failed} failed</Badge>}
      {passed > 0 && <Badge tone={passed === tests.length && !error ? "good" : "neutral"}>{passed} passed</Badge>}
      {left > 0 && !stop && <Badge tone="warn">{left} not run</Badge>}
    </>
  );
}

function toneOf(line: string) {
  if (line.startsWith("    -")) return "bad";
  return line.startsWith("    +") ? "good" : undefined;
}

function Failures({ verdict: { report } }: { verdict: TestVerdict }) {
  return (
    <pre class="excerpt failures">
      {report.map((line, index) => (
        <div key={index} class={toneOf(line)}>
          {line}
        </div>
      ))}
    </pre>
  );
}

export function Verdicts({ run, showLine }: { run: Run; showLine?: (line: number) => void }) {
  const badgeOf = (index: number) => {
    const verdict = run.verdicts[index];
    if (verdict) return <Badge tone={verdict.ok ? "good" : "bad"}>{verdict.ok ? "pass" : "fail"}</Badge>;
    return run.stop && index === run.verdicts.length ? <Badge tone="accent">now</Badge> : <Badge>–</Badge>;
  };
  return (
    <>
      {run.error && (
        <Notice tone="bad">
          <pre>{forPage(run.error)}</pre>
        </Notice>
      )}
      <ul class="verdicts">
        {run.tests.map((name, index) => {
          const verdict = run.verdicts[index];
          return (
            <li key={index}>
              {badgeOf(index)}
              <p>
                {name} <span class="faint">{verdict && duration(verdict.duration_ms)}</span>
              </p>
              {verdict && !verdict.ok && (
                <div>
                  <Failures verdict={verdict} />
                  {showLine && <Button onClick={() => showLine(verdict.line)}>Go to line {verdict.line}</Button>}
                </div>
              )}
            </li>
          );
        })}
      </ul>
    </>
  );
}
