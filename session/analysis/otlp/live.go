package otlp

import (
	"mcpg/session/analysis/timeline"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Watch returns the hooks that send the steps of a recording with this header.
// They never wait for the collector.
func (s *Sender) Watch(header recording.Header) recording.Hooks {
	tracer := Tracer{Header: header, Payloads: s.payloads}
	resource := tracer.Resource()
	stream := tracer.stream(func(span wire.JSON) { s.add(resource, span) })
	return recording.Hooks{Frame: stream.Frame, Note: stream.Note, Closed: stream.Close}
}

// stream returns a stream of steps that hands emit the span of each as it ends.
func (t Tracer) stream(emit func(span wire.JSON)) *timeline.Stream {
	return timeline.NewStream(func(start timeline.Start) timeline.Ender {
		draft := t.Begin(start.Number, start.Call, start.Request, start.Version)
		return func(step *timeline.Step, endMicros int64) { emit(draft.End(step, endMicros)) }
	})
}
