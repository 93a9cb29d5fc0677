package policy

import (
	"strconv"
	"strings"

	"mcpg/target/wire"
)

// NoteKind is the kind of the notes that hold decisions.
const NoteKind = "decision"

// The verdicts on a step.
const (
	Allowed = "allowed"
	Flagged = "flagged"
	Blocked = "blocked"
)

// Verdict is how a decision shows on its step. A call that is held counts as
// flagged until someone denies it.
func (d Decision) Verdict() string {
	switch d.Action {
	case Allow:
		return Allowed
	case Block:
		return Blocked
	default:
		return Flagged
	}
}

// Place is where a request stands in a recording: its frame's seq, and its index in a batch.
type Place struct {
	Frame int64 `json:"frame"`
	Item  int   `json:"item,omitempty"`
}

// PlaceOf reads the place that a note is about.
func PlaceOf(note wire.JSON) Place {
	return Place{note.Get("frame").Int(), int(note.Get("item").Int())}
}

// Note returns the line that records the decision on a request. The request
// waits for it, and encoding/json would be much of that wait.
func (d Decision) Note(at Place, timeMs int64) wire.JSON {
	line := make([]byte, 0, 192)
	line = strconv.AppendInt(append(line, `{"note":"`+NoteKind+`","ts_ms":`...), timeMs, 10)
	line = strconv.AppendInt(append(line, `,"frame":`...), at.Frame, 10)
	if at.Item != 0 {
		line = strconv.AppendInt(append(line, `,"item":`...), int64(at.Item), 10)
	}
	for _, field := range [...][2]string{{`,"decision":`, d.Verdict()}, {`,"action":`, string(d.Action)}, {`,"rule":`, d.Rule}, {`,"reason":`, d.Reason}} {
		if field[1] != "" {
			line = wire.AppendQuoted(append(line, field[0]...), strings.ToValidUTF8(field[1], "\uFFFD"))
		}
	}
	return wire.JSON(append(line, '}'))
}

// ParseNote reads a decision back.
func ParseNote(note wire.JSON) Decision {
	return Decision{Action(note.Get("action").Str()), note.Get("rule").Str(), note.Get("reason").Str()}
}
