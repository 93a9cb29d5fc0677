package calls

import (
	"slices"
	"strings"

	"mcpg/target/wire"
)

// Table holds the calls of one log. The zero value is empty and ready; it is
// not safe for concurrent use.
type Table struct {
	calls         []Call
	notifications map[ID][]Ref
	names         map[string]string

	waiting    map[slot]*openCall
	byToken    map[slot]*openCall
	byExchange map[int64][]*openCall
	inFlight   map[string][]*openCall // the newest client calls of each connection
	retries    map[retryKey][]ID
	refused    map[retryKey][]ID // turned away before they ran; the keys have no state
	followed   map[string]ID     // calls that started a task or a subscription, by its subject

	handshake Handshake
}

// Handshake says what a log knows of how its session began.
type Handshake struct {
	Version    string // the revision in use, if any frame tells
	Initialize ID     // the latest that succeeded
	Discover   ID
}

type retryKey struct {
	client     string
	key, state uint64
}

// Len is the number of calls.
func (t *Table) Len() int { return len(t.calls) }

// Call returns a call that the table holds.
func (t *Table) Call(id ID) Call { return t.calls[id-1] }

// Final follows retries and tasks to the call that holds the last word on id.
func (t *Table) Final(id ID) ID {
	for t.calls[id-1].Next != 0 {
		id = t.calls[id-1].Next
	}
	return id
}

// Notifications returns the server's notifications that belong to a call.
func (t *Table) Notifications(id ID) []Ref { return slices.Clip(t.notifications[id]) }

// Handshake returns what is known of the session's start.
func (t *Table) Handshake() Handshake { return t.handshake }

// Add pairs the frame at a position, and returns the call that its first
// message belongs to, if any. Frames must be added in order.
func (t *Table) Add(position int32, digest Digest) ID {
	if t.names == nil {
		t.notifications, t.names = map[ID][]Ref{}, map[string]string{}
		t.waiting, t.byToken = map[slot]*openCall{}, map[slot]*openCall{}
		t.byExchange, t.inFlight = map[int64][]*openCall{}, map[string][]*openCall{}
		t.retries, t.refused, t.followed = map[retryKey][]ID{}, map[retryKey][]ID{}, map[string]ID{}
	}
	frame := &digest.frame
	var first ID
	for item := range digest.messages {
		message, ref := &digest.messages[item], Ref{position, int32(item)}
		var id ID
		switch {
		case frame.Denied():
		case message.kind == wire.Request:
			id = t.request(frame, message, ref)
		case message.kind == wire.Notification:
			id = t.notification(frame, message, ref)
		case message.id != "", message.kind == wire.Response, frame.Truncated:
			id = t.response(frame, message, ref)
		}
		if first == 0 {
			first = id
		}
	}
	if first == 0 && frame.Failed() {
		return t.fail(frame, Ref{Frame: position})
	}
	return first
}

// intern copies a name out of its frame, once, so that the frame can be freed.
func (t *Table) intern(name string) string {
	kept, ok := t.names[name]
	if !ok {
		kept = strings.Clone(name)
		t.names[kept] = kept
	}
	return kept
}

func (t *Table) request(frame *wire.Frame, message *digested, ref Ref) ID {
	id, fromServer := ID(len(t.calls)+1), frame.Direction == wire.Received
	call := Call{
		Method: t.intern(message.method), Subject: t.intern(message.subject), Key: message.key, Request: ref,
		StartMicros: frame.Time.UnixMicro(), FromServer: fromServer, Masked: message.masked,
	}
	switch {
	case fromServer:
		call.Parent = t.during(frame)
	case message.retry:
		call.Parent = t.linkRetry(t.retries, retryKey{frame.Client, message.key, message.state}, id)
	case strings.HasPrefix(call.Method, "tasks/"):
		call.Parent = t.followed["task "+call.Subject]
	case call.Method == "resources/subscribe":
		t.followed["resource "+call.Subject] = id
	}
	if call.IsStep() {
		call.Parent = t.linkResend(retryKey{client: frame.Client, key: message.key}, id, call.StartMicros)
		call.Resent = call.Parent != 0
	}
	t.calls = append(t.calls, call)

	open := &openCall{
		id:      id,
		slot:    slot{strings.Clone(frame.Conn), fromServer, strings.Clone(message.id)},
		token:   strings.Clone(message.token),
		version: t.intern(message.version),
		client:  t.intern(frame.Client),
	}
	open.shadowed, t.waiting[open.slot] = t.waiting[open.slot], open
	if open.token != "" {
		t.byToken[slot{open.slot.conn, fromServer, open.token}] = open
	}
	if fromServer {
		return id
	}
	if frame.HTTP != nil && frame.HTTP.Exchange != 0 {
		open.exchange = frame.HTTP.Exchange
		t.byExchange[open.exchange] = append(t.byExchange[open.exchange], open)
	}
	if call.Method != "subscriptions/listen" {
		const kept = 64 // bounds the work when a server leaves many calls unanswered
		flying := append(t.inFlight[open.slot.conn], open)
		t.inFlight[open.slot.conn] = flying[max(0, len(flying)-kept):]
	}
	return id
}

