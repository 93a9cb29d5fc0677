package timeline

import (
	"maps"
	"slices"

	"mcpg/session/proxy/approval"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
)

// openStep is what a fold keeps of a step that later lines may change. It holds no payload.
type openStep struct {
	ref     stepRef
	place   policy.Place // of the request that notes would be about
	history history
	figures figures
}

// openSteps holds the open steps, and which of them the new lines are about.
type openSteps struct {
	byCall  map[calls.ID]*openStep
	byPlace map[policy.Place]calls.ID
	touched map[calls.ID]bool
	settled []calls.ID // in this advance, and with questions
}

func newOpenSteps() openSteps {
	return openSteps{byCall: map[calls.ID]*openStep{}, byPlace: map[policy.Place]calls.ID{}, touched: map[calls.ID]bool{}}
}

func (o *openSteps) put(id calls.ID, step *openStep) {
	o.byCall[id] = step
	o.byPlace[step.place] = id
}

// take removes a step, and returns it.
func (o *openSteps) take(id calls.ID) *openStep {
	step := o.byCall[id]
	delete(o.byCall, id)
	delete(o.byPlace, step.place)
	return step
}

// touch has a call's step read again, if it is open.
func (o *openSteps) touch(id calls.ID) {
	if o.byCall[id] != nil {
		o.touched[id] = true
	}
}

func (o *openSteps) touchAll() {
	for id := range o.byCall {
		o.touched[id] = true
	}
}

func (o *openSteps) takeTouched() []calls.ID {
	ids := slices.Sorted(maps.Keys(o.touched))
	o.touched = map[calls.ID]bool{}
	return ids
}

func (o *openSteps) takeSettled() []calls.ID {
	ids := o.settled
	o.settled = nil
	return ids
}

// stepOf returns the call that another serves, through any retries, tasks and questions.
func stepOf(call func(calls.ID) calls.Call, id calls.ID) calls.ID {
	for parent := id; parent != 0; parent = call(parent).Parent {
		id = parent
	}
	return id
}

// settled reports whether no later line can change a step.
func (f *sessionFold) settled(read *reading, ruled ruling) bool {
	answer := int(read.final.Response.Frame)
	switch {
	case f.extent.Finished, read.step.ServerExit != nil:
		return true
	case answer == 0, read.final.Outcome.Interim(), read.mayGoOn, read.awaitsClient:
		return false
	case answer > f.extent.Frames:
		return false // the notes before that answer have not been read
	}
	return ruled.approval == nil || ruled.approval.Status != approval.Open
}

// touchedSteps returns the open steps that the lines since an extent may have changed.
func (f *sessionFold) touchedSteps(before recording.Extent) (steps []stepRef) {
	if len(f.open.byCall) == 0 {
		return nil
	}
	if f.extent.Finished != before.Finished || f.extent.Growing != before.Growing {
		f.open.touchAll()
	}
	for _, id := range f.log.EndedBetween(before, f.extent) {
		f.open.touch(stepOf(f.log.Call, id))
	}
	for _, id := range f.open.takeTouched() {
		steps = append(steps, f.open.byCall[id].ref)
	}
	return steps
}
