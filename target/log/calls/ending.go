package calls

import (
	"cmp"

	"mcpg/target/wire"
)

// response ends the call that a message answers, and returns it.
func (t *Table) response(frame *wire.Frame, message *digested, ref Ref) ID {
	open := t.pending.Answered(frame, message.id)
	if open == nil {
		return 0
	}
	id := open.Value.id
	t.close(open)
	t.ended = append(t.ended, id)
	call := &t.calls[id-1]
	call.Response = ref
	call.EndMicros = frame.Time.UnixMicro()
	switch {
	case open.Value.cancelled:
		return id
	case frame.Origin == wire.OriginProxy:
		call.Outcome = Blocked
	default:
		call.Outcome = message.outcome
	}
	t.noteRefusal(open, frame)
	t.noteSequel(open, call, message)
	if call.Outcome == OK {
		t.noteHandshake(open.Value, call.Method, message)
	}
	return id
}

// noteSequel prepares for the requests that follow an interim answer, or ends the task that an answer settles.
func (t *Table) noteSequel(open *Request[openCall], call *Call, answer *digested) {
	id := open.Value.id
	settlesTask := call.Method == "tasks/result" || call.Method == "tasks/get" && answer.settled != Unanswered
	cancelsTask := call.Method == "tasks/cancel" && call.Outcome == OK || call.Method == "tasks/get" && answer.taskCancelled
	switch {
	case call.Outcome == InputRequired:
		key := retryKey{open.client, call.Key, answer.state}
		t.retries[key] = append(t.retries[key], id)
	case call.Outcome == TaskStarted:
		t.followed["task "+answer.task] = id
		// Progress on a task goes on after the response that started it.
		t.byToken[tokenOf(open)] = id
	case call.Parent != 0 && settlesTask:
		starter := &t.calls[call.Parent-1]
		starter.Next = cmp.Or(starter.Next, id)
		if call.Method == "tasks/get" {
			call.Outcome = answer.settled
		}
	case call.Parent != 0 && cancelsTask:
		starter := &t.calls[call.Parent-1]
		// If the task finishes all the same, the poll that tells of it becomes the last word.
		if starter.Outcome == TaskStarted && starter.Next == 0 {
			starter.Outcome = Cancelled
			starter.Response = Ref{}
			starter.EndMicros = call.EndMicros
		}
	}
}

func (t *Table) noteHandshake(open openCall, method string, answer *digested) {
	switch method {
	case "initialize":
		t.handshake.Initialize = open.id
		t.handshake.Version = t.intern(answer.version)
		return
	case "server/discover":
		t.handshake.Discover = open.id
	}
	if open.version != "" {
		t.handshake.Version = open.version
	}
}

// cancel ends the call that a cancellation names, and returns it.
func (t *Table) cancel(frame *wire.Frame, message *digested) ID {
	open := t.pending.Cancelled(frame, message.id)
	if open == nil {
		return 0
	}
	open.Value.cancelled = true
	t.interrupt(open, Cancelled, frame)
	return open.Value.id
}

// fail ends the calls of an HTTP exchange that broke or was refused, and returns the first.
func (t *Table) fail(frame *wire.Frame, ref Ref) (first ID) {
	for open := range t.pending.InExchange(frame) {
		first = cmp.Or(first, open.Value.id)
		switch {
		case open.Value.cancelled:
		case frame.Direction == wire.Sent:
			t.interrupt(open, Cancelled, frame)
		default:
			t.interrupt(open, TransportError, frame)
			t.calls[open.Value.id-1].Response = ref
			if frame.HTTP.Status != 0 {
				t.close(open)
				t.noteRefusal(open, frame)
			}
		}
	}
	return first
}

// interrupt ends a call, but leaves it pending: an answer may still come, late or on a resumed stream.
func (t *Table) interrupt(open *Request[openCall], outcome Outcome, frame *wire.Frame) {
	call := &t.calls[open.Value.id-1]
	call.Outcome = outcome
	call.EndMicros = frame.Time.UnixMicro()
	t.pending.Interrupt(open)
	t.ended = append(t.ended, open.Value.id)
}

// close forgets a call that can get no further answer.
func (t *Table) close(open *Request[openCall]) {
	t.pending.Remove(open)
	token := tokenOf(open)
	if t.byToken[token] == open.Value.id {
		delete(t.byToken, token)
	}
}
