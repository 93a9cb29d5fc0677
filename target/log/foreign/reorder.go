package foreign

import (
	"slices"
	"strings"
	"time"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// A reply waits for its request for this long, and behind no more than this.
const (
	longestLead    = time.Second
	mostHeldFrames = 1024
	mostHeldBytes  = 32 << 20
)

// reorderer puts a request before a reply that overtook it, as happens where a
// proxy logs a frame only after forwarding it.
type reorderer struct {
	emit func(wire.Frame) error
	open calls.Pending[struct{}]
	// held starts with a reply that has no request yet.
	held  []heldFrame
	bytes int
}

type requestKey struct {
	conn, id   string
	fromClient bool
}

type heldFrame struct {
	wire.Frame
	awaits []requestKey
}

func (r *reorderer) add(frame wire.Frame) error {
	if err := r.release(func(first heldFrame) bool { return frame.Time.Sub(first.Time) > longestLead }); err != nil {
		return err
	}
	next := heldFrame{Frame: frame}
	place := len(r.held)
	for _, message := range frame.Messages() {
		fromClient := (frame.Direction == wire.Sent) == (message.Kind == wire.Request)
		key := requestKey{frame.Conn, strings.Clone(wire.IDKey(message.ID)), fromClient}
		if message.Kind == wire.Request {
			place = min(place, r.request(&frame, message.Method, key))
		} else if message.ID.Present() && !r.answers(&frame, key) {
			next.awaits = append(next.awaits, key)
		}
	}
	r.held = slices.Insert(r.held, place, next)
	r.bytes += len(frame.Body)
	return r.release(func(heldFrame) bool { return len(r.held) > mostHeldFrames || r.bytes > mostHeldBytes })
}

// answers reports whether a reply's request has been seen, and closes that.
func (r *reorderer) answers(frame *wire.Frame, key requestKey) bool {
	request := r.open.Answered(frame, key.id)
	if request != nil {
		r.open.Remove(request)
	}
	return request != nil
}

// request notes a request, and returns its place among the held frames.
func (r *reorderer) request(frame *wire.Frame, method string, key requestKey) int {
	for place := range r.held {
		awaits := &r.held[place].awaits
		if slices.Contains(*awaits, key) {
			*awaits = slices.DeleteFunc(*awaits, func(other requestKey) bool { return other == key })
			return place
		}
	}
	r.open.Add(frame, method, key.id, struct{}{})
	return len(r.held)
}

// release emits frames up to the first that still waits, and is not given up on.
func (r *reorderer) release(giveUp func(first heldFrame) bool) error {
	for len(r.held) > 0 && (len(r.held[0].awaits) == 0 || giveUp(r.held[0])) {
		if err := r.emit(r.held[0].Frame); err != nil {
			return err
		}
		r.bytes -= len(r.held[0].Body)
		r.held = slices.Delete(r.held, 0, 1)
	}
	return nil
}

func (r *reorderer) flush() error { return r.release(func(heldFrame) bool { return true }) }
