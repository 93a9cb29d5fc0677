// Code generated from mcpg/target/replay by make web. DO NOT EDIT.

/**
 * A Caveat is a reason why the server might have answered a request otherwise
 * than its replay did.
 */
export interface Caveat {
  kind: CaveatKind;
  message: string;
}

/** CaveatKind is what a caveat is about. */
export type CaveatKind = "matched_through_mask" | "questions_skipped";
