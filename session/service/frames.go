package service

import (
	"context"
	"iter"

	"mcpg/session/analysis/filter"
	"mcpg/target/wire"
)

// Frames yields the frames numbered above after that match terms, up to the
// log's present end. An error is the last thing yielded.
func (t *Target) Frames(ctx context.Context, terms filter.Filter, after int64) iter.Seq2[wire.Frame, error] {
	return func(yield func(wire.Frame, error) bool) {
		subjectAt, _ := t.frameSubjects(terms)
		for position, end := t.log.PositionAfter(after), t.log.Len(); position <= end; position++ {
			if err := ctx.Err(); err != nil {
				yield(wire.Frame{}, err)
				return
			}
			subject := subjectAt(position)
			if !terms.Match(subject) && subject.Err == nil {
				continue
			}
			frame := subject.Frame()
			if !yield(frame, subject.Err) || subject.Err != nil {
				return
			}
		}
	}
}
