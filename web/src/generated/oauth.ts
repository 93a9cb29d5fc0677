// Code generated from mcpg/target/oauth by make web. DO NOT EDIT.

/** Outcome is how a step went. */
export type Outcome = "pass" | "warn" | "fail" | "skip";

/** Report is what a client finds when it sets out to sign in. */
export interface Report {
  /** no step failed */
  ok: boolean;
  /** the server refuses strangers, or publishes how to sign in */
  protected: boolean;
  summary: string;
  resource?: string;
  issuer?: string;
  steps: Step[];
  login?: Summary;
}

/** Step is one thing that a client does on its way to a token. An id repeats for each URL tried. */
export interface Step {
  id: string;
  outcome: Outcome;
  url?: string;
  detail: string;
}

/** Summary is a saved login without its secrets. */
export interface Summary {
  resource: string;
  issuer: string;
  grant: string;
  clientId: string;
  scopes: string[];
  expiresAt?: string;
  refreshable: boolean;
}
