package library

import (
	"slices"
	"strings"

	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// facts is what the views need of one recording. The cache holds it as JSON.
type facts struct {
	Problem string `json:",omitempty"` // if set, the file is unreadable and the rest is empty

	ID, Run, Agent, Server, Owner string
	StartedMs                     int64
	DurationMs, SlowestMs         float64
	Live                          bool `json:",omitempty"`
	Integrity                     recording.Integrity
	// Unnamed says that the server never gave its name, so that Server is the target's.
	Unnamed bool `json:",omitempty"`

	tallies
	// These are what a filter looks at: each distinct value among the steps.
	Tools, Resources, Methods, Outcomes, Decisions, Reasons []string `json:",omitempty"`

	Words int     // how many it has, for BM25
	Marks []*mark `json:",omitempty"` // in order
	// Gravest is the mark that a person should look at first.
	Gravest *mark `json:",omitempty"`
	Link    link
}

// tallies count steps, apart from the last five.
type tallies struct {
	Steps, Flagged, Blocked, Errors int `json:",omitempty"`
	Whole, Changing, Cited          int `json:",omitempty"`
	Destructive, NotObserved, Open  int `json:",omitempty"`
	// These count the calls among Destructive and NotObserved whose tool has no annotations.
	Unmarked, UnmarkedNotObserved       int `json:",omitempty"`
	Leaking                             int `json:",omitempty"` // with a credential in a payload
	SuspectTools, Masked, UnreadBatches int `json:",omitempty"`
	EditedFiles, UnfinishedFiles        int `json:",omitempty"`
}

// mark is a step that some view lists: it was flagged, blocked, held, or destructive and unapproved.
type mark struct {
	Step                            int
	Method, Tool, Decision, Outcome string
	TimeMs                          int64
	DurationMs                      float64
	Enforced, NotObserved, Unmarked bool               `json:",omitempty"`
	Reasons, Why                    []string           `json:",omitempty"`
	Approval                        *approval.Approval `json:",omitempty"`
	// Exit is how the server ended, if that left the step unanswered.
	Exit *recording.Exit `json:",omitempty"`
	// arguments are those of a call that is being held. They are never cached.
	arguments wire.JSON
}

const readMethod = "resources/read"

// talliesOf counts one step. Those that the timeline's summary has are left out.
func talliesOf(step *timeline.Step) tallies {
	return tallies{
		Whole:               count(step.Whole),
		Changing:            count(step.Changes()),
		Cited:               count(isCited(step)),
		Destructive:         count(step.Destructive()),
		NotObserved:         count(unobserved(step)),
		Unmarked:            count(step.Unmarked()),
		UnmarkedNotObserved: count(step.Unmarked() && unobserved(step)),
		Open:                count(isHeld(step.Approval)),
		Leaking:             count(slices.Contains(step.Reasons, timeline.FindingCredential)),
	}
}

func (t *tallies) add(more tallies) {
	t.Steps += more.Steps
	t.Flagged += more.Flagged
	t.Blocked += more.Blocked
	t.Errors += more.Errors
	t.Whole += more.Whole
	t.Changing += more.Changing
	t.Cited += more.Cited
	t.Destructive += more.Destructive
	t.NotObserved += more.NotObserved
	t.Open += more.Open
	t.Unmarked += more.Unmarked
	t.UnmarkedNotObserved += more.UnmarkedNotObserved
	t.Leaking += more.Leaking
	t.SuspectTools += more.SuspectTools
	t.Masked += more.Masked
	t.UnreadBatches += more.UnreadBatches
	t.EditedFiles += more.EditedFiles
	t.UnfinishedFiles += more.UnfinishedFiles
}

// isCited reports whether a step may have changed something, with an argument from an earlier result.
func isCited(step *timeline.Step) bool { return step.Changes() && len(step.Uses) > 0 }

func isHeld(a *approval.Approval) bool { return a != nil && a.Status == approval.Open }

// unobserved reports whether a destructive call went ahead with no approval.
func unobserved(step *timeline.Step) bool {
	return step.Destructive() && step.Approval == nil && !step.Stopped()
}

func shortName(tool string) string { return strings.Clone(wire.Clip(tool, 200)) }

// markOf returns nil for a step that no view lists.
func markOf(step *timeline.Step) *mark {
	if step.Decision == policy.Allowed && step.Approval == nil && !unobserved(step) {
		return nil
	}
	m := &mark{
		Step: step.Step, Method: step.Method, Tool: shortName(step.Tool), Decision: step.Decision, Outcome: step.Outcome,
		TimeMs: step.TimeMs, DurationMs: step.Duration().Seconds() * 1000, Enforced: step.Enforced, NotObserved: unobserved(step),
		Unmarked: step.Unmarked(), Reasons: step.Reasons, Why: step.Why, Approval: step.Approval,
	}
	if step.ServerExit != nil {
		m.Exit = &step.ServerExit.Exit
	}
	if m.held() {
		m.arguments = wire.JSON(strings.Clone(string(step.Arguments))) // the clone lets go of a batch
	}
	return m
}
