export type Decision = "allowed" | "flagged" | "blocked";

export interface Use {
  step: number;
  from: string;
  to: string;
}

/** A step without its payloads, which are read as Json to keep their digits. */
export interface Step {
  step: number;
  method: string;
  tool: string;
  client?: string;
  effect?: string;
  decision: Decision;
  enforced: boolean;
  reasons: string[];
  why: string[];
  outcome: string;
  ts_ms?: number;
  duration_ms: number | null;
  gap_ms: number | null;
  uses: Use[];
  used_by: number[];
  approval?: { status: string; by?: string };
  frames: number[];
  bytes: number;
  preview: string;
  position: number;
  answer_position?: number;
  at_ms: number;
  shortened?: boolean;
  wait_ms: number;
}

export interface Reach {
  method: string;
  name: string;
  calls: number;
  targets?: string[];
}

export interface Summary {
  steps: number;
  flagged: number;
  blocked: number;
  errors: number;
  integrity: string;
  agent?: string;
  server?: string;
  started_ms?: number;
  duration_ms: number;
  scope: { read: Reach[] | null; changed: Reach[] | null };
  tools: { tool: string; calls: number; errors: number; p50_ms: number; p95_ms: number; bytes: number }[] | null;
  findings: { finding: string; tool: string; why: string }[] | null;
}

export interface Mark {
  step: number;
  decision: Decision;
}

export interface Overview {
  summary: Summary;
  marks: Mark[];
  scanning: boolean;
}

/** Where a timeline is read from, and where its links lead. */
export interface Source {
  /** The path under which /timeline, /overview and /next-marked answer. */
  base: string;
  /** The public route of its steps, for the download. */
  steps: string;
  /** The target whose resources a result may link to. */
  target: string;
  /** Names the download. */
  name: string;
  /** Changes when the log has. */
  version: string;
  /** Another process is still adding steps. */
  growing: boolean;
  stepHref: (step: number) => string;
  frameHref: (position: number) => string;
}
