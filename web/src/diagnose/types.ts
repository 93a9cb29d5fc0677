import type { Failure } from "../data/types";

export type Outcome = "pass" | "warn" | "fail" | "skip";

interface Finding {
  outcome: Outcome;
  detail: string;
  frame?: { seq: number; direction: string; status?: number; body: string };
}

export interface Check {
  id: string;
  description: string;
  level: string;
  outcome: Outcome;
  detail: string;
  findings?: Finding[];
}

export interface CheckReport {
  protocol_version: string;
  passed: number;
  failed: number;
  warned: number;
  skipped: number;
  checks: Check[];
}

export interface AuthReport {
  ok: boolean;
  protected: boolean;
  summary: string;
  steps: { id: string; outcome: Outcome; url?: string; detail: string }[];
  login?: { issuer: string; clientId: string; scopes: string[]; expiresAt?: string; refreshable: boolean };
}

/** Mirrors browse.Diagnosis. Each half has a report or an error. */
export interface Diagnosis {
  ts_ms: number;
  checks?: CheckReport;
  checks_error?: Failure;
  /** Where on the wire a finding's frame is, by its seq. */
  positions: Record<number, number>;
  auth?: AuthReport;
  auth_error?: Failure;
}
