// The bodies of the API. Each mirrors the Go type of its name in session/browse or session/schema.

export interface Failure {
  code: string;
  message: string;
}

export interface Target {
  id: string;
  name: string;
  address: string;
  spec: { bearerConfigured?: boolean; headerNames?: string[]; envNames?: string[]; cwd?: string };
  session: {
    state: "idle" | "connecting" | "ready" | "failed";
    negotiated_version: string;
    server_info?: { name?: unknown; version?: unknown };
    capabilities?: { completions?: object; resources?: { subscribe?: boolean } };
    instructions?: string;
    offered: string[];
    error?: Failure;
  };
  log: { frames: number; indexed: number; growing: boolean; problem?: string };
  sign_in: { needed: boolean; url?: string; error?: Failure };
  catalog: number;
  subscriptions: string[];
  pending: { id: number; method: string }[];
  running: Running[];
  warnings: { n: number; text: string }[];
}

export interface Running {
  id: string;
  op: string;
  subject: string;
  progress?: { progress: number; total?: number; message?: string };
}

export type Surface = "tools" | "resources" | "templates" | "prompts";

export interface Shelf {
  surface: Surface;
  items: Item[];
  error?: Failure;
}

export interface Item {
  key: string;
  title?: string;
  description?: string;
  effect?: "read-only" | "additive" | "destructive";
  bytes: number;
  definition: string;
  schema: string;
}

export interface Field {
  name?: string;
  title?: string;
  description?: string;
  control:
    | "text"
    | "multiline"
    | "number"
    | "integer"
    | "boolean"
    | "choice"
    | "multi-choice"
    | "list"
    | "object"
    | "variant"
    | "json";
  required?: boolean;
  nullable?: boolean;
  secret?: boolean;
  fixed?: boolean;
  default?: string;
  format?: string;
  hints?: string[];
  options?: { label: string; value: string }[];
  children?: Field[];
  item?: Field;
  variants?: Field[];
}

export interface State {
  mode?: "null" | "value" | "json";
  text?: string;
  children?: Record<string, State>;
  extra?: string;
  items?: State[];
  variant?: number;
  redacted?: boolean;
}

export interface Problem {
  path: string;
  message: string;
}

export interface Composed {
  form: Field;
  state: State;
  errors?: Problem[];
  warnings?: Problem[];
  arguments?: string;
  op?: string;
  params?: string;
  command?: string;
}

export interface Page<T> {
  total: number;
  offset: number;
  rows: T[];
  scanning: boolean;
}

export interface Row {
  position: number;
  seq: number;
  ts_ms: number;
  direction: "sent" | "received";
  channel: string;
  kind: string;
  method?: string;
  subject?: string;
  id?: string;
  level?: string;
  outcome?: string;
  latency_ms?: number;
  partner?: number;
  status?: number;
  problem?: string;
  probe?: boolean;
  bytes: number;
  preview: string;
}

export interface WholeFrame {
  row: Row;
  frame: {
    Body: string;
    Truncated: boolean;
    Lossy: boolean;
    HTTP: { method?: string; url?: string; status?: number; headers?: Record<string, string>; error?: string } | null;
  };
}

export interface Entry {
  call: number;
  position: number;
  ts_ms: number;
  op: string;
  subject: string;
  outcome: string;
  duration_ms?: number;
  preview: string;
}

export interface Exported {
  file: string;
  frames: number;
  kinds: string;
  integrity: string;
}

export type Role = "viewer" | "investigator" | "approver" | "admin";

export interface User {
  name: string;
  role: Role;
}

export interface Meta {
  version: string;
  protocol_versions: string[];
}
