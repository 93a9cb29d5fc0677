package timeline

import (
	"cmp"
	"context"
	"iter"

	"mcpg/target/log/recording"
)

// readAhead yields what read makes of each step, in order. Groups of steps are read on every core.
func readAhead[T any](ctx context.Context, run Run, steps []stepRef, read func(stepRef) (T, error)) iter.Seq2[T, error] {
	type outcome struct {
		value T
		err   error
	}
	readGroup := func(group []stepRef) []outcome {
		outcomes := make([]outcome, len(group))
		for i, step := range group {
			outcomes[i].value, outcomes[i].err = read(step)
		}
		return outcomes
	}
	return func(yield func(T, error) bool) {
		if run.masksAsItReads() {
			for _, step := range steps {
				value, err := read(step)
				if !yield(value, cmp.Or(err, ctx.Err())) {
					return
				}
			}
			return
		}
		for outcomes := range recording.Ahead(groupsOf(steps), readGroup) {
			for _, outcome := range outcomes {
				if !yield(outcome.value, cmp.Or(outcome.err, ctx.Err())) {
					return
				}
			}
		}
	}
}

// groupsOf cuts steps into groups that are each worth a goroutine.
func groupsOf(steps []stepRef) iter.Seq[[]stepRef] {
	const groupBytes = 256 << 10
	return func(yield func([]stepRef) bool) {
		var start, bytes int
		var last [2]int32 // the previous step's frames: the steps of a batch share theirs
		for i, step := range steps {
			log := step.session.log
			frames := [2]int32{log.Call(step.call).Request.Frame, log.Final(step.call).Response.Frame}
			for side, frame := range frames {
				if frame != 0 && frame != last[side] {
					bytes += log.LineBytes(int(frame))
				}
			}
			last = frames
			if bytes < groupBytes && i < len(steps)-1 {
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
