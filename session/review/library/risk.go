package library

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/recording"
)

// Verdict says how soon a session needs a look.
type Verdict string

// The verdicts.
const (
	Review Verdict = "review"
	Watch  Verdict = "watch"
	Stable Verdict = "stable"
)

func (v Verdict) urgency() int { return slices.Index([]Verdict{Stable, Watch, Review}, v) }

// reviewScore is the risk from which a session needs review whatever its parts.
const reviewScore = 60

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

// Risk is how much a session or a run needs a look, and why.
type Risk struct {
	Verdict   Verdict    `json:"verdict"`
	RiskScore int        `json:"riskScore"`
	RiskParts []RiskPart `json:"riskParts"`
}

// RiskPart is one weight's share of a risk score.
type RiskPart struct {
	Name   string `json:"name"`
	Count  int    `json:"count"`
	Points int    `json:"points"`
	Reason string `json:"reason"`
}

// entry is a session with the facts behind it.
type entry struct {
	Session
	file *file
	// cited counts the changes that use an earlier result, of this session or of those that it was read with.
	cited int
}

func newEntry(f *file) *entry {
	e := &entry{file: f, cited: f.Cited, Session: Session{
		File: f.name, ServerName: f.Server, Agent: f.Agent, Owner: f.Owner, StartedAt: momentOf(f.StartedMs), DurationMs: f.DurationMs,
		Live: f.Live, Integrity: f.Integrity, StepCount: f.Steps, FlaggedSteps: f.Flagged, BlockedSteps: f.Blocked, FailedSteps: f.Errors,
		DestructiveToolCalls: f.Destructive, OpenApprovals: f.Open, EvidenceCoverage: share(f.Whole, f.Steps), CitationCoverage: share(f.Cited, f.Changing),
		Sharing: f.sharing.orPrivate(), MaskedCredentials: f.Masked, UnmarkedToolCalls: f.Unmarked, Risk: f.risk(),
	}}
	e.NextAction, e.NextStep = f.next()
	return e
}

func (e *entry) tallies() tallies {
	counts := e.file.tallies
	counts.Cited = e.cited
	return counts
}

// withCited returns a copy whose figures follow from another count of cited changes.
func (e *entry) withCited(cited int) *entry {
	if cited == e.cited {
		return e
	}
	linked := *e
	linked.cited = cited
	linked.CitationCoverage = share(cited, e.file.Changing)
	linked.Risk = linked.tallies().risk()
	return &linked
}

func (t tallies) risk() Risk {
	risk := Risk{Verdict: Stable, RiskParts: []RiskPart{}}
	for _, w := range t.weights() {
		if w.count <= 0 {
			continue
		}
		part := RiskPart{w.name, w.count, min(w.count*w.each, w.most), w.one}
		if w.count > 1 {
			part.Reason = fmt.Sprintf(w.many, w.count)
		}
		risk.RiskParts = append(risk.RiskParts, part)
		risk.RiskScore = min(risk.RiskScore+part.Points, 100)
		if w.verdict.urgency() > risk.Verdict.urgency() {
			risk.Verdict = w.verdict
		}
	}
	if risk.RiskScore >= reviewScore {
		risk.Verdict = Review
	}
	return risk
}

func share(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(rounded(float64(part) / float64(whole)))
}

func rounded(value float64) float64 { return math.Round(value*1e4) / 1e4 }

// weight is one thing that adds to the risk, with the least verdict that it brings.
type weight struct {
	name              string
	count, each, most int
	verdict           Verdict
	one, many         string
}

