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
	ctx = t.current().addTo(ctx, header)
	x, err := t.start(ctx, http.MethodGet, t.endpoint.URL, header, "")
	if err != nil {
		return nil, err
	}
	if !x.ok() || !IsEventStream(x.response.Header) {
		return nil, x.refusal()
	}
	x.putHead()
	return x, nil
}

// isTemporary reports whether a failure to open a stream may be gone at the next try.
func isTemporary(err error) bool {
	refusal, ok := errors.AsType[*wire.StatusError](err)
	if !ok {
		return fault.Is(err, fault.Unreachable)
	}
	serverError := refusal.Status >= 500 && refusal.Status != http.StatusNotImplemented
	return serverError || refusal.Status == http.StatusTooManyRequests
}

// streamAnswer reads a request's event stream up to its response. In the older
// era a server may end the stream early, and the rest is then fetched by GET.
func (t *Target) streamAnswer(ctx context.Context, first *exchange, request wire.Message) error {
	var position wire.EventSplitter
	var tooLarge error
	done := func(frame wire.Frame) bool {
		if frame.Truncated {
			tooLarge = frame.Unreadable(wire.Message{}, request.Method)
			return true
		}
		return t.answers(frame, request)
	}
	resumable := request.Params.Get("_meta", wire.MetaVersion) == ""
	for x := first; x != nil; x = t.resume(ctx, &position) {
		if x.readEvents(&position, done) {
			return tooLarge
		}
		if !resumable || position.LastID == "" {
			break
		}
	}
	reason := "the server closed the stream before answering " + request.Method
	if position.Unfinished() {
		reason += `; its last event was unfinished (an event is "data: …" and then a blank line)`
	}
	return first.fail(reason)
}

// resume opens the rest of a stream that ended early, or returns nil if it cannot.
func (t *Target) resume(ctx context.Context, position *wire.EventSplitter) *exchange {
	const mostTries = 3
	for range mostTries {
		if !pause(ctx, cmp.Or(position.Retry, defaultRetry)) {
			return nil
		}
		x, err := t.get(ctx, position.LastID)
		if err == nil {
			return x
		}
		if !isTemporary(err) {
			return nil
		}
	}
	return nil
}

// newStreamContext ends the standing stream, if there is one, and returns the context of the next.
func (t *Target) newStreamContext() (context.Context, context.CancelFunc) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.stopStream()
	ctx, cancel := context.WithCancel(t.queue.Context())
	t.stopStream = cancel
	return ctx, cancel
}

// openStandingStream starts listening for what the server sends unprompted. It waits a
// little for the stream to open, since a server drops a question if it has no stream for it.
func (t *Target) openStandingStream(caller context.Context) {
	const longestWait = 500 * time.Millisecond
	ctx, _ := t.newStreamContext()
	opening, tried := context.WithCancel(caller)
	go t.readStandingStream(ctx, tried)
	pause(opening, longestWait)
}

// readStandingStream keeps the stream open until ctx ends. It calls tried after each try to open it.
func (t *Target) readStandingStream(ctx context.Context, tried func()) {
	const longestRetry = 30 * time.Second
	var position wire.EventSplitter
	for backoff := defaultRetry; ; backoff = min(2*backoff, longestRetry) {
		x, err := t.get(ctx, position.LastID)
		tried()
		if err != nil && !isTemporary(err) {
			return // 405 and the like: the server offers no such stream
		}
		delay := max(position.Retry, backoff)
		if err == nil {
			x.readEvents(&position, func(wire.Frame) bool {
				backoff = defaultRetry
				return false
			})
			delay = cmp.Or(position.Retry, backoff)
		}
		if !pause(ctx, delay) {
			return
		}
	}
}
