// Code generated from mcpg/session/analysis/export by make web. DO NOT EDIT.
import type * as redact from "./redact";

/**
 * Secrets says what is masked in an export, and what is in the clear although it looks
 * secret. It is never an all-clear: a secret may look like neither.
 */
export interface Secrets {
  /** distinct credentials */
  masked: number;
  /** those, in words */
  kinds: string;
  /** Suspects are the likeliest of SuspectCount values, which stops at redact.MostCounted. */
  suspects: redact.Suspect[];
  suspect_count: number;
}
