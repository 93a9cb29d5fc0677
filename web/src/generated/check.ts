// Code generated from mcpg/session/gate/check by make web. DO NOT EDIT.
import type * as wire from "./wire";

/** Check is the verdict on one rule. */
export interface Check {
  id: string;
  description: string;
  level: Level;
  revisions: string[];
  outcome: Outcome;
  /** Detail is the gravest finding, or why the rule was skipped. */
  detail: string;
  /** Findings holds the first few distinct ones, failures first. */
  findings?: Finding[];
  /** Advice is worth knowing, and has no part in the outcome or the counts. */
  advice?: Finding[];
}

/** Excerpt is the start of a frame of the log. */
export interface Excerpt {
  seq: number;
  direction: wire.Direction;
  /** of an HTTP response */
  status?: number;
  body: string;
}

/** Finding is one way in which a rule was broken. */
export interface Finding {
  outcome: Outcome;
  detail: string;
  /** Path is the place of the fault in a result, a message or a tool, for the rules that know one. */
  path?: string;
  /** Frame is where it first showed; for a silence, the request that went unanswered. */
  frame?: Excerpt;
}

/** Level is how firmly the specification asks for something. */
export type Level = "must" | "should" | "advice";

/** Outcome is what a rule came to. */
export type Outcome = "pass" | "fail" | "warn" | "skip" | "advice";

/** Report is the verdict on every rule. */
export interface Report {
  protocol_version: string;
  passed: number;
  failed: number;
  warned: number;
  skipped: number;
  checks: Check[];
}
