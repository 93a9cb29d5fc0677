import { useEffect, useMemo, useState } from "preact/hooks";
import { call, ui } from "../data/api";
import { bytes } from "../data/format";
import { isEnterInLine, isSubmitKey, useSingly, useWindowEvent } from "../data/hooks";
import { Json } from "../data/json";
import { href } from "../data/route";
import { capabilitiesOf, type Surface, type Target } from "../data/target";
import { FormFields, FormMode, FormPreview, FormVerdict, useForm } from "../form/form";
import type { Item } from "../generated/service";
import { Button, copy } from "../ui/button";
import { JsonTree } from "../ui/json-tree";
import { LongText } from "../ui/long-text";
import { Notice } from "../ui/states";
import { attempt } from "../ui/toast";
import { AllBadges } from "./badges";
import { runningCalls, runOf } from "./calls";
import { draftOf, fill, sourceOf, undoOf } from "./memory";
import { OutcomePane } from "./outcome";

const verbs = { tools: "Run", prompts: "Get", resources: "Read", templates: "Read" };
const submitKeys = navigator.platform.startsWith("Mac") ? "⌘ ↵" : "Ctrl ↵";

/** One item's form, beside its latest result. */
export function Workbench({ target, surface, item }: { target: Target; surface: Surface; item: Item }) {
  const { id, session } = target;
  const form = useForm(id, { surface, key: item.key, schema: item.schema }, draftOf(id, surface, item.key));
  const source = sourceOf(id, surface, item.key);
  const ready = session.state === "ready";
  const uri = Json.of(form.composed?.params ?? "").get("uri").str;

  const [starting, setStarting] = useState(false);
  const shownRun = runOf(source.value);
  const showsRunning = target.running.some((running) => running.id === shownRun);
  const showsOwnCall = source.value !== null && !("run" in source.value && source.value.elsewhere);
  const busy = starting || (showsRunning && showsOwnCall);

  // A call that another tab or face has started is shown by itself, unless that would hide a call made here.
  const other = runningCalls(target, surface, uri || item.key).find((running) => running.id !== shownRun);
  const showOther = () => {
    if (other) source.value = { run: other.id, elsewhere: true };
  };
  const paneIsFree = !starting && !showsRunning && !showsOwnCall;
  useEffect(() => {
    if (paneIsFree) showOther();
  }, [paneIsFree, other?.id]);

  const run = useSingly(async () => {
    if (!ready || busy) return;
    const composed = await form.submit();
    if (!composed) return;
    setStarting(true);
    try {
      const input = item.app && (Json.of(composed.params ?? "").get("arguments").text || "{}");
      source.value = { run: await call<string>("POST", ui(id, `/start/${composed.op}`), composed.params), input };
    } finally {
      setStarting(false);
    }
  });
  useWindowEvent("keydown", (event) => {
    const inForm = event.target instanceof Element && event.target.closest(".fields");
    if (!isSubmitKey(event) && !(inForm && isEnterInLine(event))) return;
    event.preventDefault();
    if (!event.repeat) void attempt(run);
  });
  const undo = undoOf(id, surface, item.key);
  const copyCommand = async () => {
    const { command, errors } = await form.now();
    if (!command) throw new Error(`Fix this first: ${errors?.[0]?.message}`);
    await copy(command, "as an mcpg command");
  };
  const complete = async (name: string, value: string) => {
    const ref = surface === "prompts" ? { type: "ref/prompt", name: item.key } : { type: "ref/resource", uri: item.key };
    const others = Object.entries(form.draft.value.state.children ?? {}).filter(([other, state]) => other !== name && state.text);
    const context = { arguments: Object.fromEntries(others.map(([other, state]) => [other, state.text])) };
    type Answer = { result?: { completion?: { values?: unknown } } };
    const { result } = await call<Answer>("POST", ui(id, "/ops/completion.complete"), {
      ref,
      argument: { name, value },
      context,
    });
    return [result?.completion?.values ?? []].flat().slice(0, 100).map(String);
  };
  // The first revision has completions, but no capability that says so.
  const completes =
    ready && surface !== "tools" && (capabilitiesOf(target).completions || session.negotiated_version === "2024-11-05");

  return (
    <div class="workbench">
      <section class="pane" aria-label="Request">
        <div class="toolbar">
          <h1 title={item.key}>{item.key}</h1>
          {surface !== "resources" && <FormMode form={form} />}
        </div>
        <div class="pane-body stack">
          <div class="about">
            <div class="cluster">
              {item.title && <strong>{item.title}</strong>}
              <AllBadges surface={surface} item={item} />
            </div>
            {item.description && <LongText value={item.description} prose />}
          </div>
          {undo && (
            <Notice tone="neutral" actions={<Button onClick={undo}>Undo</Button>}>
              A call from the log has replaced what was in this form.
            </Notice>
          )}
          {surface !== "resources" && <FormFields form={form} complete={completes ? complete : undefined} />}
          {(surface === "tools" || surface === "prompts") && <FormPreview form={form} />}
          {surface === "templates" && (
            <p class="muted">
              Reads <code>{uri}</code>
            </p>
          )}
          <div class="submit stack">
            <FormVerdict form={form} />
            <div class="cluster">
              <Button kind={form.overruling ? "warn" : "primary"} disabled={!ready || busy} onClick={run}>
                {form.overruling ? "Send anyway" : verbs[surface]}
                <kbd>{submitKeys}</kbd>
              </Button>
              {uri && ready && capabilitiesOf(target).resources?.subscribe && <Subscription target={target} uri={uri} />}
              <Button kind="quiet" icon="terminal" title="Copy as an mcpg command" onClick={copyCommand}>
                <span class="if-roomy">Copy command</span>
              </Button>
              {surface !== "resources" && (
                <Button kind="quiet" onClick={form.reset}>
                  Clear
                </Button>
              )}
            </div>
            {other && !starting && !paneIsFree && (
              <div class="cluster muted">
                Another call of this is running.
                <Button onClick={showOther}>Show it</Button>
              </div>
            )}
            {target.subscriptions.includes(uri) && (
              <p class="muted">
                Updates to this resource appear under <a href={href(id, "logs")}>Logs</a>.
              </p>
            )}
          </div>
          {item.definition && <Definition item={item} />}
        </div>
      </section>
      <OutcomePane
        key={JSON.stringify(source.value)}
        target={target}
        item={item}
        source={source.value}
        hint={`Press ${verbs[surface]} or ${submitKeys}. The result appears here, and its frames on the wire.`}
        onFill={(json) => fill(id, surface, item, json)}
      />
    </div>
  );
}

function Subscription({ target, uri }: { target: Target; uri: string }) {
  const on = target.subscriptions.includes(uri);
  return (
    <Button onClick={() => call("POST", ui(target.id, `/ops/resources.${on ? "unsubscribe" : "subscribe"}`), { uri })}>
      {on ? "Unsubscribe" : "Subscribe"}
    </Button>
  );
}

function Definition({ item }: { item: Item }) {
  const [open, setOpen] = useState(false);
  const definition = useMemo(() => Json.of(item.definition), [item.definition]);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        Definition <span class="faint">{bytes(item.bytes)}</span>
      </summary>
      {open && <JsonTree value={definition} />}
    </details>
  );
}
