// Code generated from mcpg/session/review/library by make web. DO NOT EDIT.
import type * as approval from "./approval";
import type * as digest from "./digest";
import type * as recording from "./recording";
import type * as search from "./search";
import type * as store from "./store";

/** Action is what a user did with a session. */
export type Action = "view" | "view-held" | "search" | "export" | "share" | "approve" | "deny" | "delete";

/** Activity is sessions over time, in periods of one Unit: minute, hour, day, week, month or year. */
export interface Activity {
  unit: string;
  periods: Period[];
}

/** Alert is a flagged or blocked step. */
export interface Alert extends Origin {
  step: number;
  at: Moment;
  method: string;
  tool: string;
  decision: string;
  enforced: boolean;
  outcome: string;
  reasons: string[];
  /** Why explains each reason, for those who may see payloads. */
  why?: string[];
  /** ServerExit is how the server ended, if that left the step unanswered. The step has its stderr. */
  serverExit?: recording.Exit;
}

/** Alerts is the flagged and blocked steps. */
export interface Alerts {
  alerts: Alert[];
  total: number;
}

/** Approval is a call that a policy held. */
export interface Approval extends Origin {
  id: string;
  step: number;
  tool: string;
  rule: string;
  status: approval.Status;
  /** Unknown says of an expired one that the recording stops while it is held, so the call may yet have gone ahead. */
  unknown?: boolean;
  /** Arguments are given while it is open. They and Reason are payload. */
  arguments?: unknown;
  askedAt: Moment;
  expiresAt: Moment;
  decidedAt?: Moment;
  decidedBy?: string;
  waitedMs?: number;
  reason?: string;
}

/** Approvals is the approval board. */
export interface Approvals {
  approvals: Approval[];
  total: number;
  notObserved: Unobserved[];
  notObservedTotal: number;
}

/** Audit is a page of the audit log. */
export interface Audit {
  events: AuditEvent[];
  total: number;
}

/** AuditEvent is a row of the audit log. */
export interface AuditEvent {
  at: Moment;
  user: string;
  action: Action;
  sessionId: string;
  detail?: string;
}

/** Evidence is a step worth a look. */
export interface Evidence {
  step: number;
  method: string;
  tool: string;
  decision: string;
  reasons: string[];
}

/** Moment is a time in RFC 3339, in UTC with milliseconds, so that moments sort as text. */
export type Moment = string;

/** Origin names the session that a row is about. */
export interface Origin {
  sessionId: string;
  file: string;
  agent: string;
  serverName: string;
  owner: string;
}

/** Period counts the sessions that started in it, by verdict. */
export interface Period {
  start: Moment;
  review: number;
  watch: number;
  stable: number;
}

/** Posture is how each server is reached, and how widely sessions are shared. */
export interface Posture {
  servers: ServerPosture[];
  privateSessions: number;
  sharedSessions: number;
  publicSessions: number;
}

/** Priorities is the order in which to replay sessions. */
export interface Priorities {
  priorities: Priority[];
  total: number;
}

/** Priority is a session with the case for looking at it. */
export interface Priority extends Session {
  reasons: string[];
  /** Evidence is the gravest few steps behind the reasons. */
  evidence: Evidence[];
}

/** Ranked is a session with the steps that best match. */
export interface Ranked extends Session {
  matches: search.Match[];
}

/** Recollection is the answer to a question in plain words. */
export interface Recollection {
  prompt: string;
  /** TopSession is null if nothing matched. */
  topSession: Ranked | null;
  nextAction: string;
  rankedSessions: Ranked[];
  total: number;
  /** Partial says that more sessions have the words than were ranked, so that Total is the least that there are. */
  partial?: boolean;
}

