package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// maxInFlight limits the requests that a bridge has open at its server. A further one gets an error.
const maxInFlight = 1000

// bridgedRequest is a client's request that has no answer yet.
type bridgedRequest struct {
	cancel   context.CancelFunc
	answered chan struct{}
}

// admit notes that a request is owed an answer. It returns the function that sends it, and waits for that answer.
func (b *bridge) admit(m wire.Message) func() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.unanswered >= maxInFlight {
		failure := b.ownError(fmt.Sprintf("%d requests are in flight, which is the limit", maxInFlight))
		return func() { b.write(wire.NewError(m.ID, failure)) }
	}
	ctx, cancel := context.WithCancel(b.life)
	request := &bridgedRequest{cancel: cancel, answered: make(chan struct{})}
	id := wire.IDKey(m.ID)
	b.inFlight[id] = append(b.inFlight[id], request)
	b.unanswered++
	return func() {
		defer cancel()
		b.send(ctx, m)
		// With HTTP+SSE the answer comes after the POST has ended.
		select {
		case <-request.answered:
		case <-ctx.Done():
		}
	}
}

// settle notes that the request with an id is owed nothing more, and returns it, or nil if there is none.
func (b *bridge) settle(id wire.JSON) *bridgedRequest {
	b.mu.Lock()
	defer b.mu.Unlock()
	key := wire.IDKey(id)
	requests := b.inFlight[key]
	if len(requests) == 0 {
		return nil
	}
	b.inFlight[key] = requests[1:]
	if len(requests) == 1 {
		delete(b.inFlight, key)
	}
	b.unanswered--
	close(requests[0].answered)
	return requests[0]
}

// cancel closes a request's stream, which is how the stateless era cancels. In a session the server is told first.
func (b *bridge) cancel(m wire.Message) {
	request := b.settle(m.Params.Get("requestId"))
	b.renewing.Lock()
	inSession := b.greeting != ""
	b.renewing.Unlock()
	if inSession {
		b.send(b.life, m)
	}
	if request != nil {
		request.cancel()
	}
}

// fail answers a request that HTTP could not deliver, with the server's own error if it gave one.
func (b *bridge) fail(m wire.Message, err error) {
	if m.Kind == wire.Request && b.settle(m.ID) == nil {
		return // it was cancelled, or has had its answer
	}
	denied := fault.Is(err, fault.AuthRequired)
	failure, isServers := errors.AsType[*wire.RPCError](err)
	if !isServers || denied {
		text := err.Error()
		if denied && b.spec.Auth != nil {
			login := append([]string{"mcpg", "inspector", "login", b.redactor.URL(b.spec.URL)}, b.spec.TLSFlags()...)
			text += ", or sign in with: " + target.ShellJoin(login)
		}
		failure = b.ownError(text)
		// A server of the older era refuses this probe as a matter of course.
		if m.Method != "server/discover" {
			b.tell(cmp.Or(m.Method, "an answer") + " failed: " + text)
		}
	}
	if m.Kind == wire.Request {
		b.write(wire.NewError(m.ID, failure))
	}
}

func (b *bridge) ownError(text string) *wire.RPCError {
	return &wire.RPCError{Code: wire.CodeInternalError, Message: "mcpg: " + b.redactor.Text(text)}
}
