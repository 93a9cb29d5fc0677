package remote

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// defaultRetry is the wait before reconnecting to a server that names none.
const defaultRetry = 500 * time.Millisecond

// get opens an event stream, resuming after lastID if there is one.
func (t *Target) get(ctx context.Context, lastID string) (*exchange, error) {
	header := http.Header{"Accept": {"text/event-stream"}}
	if lastID != "" {
		header.Set("Last-Event-ID", lastID)
	}
	x, err := t.start(t.current().within(ctx, header), http.MethodGet, t.endpoint.URL, header, "")
	if err != nil {
		return nil, err
	}
	if !x.ok() || !IsEventStream(x.response.Header) {
		return nil, x.refusal()
	}
	x.putHead()
	return x, nil
}

// passing reports whether a failure to open a stream may be gone at the next try.
func passing(err error) bool {
	refusal, ok := errors.AsType[*wire.StatusError](err)
	return fault.Is(err, fault.Unreachable) ||
		ok && (refusal.Status == http.StatusTooManyRequests || refusal.Status >= 500 && refusal.Status != http.StatusNotImplemented)
}

func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(length):
		return true
	}
}

// streamAnswer reads a request's event stream up to its response. In the older
// era a server may end the stream early, and the rest is then fetched by GET.
func (t *Target) streamAnswer(ctx context.Context, first *exchange, request wire.Message) error {
	const mostFailures = 3
	var position wire.EventSplitter
	var tooLarge error
	done := func(frame wire.Frame) bool {
		if frame.Truncated {
			tooLarge = frame.Unreadable(wire.Message{}, request.Method)
		}
		return frame.Truncated || t.answers(frame, request)
	}
	resumable := request.Params.Get("_meta", wire.MetaVersion) == ""
	for x, failures := first, 0; ; {
		if x != nil && x.readEvents(&position, done) {
			return tooLarge
		}
		if !resumable || position.LastID == "" || failures == mostFailures || !pause(ctx, cmp.Or(position.Retry, defaultRetry)) {
			reason := "the server closed the stream before answering " + request.Method
			if position.Unfinished() {
				reason += `; its last event was unfinished (an event is "data: …" and then a blank line)`
			}
			return first.broke(reason)
		}
		var err error
		if x, err = t.get(ctx, position.LastID); err == nil {
			failures = 0
		} else if failures++; !passing(err) {
			resumable = false
		}
	}
}

// newStreamContext returns the life of a standing stream, and ends the one before.
func (t *Target) newStreamContext() (context.Context, context.CancelFunc) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopStream()
	ctx, cancel := context.WithCancel(t.queue.Context())
	t.stopStream = cancel
	return ctx, cancel
}

// openStandingStream listens for what the server sends unprompted. It waits a
// little for the stream, since a server drops a question that has no way to go.
func (t *Target) openStandingStream(caller context.Context) {
	const patience, longestRetry = 500 * time.Millisecond, 30 * time.Second
	ctx, _ := t.newStreamContext()
	opening, opened := context.WithCancel(caller)
	go func() {
		defer opened()
		var position wire.EventSplitter
		for backoff := defaultRetry; ; backoff = min(2*backoff, longestRetry) {
			x, err := t.get(ctx, position.LastID)
			opened()
			wait := max(position.Retry, backoff)
			if err == nil {
				x.readEvents(&position, func(wire.Frame) bool {
					backoff = defaultRetry
					return false
				})
				wait = cmp.Or(position.Retry, backoff)
			} else if !passing(err) {
				return // 405 and the like: the server offers no such stream
			}
			if !pause(ctx, wait) {
				return
			}
		}
	}()
	pause(opening, patience)
}
