package proxy

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"sync"
	"time"

	"mcpg/target/wire"
)

// process is one server of a Front. It sorts the server's messages into the HTTP responses that are open.
type process struct {
	key string
	// stateless says that many clients with one name may be using it, whose ids are replaced so that they differ.
	stateless bool
	input     io.WriteCloser
	policed   *connection
	file      *frontFile    // nil if everything goes in one file
	exited    chan struct{} // closed once its last message has been delivered

	// Front.mu guards these.
	users    int
	lastUsed time.Time
	expiry   *time.Timer

	mu       sync.Mutex
	byID     map[string]*waiter
	byToken  map[string]*waiter
	admitted int64
	standing *stream // the session's GET
	backlog  []wire.JSON
}

// waiter is a request that has no answer yet.
type waiter struct {
	number                int64
	isSubscription        bool
	id, token             wire.JSON // as the server knows them
	clientID, clientToken wire.JSON
	stream                *stream
}

// stream is an HTTP response that is open.
type stream struct {
	deliveries    chan delivery
	gone          <-chan struct{}
	acceptsEvents bool
	close         context.CancelFunc // set for a GET
}

// delivery is a message for a stream. A cancellation ends its request with none.
type delivery struct {
	message     wire.JSON
	endsRequest bool
}

func newStream(ctx context.Context, acceptsEvents bool) *stream {
	return &stream{deliveries: make(chan delivery), gone: ctx.Done(), acceptsEvents: acceptsEvents}
}

func (s *stream) deliver(next delivery) {
	if !next.endsRequest && !s.acceptsEvents {
		return
	}
	select {
	case s.deliveries <- next:
	case <-s.gone:
	}
}

func newProcess(key string, stateless bool, input io.WriteCloser, policed *connection) *process {
	return &process{
		key: key, stateless: stateless, input: input, policed: policed, exited: make(chan struct{}),
		byID: map[string]*waiter{}, byToken: map[string]*waiter{},
	}
}

func (p *process) write(message wire.JSON) error {
	_, err := io.WriteString(p.input, asLine(message))
	return err
}

// admit makes a waiter for each request in a POST, and returns the line for the server.
func (p *process) admit(posted posting, to *stream) (line wire.JSON, waiters []*waiter, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var messages []wire.JSON
	for _, m := range posted.messages {
		switch {
		case m.Kind == wire.Request && !p.stateless && p.byID[wire.IDKey(m.ID)] != nil:
			for _, w := range waiters {
				p.forget(w)
			}
			return "", nil, fmt.Errorf("the id %s is that of a request in flight", wire.Clip(string(m.ID), 100))
		case m.Kind == wire.Request:
			w := p.newWaiter(m, to)
			waiters = append(waiters, w)
			m.Raw = w.requestForServer(m)
		case m.Method == "notifications/cancelled":
			m.Raw = p.cancel(m)
		}
		messages = append(messages, m.Raw)
	}
	if posted.isBatch {
		return wire.Array(messages), waiters, nil
	}
	return messages[0], waiters, nil
}

func (p *process) newWaiter(m wire.Message, to *stream) *waiter {
	p.admitted++
	token := m.Params.Get("_meta", "progressToken")
	w := &waiter{
		number: p.admitted, isSubscription: m.Method == "subscriptions/listen", stream: to,
		id: m.ID, token: token, clientID: m.ID, clientToken: token,
	}
	if p.stateless {
		w.id = wire.JSON(strconv.FormatInt(w.number, 10))
	}
	if p.stateless && token != "" {
		w.token = w.id
	}
	p.byID[wire.IDKey(w.id)] = w
	if token != "" {
		p.byToken[wire.IDKey(w.token)] = w
	}
	return w
}

func (w *waiter) requestForServer(m wire.Message) wire.JSON {
	request := m.Raw
	if w.id != w.clientID {
		request = request.With("id", w.id)
	}
	if w.token != w.clientToken {
		request = request.With("params", withMeta(m.Params, "progressToken", w.token))
	}
	return request
}

func withMeta(object wire.JSON, key string, value wire.JSON) wire.JSON {
	return object.With("_meta", object.Get("_meta").With(key, value))
}

// cancel ends the response to the request that a client cancels, and returns the cancellation for the server. The caller holds p.mu.
func (p *process) cancel(m wire.Message) wire.JSON {
	id := wire.IDKey(m.Params.Get("requestId"))
	var meant []*waiter
	for _, w := range p.byID {
		if wire.IDKey(w.clientID) == id {
			meant = append(meant, w)
		}
	}
	if len(meant) == 1 {
		p.forget(meant[0])
		go meant[0].stream.deliver(delivery{endsRequest: true})
		return m.Raw.With("params", m.Params.With("requestId", meant[0].id))
	}
	if p.stateless {
		// As it is, the id could be the one that another request was given.
		return m.Raw.With("params", m.Params.With("requestId", "0"))
	}
	return m.Raw
}

// forget removes a waiter. The caller holds p.mu.
func (p *process) forget(w *waiter) {
	delete(p.byID, wire.IDKey(w.id))
	if p.byToken[wire.IDKey(w.token)] == w {
		delete(p.byToken, wire.IDKey(w.token))
	}
}

// stillWaiting forgets those of some waiters that have had no answer, and returns them.
func (p *process) stillWaiting(waiters []*waiter) (left []*waiter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, w := range waiters {
		if p.byID[wire.IDKey(w.id)] == w {
			p.forget(w)
			left = append(left, w)
		}
	}
	return left
}

// abandon ends the requests whose client has hung up. In the stateless era that cancels them.
// In a session it does not, but a held call that nobody waits for is not forwarded.
func (p *process) abandon(waiters []*waiter) {
	for _, w := range p.stillWaiting(waiters) {
		if p.stateless {
			cancellation := wire.NewRequest("", "notifications/cancelled", wire.EmptyObject.With("requestId", w.id))
			go func() { _ = p.write(cancellation) }() // it fails only if the process is ending
		} else if p.policed != nil {
			p.policed.enforcer.held.cancel(p.policed.cancelScope, wire.IDKey(w.id))
		}
	}
}
