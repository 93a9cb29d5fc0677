package policy

import "mcpg/target/wire"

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

// Note returns the line that records the decision on a request.
func (d Decision) Note(at Place, timeMs int64) wire.JSON {
	return wire.Marshal(struct {
		Note   string `json:"note"`
		TimeMs int64  `json:"ts_ms"`
		Place
		Verdict string `json:"decision"`
		Decision
	}{NoteKind, timeMs, at, d.Verdict(), d})
}

// ParseNote reads a decision back.
func ParseNote(note wire.JSON) Decision {
	return Decision{Action(note.Get("action").Str()), note.Get("rule").Str(), note.Get("reason").Str()}
}
