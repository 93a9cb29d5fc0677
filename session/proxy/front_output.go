package proxy

import (
	"context"
	"io"
	"net/http"
	"slices"

	"mcpg/target/wire"
)

// maxBacklog is how many of a server's own messages wait for its client to open a stream. Past it the oldest is dropped.
const maxBacklog = 1000

// listen serves a session's GET, which takes the place of any earlier one.
func (p *process) listen(ctx context.Context, w http.ResponseWriter) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	standing := newStream(ctx, true)
	standing.close = cancel
	p.mu.Lock()
	if p.standing != nil {
		p.standing.close()
	}
	p.standing = standing
	backlog := p.backlog
	p.backlog = nil
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.standing == standing {
			p.standing = nil
		}
	}()

	startEvents(w)
	writeEvents(w, backlog...)
	for {
		select {
		case next := <-standing.deliveries:
			writeEvents(w, next.message)
		case <-p.exited:
			return
		case <-ctx.Done():
			return
		}
	}
}

// readOutput delivers the server's messages until its output ends. What is no message is only in the recording.
func (p *process) readOutput(output io.Reader, limit int) {
	lines := &wire.LineSplitter{Max: limit, Emit: func(line string, truncated bool) {
		frame := wire.Frame{Direction: wire.Received, Channel: wire.Stdio, Body: line, Truncated: truncated}
		for _, m := range frame.Messages() {
			if m.Kind == wire.Malformed && m.ID != "" && m.Method == "" {
				failure := &wire.RPCError{Code: wire.CodeInternalError, Message: "mcpg: " + frame.Unreadable(m, "the request").Error()}
				m = wire.Message{Kind: wire.Response, ID: m.ID, Raw: wire.NewError(m.ID, failure)}
			}
			to, next := p.route(m)
			if to != nil {
				to.deliver(next)
			}
		}
	}}
	_, _ = io.Copy(lines, output) // any error is the end of the output
	lines.Flush()
}

// route returns the stream that a server's message belongs in, if any, and the message as its client knows it.
func (p *process) route(m wire.Message) (*stream, delivery) {
	p.mu.Lock()
	defer p.mu.Unlock()
	subscription := m.Params.Get("_meta", wire.MetaSubscriptionID)
	switch {
	case m.Kind == wire.Malformed:
		return nil, delivery{}
	case m.Kind == wire.Response:
		return p.routeAnswer(m)
	case m.Method == "notifications/cancelled" && p.stateless:
		// This is how a stdio server ends a subscription. Over HTTP the stream's end says so.
		w := p.byID[wire.IDKey(m.Params.Get("requestId"))]
		if w == nil {
			return nil, delivery{}
		}
		p.forget(w)
		return w.stream, delivery{endsRequest: true}
	case subscription != "":
		w := p.byID[wire.IDKey(subscription)]
		if w == nil {
			return nil, delivery{}
		}
		return w.stream, delivery{message: m.Raw.With("params", withMeta(m.Params, wire.MetaSubscriptionID, w.clientID))}
	case m.Method == "notifications/progress":
		w := p.byToken[wire.IDKey(m.Params.Get("progressToken"))]
		if w != nil {
			return w.stream, delivery{message: m.Raw.With("params", m.Params.With("progressToken", w.clientToken))}
		}
		if p.stateless {
			return nil, delivery{}
		}
	}
	to := p.streamForOwnMessage()
	if to == nil && !p.stateless {
		p.backlog = append(p.backlog[max(0, len(p.backlog)+1-maxBacklog):], m.Raw)
	}
	return to, delivery{message: m.Raw}
}

func (p *process) routeAnswer(m wire.Message) (*stream, delivery) {
	w := p.byID[wire.IDKey(m.ID)]
	if w == nil {
		return nil, delivery{}
	}
	p.forget(w)
	answer := m.Raw
	if w.id != w.clientID {
		answer = answer.With("id", w.clientID)
	}
	if w.isSubscription && m.Result.Get("_meta", wire.MetaSubscriptionID) != "" {
		answer = answer.With("result", withMeta(m.Result, wire.MetaSubscriptionID, w.clientID))
	}
	return w.stream, delivery{answer, true}
}

// streamForOwnMessage chooses where a question or a notification goes that names no request:
// with the newest request in flight, which it is most likely about, or else to the session's GET.
func (p *process) streamForOwnMessage() *stream {
	var open []*waiter
	for _, w := range p.byID {
		if w.stream.acceptsEvents && !w.isSubscription {
			open = append(open, w)
		}
	}
	if p.stateless && len(open) > 1 {
		return nil // they may be different clients'
	}
	if len(open) == 0 {
		return p.standing
	}
	return slices.MaxFunc(open, func(a, b *waiter) int { return int(a.number - b.number) }).stream
}
