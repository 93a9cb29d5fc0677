import { signal } from "@preact/signals";
import { call, messageOf, request, ui } from "../data/api";
import { go, href } from "../data/route";
import { stored } from "../data/stored";
import type { Target } from "../data/target";
import type { Scenario, ScenarioEvent, ScenarioRun, TestVerdict } from "../generated/api";

/** The scenario that is open. It belongs to no target, so that it can be run on each. */
export const opened = () => stored<{ name: string; text: string } | null>(["scenario"], null);

/** The values of its variables. They may be secret, so they are not stored. */
export const variables = signal(new Map<string, string>());

export interface Run {
  /** The log of the target that it ran on. A target of the same name with another log may be another server. */
  log: string;
  /** The text and the values that were run, which may since have been edited. */
  text: string;
  values: Map<string, string>;
  tests: string[];
  verdicts: TestVerdict[];
  error?: string;
  /** It is there while the run is under way. */
  stop?: () => void;
}

export const lastRun = signal<Run | undefined>(undefined);

export const isScenarioFile = (file: File) => /\.ya?ml$/i.test(file.name);

export const readScenario = (name: string, content: string | Blob) =>
  call<Scenario>("POST", `ui/scenario?${new URLSearchParams({ name })}`, content);

/** Shows a scenario in a target's Tests view. It runs nothing. */
export async function openScenario(target: string, name: string, content: string | Blob) {
  const { text } = await readScenario(name, content);
  lastRun.value?.stop?.();
  lastRun.value = undefined;
  // A textarea has only these line ends, and lines are found by their place in it.
  opened().value = { name, text: text.replaceAll("\r\n", "\n") };
  go(href(target, "tests"));
}

async function* eventsOf({ body }: Response) {
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let partial = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (partial + chunk.value).split("\n");
    partial = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line) as ScenarioEvent;
  }
}

/** Runs a scenario, and keeps lastRun up to date until another takes its place. */
export async function runScenario(target: Target, name: string, text: string) {
  lastRun.value?.stop?.();
  const stopping = new AbortController();
  const values = variables.value;
  let run: Run = { log: target.log.id, text, values, tests: [], verdicts: [], stop: () => stopping.abort() };
  lastRun.value = run;
  const update = (change: Partial<Run>) => {
    const isShown = lastRun.value === run;
    run = { ...run, ...change };
    if (isShown) lastRun.value = run;
  };
  try {
    update({ tests: (await readScenario(name, text)).tests });
    const body: ScenarioRun = { name, text, variables: Object.fromEntries(values) };
    const response = await request("POST", ui(target.id, "/scenario"), body, stopping.signal);
    for await (const { verdict, error } of eventsOf(response))
      update(verdict ? { verdicts: [...run.verdicts, verdict] } : { error });
  } catch (error) {
    if (!stopping.signal.aborted) update({ error: messageOf(error) });
  }
  update({ stop: undefined });
}