/** Run is the sessions of one agent, as far as the user may see them. It is metadata throughout. */
export interface Run extends digest.Risk {
  runId: string;
  agent: string;
  owner: string;
  /** Servers and SessionIDs are in the order that the sessions started. */
  servers: string[];
  sessionIds: string[];
  startedAt: Moment;
  live: boolean;
  steps: number;
  flaggedSteps: number;
  blockedSteps: number;
  failedSteps: number;
  openApprovals: number;
  /** CitationCoverage is from 0 to 1, or null where there is nothing to cover. */
  citationCoverage: number | null;
}

/** Runs is a list of runs. */
export interface Runs {
  runs: Run[];
  total: number;
}

/** Sample is the main views in one. */
export interface Sample {
  dashboard: Summary;
  /** PrioritySession is null in an empty library. */
  prioritySession: Priority | null;
  openApprovals: Approval[];
  shareMatrix: Share[];
}

/** ServerPosture sums up the sessions with one server at one address. */
export interface ServerPosture {
  serverName: string;
  /** ListedAs are the server's names in its sessions. One that was refused has only the name of the target. */
  listedAs: string[];
  address: string;
  transport: string;
  /** TLS is null where there is no network, or the address is not known. */
  tls: boolean | null;
  sessions: number;
  /** Credentials are the kinds used, with "none" if some session used none. */
  credentials: string[];
  unauthorized: number;
  forbidden: number;
  /** steps */
  credentialsInPayloads: number;
}

/** Session is a row of the inventory. It is metadata throughout, so any role may see it. */
export interface Session extends digest.Risk, store.Sharing {
  sessionId: string;
  runId: string;
  file: string;
  serverName: string;
  agent: string;
  owner: string;
  startedAt: Moment;
  durationMs: number;
  live: boolean;
  integrity: recording.Integrity;
  nextAction: string;
  /** NextStep is the step that NextAction is about, if it is about one. */
  nextStep?: number;
  stepCount: number;
  flaggedSteps: number;
  blockedSteps: number;
  failedSteps: number;
  destructiveToolCalls: number;
  /** among DestructiveToolCalls */
  unmarkedToolCalls: number;
  openApprovals: number;
  /** A coverage is from 0 to 1, or null where there is nothing to cover. */
  evidenceCoverage: number | null;
  citationCoverage: number | null;
  maskedCredentials: number;
}

/** Sessions is the inventory. */
export interface Sessions {
  sessions: Session[];
  total: number;
  /** Unreadable files have no owner, so only an admin is told of them. */
  unreadable: store.Unreadable[];
}

/** Share is a row of the sharing matrix. */
export interface Share extends Origin, store.Sharing {
  startedAt: Moment;
  maskedCredentials: number;
}

/** Summary is the dashboard. */
export interface Summary {
  sessionCount: number;
  reviewSessions: number;
  watchSessions: number;
  stableSessions: number;
  liveSessions: number;
  approvalRequiredSessions: number;
  openApprovals: number;
  destructiveToolCalls: number;
  notObservedCalls: number;
  /** among DestructiveToolCalls */
  unmarkedToolCalls: number;
  /** among NotObservedCalls */
  unmarkedNotObservedCalls: number;
  runCount: number;
  alertCount: number;
  sharedSessions: number;
  publicSessions: number;
  unreadableFiles: number;
  /**
   * An average is over the sessions that have the figure, and 0 if none has.
   * The two counts after them tell that from a true 0.
   */
  averageRiskScore: number;
  averageEvidenceCoverage: number;
  averageCitationCoverage: number;
  stepCount: number;
  changingSteps: number;
  leadRecommendation: string;
  /** LeadSessionID, LeadFile and LeadStep are what the recommendation is about, if anything. */
  leadSessionId?: string;
  leadFile?: string;
  leadStep?: number;
  activity: Activity;
  agents: string[];
  servers: string[];
}

/** Unobserved is a destructive call that went ahead with no approval. */
export interface Unobserved extends Origin {
  step: number;
  tool: string;
  at: Moment;
  outcome: string;
  /** Unmarked says that the tool has no annotations, and is destructive only by the protocol's defaults. */
  unmarked: boolean;
}
