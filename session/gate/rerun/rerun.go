// Package rerun makes a recording into a regression test: it sends the recorded
// calls to a server again, and compares the answers.
package rerun

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"mcpg/redact"
	"mcpg/session"
	"mcpg/session/analysis/timeline"
	"mcpg/target/base/fault"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

// Options adjust a rerun.
type Options struct {
	// Ignore has the paths whose differences do not count.
	Ignore []string
	// IncludeWrites also sends calls of tools that are not read-only.
	IncludeWrites bool
}

// Outcome is what came of one recorded call.
type Outcome string

// The outcomes.
const (
	Same      Outcome = "same"
	Different Outcome = "different"
	Skipped   Outcome = "skipped"
)

// Report is the verdict on a run. One that compared nothing is not OK.
type Report struct {
	OK        bool   `json:"ok"`
	Same      int    `json:"same"`
	Different int    `json:"different"`
	Skipped   int    `json:"skipped"`
	Calls     []Call `json:"calls"`
}

// Call is the verdict on one step of the recording.
type Call struct {
	Step    int     `json:"step"`
	Method  string  `json:"method"`
	Tool    string  `json:"tool"` // or prompt, or resource
	Outcome Outcome `json:"outcome"`
	// Reason says why the call was skipped, or why it has no answer to compare.
	Reason      string       `json:"reason,omitempty"`
	Differences []Difference `json:"differences,omitempty"`
	// Notes tell of values from earlier results that were, or could not be, renewed, and of a replay's caveats.
	Notes []string `json:"notes,omitempty"`
}

// Test is a recording made ready to run, once.
type Test struct {
	log     *recording.Log
	options Options
	ignore  wire.PathPatterns
	roots   []session.Root

	// sources holds, for each step whose result later ones use, those uses.
	sources map[int][]timeline.Use
	fresh   map[string]string // what each such value is in this run
	renew   *strings.Replacer

	mu        sync.Mutex
	questions []timeline.Question // of the call under way, not yet asked again
}

// Prepare reads a recording, and finds which values its calls hand on.
func Prepare(ctx context.Context, log *recording.Log, options Options) (*Test, error) {
	t := &Test{log: log, options: options, sources: map[int][]timeline.Use{}, fresh: map[string]string{}, renew: strings.NewReplacer()}
	for _, text := range options.Ignore {
		ignored, err := parsePattern(text)
		if err != nil {
			return nil, err
		}
		t.ignore = append(t.ignore, ignored)
	}
	if err := log.Index(ctx); err != nil {
		return nil, err
	}
	_, err := timeline.Walk(ctx, log, timeline.Options{}, func(step *timeline.Step) error {
		for _, use := range wholeUses(step) {
			use.To, use.Value = "", strings.Clone(use.Value)
			if !slices.Contains(t.sources[use.Step], use) {
				t.sources[use.Step] = append(t.sources[use.Step], use)
			}
		}
		for _, question := range step.Questions {
			t.learnRoots(question.Answer)
		}
		return nil
	})
	// In the older era a server asks for roots at the start, outside any step.
	for id := calls.ID(1); id <= log.CallCount() && err == nil; id++ {
		if call := log.Call(id); call.FromServer && call.Method == wire.Roots {
			var ending recording.Ending
			ending, err = log.Ending(id)
			t.learnRoots(ending.Result)
		}
	}
	return t, err
}

func (t *Test) learnRoots(answer wire.JSON) {
	if t.roots == nil {
		for root := range answer.Get("roots").Elements() {
			t.roots = append(t.roots, session.Root{URI: root.Get("uri").Str(), Name: root.Get("name").Str()})
		}
	}
}

// Answering makes a session answer the server's questions as they were answered then. Stubs come first.
func (t *Test) Answering(options *session.Options) {
	options.Ask = t.answer
	if len(options.Stubs.Roots) == 0 {
		options.Stubs.Roots = t.roots
	}
}

func (t *Test) answer(_ context.Context, asked wire.Question) (wire.JSON, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	at := slices.IndexFunc(t.questions, func(then timeline.Question) bool {
		return then.Method == asked.Method && then.Params.With("_meta", "").Equal(asked.Params.With("_meta", ""))
	})
	if at < 0 {
		at = slices.IndexFunc(t.questions, func(then timeline.Question) bool { return then.Method == asked.Method })
	}
	if at < 0 {
		return "", session.ErrNobodyToAsk
	}
	answer := t.questions[at].Answer
	t.questions = slices.Delete(t.questions, at, at+1)
	if answer == "" {
		return "", &wire.RPCError{Code: wire.CodeInternalError, Message: "the recorded client gave no answer to this"}
	}
	return answer, nil
}

// Run sends the calls in order, on a session that was opened with Answering.
func (t *Test) Run(ctx context.Context, s *session.Session) (Report, error) {
	report := Report{Calls: []Call{}}
	_, err := timeline.Walk(ctx, t.log, timeline.Options{}, func(step *timeline.Step) error {
		call, err := t.run(ctx, s, step)
		report.Calls = append(report.Calls, call)
		return err
	})
	for _, call := range report.Calls {
		*map[Outcome]*int{Same: &report.Same, Different: &report.Different, Skipped: &report.Skipped}[call.Outcome]++
	}
	report.OK = report.Same > 0 && report.Different == 0
	return report, err
}

