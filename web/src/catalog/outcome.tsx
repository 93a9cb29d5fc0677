import { useMemo } from "preact/hooks";
import { call, ui } from "../data/api";
import { bytes, clock, duration } from "../data/format";
import { useLatest } from "../data/hooks";
import { epoch } from "../data/hub";
import type { Json } from "../data/json";
import { stored } from "../data/stored";
import type { Problem } from "../generated/schema";
import type { Running } from "../generated/service";
import { OutcomeBadge } from "../ui/badge";
import { Button, copy, download, Switch } from "../ui/button";
import { JsonTree } from "../ui/json-tree";
import { LongText } from "../ui/long-text";
import { Result } from "../ui/result";
import { Block, Empty, Notice } from "../ui/states";
import { outcomeOf, type Source } from "./memory";

interface Props {
  target: string;
  source: Source | null;
  running?: Running;
  /** The server waits on a question. */
  asking: boolean;
  hint: string;
  /** Puts arguments into the form. */
  onFill: (json: string) => Promise<void>;
}

/** The pane beside a form: progress while its operation runs, and then what came of it. */
export function OutcomePane({ target, source, running, asking, hint, onFill }: Props) {
  const { value, error } = useLatest(String(epoch.value), async () => ({
    outcome: source ? await outcomeOf(target, source) : undefined,
  }));
  if (value?.outcome)
    return <Finished target={target} outcome={value.outcome} logged={!!source && "call" in source} onFill={onFill} />;
  return (
    <section class="pane" aria-label="Result">
      <div class="toolbar">
        <h2>Result</h2>
      </div>
      {error ? (
        <Notice tone="bad">{error}</Notice>
      ) : running ? (
        <Progress target={target} running={running} asking={asking} />
      ) : (
        (!source || value) && <Empty title="No result yet">{hint}</Empty>
      )}
    </section>
  );
}

function Progress({ target, running: { id, progress }, asking }: { target: string; running: Running; asking: boolean }) {
  return (
    <Empty
      title={asking && !progress ? "The server has a question open" : "Waiting for the server…"}
      actions={<Button onClick={() => call("DELETE", ui(target, `/runs/${id}`))}>Cancel</Button>}
    >
      {progress?.total ? (
        <progress aria-label="Progress" value={progress.progress} max={progress.total} />
      ) : (
        <progress aria-label="Progress" />
      )}
      {progress && (
        <p>
          {[progress.total ? `${progress.progress} of ${progress.total}` : String(progress.progress), progress.message]
            .filter(Boolean)
            .join(" · ")}
        </p>
      )}
    </Empty>
  );
}

function Finished({
  target,
  outcome,
  logged,
  onFill,
}: {
  target: string;
  outcome: Json;
  logged: boolean;
  onFill: Props["onFill"];
}) {
  const mode = stored(["result-mode"], "Content");
  const { result, error, data, nearest, problems } = useMemo(
    () => ({
      result: outcome.get("result"),
      error: outcome.get("error"),
      data: outcome.get("error_data"),
      nearest: outcome.get("nearest"),
      problems: outcome.get("checked").present ? (JSON.parse(outcome.get("problems").text || "[]") as Problem[]) : undefined,
    }),
    [outcome],
  );
  const took = outcome.get("duration_ms");
  const time = clock(Number(outcome.get("ts_ms").text)).slice(0, 8);
  const size = result.present && bytes(Number(outcome.get("bytes").text));
  return (
    <section class="pane" aria-label="Result">
      <div class="toolbar">
        <OutcomeBadge outcome={error.get("code").str || (result.get("isError").text === "true" ? "tool_error" : "ok")} />
        <span class="detail">
          {[took.present && duration(Number(took.text)), size, logged ? `from the log, ${time}` : time]
            .filter(Boolean)
            .join(" · ")}
        </span>
        {result.present && (
          <>
            <Switch label="Show result as" options={["Content", "Raw"]} choice={mode} />
            <Button kind="quiet" icon="copy" title="Copy result" onClick={() => copy(result.text, "the result")} />
            <Button kind="quiet" icon="download" title="Download result" onClick={() => download("result.json", result.text)} />
          </>
        )}
      </div>
      <div class="pane-body stack">
        {error.present && (
          <Notice tone={error.get("code").str === "cancelled" ? "neutral" : "bad"}>
            <LongText
              prose
              value={
                error.get("code").str === "cancelled"
                  ? "The call was cancelled."
                  : error.get("message").str || "There is no answer to this call."
              }
            />
          </Notice>
        )}
        {data.present && (
          <Block title="error data">
            <JsonTree value={data} />
          </Block>
        )}
        {nearest.present && (
          <Block title="nearest recorded call" aside={<Button onClick={() => onFill(nearest.text)}>Load into the form</Button>}>
            <JsonTree value={nearest} />
          </Block>
        )}
        {result.present &&
          (mode.value === "Raw" ? <LongText value={result} /> : <Result result={result} target={target} problems={problems} />)}
      </div>
    </section>
  );
}
