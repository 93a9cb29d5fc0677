// Package rerun makes a recording into a regression test: it sends the recorded
// calls to a server again, and compares the answers.
package rerun

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpg/session"
	"mcpg/session/analysis/timeline"
	"mcpg/target/wire"
)

// Options adjust a rerun.
type Options struct {
	Sending
	// Ignore has the paths whose differences do not count, as PATH or STEP:PATH.
	Ignore []string
	// IgnoreText has regular expressions for text that varies.
	IgnoreText []string
	// FailOnSkip fails a run in which any call is skipped.
	FailOnSkip bool
	// Update writes the answers that differ to the recording.
	Update bool
}

// Test is a recording made ready to run, once.
type Test struct {
	Path    string
	player  *Player
	options Options
	ignores ignores

	updates map[int]wire.Frame // by position
	// unfollowed holds, by step, the differences that count unless a later call is sent with the step's new ids.
	unfollowed map[int][]Difference
	// blind holds the calls of which the ignores left nothing to compare.
	blind []Call
	// missed holds the skipped calls that may have had an effect when they were recorded.
	missed []Call
}

// Configure readies the options of the session that Run will be given.
func (t *Test) Configure(options *session.Options) { t.player.Configure(options) }

// Run sends the calls in order.
func (t *Test) Run(ctx context.Context, s *session.Session) (Report, error) {
	var calls []Call
	lastSent := 0
	_, err := timeline.Walk(ctx, t.player.script.log, timeline.Options{WithoutLinks: true}, func(step *timeline.Step) error {
		call, err := t.run(ctx, s, step)
		calls = append(calls, call)
		if call.Outcome != Skipped {
			lastSent = call.Step
			for _, cause := range t.player.script.Causes(call.Step) {
				delete(t.unfollowed, cause)
			}
		}
		return err
	})
	if err != nil {
		return Report{}, err
	}
	report := Report{Calls: []Call{}}
	for _, call := range calls {
		differences := t.unfollowed[call.Step]
		if len(differences) > len(call.Differences) {
			call.Outcome, call.Differences = Different, differences
			call.Updated = false
			call.Notes = append(call.Notes, "a new id counts as a difference here, as every call that would use it was skipped")
		}
		report.add(call)
	}
	if lastSent == 0 {
		report.Untested = []string{t.Path}
	}
	report.Warnings = t.warnings(lastSent)
	report.OK = lastSent > 0 && report.Different == report.Updated && (report.Skipped == 0 || !t.options.FailOnSkip)
	return report, t.writeUpdates(ctx)
}

func (t *Test) run(ctx context.Context, s *session.Session, step *timeline.Step) (Call, error) {
	answer, err := t.player.Play(ctx, s, step)
	call := Call{Step: step.Step, Method: step.Method, Tool: strings.Clone(step.Tool), Notes: answer.Notes}
	switch {
	case err != nil || answer.Skipped != "":
		call.Outcome, call.Reason = Skipped, answer.Skipped
		if !answer.NeverRan {
			t.missed = append(t.missed, call)
		}
	case answer.Lost != nil && !hasAnswer(step):
		call.Outcome, call.Reason = Different, "it gets no answer this time either: "+answer.Lost.Error()
	case answer.Lost != nil:
		call.Outcome, call.Reason = Different, answer.Lost.Error()
	case !hasAnswer(step):
		said := s.Redact(wire.Substance(answer.Result, answer.Error)).Compact()
		call.Outcome, call.Reason = Answered, "the recording has no answer to compare with; now it gets "+wire.Clip(string(said), 200)
	default:
		t.compare(s, step, answer, &call)
	}
	return call, err
}

func (t *Test) compare(s *session.Session, step *timeline.Step, answer Answer, call *Call) {
	recorded := wire.Substance(step.Result, step.Error)
	actual := s.Redact(wire.Substance(answer.Result, answer.Error))
	root := place{ignored: t.ignores.pathsOf(step.Step)}
	newIDs, changed := t.player.changedAt(step.Step)
	c := &comparison{texts: t.ignores.texts, renewed: &t.player.renewed, changed: changed}
	c.compare(root, recorded, actual)
	if len(newIDs) > 0 {
		strict := comparison{texts: c.texts, renewed: c.renewed, changed: slices.Concat(changed, newIDs)}
		strict.compare(root, recorded, actual)
		t.unfollowed[step.Step] = strict.found
	}
	if t.ignores.hideAll(step.Step, recorded) {
		t.blind = append(t.blind, *call)
	}
	if len(c.found) == 0 {
		call.Outcome = Same
		return
	}
	call.Outcome, call.Differences = Different, c.found
	if !t.options.Update {
		return
	}
	var err error
	if answer.Error != "" {
		err = t.planUpdate(c, step, "", actual.Get("error"))
	} else {
		err = t.planUpdate(c, step, s.Redact(answer.Result), "")
	}
	call.Updated = err == nil
	if err != nil {
		call.Notes = append(call.Notes, "not updated: "+err.Error())
	}
}

func (t *Test) warnings(lastSent int) []string {
	var warnings []string
	ofFile := t.player.script.log.Status().Warning
	if ofFile != "" {
		warnings = append(warnings, ofFile)
	}
	if len(t.blind) > 0 {
		warnings = append(warnings, "what is ignored hides the whole result of "+NameSteps(t.blind)+
			", so any text passes there; ignore less, with --ignore-text or --ignore STEP:PATH")
	}
	missed := slices.DeleteFunc(t.missed, func(call Call) bool { return call.Step > lastSent })
	if len(missed) > 0 {
		warnings = append(warnings, "later steps ran without the skipped "+NameSteps(missed)+
			", so they may not test what they did; --fail-on-skip fails such a run")
	}
	return warnings
}

// NameSteps words the first few of some calls, as in "steps 1 (login), 4 (add)".
func NameSteps(calls []Call) string {
	const mostNamed = 5
	var names []string
	for _, call := range calls[:min(len(calls), mostNamed)] {
		names = append(names, fmt.Sprintf("%d (%s)", call.Step, wire.Clip(call.Tool, 60)))
	}
	switch {
	case len(calls) == 1:
		return "step " + names[0]
	case len(calls) > mostNamed:
		return fmt.Sprintf("steps %s and %d more", strings.Join(names, ", "), len(calls)-mostNamed)
	}
	return "steps " + strings.Join(names, ", ")
}