func (t *Table) notification(frame *wire.Frame, message *digested, ref Ref) ID {
	fromServer := frame.Direction == wire.Received
	var open *openCall
	var id ID
	switch {
	case message.method == "notifications/cancelled":
		if open = t.find(frame, fromServer, message.id); open == nil {
			return 0
		}
		open.cancelled = true
		t.interrupt(open, Cancelled, frame)
		return open.id
	case message.token != "":
		open = t.byToken[slot{frame.Conn, !fromServer, message.token}]
	case !fromServer:
	case message.id != "":
		open = t.find(frame, false, message.id)
	default:
		if id = t.during(frame); id == 0 && message.subject != "" {
			id = t.followed["resource "+message.subject]
		}
	}
	if open != nil {
		id = open.id
	}
	if id != 0 && fromServer {
		t.notifications[id] = append(t.notifications[id], ref)
	}
	return id
}

func (t *Table) response(frame *wire.Frame, message *digested, ref Ref) ID {
	open := t.find(frame, frame.Direction == wire.Sent, message.id)
	if !wire.JSON(message.id).Present() && frame.Direction == wire.Received && !frame.Failed() {
		open = t.alone(frame)
	}
	if open == nil {
		return 0
	}
	t.close(open)
	call := &t.calls[open.id-1]
	call.Response, call.EndMicros = ref, frame.Time.UnixMicro()
	switch {
	case open.cancelled:
		return open.id
	case frame.Origin == wire.OriginProxy:
		call.Outcome = Blocked
	default:
		call.Outcome = message.outcome
	}
	t.noteRefusal(open, frame)
	switch {
	case call.Outcome == InputRequired:
		key := retryKey{open.client, call.Key, message.state}
		t.retries[key] = append(t.retries[key], open.id)
	case call.Outcome == TaskStarted:
		t.followed["task "+message.task] = open.id
		// Progress on a task goes on after the response that started it.
		t.byToken[slot{open.slot.conn, open.slot.fromServer, open.token}] = open
	case call.Parent != 0 && (call.Method == "tasks/result" || call.Method == "tasks/get" && message.settled != Unanswered):
		if started := &t.calls[call.Parent-1]; started.Next == 0 {
			started.Next = open.id
		}
		if call.Method == "tasks/get" {
			call.Outcome = message.settled
		}
	}
	if call.Outcome == OK {
		t.noteHandshake(open, call.Method, message)
	}
	return open.id
}

func (t *Table) noteHandshake(open *openCall, method string, answer *digested) {
	switch method {
	case "initialize":
		t.handshake.Initialize, t.handshake.Version = open.id, t.intern(answer.version)
		return
	case "server/discover":
		t.handshake.Discover = open.id
	}
	if open.version != "" {
		t.handshake.Version = open.version
	}
}

// fail ends the calls of an HTTP exchange that broke or was refused.
func (t *Table) fail(frame *wire.Frame, ref Ref) (first ID) {
	for _, open := range slices.Backward(slices.Clone(t.byExchange[frame.HTTP.Exchange])) {
		first = open.id
		switch {
		case open.cancelled:
		case frame.Direction == wire.Sent:
			t.interrupt(open, Cancelled, frame)
		default:
			t.interrupt(open, TransportError, frame)
			t.calls[open.id-1].Response = ref
			if frame.HTTP.Status != 0 {
				t.close(open)
				t.noteRefusal(open, frame)
			}
		}
	}
	return first
}
