import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ReadOutcome } from "../catalog/calls";
import { useLatest } from "../data/hooks";
import { Json } from "../data/json";
import { go, href, sessionOfTarget } from "../data/route";
import { stored } from "../data/stored";
import type { Target } from "../data/target";
import type { Item } from "../generated/service";
import { openDock } from "../shell/dock";
import { Badge } from "../ui/badge";
import { Button, Segments } from "../ui/button";
import { JsonTree } from "../ui/json-tree";
import { Block, Notice } from "../ui/states";
import { toast } from "../ui/toast";
import { AppAccess, allowedDomains } from "./access";
import { type Ending, Host, type Prepared, prepare } from "./host";
import { wireSideOf } from "./messages";
import { AppQuestion } from "./question";

/** After this long, the page says that an app has not spoken. */
const SILENCE_MS = 3000;

interface Props {
  target: Target;
  tool: Item;
  /** The call's arguments, as JSON. */
  input: string;
  /** Absent while the call runs. */
  outcome?: ReadOutcome;
}

/** A tool's app, for one call. It waits for a click, unless that call is a `liveRun` and its app has not been stopped. */
export function AppView({ liveRun, ...props }: Props & { liveRun?: string }) {
  const stoppedRun = stored(["stopped-app", props.target.id, props.tool.key], "");
  const [started, setStarted] = useState(liveRun !== undefined && liveRun !== stoppedRun.peek());
  const [restarts, setRestarts] = useState(0);
  const stop = () => {
    stoppedRun.value = liveRun ?? "";
    setStarted(false);
  };
  if (started) return <StartedApp key={restarts} {...props} onStop={stop} onRestart={() => setRestarts(restarts + 1)} />;
  const start = (
    <Button icon="play" onClick={() => setStarted(true)}>
      Start app
    </Button>
  );
  return (
    <Notice tone="neutral" actions={start}>
      This tool has an app, <code>{props.tool.app}</code>. It is a script from{" "}
      {props.target.recording ? "the recording" : "the server"}, and runs in a sandbox.
    </Notice>
  );
}

type StartedProps = Props & { onStop: () => void; onRestart: () => void };

function StartedApp(props: StartedProps) {
  const { target, tool } = props;
  const { value: prepared, error, retry } = useLatest("", () => prepare(target.id, tool.key));
  if (prepared) return <RunningApp {...props} prepared={prepared} />;
  if (!error) return <p class="muted">Loading the app…</p>;
  return (
    <Notice tone="bad" actions={<Button onClick={retry}>Try again</Button>}>
      The tool's app cannot be shown: {error}
    </Notice>
  );
}

function endingOf({ result, error, status }: ReadOutcome): Ending {
  return result.present ? { result: result.text } : { reason: error?.message ?? status };
}

function RunningApp({ target, tool, input, outcome, prepared, onStop, onRestart }: StartedProps & { prepared: Prepared }) {
  const { app } = prepared;
  const place = useRef<HTMLDivElement>(null);
  const [host, setHost] = useState<Host>();
  const allowed = allowedDomains(target.id, app);
  // A document's policy cannot change, so other domains take a new frame.
  useLayoutEffect(() => {
    if (!place.current) return;
    const started = new Host(place.current, target, tool, input, prepared, allowed);
    setHost(started);
    return () => void started.stop();
  }, [allowed.length]);
  useEffect(() => {
    if (outcome) host?.end(endingOf(outcome));
  }, [host, outcome]);
  const stopReason = host?.stopReason.value;
  useEffect(() => {
    if (!stopReason) return;
    toast(stopReason);
    onStop();
  }, [stopReason]);

  const mode = host?.mode.value ?? "inline";
  const height = mode === "inline" ? host?.height.value : undefined;
  const question = host?.requests.questions.value[0];
  return (
    <>
      <section class={`app ${mode}`} aria-label="App">
        <div class="toolbar">
          <h2 title={app.uri}>
            App <span class="muted mono">{app.uri}</span>
          </h2>
          {host && <Controls target={target} host={host} />}
          <Button kind="quiet" icon="refresh" title="Read the app again, and restart it" onClick={onRestart} />
          <Button kind="quiet" icon="close" title="Stop the app" onClick={onStop} />
        </div>
        <div class="app-notices">
          <AppAccess target={target.id} app={app} />
          {app.warnings.map((warning) => (
            <Notice key={warning} tone="warn">
              {warning}
            </Notice>
          ))}
          {host && !host.initialized.value && <Silence />}
        </div>
        <div class="app-place" ref={place} style={{ height: height === undefined ? undefined : `${height}px` }} />
        {question && <AppQuestion key={question.id} question={question} onStop={onStop} />}
      </section>
      <Said title="the app's latest message to the conversation" json={host?.message.value} />
      <Said title="the app's context for the model" json={host?.modelContext.value} />
    </>
  );
}

function Controls({ target, host }: { target: Target; host: Host }) {
  const showMessages = () => {
    host.mode.value = "inline";
    wireSideOf(target).value = "App";
    // A library's session has no docked wire.
    if (sessionOfTarget(target.id)) go(href(target.id, "wire"));
    else openDock();
  };
  const pickMode = (mode: Host["mode"]["value"]) => {
    host.mode.value = mode;
  };
  // Inline is always there, as the way back from a mode that covers the page.
  const modes = [...new Set(["inline" as const, ...host.modes.value])];
  return (
    <>
      {host.blocked.value > 0 && (
        <button type="button" title="Show what the content policy blocked" onClick={showMessages}>
          <Badge tone="warn">{host.blocked.value} blocked</Badge>
        </button>
      )}
      {modes.length > 1 && <Segments label="Display mode" options={modes} value={host.mode.value} onPick={pickMode} />}
    </>
  );
}

function Silence() {
  const [overdue, setOverdue] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setOverdue(true), SILENCE_MS);
    return () => clearTimeout(timer);
  }, []);
  if (!overdue) return null;
  return (
    <Notice tone="warn">
      The app has not finished <code>ui/initialize</code>, so it has been sent no input or result.
    </Notice>
  );
}

function Said({ title, json }: { title: string; json?: string }) {
  if (!json) return null;
  return (
    <Block title={title}>
      <JsonTree value={Json.of(json)} />
    </Block>
  );
}
