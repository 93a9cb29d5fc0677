// Code generated from mcpg/session/analysis/timeline by make web. DO NOT EDIT.
import type * as approval from "./approval";
import type * as recording from "./recording";
import type * as wire from "./wire";

/** Finding is something suspect about a tool. */
export interface Finding {
  server?: string;
  finding: string;
  tool: string;
  why: string;
}

/** Flow is what went from the results of one server's tool into calls of another server's. */
export interface Flow {
  from: string;
  from_tool: string;
  to: string;
  to_tool: string;
  /** Stopped says that the proxy kept these calls from the server, so the values did not arrive. */
  stopped: boolean;
  calls: number;
  /** Step is the first of the calls, and Values are the first few that they carried. */
  step: number;
  values: string[];
}

/** Question is something that the server asked during a step, with the client's answer. */
export interface Question extends wire.Question {
  answer?: unknown;
}

/** Reach is the use of one tool, resource or prompt. */
export interface Reach {
  server?: string;
  method: string;
  name: string;
  calls: number;
  /** Targets are the first few paths, ids and the like that its calls named. */
  targets?: string[];
}

/** Row is a step as a list shows it: without payloads, and with its place on the chart. */
export interface Row extends Step {
  /** the start of the arguments */
  preview: string;
  /** Position and AnswerPosition are where Frames stand in the log of its session. */
  position: number;
  answer_position?: number;
  /**
   * AtMs is the step's start on an axis from which long idle stretches are cut;
   * Shortened says that one was cut just before it.
   */
  at_ms: number;
  shortened?: boolean;
  /** WaitMs is how long playback at 1x stays on this step. */
  wait_ms: number;
  /** UsedBy holds the first few later steps that use this one's result. */
  used_by: number[];
}

/** Scope is what a session read, and what it may have changed. Stopped calls are in neither. */
export interface Scope {
  read: Reach[] | null;
  changed: Reach[] | null;
  /** Flows say what left which server, and where it went. */
  flows?: Flow[];
}

/** ServerExit is the end of a stdio server that left a step unanswered. */
export interface ServerExit extends recording.Exit {
  /** Stderr is the last lines that the server wrote there. */
  stderr?: string;
}

/** SessionSummary is one session of a run. */
export interface SessionSummary {
  sessionId: string;
  server: string;
  steps: number;
  integrity: recording.Integrity;
}

/** Step is a tool call, resource read or prompt get, with its retries and questions folded in. */
export interface Step {
  step: number;
  /** Server is the name that the recorder was given, or else the server's own. */
  server: string;
  sessionId: string;
  method: string;
  /** Tool is the name of the tool or prompt, or the resource's URI. */
  tool: string;
  arguments?: unknown;
  client?: string;
  /** Effect is what the last tool list said of the tool; empty if nothing. */
  effect?: wire.Effect;
  decision: string;
  /** Enforced says that a policy decided so at the time, and not a later reading. */
  enforced: boolean;
  /** Reasons names the rule and the findings behind the decision, and Why explains each. */
  reasons: string[];
  why: string[];
  approval?: approval.Approval;
  outcome: string;
  result?: unknown;
  /** JSON-RPC's, or {"message":…} for the transport's */
  error?: unknown;
  /** ServerExit is set if the step is unanswered and its stdio server has ended. */
  server_exit?: ServerExit;
  /** Questions are what the server asked on the way. */
  questions?: Question[];
  /** The times are absent where the log does not have them. */
  ts_ms?: number;
  duration_ms: number | null;
  /** GapMs runs from the previous step's end, so it is negative where they overlap. */
  gap_ms: number | null;
  uses: Use[];
  /** Frames holds the seq of the request, and of the last response if there is one. */
  frames: number[];
  /** of the arguments and the result */
  bytes: number;
  /** Whole says that the request and its outcome are both in the log, uncut. */
  whole: boolean;
}

/**
 * Summary is the steps of a session or a run in figures. For several sessions, Integrity is that
 * of the least sound, and Agent, Server and ProtocolVersion list each that there is.
 */
export interface Summary {
  steps: number;
  flagged: number;
  blocked: number;
  errors: number;
  /** Unanswered counts the steps that reached the server and have no answer, as after a crash. They are not among the Errors. */
  unanswered?: number;
  integrity: recording.Integrity;
  agent?: string;
  server?: string;
  protocol_version?: string;
  runId?: string;
  /** Sessions is absent for a single one, as is the Server of a Reach, a ToolStats and a Finding. */
  sessions?: SessionSummary[];
  /** StartedMs and DurationMs span the steps. They are absent where the log has no times. */
  started_ms?: number;
  duration_ms?: number;
  scope: Scope;
  tools: ToolStats[] | null;
  /** Findings are about tool definitions, which a model reads whether or not it calls the tool. */
  findings: Finding[] | null;
  /** UnreadBatches counts the batches over the size limit, whose calls are not among the steps. */
  unread_batches?: number;
}

/**
 * ToolStats are the figures of one tool. Percentiles are by nearest rank, over the
 * calls whose duration is known, and absent if there is none.
 */
export interface ToolStats {
  server?: string;
  tool: string;
  calls: number;
  errors: number;
  p50_ms?: number;
  p95_ms?: number;
  bytes: number;
}

/**
 * Use is an argument value that first appeared in an earlier step's result.
 * From and To are dotted paths, into that result and into the arguments.
 */
export interface Use {
  step: number;
  from: string;
  to: string;
  /** Server is that of the earlier step, if it is another than this step's. */
  server?: string;
  /** Inside says that the value is only a part of the argument. */
  inside?: boolean;
}
