// Code generated from mcpg/target/oauth by make web. DO NOT EDIT.

/**
 * Choices get past an issuer that departs from the specification. They are kept
 * with the login, and hold for later logins while the server names the same issuer.
 */
export interface Choices {
  /** AssumePKCE signs in with S256 though the issuer does not say which methods it has. */
  assumePkce?: boolean;
  /** Resource is sent as the resource parameter in place of the server's own. If it is "", none is sent. */
  resource?: string;
  /** ExpectIssuer is the name that the issuer goes by, where that is not the URL that the server gives for it. */
  expectIssuer?: string;
}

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
  choices?: Choices;
}
