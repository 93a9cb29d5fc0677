package library

import (
	"time"

	"mcpg/session/review/store"
	"mcpg/target/log/recording"
)

// Session is a row of the inventory. It is metadata throughout, so any role may see it.
type Session struct {
	SessionID  string              `json:"sessionId"`
	RunID      string              `json:"runId"`
	File       string              `json:"file"`
	ServerName string              `json:"serverName"`
	Agent      string              `json:"agent"`
	Owner      string              `json:"owner"`
	StartedAt  Moment              `json:"startedAt"`
	DurationMs float64             `json:"durationMs"`
	Live       bool                `json:"live"`
	Integrity  recording.Integrity `json:"integrity"`

	Risk
	NextAction string `json:"nextAction"`
	// NextStep is the step that NextAction is about, if it is about one.
	NextStep int `json:"nextStep,omitempty"`

	StepCount            int `json:"stepCount"`
	FlaggedSteps         int `json:"flaggedSteps"`
	BlockedSteps         int `json:"blockedSteps"`
	FailedSteps          int `json:"failedSteps"`
	DestructiveToolCalls int `json:"destructiveToolCalls"`
	UnmarkedToolCalls    int `json:"unmarkedToolCalls"` // among DestructiveToolCalls
	OpenApprovals        int `json:"openApprovals"`
	// A coverage is from 0 to 1, or null where there is nothing to cover.
	EvidenceCoverage *float64 `json:"evidenceCoverage"`
	CitationCoverage *float64 `json:"citationCoverage"`

	Sharing
	MaskedCredentials int `json:"maskedCredentials"`
}

// Moment is a time in RFC 3339, in UTC with milliseconds, so that moments sort as text.
type Moment string

func momentOf(ms int64) Moment {
	if ms == 0 {
		return ""
	}
	return Moment(time.UnixMilli(ms).UTC().Format("2006-01-02T15:04:05.000Z"))
}

// Time returns the moment in local time, or the zero time if it is empty.
func (m Moment) Time() time.Time {
	moment, _ := time.Parse(time.RFC3339, string(m))
	return moment.Local()
}

func rowOf(e *store.Entry) *Session {
	counts := e.Counts()
	row := &Session{
		SessionID: e.SessionID, RunID: e.RunID, File: e.File, ServerName: e.Server, Agent: e.Agent, Owner: e.Owner,
		StartedAt: momentOf(e.StartedMs), DurationMs: e.DurationMs, Live: e.Live, Integrity: e.Integrity, Risk: e.Risk,
		StepCount: counts.Steps, FlaggedSteps: counts.Flagged, BlockedSteps: counts.Blocked, FailedSteps: counts.Errors,
		DestructiveToolCalls: counts.Destructive, UnmarkedToolCalls: counts.Unmarked, OpenApprovals: counts.Open,
		EvidenceCoverage: coverage(counts.Whole, counts.Steps), CitationCoverage: coverage(counts.Cited, counts.Changing),
		Sharing: e.Sharing, MaskedCredentials: counts.Masked,
	}
	row.NextAction, row.NextStep = e.Next()
	return row
}

func coverage(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(store.Coverage(part, whole)) / store.WholeCoverage)
}

// Origin names the session that a row is about.
type Origin struct {
	SessionID  string `json:"sessionId"`
	File       string `json:"file"`
	Agent      string `json:"agent"`
	ServerName string `json:"serverName"`
	Owner      string `json:"owner"`
}

func originOf(e *store.Entry) Origin { return Origin{e.SessionID, e.File, e.Agent, e.Server, e.Owner} }
