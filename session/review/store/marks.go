package store

import (
	"cmp"
	"math"
	"strconv"

	"mcpg/session/analysis/filter"
	"mcpg/session/proxy/policy"
	"mcpg/session/review/digest"
)

// MarkKind is a list of marked steps.
type MarkKind int

// The kinds. Approvals and OpenApprovals are in the order of Marked.BoardOrder, and otherwise the newest step is first.
const (
	Alerts        MarkKind = iota // flagged or blocked
	Approvals                     // held, now or earlier
	OpenApprovals                 // held now
	NotObserved                   // destructive, and went ahead with no approval
)

// Has reports whether a step is in the list.
func (k MarkKind) Has(m *digest.Mark) bool {
	switch k {
	case Alerts:
		return m.Decision != policy.Allowed
	case Approvals:
		return m.Approval != nil
	case OpenApprovals:
		return m.Held()
	default:
		return m.NotObserved
	}
}

// MarkSelection is the steps of a kind that a user sees and a filter matches.
type MarkSelection struct {
	Selection
	Kind MarkKind
	// BySession has the filter judge each step's session, as it does in a summary, and not the step.
	BySession bool
	// ApprovalID, if set, keeps only the approvals with that id.
	ApprovalID string
}

// Marked is a marked step in its session.
type Marked struct {
	Entry *Entry
	Mark  *digest.Mark
}

// TimeMs is when the step began, or its session if the recording has no times.
func (m Marked) TimeMs() int64 { return cmp.Or(m.Mark.TimeMs, m.Entry.StartedMs) }

// BoardOrder is least for open approvals, the longest wait leading, and then for the latest to end.
func (m Marked) BoardOrder() int64 {
	held := m.Mark.Approval
	switch {
	case held == nil:
		return 0
	case m.Mark.Held():
		return math.MinInt64/2 + held.AskedMs
	}
	return -max(held.DecidedMs, held.AskedMs)
}

// Values returns what a filter finds in a field: the step's own value, or else its session's.
func (m Marked) Values(field filter.Field) []string {
	switch field {
	case filter.Tool:
		return []string{m.Mark.Tool}
	case filter.Method:
		return []string{m.Mark.Method}
	case filter.Outcome:
		return []string{m.Mark.Outcome}
	case filter.Decision:
		return []string{m.Mark.Decision}
	case filter.ID:
		return []string{m.Entry.SessionID, strconv.Itoa(m.Mark.Step)}
	default:
		return m.Entry.Values(field)
	}
}

// MarkText returns what a filter's text is looked for in, after the Names of the step's session.
func MarkText(m *digest.Mark) string {
	text := lines(m.Tool, string(m.Arguments)) + lines(m.Reasons...) + lines(m.Why...)
	if m.Approval != nil {
		text += lines(m.Approval.ID, m.Approval.By, string(m.Approval.Status))
	}
	return text
}
