// Package fuzz calls a server's tools with arguments that are made from their schemas, sound and
// unsound, and reports how the server breaks. It tests robustness, and sends nothing that attacks.
package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"mcpg/session"
	"mcpg/session/gate/scenario"
	"mcpg/target"
	"mcpg/target/wire"
)

// MostCalls bounds the calls of one tool.
const MostCalls = 100_000

// Options say what to fuzz.
type Options struct {
	Target  target.Spec
	Session session.Options
	// Tools are those to call. If there are none, all are that may be.
	Tools []string
	Seed  uint64
	// Calls is how many each tool gets, besides those that shrink a finding.
	Calls         int
	IncludeWrites bool
	// Dir is where each finding is written as a scenario. If it is empty, none is.
	Dir string

	// The hooks may be nil.
	OnProgress func(Progress)
	OnTool     func(ToolSummary) // a tool is done
}

// Progress says how far a run has come.
type Progress struct {
	Tool        string
	Done, Total int // calls, of all tools
	// Shrinking is set while a finding is made smaller.
	Shrinking Kind
}

type fuzzer struct {
	options Options
	caller  *caller
	report  Report
	// chosen is how many tools are to be called.
	chosen int
}

// Run fuzzes the tools in turn, each on a fresh server. If it fails midway, the report has what was found until then.
func Run(ctx context.Context, options Options) (Report, error) {
	switch {
	case options.Calls < 1 || options.Calls > MostCalls:
		return Report{}, fmt.Errorf("--calls must be from 1 to %d", MostCalls)
	case options.Target.Kind() == target.Recording:
		return Report{}, errors.New("fuzz needs a live server, as a recording has no answers to new arguments")
	}
	opening := options.Session
	opening.OnWarning = withoutRepeats(opening.OnWarning)
	client, err := scenario.NewClient(ctx, options.Target, opening)
	if err != nil {
		return Report{}, err
	}
	f := &fuzzer{
		options: options,
		caller:  &caller{client: client, answers: answersFrom(opening.Stubs), cancelsLongWork: opening.MaxTime == 0},
		report:  Report{Seed: options.Seed, Skipped: []string{}, Findings: []Finding{}, Tools: []ToolSummary{}},
	}
	err = cmp.Or(f.run(ctx), client.Close())
	f.report.Restarts = f.caller.restarts
	f.report.OK = err == nil && len(f.report.Findings) == 0
	return f.report, err
}

func (f *fuzzer) run(ctx context.Context) error {
	if err := f.caller.client.Connect(ctx); err != nil {
		return err
	}
	tools, err := f.chooseTools(ctx)
	if err != nil {
		return err
	}
	if err := f.makeDir(); err != nil {
		return err
	}
	f.chosen = len(tools)
	for index, tool := range tools {
		err := f.fuzzTool(ctx, tool)
		if errors.Is(err, errNoRestart) && len(f.report.Findings) > 0 {
			// An HTTP server that has crashed stays down, and that is a result.
			for _, left := range tools[index+1:] {
				f.report.NotReached = append(f.report.NotReached, left.Get("name").Str())
			}
			f.report.Warnings = append(f.report.Warnings, "the run ended early, as "+err.Error())
			return nil
		}
		if err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(f.report.Tools, ToolSummary.wasReached) {
		return errors.New("nothing was tested, as no call reached a tool; the call verb shows why")
	}
	return nil
}

func (f *fuzzer) fuzzTool(ctx context.Context, tool wire.JSON) error {
	t := &toolRun{fuzzer: f, tool: tool, root: newRoot(tool), summary: ToolSummary{Tool: tool.Get("name").Str()}}
	err := t.run(ctx)
	t.summary.Findings = len(t.problems)
	f.report.Calls += t.summary.Calls
	f.report.Tools = append(f.report.Tools, t.summary)
	if err == nil && t.warning() != "" {
		f.report.Warnings = append(f.report.Warnings, t.warning())
	}
	if f.options.OnTool != nil {
		f.options.OnTool(t.summary)
	}
	for _, p := range t.problems {
		finding, writeErr := t.finding(p)
		f.report.Findings = append(f.report.Findings, finding)
		err = cmp.Or(writeErr, err)
	}
	return err
}

// chooseTools returns the tools to call, and notes those that are skipped. To have none is an error, as it must not pass.
func (f *fuzzer) chooseTools(ctx context.Context) ([]wire.JSON, error) {
	client := f.caller.client
	listed, err := client.Known(ctx, wire.Tools)
	if err != nil {
		return nil, err
	}
	for _, name := range f.options.Tools {
		definition, err := client.Lookup(ctx, wire.Tools, name)
		switch {
		case err != nil:
			return nil, err
		case definition.Doubt != "":
			return nil, errors.New(definition.Doubt)
		case !f.options.IncludeWrites && wire.EffectOf(definition.Item) != wire.ReadOnly:
			return nil, fmt.Errorf("%s is not marked read-only; --include-writes calls it, with made-up arguments", name)
		}
	}
	var chosen []wire.JSON
	seen := map[string]bool{}
	for _, tool := range listed {
		name := tool.Get("name").Str()
		switch {
		case seen[name] || len(f.options.Tools) > 0 && !slices.Contains(f.options.Tools, name):
		case f.options.IncludeWrites || wire.EffectOf(tool) == wire.ReadOnly:
			chosen = append(chosen, tool)
		default:
			f.report.Skipped = append(f.report.Skipped, name)
		}
		seen[name] = true
	}
	switch {
	case len(listed) == 0:
		return nil, errors.New("there is nothing to fuzz: the server lists no tools")
	case len(chosen) == 0:
		return nil, errors.New("there is nothing to fuzz: no tool is marked read-only; --include-writes calls the others, with made-up arguments")
	}
	return chosen, nil
}

func (f *fuzzer) showProgress(current ToolSummary, shrinking Kind) {
	if f.options.OnProgress != nil {
		done := len(f.report.Tools)*f.options.Calls + current.Calls
		f.options.OnProgress(Progress{Tool: current.Tool, Done: done, Total: f.chosen * f.options.Calls, Shrinking: shrinking})
	}
}

// answersFrom gives every question an answer, so that no tool fails for want of one. Forms are declined unless a stub fills them.
func answersFrom(stubs session.Stubs) scenario.Answers {
	sampled := "ok"
	if stubs.Sampling != nil {
		sampled = *stubs.Sampling
	}
	return scenario.Answers{
		Elicit:   []wire.JSON{cmp.Or(stubs.Elicitation, session.ElicitationResult("decline", ""))},
		Sampling: []wire.JSON{wire.Quote(sampled)},
	}
}

// withoutRepeats passes each warning on once, as every start of a server would give the same.
func withoutRepeats(warn func(string)) func(string) {
	var seen sync.Map
	return func(text string) {
		_, repeated := seen.LoadOrStore(text, true)
		if !repeated && warn != nil {
			warn(text)
		}
	}
}
