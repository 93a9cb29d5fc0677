// Code generated from mcpg/session/review/digest by make web. DO NOT EDIT.

/** Risk is how much a session or a run needs a look, and why. */
export interface Risk {
  verdict: Verdict;
  riskScore: number;
  riskParts: RiskPart[];
}

/** RiskPart is one weight's share of a risk score. */
export interface RiskPart {
  name: string;
  count: number;
  points: number;
  reason: string;
}

/** Verdict says how soon a session needs a look. */
export type Verdict = "review" | "watch" | "stable";
