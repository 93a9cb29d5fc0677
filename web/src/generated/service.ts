// Code generated from mcpg/session/service by make web. DO NOT EDIT.
import type * as check from "./check";
import type * as fault from "./fault";
import type * as oauth from "./oauth";
import type * as schema from "./schema";
import type * as session from "./session";
import type * as target from "./target";
import type * as timeline from "./timeline";
import type * as wire from "./wire";

/** Composed is what a Draft comes to. */
export interface Composed {
  form: schema.Field;
  state: schema.State;
  /** Errors leave nothing to send. Warnings are for a person to overrule. */
  errors?: schema.Problem[];
  warnings?: schema.Problem[];
  /** indented */
  arguments?: string;
  op?: string;
  params?: string;
  command?: string;
}

/**
 * Diagnosis is what check and auth say of a target. Each half has a report or
 * an error: a target that cannot connect has no checks, but still an auth report.
 */
export interface Diagnosis {
  ts_ms: number;
  checks?: check.Report;
  checks_error?: Failure;
  /** Positions tells where on the wire a finding's frame is, by its seq. */
  positions: Record<string, number>;
  auth?: oauth.Report;
  auth_error?: Failure;
}

/**
 * Entry is a tool call, resource read or prompt get in the log, with its
 * retries and task folded in.
 */
export interface Entry {
  call: number;
  /** of the request's frame */
  position: number;
  ts_ms: number;
  op: string;
  subject: string;
  outcome: string;
  duration_ms?: number;
  /** the start of the arguments */
  preview: string;
}

/** Failure is an error as data. */
export interface Failure {
  code: fault.Code;
  message: string;
}

/**
 * Item is a tool, resource, template or prompt. JSON is held as text, so that
 * a browser cannot round its numbers.
 */
export interface Item {
  /** its name, URI or URI template */
  key: string;
  title?: string;
  description?: string;
  effect?: wire.Effect;
  /** of the definition, without white space */
  bytes: number;
  definition: string;
  /** of its arguments */
  schema: string;
}

/** LogView is the size of a target's log. */
export interface LogView {
  frames: number;
  last_seq: number;
  /** which a note changes too */
  bytes: number;
  /** Indexed is the share of the file that has been read, from 0 to 1. */
  indexed: number;
  /** another process is writing it */
  growing: boolean;
  problem?: string;
}

/** Mark is a step that was flagged or blocked. */
export interface Mark {
  step: number;
  decision: string;
}

/** Outcome is what an operation came to, with what a face shows beside it. */
export interface Outcome {
  ts_ms: number;
  duration_ms?: number;
  error?: Failure;
  /** of a JSON-RPC error */
  error_data?: unknown;
  /** Nearest is the arguments of a similar call that would get an answer. */
  nearest?: unknown;
  /** Checked says that the tool declares an outputSchema, and Problems how the result breaks it. */
  checked?: boolean;
  problems?: schema.Problem[];
  arguments?: unknown;
  result?: unknown;
  /** of Result */
  bytes: number;
}

/** Overview is the timeline as a whole. */
export interface Overview {
  summary: timeline.Summary;
  /** Marks are the flagged and blocked steps, thinned to what a scrubber can show. */
  marks: Mark[];
  /** Scanning says that part of the log has not been looked at yet; ask again. */
  scanning: boolean;
}

/** Page is a window onto a filtered list. */
export interface Page<T> {
  /** rows that match so far */
  total: number;
  offset: number;
  rows: T[];
  /** Scanning says that part of the log has not been looked at yet; ask again. */
  scanning: boolean;
}

/** Pending is a server's question that waits for a person. */
export interface Pending extends wire.Question {
  id: number;
}

/**
 * Row is one frame, as a line of the wire or of the logs. Its text is the
 * server's, redacted but not escaped.
 */
export interface Row {
  position: number;
  seq: number;
  ts_ms: number;
  direction: wire.Direction;
  channel: wire.Channel;
  /**
   * Kind is request, response, notification, batch, malformed, stderr, or http
   * for a frame with no message.
   */
  kind: string;
  /** for a response, its request's */
  method?: string;
  subject?: string;
  /** as JSON text */
  id?: string;
  level?: string;
  outcome?: string;
  /** LatencyMs is on both a request and its response, once that has come. */
  latency_ms?: number;
  /** Partner is the position of a request's response, or the other way round. */
  partner?: number;
  /** HTTP */
  status?: number;
  problem?: string;
  /** Probe marks the frames of a check, which belong to no call. */
  probe?: boolean;
  bytes: number;
  preview: string;
}

/** Running is an operation in flight. */
export interface Running {
  id: string;
  op: string;
  /** the tool, prompt or URI */
  subject: string;
  progress?: session.Progress;
}

/** SessionView is where a target's connection stands. */
export interface SessionView {
  state: session.State;
  negotiated_version: string;
  server_info?: unknown;
  capabilities?: unknown;
  instructions?: string;
  /** names of surfaces */
  offered: string[];
  error?: Failure;
}

/** Shelf is one surface's list, or why it could not be had. */
export interface Shelf {
  surface: string;
  items: Item[];
  error?: Failure;
}

/** SignInView is where signing in to a target stands. */
export interface SignInView {
  /** Possible says that the target is one that can have a login. */
  possible: boolean;
  /** Needed says that the server refused the connection or a request, and that signing in should help. */
  needed: boolean;
  /** URL is the http or https address to open, for as long as a sign-in waits for its person. */
  url?: string;
  /** Error is why the last sign-in failed. */
  error?: Failure;
  /** Completed counts the sign-ins that have worked. */
  completed: number;
}

/** View is a target's state at one moment. */
export interface View {
  id: string;
  name: string;
  spec: target.Description;
  /** the target as a command line takes it */
  address: string;
  session: SessionView;
  log: LogView;
  sign_in: SignInView;
  /** Catalog goes up whenever the lists should be fetched again. */
  catalog: number;
  subscriptions: string[];
  pending: Pending[];
  running: Running[];
  /** the latest few */
  warnings: Warning[];
}

/** Warning is something that the session got past but a person should know. N counts from 1. */
export interface Warning {
  n: number;
  text: string;
}
