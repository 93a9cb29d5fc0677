package export

import (
	"context"

	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/target/log/calls"
)

// walk visits the steps that match, and returns the summary of all.
func walk(ctx context.Context, run timeline.Run, options Options, reading timeline.Options, visit func(*timeline.Step) error) (timeline.Summary, error) {
	isKept := func(step *timeline.Step) bool { return options.Filter.Match(step) }
	if options.WithCauses {
		kept, _, err := withCauses(ctx, run, isKept)
		if err != nil {
			return timeline.Summary{}, err
		}
		isKept = func(step *timeline.Step) bool { return kept[step.Step] }
	}
	matches := 0
	summary, err := timeline.WalkRun(ctx, run, reading, func(step *timeline.Step) error {
		if !isKept(step) {
			return nil
		}
		matches++
		return visit(step)
	})
	if err == nil {
		options.tellIfNone(matches)
	}
	return summary, err
}

func (o Options) tellIfNone(matches int) {
	if matches == 0 && !o.Filter.Empty() && o.OnNoMatch != nil {
		o.OnNoMatch()
	}
}

// chosenStep is a step that matches, for the formats that copy frames.
type chosenStep struct {
	number, session int
	call            calls.ID
	exit            *timeline.ServerExit
}

// chooseSteps returns the steps that match. It reads the frames only if the index cannot tell.
func chooseSteps(ctx context.Context, run timeline.Run, options Options) ([]chosenStep, error) {
	chosen, ok := chooseByIndex(run, options.Filter)
	if ok && !options.WithCauses {
		options.tellIfNone(len(chosen))
		return chosen, nil
	}
	chosen = nil
	_, err := walk(ctx, run, options, timeline.Options{WithoutLinks: true}, func(step *timeline.Step) error {
		chosen = append(chosen, chosenStep{number: step.Step, session: step.Session, call: step.Call, exit: step.ServerExit})
		return nil
	})
	return chosen, err
}

// chooseByIndex reports false for several sessions, if the filter looks at text or decisions, or if a
// step that matches has no answer, as only the timeline knows whether its server died.
func chooseByIndex(run timeline.Run, terms filter.Filter) (chosen []chosenStep, ok bool) {
	origin, err := run[0].Origin()
	if err != nil || len(run) > 1 || terms.Uses("") || terms.Uses(filter.Decision) {
		return nil, false
	}
	log := run[0].Log
	number := 0
	count := log.CallCount()
	for id := calls.ID(1); id <= count; id++ {
		call := log.Call(id)
		if !call.IsStep() {
			continue
		}
		number++
		final := log.Final(id)
		step := timeline.Step{Step: number, Method: call.Method, Tool: call.Subject, Outcome: final.Outcome.String()}
		step.SetSession(0, run[0].ID, origin)
		unanswered := final.Outcome == calls.Unanswered || final.Outcome.Interim()
		if unanswered {
			step.Outcome = calls.Unanswered.String()
		} else if final.EndMicros > call.StartMicros {
			step.DurationMs = new(float64(final.EndMicros-call.StartMicros) / 1000)
		}
		if !terms.Match(&step) {
			continue
		}
		if unanswered {
			return nil, false
		}
		chosen = append(chosen, chosenStep{number: number, call: id})
	}
	return chosen, true
}
