import { useRef } from "preact/hooks";
import { isEnterInLine, isSubmitKey, useLatest, useWindowEvent } from "../data/hooks";
import { href } from "../data/route";
import type { Target } from "../data/target";
import { lastRun, opened, openScenario, readScenario, runScenario, variables } from "../scenario/state";
import { Totals, Verdicts } from "../scenario/verdicts";
import { Button, download } from "../ui/button";
import { Labelled } from "../ui/dialog";
import { Empty, Notice } from "../ui/states";
import { attempt } from "../ui/toast";
import type { View, ViewProps } from ".";

const STARTER = `version: 1
tests:
  - name: the server has tools
    steps:
      - list: tools
        expect:
          tools: {length: {min: 1}}
`;

function OpenButton({ target }: { target: string }) {
  const input = useRef<HTMLInputElement>(null);
  const open = async (chooser: HTMLInputElement) => {
    const file = chooser.files?.[0];
    chooser.value = ""; // so that the same file can be chosen again
    if (file) await openScenario(target, file.name, file);
  };
  return (
    <>
      <input ref={input} type="file" accept=".yaml,.yml" hidden onChange={(event) => attempt(() => open(event.currentTarget))} />
      <Button onClick={() => input.current?.click()}>Open a scenario</Button>
    </>
  );
}

function Variable({ name }: { name: string }) {
  const set = (value: string) => {
    variables.value = new Map(variables.value).set(name, value);
  };
  return (
    <Labelled label={`\${${name}}`}>
      <textarea
        class={name.startsWith("env:") ? "line secret" : "line"}
        placeholder="Its value"
        spellcheck={false}
        value={variables.value.get(name) ?? ""}
        onInput={(event) => set(event.currentTarget.value)}
      />
    </Labelled>
  );
}

function selectLine(editor: HTMLTextAreaElement, line: number) {
  const lines = editor.value.split("\n");
  const end = lines.slice(0, line).join("\n").length;
  editor.focus();
  editor.setSelectionRange(end - (lines[line - 1]?.length ?? 0), end);
  editor.scrollTop = (editor.scrollHeight * line) / lines.length - editor.clientHeight / 2;
}

function OpenScenario({ target, name, text }: { target: Target; name: string; text: string }) {
  const editor = useRef<HTMLTextAreaElement>(null);
  const read = useLatest(`${name}\n${text}`, () => readScenario(name, text));
  const mistake = read.error ?? read.value?.mistake;
  const needs = read.value?.needs ?? [];
  const run = lastRun.value?.log === target.log.id ? lastRun.value : undefined;
  const isEdited = run !== undefined && run.text !== text;
  const hasOtherValues = run !== undefined && needs.some((needed) => run.values.get(needed) !== variables.value.get(needed));
  const canRun = !mistake && !run?.stop && needs.every((needed) => variables.value.get(needed));
  const start = () => void runScenario(target, name, text);
  const showLine = (line: number) => editor.current && selectLine(editor.current, line);
  const edit = (edited: string) => {
    opened().value = { name, text: edited };
  };
  useWindowEvent("keydown", (event) => {
    const inVariable = event.target instanceof Element && event.target.closest(".scenario");
    if (!isSubmitKey(event) && !(inVariable && isEnterInLine(event))) return;
    event.preventDefault();
    if (canRun && !event.repeat) start();
  });
  return (
    <div class="split scenario">
      <section class="diagnosis" aria-label="Scenario">
        <div class="toolbar">
          <h2>{name}</h2>
          <OpenButton target={target.id} />
          <Button icon="download" onClick={() => download(name, text)}>
            Download
          </Button>
        </div>
        <textarea
          ref={editor}
          aria-label="Text of the scenario"
          spellcheck={false}
          wrap="off"
          value={text}
          onInput={(event) => edit(event.currentTarget.value)}
        />
      </section>
      <section class="pane" aria-label="Verdicts">
        <div class="toolbar">
          <h2>Verdicts</h2>
          {run && !isEdited && !hasOtherValues && <Totals run={run} />}
          {run?.stop ? (
            <Button onClick={run.stop}>Stop</Button>
          ) : (
            <Button kind="primary" icon="play" title="Ctrl-Enter" disabled={!canRun} onClick={start}>
              Run
            </Button>
          )}
        </div>
        <div class="pane-body stack">
          {mistake && <Notice tone="bad">{mistake}</Notice>}
          {needs.map((needed) => (
            <Variable key={needed} name={needed} />
          ))}
          {isEdited && <Notice tone="warn">The scenario has been edited since this run.</Notice>}
          {!isEdited && hasOtherValues && <Notice tone="warn">A variable has been changed since this run.</Notice>}
          {run && <Verdicts run={run} showLine={isEdited ? undefined : showLine} />}
          <p class="muted">
            The tests run on <strong>{target.id}</strong>, whichever target the file names. Each has a connection of its own, so
            its calls are not in History.
          </p>
        </div>
      </section>
    </div>
  );
}

function Tests({ target }: ViewProps) {
  const { id } = target;
  const scenario = opened().value;
  if (scenario) return <OpenScenario target={target} {...scenario} />;
  return (
    <Empty
      title="Test the server with a scenario"
      actions={
        <>
          <OpenButton target={id} />
          <Button onClick={() => openScenario(id, "test.yaml", STARTER)}>Write one</Button>
        </>
      }
    >
      A scenario is a YAML file of calls, and of what their results must be. Drop one here, or tick calls in{" "}
      <a href={href(id, "history")}>History</a> and press Save as test.
    </Empty>
  );
}

export const tests: View = { name: "tests", label: "Tests", Component: Tests };
