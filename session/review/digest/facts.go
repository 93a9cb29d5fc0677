// Package digest reads a recording, once, into the few facts that a library's views need. docs/review.md defines the figures.
package digest

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Facts is what the views need of one recording. Stores hold it as JSON, so a field's name is a part of their format.
type Facts struct {
	// A store may know better than the header does.
	HeaderID, HeaderRun, HeaderOwner string

	Agent, Server string
	StartedMs     int64
	// EndedMs is the time of the latest frame, or 0 if none has one.
	EndedMs               int64
	DurationMs, SlowestMs float64
	Live                  bool `json:",omitempty"`
	Integrity             recording.Integrity
	// Unnamed says that the server never gave its name, so that Server is the target's.
	Unnamed bool `json:",omitempty"`

	Tallies
	// These are what a filter looks at: each distinct value among the steps.
	Tools, Resources, Methods, Outcomes, Decisions, Reasons []string `json:",omitempty"`

	Words int     // how many it has, for BM25
	Marks []*Mark `json:",omitempty"` // in order
	// Gravest is the mark that a person should look at first.
	Gravest *Mark `json:",omitempty"`
	Link    Link
}

// Tallies count steps, apart from the last five.
type Tallies struct {
	Steps, Flagged, Blocked, Errors int `json:",omitempty"`
	Whole, Changing, Cited          int `json:",omitempty"`
	Destructive, NotObserved        int `json:",omitempty"`
	Held, Open                      int `json:",omitempty"` // for approval: at some time, and now
	// These count the calls among Destructive and NotObserved whose tool has no annotations.
	Unmarked, UnmarkedNotObserved       int `json:",omitempty"`
	Leaking                             int `json:",omitempty"` // with a credential in a payload
	SuspectTools, Masked, UnreadBatches int `json:",omitempty"`
	EditedFiles, UnfinishedFiles        int `json:",omitempty"`
}

// Mark is a step that some view lists: it was flagged, blocked, held, or destructive and unapproved.
type Mark struct {
	Step                            int
	Method, Tool, Decision, Outcome string
	TimeMs                          int64
	DurationMs                      float64
	Enforced, NotObserved, Unmarked bool               `json:",omitempty"`
	Reasons, Why                    []string           `json:",omitempty"`
	Approval                        *approval.Approval `json:",omitempty"`
	// Exit is how the server ended, if that left the step unanswered.
	Exit *recording.Exit `json:",omitempty"`
	// Arguments are those of a call that is being held. They are no part of the JSON.
	Arguments wire.JSON `json:"-"`
}

const readMethod = "resources/read"

// talliesOf counts one step. Those that the timeline's summary has are left out.
func talliesOf(step *timeline.Step) Tallies {
	return Tallies{
		Whole:               count(step.Whole),
		Changing:            count(step.Changes()),
		Cited:               count(isCited(step)),
		Destructive:         count(step.Destructive()),
		NotObserved:         count(unobserved(step)),
		Unmarked:            count(step.Unmarked()),
		UnmarkedNotObserved: count(step.Unmarked() && unobserved(step)),
		Held:                count(step.Approval != nil),
		Open:                count(isHeld(step.Approval)),
		Leaking:             count(slices.Contains(step.Reasons, timeline.FindingCredential)),
	}
}

// Add adds more to each count.
func (t *Tallies) Add(more Tallies) {
	t.Steps += more.Steps
	t.Flagged += more.Flagged
	t.Blocked += more.Blocked
	t.Errors += more.Errors
	t.Whole += more.Whole
	t.Changing += more.Changing
	t.Cited += more.Cited
	t.Destructive += more.Destructive
	t.NotObserved += more.NotObserved
	t.Held += more.Held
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
func markOf(step *timeline.Step) *Mark {
	if step.Decision == policy.Allowed && step.Approval == nil && !unobserved(step) {
		return nil
	}
	m := &Mark{
		Step: step.Step, Method: step.Method, Tool: shortName(step.Tool), Decision: step.Decision, Outcome: step.Outcome,
		TimeMs: step.TimeMs, DurationMs: step.Duration().Seconds() * 1000, Enforced: step.Enforced, NotObserved: unobserved(step),
		Unmarked: step.Unmarked(), Reasons: step.Reasons, Why: step.Why, Approval: step.Approval,
	}
	if step.ServerExit != nil {
		m.Exit = &step.ServerExit.Exit
	}
	if m.Held() {
		m.Arguments = wire.JSON(strings.Clone(string(step.Arguments))) // the clone lets go of a batch
	}
	return m
}

// shortRun returns a run's id, or a hash of one that is too long for an index.
func shortRun(id string) string {
	if len(id) <= 200 {
		return id
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(id)))
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
