// Code generated from mcpg/target/log/recording by make web. DO NOT EDIT.

/** Exit is how a stdio server ended. */
export interface Exit {
  /** Code is as a shell reports it: for a signal, 128 plus the signal's number. */
  exit_code: number;
  signal?: string;
}

/**
 * Integrity says whether a recording is as its recorder left it. It is no
 * defence against a forger, who can recompute the hash.
 */
export type Integrity = "whole" | "incomplete" | "edited" | "unknown";
