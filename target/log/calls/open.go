package calls

import (
	"slices"

	"mcpg/target/wire"
)

// slot is the scope in which an id or a progress token is unique.
type slot struct {
	conn       string
	fromServer bool
	id         string
}

// openCall is a request that may yet be answered.
type openCall struct {
	id        ID
	slot      slot
	token     string
	version   string
	client    string
	exchange  int64
	cancelled bool
	// shadowed is an earlier call that used the same id and is still unanswered.
	shadowed *openCall
}

// during returns the client's call that a server's frame most likely belongs to.
func (t *Table) during(frame *wire.Frame) ID {
	if frame.HTTP != nil {
		if own := t.byExchange[frame.HTTP.Exchange]; len(own) > 0 {
			return own[0].id
		}
	}
	if flying := t.inFlight[frame.Conn]; len(flying) > 0 {
		return flying[len(flying)-1].id
	}
	return 0
}

// alone returns the only call that an answer without an id can be meant for.
// An ignored probe for the server's era does not count.
func (t *Table) alone(frame *wire.Frame) *openCall {
	flying := t.inFlight[frame.Conn]
	if frame.HTTP != nil && len(t.byExchange[frame.HTTP.Exchange]) > 0 {
		flying = t.byExchange[frame.HTTP.Exchange]
	}
	if len(flying) == 2 && t.Call(flying[0].id).Method == "server/discover" {
		flying = flying[1:]
	}
	if len(flying) != 1 {
		return nil
	}
	return flying[0]
}

// find returns the unanswered call with an id. A client without a session
// answers and cancels in a new HTTP exchange, so its other exchanges count too.
func (t *Table) find(frame *wire.Frame, fromServer bool, id string) *openCall {
	newest := t.waiting[slot{frame.Conn, fromServer, id}]
	if newest != nil && newest.shadowed != nil && frame.HTTP != nil {
		for _, open := range t.byExchange[frame.HTTP.Exchange] {
			if open.slot == newest.slot {
				return open
			}
		}
	}
	if newest != nil || frame.Channel != wire.HTTPRequest {
		return newest
	}
	for at, open := range t.waiting {
		if at.fromServer == fromServer && at.id == id && open.client == frame.Client && (newest == nil || open.id > newest.id) {
			newest = open
		}
	}
	return newest
}

// interrupt ends a call, but leaves it waiting: an answer may still come,
// late or on a resumed stream.
func (t *Table) interrupt(open *openCall, outcome Outcome, frame *wire.Frame) {
	call := &t.calls[open.id-1]
	call.Outcome, call.EndMicros = outcome, frame.Time.UnixMicro()
	remove(t.inFlight, open.slot.conn, open)
}

func (t *Table) close(open *openCall) {
	switch newer := t.waiting[open.slot]; {
	case newer != open:
		for newer.shadowed != open {
			newer = newer.shadowed
		}
		newer.shadowed = open.shadowed
	case open.shadowed != nil:
		t.waiting[open.slot] = open.shadowed
	default:
		delete(t.waiting, open.slot)
	}
	if token := (slot{open.slot.conn, open.slot.fromServer, open.token}); t.byToken[token] == open {
		delete(t.byToken, token)
	}
	remove(t.byExchange, open.exchange, open)
	remove(t.inFlight, open.slot.conn, open)
}

func remove[K comparable](lists map[K][]*openCall, key K, open *openCall) {
	switch at := slices.Index(lists[key], open); {
	case at < 0:
	case len(lists[key]) == 1:
		delete(lists, key)
	default:
		lists[key] = slices.Delete(lists[key], at, at+1)
	}
}
