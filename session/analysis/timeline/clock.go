package timeline

import (
	"cmp"
	"time"

	"mcpg/target/log/calls"
)

func millisecondsBetween(fromMicros, toMicros int64) *float64 {
	return new(float64(toMicros-fromMicros) / 1000)
}

// setTimes gives a step its start and duration, as far as the log has them. Its outcome must be set.
func (s *Step) setTimes(call, final calls.Call, logIsTimed bool) {
	s.startMicros = call.StartMicros
	// Other tools' captures have the epoch in place of a time that they lack.
	if !logIsTimed || call.StartMicros == 0 {
		if final.EndMicros > call.StartMicros {
			s.DurationMs = millisecondsBetween(call.StartMicros, final.EndMicros)
		}
		return
	}
	s.TimeMs = time.UnixMicro(call.StartMicros).UnixMilli()
	s.endMicros = call.StartMicros
	if s.Outcome != calls.Unanswered.String() && final.EndMicros != 0 {
		s.endMicros = max(final.EndMicros, call.StartMicros)
		s.DurationMs = millisecondsBetween(call.StartMicros, s.endMicros)
	}
}

// clock measures the gaps between steps, which it is given in order.
type clock struct {
	lastEndMicros int64
}

func (c *clock) gapBefore(step *Step) *float64 {
	if step.endMicros == 0 {
		return nil
	}
	gap := millisecondsBetween(cmp.Or(c.lastEndMicros, step.startMicros), step.startMicros)
	c.lastEndMicros = step.endMicros
	return gap
}
