import { useMemo } from "preact/hooks";
import { text } from "../data/api";
import { bytes, clock, duration, withoutColours } from "../data/format";
import { useLatest } from "../data/hooks";
import { Json } from "../data/json";
import { go, href } from "../data/route";
import type { Row as Step } from "../generated/timeline";
import { Badge, decisionTones, OutcomeBadge } from "../ui/badge";
import { Button, copy } from "../ui/button";
import { JsonTree } from "../ui/json-tree";
import { LongText } from "../ui/long-text";
import { Result } from "../ui/result";
import { Block, Facts, Notice } from "../ui/states";
import type { Source } from "./source";

export function DecisionBadge({ step }: { step: Step }) {
  if (step.decision === "allowed") return null;
  return (
    <Badge tone={decisionTones[step.decision]} title={step.why.join("\n")}>
      {step.reasons[0] ?? step.decision}
      {step.reasons.length > 1 && ` +${step.reasons.length - 1}`}
    </Badge>
  );
}

/** A call that waits for an approval has no outcome yet. */
export const StepOutcome = ({ step }: { step: Step }) => (
  <OutcomeBadge outcome={step.approval?.status === "open" ? "held" : step.outcome} />
);

const PAYLOADS = ["arguments", "result", "error", "questions"];

/** Reads a step's own fields, and leaves its payloads, which may be huge, unparsed. */
function fieldsOf(json: Json): Step {
  const members = json.entries(Infinity).filter(([key]) => !PAYLOADS.includes(key));
  return JSON.parse(`{${members.map(([key, value]) => `"${key}":${value.text}`).join(",")}}`) as Step;
}

/** One step in full. */
export function StepPane({ source, number }: { source: Source; number: number }) {
  const { value, error } = useLatest(`${number} ${source.version}`, () => text("GET", `${source.base}/timeline/${number}`));
  const json = useMemo(() => Json.of(value ?? ""), [value]);
  const step = useMemo(() => (json.present ? fieldsOf(json) : undefined), [json]);
  return (
    <section class="pane" aria-label="Step">
      <div class="toolbar">
        <h2>
          <span class="muted">Step {step?.step ?? number}</span> {step?.tool}
        </h2>
        {step && <StepOutcome step={step} />}
        <Button kind="quiet" icon="copy" title="Copy step as JSON" onClick={() => copy(json.text, "the step")} />
        <Button kind="quiet" icon="close" title="Close step" onClick={() => go(source.stepHref(0), "replace")} />
      </div>
      {error && <Notice tone="bad">{error}</Notice>}
      {step && !error && <Details key={step.step} source={source} step={step} json={json} />}
    </section>
  );
}

function Details({ source, step, json }: { source: Source; step: Step; json: Json }) {
  const payloads = useMemo(() => PAYLOADS.map((key) => json.get(key)), [json]);
  const target = source.targetOf(step);
  const [args, result, failure, questions] = payloads;
  return (
    <div class="pane-body step">
      <StepFacts step={step} stepHref={source.stepHref} frameHref={(position) => href(target, "wire", position)} />
      {step.server_exit?.stderr && (
        <Block title="the end of the server's stderr">
          <LongText value={withoutColours(step.server_exit.stderr)} />
        </Block>
      )}
      {args && args.size > 0 && (
        <Block title="arguments">
          <JsonTree value={args} />
        </Block>
      )}
      {failure?.present && (
        <Block title="error">
          <JsonTree value={failure} />
        </Block>
      )}
      {result?.present && (
        <>
          <h3 class="answer">Result</h3>
          <Result result={result} target={target} />
        </>
      )}
      {questions?.present && (
        <Block title="the server's questions">
          <JsonTree value={questions} />
        </Block>
      )}
    </div>
  );
}

/** What is known of a step apart from its payloads. */
export function StepFacts({
  step,
  stepHref,
  frameHref,
}: {
  step: Step;
  stepHref: Source["stepHref"];
  frameHref?: (position: number) => string;
}) {
  const stepLink = (to: number) => <a href={stepHref(to)}>step {to}</a>;
  const exit = step.server_exit;
  const gap = step.step > 1 && step.gap_ms;
  return (
    <>
      {step.reasons.length > 0 && (
        <Notice tone={decisionTones[step.decision] ?? "neutral"}>
          <strong class="decision">{step.decision}</strong> {step.enforced ? "by the policy, at the time" : "on a later reading"}
          <ul class="problems">
            {step.reasons.map((reason, i) => (
              <li key={reason}>
                <code>{reason}</code> {step.why[i]}
              </li>
            ))}
          </ul>
        </Notice>
      )}
      <Facts
        facts={[
          ["Server", step.server],
          ["Method", `${step.method}, ${step.effect || "unmarked"}`],
          ["Client", step.client],
          ["Approval", [step.approval?.status, step.approval?.by].filter(Boolean).join(" by ")],
          ["Server's exit", exit && `code ${exit.exit_code}${exit.signal ? ` (${exit.signal})` : ""}`],
          ["Started", step.ts_ms && clock(step.ts_ms)],
          [gap && gap < 0 ? "Overlap" : "Gap before", gap && duration(Math.abs(gap))],
          ["Took", duration(step.duration_ms)],
          ["Size", bytes(step.bytes)],
          [
            "Frames",
            frameHref && (
              <span key="frames" class="cluster">
                <a href={frameHref(step.position)}>request #{step.frames[0]}</a>
                {step.answer_position && <a href={frameHref(step.answer_position)}>response #{step.frames[1]}</a>}
              </span>
            ),
          ],
          [
            "Uses",
            step.uses.length > 0 &&
              step.uses.map((use) => (
                <div key={use.to + use.step + use.from}>
                  {use.inside && "A part of "}
                  {use.to ? <code>{use.to}</code> : "A value"} from {stepLink(use.step)}
                  {use.server && ` on ${use.server}`} <code class="muted">{use.from}</code>
                </div>
              )),
          ],
          [
            "Used by",
            step.used_by.length > 0 && (
              <span key="users" class="cluster">
                {step.used_by.map(stepLink)}
              </span>
            ),
          ],
        ]}
      />
    </>
  );
}
