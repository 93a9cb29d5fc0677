// Package shrink finds the fewest of a recording's calls that bring one of its
// failures again on a fresh server, and records them.
package shrink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"mcpg/session"
	"mcpg/session/analysis/timeline"
	"mcpg/session/gate/rerun"
	"mcpg/target"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
)

const (
	// firstRuns is how often all the steps are tried before a failure is said not to recur.
	firstRuns = 5
	// confirmations is how often the fewest steps are run again, to see whether they always fail.
	confirmations = 5
	// runsIfFlaky is how often some steps must pass to count as passing, if the failure comes only sometimes.
	runsIfFlaky = 10
	// mostTrials ends a search, with the fewest steps found by then.
	mostTrials     = 2000
	defaultMaxTime = 10 * time.Minute
)

// Options say what to shrink, and on which server.
type Options struct {
	Target  target.Spec
	Session session.Options
	Sending rerun.Sending
	// Step is the one that failed. Zero is the last that did.
	Step int
	// IgnoreText has regular expressions for text that varies in the failure's message.
	IgnoreText []string
	// OnProgress, if set, is called as each trial starts.
	OnProgress func(Progress)
}

// Progress says how far a search has come.
type Progress struct {
	Trial int
	// Steps is how many this trial runs, and Fewest how many are known to bring the failure, or 0.
	Steps, Fewest int
}

// Report is what a search found.
type Report struct {
	// OK says that the failure recurred, and so that there is a new recording.
	OK     bool `json:"ok"`
	Before int  `json:"before"`
	After  int  `json:"after,omitempty"`
	// Step and Failure are those of the first recording.
	Step    int     `json:"step"`
	Tool    string  `json:"tool"`
	Failure Failure `json:"failure"`
	// Instead is how the step last failed, if the failure did not recur and another came.
	Instead Failure `json:"instead,omitzero"`
	Kept    []Kept  `json:"kept,omitempty"`
	// The failure came in Recurred of the last Runs runs of the same steps.
	Runs     int `json:"runs"`
	Recurred int `json:"recurred"`
	// Flaky says that some steps brought the failure in one run, and not in another.
	Flaky    bool     `json:"flaky"`
	Starts   int      `json:"starts"`
	Warnings []string `json:"warnings,omitempty"`
}

// Kept is a step of the first recording that is in the new one.
type Kept struct {
	Step int    `json:"step"`
	Tool string `json:"tool"`
}

var errTooManyTrials = errors.New("too many trials")

type shrinker struct {
	options Options
	ignored rerun.TextPatterns
	script  *rerun.Script
	steps   []*timeline.Step // up to the failing one
	failing *timeline.Step
	wanted  Failure
	dir     string // for the trials' recordings

	best           *trial // the one with the fewest steps that brought the failure
	passes         map[string]int
	flaky          bool
	trials, starts int
}

// Run searches, and writes the new recording to out if the failure recurs.
func Run(ctx context.Context, log *recording.Log, options Options, out io.Writer) (Report, error) {
	s, err := newShrinker(ctx, log, options)
	if err != nil {
		return Report{}, err
	}
	s.dir, err = os.MkdirTemp("", "mcpg-shrink-")
	if err != nil {
		return Report{}, err
	}
	defer func() { _ = os.RemoveAll(s.dir) }() // nothing more can be done about it

	report := Report{Before: s.script.Len(), Step: s.failing.Step, Tool: s.failing.Tool, Failure: s.wanted}
	whole, err := s.reproduce(ctx, &report)
	if err == nil && s.best != nil {
		err = s.minimise(ctx, &report)
	}
	if err != nil {
		return Report{}, err
	}
	report.Starts = s.starts
	report.Flaky = s.flaky
	report.Warnings = append(report.Warnings, s.warnings(whole)...)
	if s.best == nil {
		return report, nil
	}
	report.OK = true
	report.After = len(s.best.sent)
	for _, number := range s.best.sent {
		report.Kept = append(report.Kept, Kept{number, s.steps[number-1].Tool})
	}
	return report, copyFile(out, s.best.path)
}