func unrepeatable(step *timeline.Step) string {
	switch {
	case step.Stopped():
		return "a policy blocked or denied it"
	case redact.IsMasked(string(step.Arguments)) || redact.IsMasked(step.Tool):
		return "an argument was redacted"
	case slices.ContainsFunc(step.Questions, func(q timeline.Question) bool { return redact.IsMasked(string(q.Answer)) }):
		return "the answer to one of its questions was redacted"
	case !step.Whole || step.Outcome == calls.TransportError.String() || step.Outcome == calls.Cancelled.String() || step.Result == "" && step.Error == "":
		return "the recording has no whole answer to compare with (" + step.Outcome + ")"
	}
	return ""
}

func (t *Test) run(ctx context.Context, s *session.Session, step *timeline.Step) (Call, error) {
	call := Call{Step: step.Step, Method: step.Method, Tool: step.Tool, Outcome: Skipped, Reason: unrepeatable(step)}
	if status, err := refusedWith(t.log, step); err != nil {
		return call, err
	} else if status != 0 {
		call.Reason = fmt.Sprintf("it was refused with HTTP %d when recorded, and not tried again", status)
	}
	if call.Reason != "" {
		return call, nil
	}
	// A call may have ended the server, which should not fail those after it.
	if err := s.Connect(ctx); err != nil {
		return call, err
	}
	if step.Method == "tools/call" && !t.options.IncludeWrites {
		if readOnly, err := isReadOnly(ctx, s, step); err != nil || !readOnly {
			call.Reason = "the tool is not marked read-only; --include-writes sends it"
			return call, err
		}
	}
	for _, use := range wholeUses(step) {
		if value, ok := t.fresh[use.Value]; !ok {
			call.Notes = append(call.Notes, fmt.Sprintf("%s keeps its recorded value, as step %d gave no new one", use.To, use.Step))
		} else if value != use.Value {
			call.Notes = append(call.Notes, fmt.Sprintf("%s is %s, from step %d", use.To, s.Redact(wire.Quote(value)), use.Step))
		}
	}
	// Against another recording, an answer may come with a caveat.
	noteCaveat := func(caveat replay.Caveat) { call.Notes = append(call.Notes, caveat.Message) }
	result, err := t.send(replay.WithCaveatListener(ctx, noteCaveat), s, step)
	var failure wire.JSON
	switch refusal, refused := errors.AsType[*wire.RPCError](err); {
	case ctx.Err() != nil, fault.Is(err, fault.AuthRequired):
		return call, cmp.Or(ctx.Err(), err)
	case refused:
		failure = wire.Marshal(refusal)
	case err != nil:
		if call.Outcome, call.Reason = Different, err.Error(); fault.Is(err, fault.Unreachable) {
			s.Disconnect()
		}
		return call, nil
	}
	c := comparison{ignore: t.ignore, renew: t.renew}
	c.compare(nil, substance(step.Result, step.Error), s.Redact(substance(result, failure)))
	if call.Outcome, call.Differences = Same, c.found; len(c.found) > 0 {
		call.Outcome = Different
	}
	t.carry(step, result)
	return call, nil
}

// isReadOnly goes by what the server says now. Of a tool that has gone it asks
// the recording, so that the loss shows as a difference.
func isReadOnly(ctx context.Context, s *session.Session, step *timeline.Step) (bool, error) {
	var tools []wire.JSON
	if slices.Contains(s.Offered(), wire.Tools) {
		var err error
		if tools, err = s.Known(ctx, wire.Tools); err != nil {
			return false, fmt.Errorf("cannot tell which tools are read-only: %w", err)
		}
	}
	for _, tool := range tools {
		if tool.Get("name").Str() == step.Tool {
			return wire.EffectOf(tool) == wire.ReadOnly, nil
		}
	}
	return step.Effect == wire.ReadOnly, nil
}

func (t *Test) send(ctx context.Context, s *session.Session, step *timeline.Step) (wire.JSON, error) {
	t.mu.Lock()
	t.questions = slices.Clone(step.Questions)
	t.mu.Unlock()
	subject, arguments := t.renewedRequest(step)
	invocation := session.Invocation{Name: subject, Arguments: arguments}
	switch step.Method {
	case "tools/call":
		return s.CallTool(ctx, invocation)
	case "prompts/get":
		return s.GetPrompt(ctx, invocation)
	}
	return s.Read(ctx, subject, nil)
}

// renewedRequest returns a step's tool, prompt or URI and its arguments, with this run's values.
func (t *Test) renewedRequest(step *timeline.Step) (subject string, arguments wire.JSON) {
	if step.Method == "resources/read" {
		return cmp.Or(t.fresh[step.Tool], t.renew.Replace(step.Tool)), ""
	}
	return step.Tool, renewed(step.Arguments, t.fresh)
}

// carry notes the new values of those in a step's result that later steps use.
func (t *Test) carry(step *timeline.Step, result wire.JSON) {
	changed := false
	for _, use := range t.sources[step.Step] {
		if value, ok := counterpart(step.Result, result, use.From, use.Value); ok && !result.Get("isError").Bool() {
			t.fresh[use.Value], changed = strings.Clone(value), changed || value != use.Value
		}
	}
	if !changed {
		return
	}
	var pairs []string
	// The longest first, as one value may begin with another.
	for _, old := range slices.SortedFunc(maps.Keys(t.fresh), func(a, b string) int { return len(b) - len(a) }) {
		pairs = append(pairs, old, t.fresh[old])
	}
	t.renew = strings.NewReplacer(pairs...)
}