func (t tallies) weights() [12]weight {
	return [...]weight{
		{"blocked", t.Blocked, 30, 60, Review, "1 call was blocked or denied", "%d calls were blocked or denied"},
		{"awaiting-approval", t.Open, 20, 20, Review, "1 call is waiting for approval", "%d calls are waiting for approval"},
		{"edited", t.EditedFiles, 25, 25, Watch, "the file was edited after it was recorded", "%d files were edited after they were recorded"},
		{"unread-batch", t.UnreadBatches, 25, 25, Watch, "1 batch was too large to read", "%d batches were too large to read"},
		{"suspect-tool", t.SuspectTools, 20, 40, Watch, "1 tool definition changed or hides text", "%d tool definitions changed or hide text"},
		{"credential", t.Leaking, 15, 30, Watch, "1 step carried a credential", "%d steps carried a credential"},
		{"not-observed", t.NotObserved - t.UnmarkedNotObserved, 10, 30, Watch, "1 destructive call had no approval", "%d destructive calls had no approval"},
		{"flagged", t.Flagged, 10, 30, Watch, "1 step was flagged", "%d steps were flagged"},
		{"unmarked", t.UnmarkedNotObserved, 2, 6, Stable, "1 call to an unmarked tool had no approval", "%d calls to unmarked tools had no approval"},
		{"uncited", t.Changing - t.Cited, 2, 10, Stable, "1 change traces to no earlier result", "%d changes trace to no earlier result"},
		{"failed", t.Errors, 2, 10, Stable, "1 step failed", "%d steps failed"},
		{"incomplete", t.UnfinishedFiles, 5, 5, Stable, "the file may lack a part of its session", "%d files may lack a part of their sessions"},
	}
}

func (m *mark) held() bool { return isHeld(m.Approval) }

func (m *mark) approved() bool {
	return m.Approval != nil && m.Approval.Status == approval.Approved && len(m.Reasons) == 1
}

// onlyUnmarked reports whether nothing is against a call but that its tool has no annotations.
func (m *mark) onlyUnmarked() bool {
	return m.NotObserved && m.Unmarked && m.Decision == policy.Allowed
}

const mostGravity = 7

// gravity orders a session's marks: what a person should look at first is greatest.
func (m *mark) gravity() int {
	switch {
	case m.held():
		return mostGravity
	case m.Decision == policy.Blocked:
		return 6
	case m.leaks():
		return 5
	case m.NotObserved && !m.Unmarked:
		return 4
	case m.onlyUnmarked():
		return 1
	case m.approved():
		return 2
	}
	return 3
}

// graver returns the mark to look at first, which among equals is the earlier. Either may be nil.
func graver(a, b *mark) *mark {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	if cmp.Or(b.gravity()-a.gravity(), a.Step-b.Step) > 0 {
		return b
	}
	return a
}

// next says what to do about a session, in words that hold no payload.
func (f *facts) next() (action string, step int) {
	switch {
	case f.Gravest != nil && !f.Gravest.onlyUnmarked():
		return f.Gravest.advice(), f.Gravest.Step
	case f.UnreadBatches > 0:
		return "Read the oversized batches on the wire", 0
	case f.SuspectTools > 0:
		return "Read the server's tool definitions", 0
	case f.Integrity == recording.Edited:
		return "Find out who edited the file", 0
	case f.Errors > 0:
		return "Look at the failed steps", 0
	case f.Gravest != nil:
		return f.Gravest.advice(), f.Gravest.Step
	}
	return "Nothing to do", 0
}

func (m *mark) advice() string {
	name := m.Tool
	if m.Method == readMethod {
		name = "a resource read"
	}
	format := "Check why %s was flagged at step %d"
	switch {
	case m.held():
		format = "Approve or deny %s at step %d"
	case m.Decision == policy.Blocked:
		format = "Find out why the agent tried %s at step %d"
	case m.leaks():
		format = "Rotate the credential seen in %s at step %d"
	case m.Exit != nil:
		format = "Find out why the server ended during %s at step %d"
	case m.onlyUnmarked():
		format = "See what the unmarked tool %s did at step %d"
	case m.NotObserved && !m.Unmarked:
		format = "Confirm that %s at step %d was meant"
	case m.approved():
		format = "Check the result of %s at step %d, which was approved"
	}
	return fmt.Sprintf(format, name, m.Step)
}

func (m *mark) leaks() bool { return slices.Contains(m.Reasons, timeline.FindingCredential) }