func newShrinker(ctx context.Context, log *recording.Log, options Options) (*shrinker, error) {
	if options.Target.Kind() == target.Recording {
		return nil, errors.New("shrink needs a live server, as a recording answers the same whatever came before")
	}
	options.Sending.IncludeUnanswered = true
	options.Session.MaxTime = cmp.Or(options.Session.MaxTime, defaultMaxTime)
	ignored, err := rerun.ParseTextPatterns(options.IgnoreText)
	if err != nil {
		return nil, err
	}
	script, err := rerun.ReadScript(ctx, log)
	if err != nil {
		return nil, err
	}
	if err := options.Sending.Secrets.CheckUsed(script); err != nil {
		return nil, err
	}
	s := &shrinker{options: options, ignored: ignored, script: script, passes: map[string]int{}}
	return s, s.readSteps(ctx, log)
}

// readSteps finds the failing step, and keeps it and those before it.
func (s *shrinker) readSteps(ctx context.Context, log *recording.Log) error {
	chosen := s.options.Step
	var cancelled *timeline.Step
	_, err := timeline.Walk(ctx, log, timeline.Options{WithoutLinks: true}, func(step *timeline.Step) error {
		failure, err := failureOf(log, step)
		switch {
		case failure.Kind == "" || chosen != 0 && step.Step != chosen:
		case step.Outcome == calls.Cancelled.String():
			cancelled = step
		default:
			s.failing, s.wanted = step, failure
		}
		s.steps = append(s.steps, s.script.Slim(step))
		return err
	})
	// A client may cancel a call that hangs, or just one that it no longer needs.
	if s.failing == nil && cancelled != nil {
		s.failing, s.wanted = cancelled, Failure{Kind: Unanswered}
	}
	switch {
	case err != nil:
		return err
	case chosen > len(s.steps):
		return fmt.Errorf("there is no step %d; the recording has %d", chosen, len(s.steps))
	case s.failing == nil && chosen != 0:
		return fmt.Errorf("step %d did not fail (%s); the timeline verb shows which did", chosen, s.steps[chosen-1].Outcome)
	case s.failing == nil:
		return errors.New("no step of the recording failed, so there is nothing to shrink")
	}
	s.steps = s.steps[:s.failing.Step]
	s.failing = s.steps[s.failing.Step-1]
	return nil
}

// reproduce runs all the steps until the failure comes, and once more. It returns the last trial that failed so, or else the last.
func (s *shrinker) reproduce(ctx context.Context, report *Report) (*trial, error) {
	all := make([]int, len(s.steps))
	for i := range all {
		all[i] = i + 1
	}
	var last *trial
	for report.Runs < firstRuns && s.best == nil {
		last.discard()
		var err error
		last, err = s.try(ctx, all)
		if err != nil {
			return nil, err
		}
		report.Runs++
		if s.wanted.recursAs(last.failure, s.ignored) || s.wanted.mayBe(last.failure) {
			s.wanted = last.failure // this tells at least as much
			s.best = last
		}
	}
	if s.best == nil {
		report.Instead = last.failure
		return last, unsendable(last, s.failing)
	}
	if s.wanted.Kind != report.Failure.Kind {
		report.Failure = s.wanted
	}
	again, err := s.runOnce(ctx, last.sent)
	s.flaky = report.Runs > 1 || !again
	return last, err
}

// unsendable is the error for a failing step that the trial of all the steps could not send.
func unsendable(whole *trial, failing *timeline.Step) error {
	for _, call := range whole.skipped {
		if call.Step == failing.Step {
			return fmt.Errorf("step %d cannot be sent: %s", call.Step, call.Reason)
		}
	}
	return nil
}

