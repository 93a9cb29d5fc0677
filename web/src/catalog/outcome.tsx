import { AppView } from "../apps/app-view";
import { forPage } from "../data/advice";
import { call, ui } from "../data/api";
import { bytes, clock, duration, withoutColours } from "../data/format";
import { href } from "../data/route";
import { stored } from "../data/stored";
import type { Target } from "../data/target";
import type { Item, Running } from "../generated/service";
import { OutcomeBadge } from "../ui/badge";
import { Button, copy, download, Switch } from "../ui/button";
import { JsonTree } from "../ui/json-tree";
import { LongText } from "../ui/long-text";
import { Problems, Result } from "../ui/result";
import { Block, Empty, Notice } from "../ui/states";
import { isUnsettled, type ReadOutcome, runOf, type Source, useOutcome } from "./calls";

interface Props {
  target: Target;
  item: Item;
  source: Source | null;
  /** What to say while there is no call. */
  hint: string;
  /** Puts arguments into the form. */
  onFill: (json: string) => Promise<void>;
}

/** The pane beside a form: progress while its call runs, and then its outcome. */
export function OutcomePane({ target, item, source, hint, onFill }: Props) {
  const { outcome, running, error, none } = useOutcome(target, source);
  const elsewhere = source !== null && "run" in source && source.elsewhere;
  const elsewhereNotice = elsewhere && (
    <Notice tone="neutral">
      This call was started elsewhere, so the form does not show its arguments. <a href={href(target.id, "history")}>History</a>{" "}
      has them.
    </Notice>
  );
  const logged = source !== null && "call" in source;
  const input = logged ? outcome?.arguments.text : source?.input;
  const isLive = !target.recording && target.session.state === "ready";
  // An app starts while its call runs, and must keep its place when the outcome comes.
  const app = item.app && input !== undefined && !none && (
    <AppView target={target} tool={item} input={input} outcome={outcome} liveRun={isLive ? runOf(source) : undefined} />
  );
  const heading = (
    <div class="toolbar">
      <h2>Result</h2>
    </div>
  );
  if (outcome || app) {
    return (
      <section class="pane" aria-label="Result">
        {outcome ? <Summary outcome={outcome} origin={logged ? "from the log" : target.recording && "replayed"} /> : heading}
        <div class="pane-body stack">
          {elsewhereNotice}
          {!outcome && error && <Notice tone="bad">{error}</Notice>}
          {!outcome && running && <Progress target={target} running={running} />}
          {app}
          {outcome && <Details target={target.id} outcome={outcome} onFill={onFill} />}
        </div>
      </section>
    );
  }
  return (
    <section class="pane" aria-label="Result">
      {heading}
      {error && <Notice tone="bad">{error}</Notice>}
      {running && elsewhereNotice}
      {running && <Progress target={target} running={running} />}
      {!running && (!source || none) && <Empty title="No result yet">{hint}</Empty>}
    </section>
  );
}

function Progress({ target, running: { id, progress } }: { target: Target; running: Running }) {
  const asking = target.pending.length > 0 && !progress;
  const count = progress?.total ? `${progress.progress} of ${progress.total}` : String(progress?.progress);
  return (
    <Empty
      title={asking ? "The server has a question open" : "Waiting for the server…"}
      actions={<Button onClick={() => call("DELETE", ui(target.id, `/runs/${encodeURIComponent(id)}`))}>Cancel</Button>}
    >
      {progress?.total ? (
        <progress aria-label="Progress" value={progress.progress} max={progress.total} />
      ) : (
        <progress aria-label="Progress" />
      )}
      {progress && <p>{[count, progress.message].filter(Boolean).join(" · ")}</p>}
    </Empty>
  );
}

const resultMode = () => stored(["result-mode"], "Content");

function Summary({ outcome, origin }: { outcome: ReadOutcome; origin?: string }) {
  const { result } = outcome;
  const time = clock(outcome.ts_ms).slice(0, 8);
  const facts = [duration(outcome.duration_ms), result.present && bytes(outcome.bytes), origin ? `${origin}, ${time}` : time];
  return (
    <div class="toolbar">
      <OutcomeBadge outcome={outcome.status} />
      <span class="detail">{facts.filter(Boolean).join(" · ")}</span>
      {result.present && (
        <>
          <Switch label="Show result as" options={["Content", "Raw"]} choice={resultMode()} />
          <Button kind="quiet" icon="copy" title="Copy result" onClick={() => copy(result.text, "the result")} />
          <Button kind="quiet" icon="download" title="Download result" onClick={() => download("result.json", result.text)} />
        </>
      )}
    </div>
  );
}

function Details({ target, outcome, onFill }: { target: string; outcome: ReadOutcome; onFill: Props["onFill"] }) {
  const { result, error_data: errorData, nearest, warnings, doubt, caveats } = outcome;
  const problems = outcome.checked ? (outcome.problems ?? []) : undefined;
  const raw = resultMode().value === "Raw";
  return (
    <>
      <Failure outcome={outcome} />
      {warnings && (
        <Notice tone="warn">
          <strong>The arguments did not match the schema</strong>
          <Problems problems={warnings} />
        </Notice>
      )}
      {caveats?.map((caveat) => (
        <Notice key={caveat.message} tone="warn">
          {caveat.message}
        </Notice>
      ))}
      {doubt && <Notice tone="warn">{doubt}</Notice>}
      {errorData.present && (
        <Block title="error data">
          <JsonTree value={errorData} />
        </Block>
      )}
      {nearest.present && (
        <Block title="nearest recorded call" aside={<Button onClick={() => onFill(nearest.text)}>Load into the form</Button>}>
          <JsonTree value={nearest} />
        </Block>
      )}
      {result.present && raw && <LongText value={result} />}
      {result.present && !raw && <Result result={result} target={target} problems={problems} />}
      {outcome.stderr && (
        <Block title="the end of the server's stderr">
          <LongText value={withoutColours(outcome.stderr)} />
        </Block>
      )}
    </>
  );
}

/** Says why a call has no final result, if it has none. */
function Failure({ outcome: { status, error } }: { outcome: ReadOutcome }) {
  if (status === "cancelled") return <Notice tone="neutral">The call was cancelled.</Notice>;
  if (isUnsettled(status) && !error) return <Notice tone="neutral">The log holds no final answer to this call.</Notice>;
  if (!error) return null;
  return (
    <Notice tone="bad">
      <LongText prose value={forPage(error.message)} />
    </Notice>
  );
}
