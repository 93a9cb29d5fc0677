package timeline

import (
	"slices"
	"strings"
	"time"

	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// history is what follows for a step from all that came before its request. It
// is worked out once, in order, and kept for as long as the step is open.
type history struct {
	number          int
	numberInSession int
	gapMs           *float64
	uses            []Use
	tool            *definition // as last listed; nil if it never was
	unlisted        bool
	repeats         int              // equal calls within loopWindow, this one included
	trial           *policy.Decision // of the policy on trial
}

// historyOf takes in the next new step.
func (f *sessionFold) historyOf(read *reading) (history, error) {
	step, call := read.step, read.call
	if err := f.readListsBefore(call.Request.Frame); err != nil {
		return history{}, err
	}
	f.steps++
	known := history{
		numberInSession: f.steps,
		number:          f.summary.begin(step),
		gapMs:           f.clock.gapBefore(step),
		uses:            f.links.usesOf(read.arguments, f.momentOf(call.Request.Frame, call.StartMicros), f.summary.serverKey(step.Server)),
	}
	if step.TimeMs != 0 {
		known.repeats = f.repeats.add(step.Client, call)
	}
	if step.Method != "tools/call" {
		return known, nil
	}
	known.tool = f.catalog.tools[step.Tool]
	if f.judge != nil {
		asked := policy.Call{
			Client: step.Client, Tool: step.Tool, Arguments: step.Arguments, Time: time.UnixMicro(call.StartMicros),
			Server: f.judged.Server(), History: f.earlier, Session: f.judged,
			Place: policy.Place{Frame: f.log.Seq(int(call.Request.Frame)), Item: int(call.Request.Item)},
		}
		known.trial = new(f.judge.Decide(asked))
	}
	if step.Tool == "" {
		return known, nil
	}
	var err error
	known.unlisted, err = f.unlisted(step.Tool, call.Request.Frame)
	return known, err
}

// complete adds to a step all that its own frames do not say, and counts it.
// If the step is still open, it keeps what is needed to complete it again.
func (f *sessionFold) complete(read *reading, known history) error {
	step := read.step
	step.Step = known.number
	step.InSession = known.numberInSession
	step.GapMs = known.gapMs
	step.Uses = known.uses
	step.Effect = effectOf(step, known.tool)

	place := f.placeOf(step.Call)
	ruled := f.rulings.at(place)
	if f.judge == nil {
		step.applyRuling(ruled, f.extent.Growing)
	} else {
		step.applyTrial(ruled, known.trial, f.extent.Growing)
	}
	exit := f.exits[read.conn]
	if step.Outcome == calls.Unanswered.String() && read.overStdio && exit.follows(read.final) {
		var err error
		step.ServerExit, err = exit.withStderr(f.log)
		if err != nil {
			return err
		}
	}
	step.raiseFindings(known, read.hidden, f.extent.Finished)

	answer := f.momentOf(read.final.Response.Frame, read.final.EndMicros)
	f.links.record(read.sightings, answer, step.Step, f.sourceOf(read.call))
	if f.past != nil && read.final.Outcome != calls.Blocked {
		f.past.add(step, answer)
	}

	step.Open = !f.settled(read, ruled)
	if !step.Open {
		f.rulings.forget(place)
		f.summary.addSettled(step)
		if step.asked != nil {
			f.open.settled = append(f.open.settled, step.Call)
		}
		return nil
	}
	// The copies let go of the request's frame.
	known.uses = slices.Clone(known.uses)
	for i := range known.uses {
		known.uses[i].Value = strings.Clone(known.uses[i].Value)
	}
	f.open.put(step.Call, &openStep{ref: read.ref, place: place, history: known, figures: f.summary.figuresOf(step)})
	return nil
}

// sourceOf names a call's results for links. Only flows name the tool, and a single session has none.
func (f *sessionFold) sourceOf(call calls.Call) source {
	if !f.summary.merged {
		return source{}
	}
	return source{server: f.origin.Server, tool: call.Subject}
}

func effectOf(step *Step, tool *definition) wire.Effect {
	switch {
	case step.Method != "tools/call":
		return wire.ReadOnly
	case tool == nil:
		return wire.Unstated
	}
	return tool.effect
}

// placeOf returns the request whose ruling counts for a step. A request that is
// sent again is judged again, so it is the last of those.
func (f *sessionFold) placeOf(id calls.ID) policy.Place {
	var request calls.Ref
	for try := range tries(f.log, id) {
		if request.Frame == 0 || try.Resent {
			request = try.Request
		}
	}
	return policy.Place{Frame: f.log.Seq(int(request.Frame)), Item: int(request.Item)}
}
