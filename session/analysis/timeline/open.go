package timeline

import (
	"context"
	"slices"

	"mcpg/session/proxy/approval"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
)

// openStep is what a fold keeps of a step that later lines may change. It holds no payload.
type openStep struct {
	id      calls.ID
	conn    string
	history history
	figures figures

	// These are as the step was last visited with.
	progress progress
	ruling   ruling
	exit     *exitNote
}

// progress is how far a step's frames have come. It changes whenever one is added.
type progress struct {
	final              calls.Call
	questions, answers int
}

func (f *Fold) progressOf(id calls.ID) progress {
	now := progress{final: f.log.Final(id), questions: len(f.questions[id])}
	for _, question := range f.questions[id] {
		if f.log.Call(question).Outcome != calls.Unanswered {
			now.answers++
		}
	}
	return now
}

// settled reports whether no later line can change a step.
func (f *Fold) settled(read *reading) bool {
	step := read.step
	answer := int(read.progress.final.Response.Frame)
	switch {
	case f.extent.Finished, step.ServerExit != nil:
		return true
	case answer == 0, read.progress.final.Outcome.Interim(), read.mayGoOn:
		return false
	case answer > f.extent.Frames:
		return false // the notes before that answer have not been read
	case read.progress.answers < read.progress.questions:
		return false
	}
	return step.Approval == nil || step.Approval.Status != approval.Open
}

// changed reports whether an open step would read differently from when it was last visited.
func (f *Fold) changed(open *openStep, before recording.Extent) bool {
	return f.extent.Finished != before.Finished ||
		f.extent.Growing != before.Growing ||
		int(open.progress.final.Response.Frame) > before.Frames ||
		f.progressOf(open.id) != open.progress ||
		f.rulings.at(f.placeOf(open.id)) != open.ruling ||
		f.exits[open.conn] != open.exit
}

func (f *Fold) revisitOpenSteps(ctx context.Context, before recording.Extent, visit func(*Step) error) error {
	var places []int // in f.open
	var ids []calls.ID
	for place, open := range f.open {
		if f.changed(open, before) {
			places = append(places, place)
			ids = append(ids, open.id)
		}
	}
	for read, err := range readAhead(ctx, f.log, ids, f.read) {
		if err != nil {
			return err
		}
		place := places[0]
		places = places[1:]
		read.step.Revised = true
		f.open[place], err = f.complete(read, f.open[place].history)
		if err != nil {
			return err
		}
		if err := visit(read.step); err != nil {
			return err
		}
	}
	f.open = slices.DeleteFunc(f.open, func(open *openStep) bool { return open == nil })
	return nil
}
