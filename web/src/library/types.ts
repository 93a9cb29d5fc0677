// The bodies of the /review routes. Each mirrors the Go type of its name in session/library.

export const VERDICTS = ["review", "watch", "stable"] as const;
export type Verdict = (typeof VERDICTS)[number];
export type Visibility = "private" | "shared" | "public";

export interface Origin {
  sessionId: string;
  file: string;
  agent: string;
  serverName: string;
  owner: string;
}

export interface Share extends Origin {
  startedAt: string;
  visibility: Visibility;
  sharedWith: string[];
  maskedCredentials: number;
}

export interface Session extends Share {
  durationMs: number;
  live: boolean;
  integrity: string;
  verdict: Verdict;
  riskScore: number;
  riskParts: { name: string; points: number; reason: string }[];
  nextAction: string;
  nextStep?: number;
  stepCount: number;
  flaggedSteps: number;
  blockedSteps: number;
  failedSteps: number;
  destructiveToolCalls: number;
  openApprovals: number;
  evidenceCoverage: number | null;
  citationCoverage: number | null;
}

export interface Sessions {
  sessions: Session[];
  total: number;
  unreadable: { file: string; error: string }[];
}

export interface Priority extends Session {
  reasons: string[];
  evidence: { step: number; method: string; tool: string; decision: string; reasons: string[] }[];
}

export interface Priorities {
  priorities: Priority[];
  total: number;
}

export interface Alert extends Origin {
  step: number;
  at: string;
  method: string;
  tool: string;
  decision: string;
  enforced: boolean;
  outcome: string;
  reasons: string[];
  why?: string[];
}

export interface Alerts {
  alerts: Alert[];
  total: number;
}

/** Its arguments are read as Json, to keep their digits. */
export interface Approval extends Origin {
  id: string;
  step: number;
  tool: string;
  rule: string;
  status: "open" | "approved" | "denied" | "expired";
  askedAt: string;
  expiresAt: string;
  decidedBy?: string;
  waitedMs?: number;
  reason?: string;
}

export interface Unobserved extends Origin {
  step: number;
  tool: string;
  at: string;
  outcome: string;
}

export interface Approvals {
  approvals: Approval[];
  total: number;
  notObserved: Unobserved[];
  notObservedTotal: number;
}

export interface Activity {
  unit: "minute" | "hour" | "day" | "week" | "month" | "year";
  periods: ({ start: string } & Record<Verdict, number>)[];
}

export interface Summary extends Record<`${Verdict}Sessions`, number> {
  sessionCount: number;
  liveSessions: number;
  approvalRequiredSessions: number;
  openApprovals: number;
  destructiveToolCalls: number;
  notObservedCalls: number;
  alertCount: number;
  sharedSessions: number;
  publicSessions: number;
  unreadableFiles: number;
  averageRiskScore: number;
  averageEvidenceCoverage: number;
  averageCitationCoverage: number;
  stepCount: number;
  changingSteps: number;
  leadRecommendation: string;
  leadSessionId?: string;
  leadStep?: number;
  activity: Activity;
  agents: string[];
  servers: string[];
}

export interface ServerPosture {
  serverName: string;
  address: string;
  transport: string;
  tls: boolean | null;
  sessions: number;
  credentials: string[];
  unauthorized: number;
  forbidden: number;
  credentialsInPayloads: number;
}

export interface Posture extends Record<`${Visibility}Sessions`, number> {
  servers: ServerPosture[];
}

export interface Match {
  step: number;
  tool: string;
  in: string;
  snippet: string;
  words: string[] | null;
}

export interface Recollection {
  prompt: string;
  nextAction: string;
  rankedSessions: (Session & { matches: Match[] })[];
  total: number;
}

export interface Sample {
  dashboard: Summary;
  prioritySession: Priority | null;
  openApprovals: Approval[];
  shareMatrix: Share[];
}
