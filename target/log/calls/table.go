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

	pending  Pending[openCall]
	byToken  map[scopedID]ID   // by progress token
	retries  map[retryKey][]ID // answered with input_required, and waiting for their retry
	refused  map[retryKey][]ID // turned away before they ran; the keys have no state
	followed map[string]ID     // calls that started a task or a subscription, by its subject

	handshake Handshake
	ended     []ID // by the last frame
}

// openCall is what pairing keeps of a call until it is answered.
type openCall struct {
	id        ID
	token     string // for progress
	version   string // the revision that the request names
	cancelled bool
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

// Ended returns the calls that the last frame answered, cancelled or broke off. It is good until the next Add.
func (t *Table) Ended() []ID { return t.ended }

// Add pairs the frame at a position, and returns the call that its first
// message belongs to, if any. Frames must be added in order.
func (t *Table) Add(position int32, digest Digest) ID {
	if t.names == nil {
		t.makeMaps()
	}
	t.ended = t.ended[:0]
	frame := &digest.frame
	var first ID
	for item := range digest.messages {
		message := &digest.messages[item]
		ref := Ref{position, int32(item)}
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

func (t *Table) makeMaps() {
	t.notifications = map[ID][]Ref{}
	t.names = map[string]string{}
	t.byToken = map[scopedID]ID{}
	t.retries = map[retryKey][]ID{}
	t.refused = map[retryKey][]ID{}
	t.followed = map[string]ID{}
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
	id := ID(len(t.calls) + 1)
	fromServer := frame.Direction == wire.Received
	call := Call{
		Method: t.intern(message.method), Subject: t.intern(message.subject), Key: message.key, Request: ref,
		StartMicros: frame.Time.UnixMicro(), FromServer: fromServer, Masked: message.masked,
	}
	switch {
	case fromServer:
		call.Parent = idOf(t.pending.During(frame))
	case strings.HasPrefix(call.Method, "tasks/"): // tasks/update has inputResponses too, and is no retry
		call.Parent = t.followed["task "+call.Subject]
	case message.retry:
		call.Parent = t.linkRetry(t.retries, retryKey{frame.Client, message.key, message.state}, id)
	case call.Method == "resources/subscribe":
		t.followed["resource "+call.Subject] = id
	}
	if call.IsStep() {
		call.Parent = t.linkResend(retryKey{client: frame.Client, key: message.key}, id, call.StartMicros)
		call.Resent = call.Parent != 0
	}
	t.calls = append(t.calls, call)

	open := t.pending.Add(frame, call.Method, message.id, openCall{
		id: id, token: strings.Clone(message.token), version: t.intern(message.version),
	})
	if message.token != "" {
		t.byToken[tokenOf(open)] = id
	}
	return id
}

func tokenOf(open *Request[openCall]) scopedID {
	return scopedID{open.conn, open.fromServer, open.Value.token}
}

func idOf(open *Request[openCall]) ID {
	if open == nil {
		return 0
	}
	return open.Value.id
}

func (t *Table) notification(frame *wire.Frame, message *digested, ref Ref) ID {
	fromServer := frame.Direction == wire.Received
	var id ID
	switch {
	case message.method == "notifications/cancelled":
		return t.cancel(frame, message)
	case message.token != "":
		id = t.byToken[scopedID{frame.Conn, !fromServer, message.token}]
	case !fromServer:
	case message.id != "":
		id = idOf(t.pending.OfClient(frame, message.id))
	default:
		id = idOf(t.pending.During(frame))
		if id == 0 && message.subject != "" {
			id = t.followed["resource "+message.subject]
		}
	}
	if id != 0 && fromServer {
		t.notifications[id] = append(t.notifications[id], ref)
	}
	return id
}
