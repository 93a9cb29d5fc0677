// Code generated from mcpg/session/service by make web. DO NOT EDIT.
import type * as check from "./check";
import type * as exporting from "./export";
import type * as fault from "./fault";
import type * as oauth from "./oauth";
import type * as recording from "./recording";
import type * as replay from "./replay";
import type * as schema from "./schema";
import type * as session from "./session";
import type * as target from "./target";
import type * as timeline from "./timeline";
import type * as wire from "./wire";

/** AppAnswer has a Result or an Error for the app, or else says that nothing was sent. */
export interface AppAnswer {
  result?: unknown;
  error?: wire.RPCError;
  /** NeedsApproval says that the tool is not read-only. The request may be made again once a person allows it. */
  needs_approval?: boolean;
  effect?: wire.Effect;
}

/** Composed is what a Draft comes to. */
export interface Composed {
  form: schema.Field;
  state: schema.State;
  /** Errors leave nothing to send. Warnings are for a person to overrule. */
  errors?: schema.Problem[];
  warnings?: schema.Problem[];
  /** indented */
  arguments?: string;
  /** Arguments, with dots for what is typed unseen */
  preview?: string;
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
  outcome: Status;
  /** Run is the id that Await and Cancel take, while the call is running. */
  run?: string;
  duration_ms?: number;
  /** the start of the arguments */
  preview: string;
}

/** Exported sums up an export, for whoever saves it. */
export interface Exported extends exporting.Secrets {
  /** a name to save it under */
  file: string;
  /** Frames and Integrity are of a recording, and empty for the other formats. */
  frames: number;
  integrity: recording.Integrity;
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
  change?: ItemChange;
  /** the URI of a tool's MCP App */
  app?: string;
}

/** ItemChange says how an item differs from what the server listed before it was last started or connected. */
export type ItemChange = "new" | "changed";

/** ItemList is what a server lists of one surface, or why the list could not be had. */
export interface ItemList {
  surface: string;
  items: Item[];
  error?: Failure;
}

/** LogView is the state of a target's log. */
export interface LogView {
  /** ID changes when the target starts a new log, after which no position or call number holds. */
  id: string;
  frames: number;
  last_seq: number;
  /** which a note changes too */
  bytes: number;
  /** Indexed is the share of the file that has been read, from 0 to 1. */
  indexed: number;
  /** another process is writing it */
  growing: boolean;
  problem?: string;
  /** MaskedByHand goes up with Mask, after which all that was read from the log is stale. */
  masked_by_hand: number;
}

/** Mark is a step that was flagged or blocked. */
export interface Mark {
  step: number;
  decision: string;
}

/** Outcome is all that is known of a tool call, resource read or prompt get. Faces only render it. */
export interface Outcome {
  op: string;
  /** the tool, prompt or URI */
  subject: string;
  status: Status;
  /** Template is set by Recall for a URI that fits a listed template. Arguments then holds its variables. */
  template?: string;
  /** Run is the id that Await and Cancel take, while Status is running. */
  run?: string;
  ts_ms: number;
  /** DurationMs runs from the request to its final answer. It is absent if nothing was sent, or the call has not ended. */
  duration_ms?: number;
  /** Warnings say how the arguments depart from the schema. They were sent all the same. */
  warnings?: schema.Problem[];
  /** Doubt says that the server answered for a name that it does not list. After a refusal, Error says so. */
  doubt?: string;
  /** Caveats say why the server might have given another result than its replay did. */
  caveats?: replay.Caveat[];
  error?: Failure;
  /** of a JSON-RPC error */
  error_data?: unknown;
  /** Stderr is the end of what a stdio server wrote there between the previous call and this one's failure, redacted. */
  stderr?: string;
  /** Nearest is the arguments of a similar call that the recording does have an answer to. */
  nearest?: unknown;
  /** Checked says that the result was checked against the tool's outputSchema, and Problems how it breaks it. */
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

/** RecordingView is what a replay's file says of itself. */
export interface RecordingView {
  recorded_at_ms: number;
  /** Integrity is absent until the file has ended and has been checked. */
  integrity?: recording.Integrity;
  /** Uploaded says that it has no path on this machine. */
  uploaded?: boolean;
}

/** RootList is the roots that a target's server is given. */
export interface RootList {
  roots: session.Root[];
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

/** Running is an operation in flight. It belongs to the target, so any face can see it and cancel it. */
export interface Running {
  id: string;
  op: string;
  /** the tool, prompt or URI */
  subject: string;
  /** of its start */
  ts_ms: number;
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

/**
 * Settings are those of a target's settings that are neither secret nor part of its Spec.
 * Those that come from a config file are left out, so that an edit does not fix them at their present values.
 */
export interface Settings {
  protocol_version?: string;
  timeout_ms?: number;
  ca_cert?: string;
  tls_client_cert?: string;
  tls_client_key?: string;
  /** Entry is config:FILE#NAME, for a target from a client's config. */
  entry?: string;
  /** EntryChanged says that the file has other settings by now. Edit takes them. */
  entry_changed?: boolean;
}

/** SignInView is where signing in to a target stands. */
export interface SignInView {
  /** Possible says that the target is one that can have a login. */
  possible: boolean;
  /** Needed says that the server refused the connection or a request, and that signing in should help. */
  needed: boolean;
  /** Reason is that refusal, in the server's words as far as it gave any. */
  reason?: string;
  /** URL is the http or https address to open, for as long as a sign-in waits for someone to do so. */
  url?: string;
  /** Error is why the last sign-in failed. */
  error?: Failure;
  /** Completed counts the sign-ins that have worked. */
  completed: number;
}

/** Status says in one word how a call ended, or that it has not. */
export type Status = "ok" | "tool_error" | "protocol_error" | "transport_error" | "auth_required" | "timeout" | "cancelled" | "not_recorded" | "not_sent" | "running" | "blocked" | "unanswered" | "input_required" | "task";

/** View is a target's state at one moment. */
export interface View {
  id: string;
  name: string;
  /** Serial tells a target from an earlier one of its name. Editing a target does not change it. */
  serial: number;
  spec: target.Description;
  settings: Settings;
  /** Recording is set if the target is a replay. */
  recording?: RecordingView;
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
  /** the latest few of this connection */
  warnings: Warning[];
  /** EarlierWarnings are the latest few from before it. */
  earlier_warnings: Warning[];
}

/** Warning is something that the session got past but a person should know. N counts from 1. */
export interface Warning {
  n: number;
  text: string;
}
