package timeline

import (
	"cmp"
	"context"
	"iter"

	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
)

// readAhead yields what read makes of each step, in order. Runs of steps are read on every core.
func readAhead[T any](ctx context.Context, log *recording.Log, steps []calls.ID, read func(calls.ID) (T, error)) iter.Seq2[T, error] {
	type outcome struct {
		value T
		err   error
	}
	readRun := func(run []calls.ID) []outcome {
		outcomes := make([]outcome, len(run))
		for i, id := range run {
			outcomes[i].value, outcomes[i].err = read(id)
		}
		return outcomes
	}
	return func(yield func(T, error) bool) {
		if log.MasksAsItReads() {
			for _, id := range steps {
				value, err := read(id)
				if !yield(value, cmp.Or(err, ctx.Err())) {
					return
				}
			}
			return
		}
		for outcomes := range recording.Ahead(runsOf(log, steps), readRun) {
			for _, outcome := range outcomes {
				if !yield(outcome.value, cmp.Or(outcome.err, ctx.Err())) {
					return
				}
			}
		}
	}
}

// runsOf cuts steps into runs that are each worth a goroutine.
func runsOf(log *recording.Log, steps []calls.ID) iter.Seq[[]calls.ID] {
	const runBytes = 256 << 10
	return func(yield func([]calls.ID) bool) {
		var start, bytes int
		var last [2]int32 // the previous step's frames: the steps of a batch share theirs
		for i, id := range steps {
			frames := [2]int32{log.Call(id).Request.Frame, log.Final(id).Response.Frame}
			for side, frame := range frames {
				if frame != 0 && frame != last[side] {
					bytes += log.LineBytes(int(frame))
				}
			}
			last = frames
			if bytes < runBytes && i < len(steps)-1 {
				continue
			}
			if !yield(steps[start : i+1]) {
				return
			}
			start = i + 1
			bytes = 0
		}
	}
}
