package calls

import (
	"time"

	"mcpg/target/wire"
)

// resendWindow is how long after a refusal an equal request counts as its retry. It allows for a sign-in.
const resendWindow = 5 * time.Minute

// linkRetry joins a retry to the oldest round that waits for it, and returns the first try.
func (t *Table) linkRetry(waiting map[retryKey][]ID, key retryKey, retry ID) ID {
	rounds := waiting[key]
	if len(rounds) == 0 {
		return 0
	}
	waiting[key] = rounds[1:]
	if len(rounds) == 1 {
		delete(waiting, key)
	}
	previous := &t.calls[rounds[0]-1]
	previous.Next = retry
	if previous.Parent != 0 {
		return previous.Parent
	}
	return rounds[0]
}

// noteRefusal keeps a call that was turned away before it ran, for its client to send again.
func (t *Table) noteRefusal(open *Request[openCall], answer *wire.Frame) {
	call := t.Call(open.Value.id)
	if !call.FromServer && IsStepMethod(call.Method) && answer.Provisional() {
		key := retryKey{client: open.client, key: call.Key}
		t.refused[key] = append(t.refused[key], open.Value.id)
	}
}

// linkResend is linkRetry for a request that may repeat one that was lately refused.
func (t *Table) linkResend(key retryKey, retry ID, micros int64) ID {
	for waiting := t.refused[key]; len(waiting) > 0; waiting = waiting[1:] {
		if micros-t.Call(waiting[0]).EndMicros <= resendWindow.Microseconds() {
			t.refused[key] = waiting
			return t.linkRetry(t.refused, key, retry)
		}
	}
	delete(t.refused, key)
	return 0
}