// minimise searches and confirms. If that shows the failure to be flaky, a step may have been kept by chance, so it searches again.
func (s *shrinker) minimise(ctx context.Context, report *Report) error {
	finder := search{causes: s.script.Causes, recurs: func(steps []int) (bool, error) { return s.recurs(ctx, steps) }}
	for {
		wasFlaky := s.flaky
		_, err := finder.minimise(s.best.sent)
		gaveUp := errors.Is(err, errTooManyTrials)
		if gaveUp {
			report.Warnings = append(report.Warnings, fmt.Sprintf("the search stopped after %d runs, so fewer steps may do; shrink the new recording to go on", mostTrials))
		} else if err != nil {
			return err
		}
		if err := s.confirm(ctx, report); err != nil {
			return err
		}
		if gaveUp || s.flaky == wasFlaky {
			return nil
		}
	}
}

func (s *shrinker) confirm(ctx context.Context, report *Report) error {
	report.Runs = max(confirmations, s.runsToPass())
	report.Recurred = 0
	for range report.Runs {
		recurred, err := s.runOnce(ctx, s.best.sent)
		if err != nil {
			return err
		}
		if recurred {
			report.Recurred++
		}
	}
	s.flaky = s.flaky || report.Recurred < report.Runs
	return nil
}

func (s *shrinker) runsToPass() int {
	if s.flaky {
		return runsIfFlaky
	}
	return 1
}

// recurs runs steps until they bring the failure, or have passed often enough.
func (s *shrinker) recurs(ctx context.Context, steps []int) (bool, error) {
	if slices.Equal(steps, s.best.sent) {
		return true, nil
	}
	key := fmt.Sprint(steps)
	for s.passes[key] < s.runsToPass() {
		if s.trials >= mostTrials {
			return false, errTooManyTrials
		}
		recurred, err := s.runOnce(ctx, steps)
		if recurred || err != nil {
			return recurred, err
		}
		s.passes[key]++
	}
	return false, nil
}

// runOnce makes one trial, and keeps its recording if it is the best so far.
func (s *shrinker) runOnce(ctx context.Context, steps []int) (bool, error) {
	t, err := s.try(ctx, steps)
	if err != nil {
		return false, err
	}
	recurred := s.wanted.recursAs(t.failure, s.ignored)
	if recurred && len(t.sent) <= len(s.best.sent) {
		t, s.best = s.best, t
	}
	t.discard()
	return recurred, nil
}

func (s *shrinker) fewest() int {
	if s.best == nil {
		return 0
	}
	return len(s.best.sent)
}

// warnings say what may have misled the search. whole is a trial of all the steps.
func (s *shrinker) warnings(whole *trial) []string {
	var warnings []string
	kind := s.options.Target.Kind()
	if kind != target.Stdio && kind != target.Demo {
		warnings = append(warnings, "each run had a new connection to the same server, so a step whose effect outlasts a connection may be missing")
	}
	if s.best == nil && len(whole.skipped) > 0 {
		warnings = append(warnings, fmt.Sprintf("the runs lacked %s; of the first, %s", rerun.NameSteps(whole.skipped), whole.skipped[0].Reason))
	}
	if s.best == nil && len(whole.endedServer) > 0 {
		warnings = append(warnings, fmt.Sprintf("the server ended during %s; to shrink that failure, give its --step", rerun.NameSteps(whole.endedServer)))
	}
	if s.best == nil {
		return warnings
	}
	for _, step := range s.best.sent {
		for _, cause := range slices.Compact(s.script.Causes(step)) {
			if !slices.Contains(s.best.sent, cause) && whole.player.Renews(step, cause) {
				warnings = append(warnings, fmt.Sprintf("the failure comes without step %d, so step %d has a recorded value that the fresh server never gave out", cause, step))
			}
		}
	}
	return warnings
}

func copyFile(out io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // it was only read
	_, err = io.Copy(out, file)
	return err
}
