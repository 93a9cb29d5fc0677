package filter

import (
	"time"

	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Origin is what a filter knows of the session that a frame or step is in.
type Origin struct{ Server, Run, Owner string }

// Values returns nil for a field that is not about the session.
func (o Origin) Values(field Field) []string {
	switch field {
	case Server:
		return []string{o.Server}
	case Run:
		return []string{o.Run}
	case Owner:
		return []string{o.Owner}
	default:
		return nil
	}
}

// FrameSubject is a frame of a log. It takes its tool, outcome and duration from
// its call, so a request and its response match alike, and it reads the file
// only for a term that the index cannot answer.
type FrameSubject struct {
	Log      *recording.Log
	Position int
	Origin   Origin
	// Call is the frame's call, if it has one.
	Call calls.Call
	// Decision is that on the frame's step, for whoever knows the timeline to fill in.
	Decision string
	// DecisionOpen says that Decision may yet change.
	DecisionOpen bool
	// Err is set if the frame was needed and could not be read.
	Err error

	frame *wire.Frame
}

// NewFrameSubject returns the frame at a position as a Subject.
func NewFrameSubject(log *recording.Log, origin Origin, position int) *FrameSubject {
	subject := &FrameSubject{Log: log, Position: position, Origin: origin}
	id := log.CallAt(position)
	if id != 0 {
		subject.Call = log.Call(id)
	}
	return subject
}

// Frame reads the frame, once.
func (s *FrameSubject) Frame() wire.Frame {
	if s.frame == nil {
		s.frame = new(wire.Frame)
		*s.frame, s.Err = s.Log.Frame(s.Position)
	}
	return *s.frame
}

// Unsettled reports whether the frame's call is still open, so that a later match may differ.
func (s *FrameSubject) Unsettled() bool {
	return s.Call.Method != "" && s.Call.Outcome == calls.Unanswered
}

// Values implements Subject.
func (s *FrameSubject) Values(field Field) (values []string) {
	switch {
	case field == Server, field == Run, field == Owner:
		return s.Origin.Values(field)
	case field == Dir:
		return []string{string(s.Frame().Direction)}
	case field == Method, field == ID:
		for _, message := range s.Frame().Messages() {
			if field == ID && message.ID != "" {
				values = append(values, message.ID.Text())
			} else if field == Method && message.Method != "" {
				values = append(values, message.Method)
			}
		}
		if field == Method && values == nil && s.Call.Method != "" {
			return []string{s.Call.Method}
		}
	case s.Call.Method == "":
	case field == Tool && s.Call.Subject != "":
		return []string{s.Call.Subject}
	case field == Decision && s.Decision != "":
		return []string{s.Decision}
	case field == Outcome:
		return []string{s.Call.Outcome.String()}
	}
	return values
}

// Duration implements Subject.
func (s *FrameSubject) Duration() time.Duration { return s.Call.Duration() }

// Time implements Subject.
func (s *FrameSubject) Time() time.Time { return s.Frame().Time }

// Text implements Subject.
func (s *FrameSubject) Text() string { return s.Frame().Body }
