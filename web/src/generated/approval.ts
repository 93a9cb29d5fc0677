// Code generated from mcpg/session/proxy/approval by make web. DO NOT EDIT.
import type * as policy from "./policy";

/** Approval is a held call. The proxy writes it as a note when the hold starts, and again when it ends. */
export interface Approval extends policy.Place {
  id: string;
  tool: string;
  rule: string;
  status: Status;
  asked_ms: number;
  expires_ms: number;
  decided_ms?: number;
  by?: string;
  reason?: string;
  /** Withdrawn says that the client cancelled the call while it was held. */
  withdrawn?: boolean;
  /** Unknown says that the file is a copy made while the call was held, and so does not tell what became of it. */
  unknown?: boolean;
  /** Centre is the URL of the team's library that alone can answer, if the recorder pushes to one. */
  centre?: string;
}

/** Status is where an approval stands. */
export type Status = "open" | "approved" | "denied" | "expired";
