package library

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// facts is what the views need of one recording. The cache holds it as JSON.
type facts struct {
	Problem string `json:",omitempty"` // if set, the file is unreadable and the rest is empty

	ID, Agent, Server, Owner string
	StartedMs                int64
	DurationMs, SlowestMs    float64
	Live                     bool `json:",omitempty"`
	Integrity                recording.Integrity
	// Unnamed says that the server never gave its name, so that Server is the target's.
	Unnamed bool `json:",omitempty"`

	tallies
	// These are what a filter looks at: each distinct value among the steps.
	Tools, Resources, Methods, Outcomes, Decisions, Reasons []string `json:",omitempty"`

	Words int    // how many it has, for BM25
	Marks []mark `json:",omitempty"`
	Link  link
}

// tallies count steps, apart from the last two.
type tallies struct {
	Steps, Flagged, Blocked, Errors int `json:",omitempty"`
	Whole, Changing, Cited          int `json:",omitempty"`
	Destructive, NotObserved, Open  int `json:",omitempty"`
	Leaking                         int `json:",omitempty"` // with a credential in a payload
	SuspectTools, Masked            int `json:",omitempty"`
}

// mark is a step that some view lists: it was flagged, blocked, held, or destructive and unapproved.
type mark struct {
	Step                            int
	Method, Tool, Decision, Outcome string
	TimeMs                          int64
	DurationMs                      float64
	Enforced, NotObserved           bool               `json:",omitempty"`
	Reasons, Why                    []string           `json:",omitempty"`
	Approval                        *approval.Approval `json:",omitempty"`
	// arguments are those of a call that is being held. They are never cached.
	arguments wire.JSON
}

// digest reads a log into its facts, and the words to find it by.
func digest(ctx context.Context, log *recording.Log) (facts, string, error) {
	header := log.Header()
	f := facts{ID: header.ID, Owner: header.Owner, Live: log.Status().Growing}
	words, sets := newBag(), map[*[]string]map[string]bool{}
	note := func(list *[]string, value string) {
		if sets[list] == nil {
			sets[list] = map[string]bool{}
		}
		if !sets[list][value] {
			value = strings.Clone(value)
			sets[list][value], *list = true, append(*list, value)
		}
	}
	summary, err := timeline.Walk(ctx, log, timeline.Options{}, func(step *timeline.Step) error {
		f.add(step)
		if step.Method == readMethod {
			note(&f.Resources, wire.Clip(step.Tool, 200))
		} else {
			note(&f.Tools, wire.Clip(step.Tool, 200))
		}
		note(&f.Methods, step.Method)
		note(&f.Outcomes, step.Outcome)
		note(&f.Decisions, step.Decision)
		for _, reason := range step.Reasons {
			note(&f.Reasons, reason)
		}
		for text := range textsOf(step) {
			words.add(text)
		}
		return nil
	})
	if err != nil {
		return facts{}, "", err
	}
	f.Agent, f.Server, f.Integrity, f.DurationMs = summary.Agent, summary.Server, summary.Integrity, summary.DurationMs
	f.Steps, f.Flagged, f.Blocked, f.Errors, f.SuspectTools = summary.Steps, summary.Flagged, summary.Blocked, summary.Errors, len(summary.Findings)
	f.Unnamed = log.Handshake() == calls.Handshake{}
	f.StartedMs = cmp.Or(header.RecordedAtMs, summary.StartedMs)
	words.add(f.Agent + " " + f.Server)
	f.Words = words.total
	err = f.readFrames(log)
	return f, words.finish(), err
}

const readMethod = "resources/read"

func (f *facts) add(step *timeline.Step) {
	held := step.Approval != nil && step.Approval.Status == approval.Open
	unobserved := step.Destructive() && step.Approval == nil && !step.Stopped()
	f.Whole += count(step.Whole)
	f.Changing += count(step.Changes())
	f.Cited += count(step.Changes() && len(step.Uses) > 0)
	f.Destructive += count(step.Destructive())
	f.NotObserved += count(unobserved)
	f.Open += count(held)
	f.Leaking += count(slices.Contains(step.Reasons, timeline.FindingCredential))
	duration := step.Duration().Seconds() * 1000
	f.SlowestMs = max(f.SlowestMs, duration)
	if step.Decision == policy.Allowed && step.Approval == nil && !unobserved {
		return
	}
	// The clones let go of the frames that these strings are parts of.
	m := mark{
		Step: step.Step, Method: strings.Clone(step.Method), Tool: strings.Clone(wire.Clip(step.Tool, 200)), Decision: step.Decision,
		Outcome: step.Outcome, TimeMs: step.TimeMs, DurationMs: duration, Enforced: step.Enforced, NotObserved: unobserved,
		Reasons: step.Reasons, Why: step.Why, Approval: step.Approval,
	}
	if held {
		m.arguments = step.Arguments
	}
	f.Marks = append(f.Marks, m)
}

// readFrames gathers what steps do not show: how the server was reached, and all that was masked.
func (f *facts) readFrames(log *recording.Log) error {
	var masked redact.Tally
	spec := log.Header().Target.Spec
	masked.Add(string(spec))
	reader := newLinkReader(spec)
	for position := range log.Len() {
		frame, err := log.Frame(position + 1)
		if err != nil {
			return err
		}
		masked.Add(frame.Body)
		if frame.HTTP != nil {
			masked.Add(frame.HTTP.URL)
			for _, value := range frame.HTTP.Headers {
				masked.Add(value)
			}
		}
		reader.add(frame)
	}
	f.Masked, f.Link = masked.Total(), reader.link
	return nil
}
