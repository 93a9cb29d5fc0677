import { useEffect } from "preact/hooks";
import { ApiError, text, ui } from "../data/api";
import { useLatest } from "../data/hooks";
import { epoch } from "../data/hub";
import { Json } from "../data/json";
import type { Surface, Target } from "../data/target";
import type { Outcome, Status } from "../generated/service";

/**
 * Which call a result pane shows: one that the service runs or has run, or one of the log.
 * The service does not hand out a run's arguments, so `input` keeps them, as JSON, for a tool's app.
 */
export type Source = { run: string; elsewhere?: boolean; input?: string } | { call: number; ts_ms: number };

export const runOf = (source: Source | null) => (source && "run" in source ? source.run : undefined);

const OPS: Record<Surface, string> = {
  tools: "tools.call",
  prompts: "prompts.get",
  resources: "resources.read",
  templates: "resources.read",
};

/** The calls of a tool, prompt or URI that are in flight, whoever started them. */
export const runningCalls = (target: Target, surface: Surface, subject: string) =>
  target.running.filter((running) => running.op === OPS[surface] && running.subject === subject);

/** An Outcome in which what a server or a person wrote stays Json, to keep its digits. */
export type ReadOutcome = Omit<Outcome, Payload> & Record<Payload, Json>;
type Payload = "arguments" | "result" | "error_data" | "nearest";

async function readOutcome(path: string, target: string): Promise<ReadOutcome | "running"> {
  const body = await Json.scanned(await text("GET", ui(target, path)));
  if (body.kind !== "object") return "running";
  const payloads = {
    arguments: body.get("arguments"),
    result: body.get("result"),
    error_data: body.get("error_data"),
    nearest: body.get("nearest"),
  };
  const others = body.entries(Infinity).filter(([name]) => !(name in payloads));
  const fields = Object.fromEntries(others.map(([name, value]) => [name, JSON.parse(value.text)])) as Outcome;
  return { ...fields, ...payloads };
}

/** Returns a call of the history. */
export const recall = (target: string, call: number) => readOutcome(`/history/${call}`, target) as Promise<ReadOutcome>;

async function outcomeOf(target: string, source: Source | null): Promise<ReadOutcome | "running" | "none"> {
  if (!source) return "none";
  try {
    if ("run" in source) return await readOutcome(`/runs/${encodeURIComponent(source.run)}`, target);
    const outcome = await recall(target, source.call);
    // After a restart of serve, the number belongs to another call.
    return outcome.ts_ms === source.ts_ms ? outcome : "none";
  } catch (error) {
    if (error instanceof ApiError && error.code === "not_found") return "none";
    throw error;
  }
}

/** Says that the log holds no final answer to a call, though one may yet be written. */
export const isUnsettled = (status: Status) => ["unanswered", "input_required", "task"].includes(status);

const RETRY_MS = 1000;

/** Follows a call to its outcome. A request that fails is tried again. */
export function useOutcome(target: Target, source: Source | null) {
  const running = target.running.find(({ id }) => id === runOf(source));
  const loaded = useLatest(`${epoch.value} ${running !== undefined}`, () => outcomeOf(target.id, source));
  const { value, error, retry } = loaded;
  const outcome = typeof value === "object" ? value : undefined;

  // While the socket lists the call, it also tells of its end. Otherwise the service has to be asked again.
  const askAgain = !outcome && (error !== undefined || (value === "running" && !running));
  useEffect(() => {
    if (!askAgain) return;
    const timer = setInterval(retry, RETRY_MS);
    return () => clearInterval(timer);
  }, [askAgain]);

  const mayChange = outcome !== undefined && isUnsettled(outcome.status);
  useEffect(() => {
    if (mayChange) retry();
  }, [mayChange, target.log.frames]);

  return { outcome, running, error, none: value === "none" };
}
