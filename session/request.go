package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/remote"
	"mcpg/target/wire"
)

// Progress is a server's report on a running operation. Total is 0 if unknown.
type Progress struct {
	Progress float64 `json:"progress"`
	Total    float64 `json:"total,omitempty"`
	Message  string  `json:"message,omitempty"`
}

// operation is what the requests of one call, with its retries and polls, share.
type operation struct {
	token      wire.JSON
	onProgress func(Progress)
	alive      chan struct{} // a sign of life restarts the timeout
	headers    map[string]string
	// acknowledged is set for a subscription, which has no timeout once it is.
	acknowledged func(granted wire.JSON)
	endless      chan struct{}
}

func (c *conn) nextID() wire.JSON { return wire.JSON(strconv.FormatInt(c.session.lastID.Add(1), 10)) }

// begin registers an operation under a token of its own, until finish is called.
func (c *conn) begin(op *operation) (finish func()) {
	op.token = c.nextID()
	op.alive = make(chan struct{}, 1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.operations[wire.IDKey(op.token)] = op
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		delete(c.operations, wire.IDKey(op.token))
	}
}

func (c *conn) operation(token wire.JSON) *operation {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.operations[wire.IDKey(token)]
}

func (op *operation) report(progress Progress) {
	select {
	case op.alive <- struct{}{}:
	default:
	}
	if op.onProgress != nil {
		op.onProgress(progress)
	}
}

// request sends a request in the connection's revision and returns its result.
// If the server has forgotten the session, it shakes hands again, once.
func (c *conn) request(ctx context.Context, op *operation, method string, params wire.JSON) (wire.JSON, error) {
	c.mu.Lock()
	generation, version := c.generation, c.server.ProtocolVersion
	c.mu.Unlock()
	c.session.apps.note(method, params, c.session.Status().Connection)
	params = c.session.Envelop(version, params)
	result, err := signingIn(ctx, c.session, func() (wire.JSON, error) { return c.roundTrip(ctx, op, c.nextID(), method, params) })
	if errors.Is(err, remote.ErrSessionExpired) {
		if err := c.renew(ctx, generation); err != nil {
			return "", err
		}
		return c.roundTrip(ctx, op, c.nextID(), method, params)
	}
	return result, err
}

// Envelop adds the metadata that every request of the stateless era carries,
// but leaves any that the caller wrote. In either era it adds Options.Meta.
func (s *Session) Envelop(version string, params wire.JSON) wire.JSON {
	params = s.withOwnMeta(params)
	if !wire.IsModern(version) || params.IsArray() {
		return params
	}
	meta := wire.EmptyObject.With(wire.MetaVersion, wire.Quote(version)).
		With(wire.MetaCapabilities, s.capabilities(version)).With(wire.MetaClientInfo, ClientInfo())
	level := s.options.LogLevel
	if level != "" {
		meta = meta.With(wire.MetaLogLevel, wire.Quote(level))
	}
	for key, value := range params.Get("_meta").Members() {
		meta = meta.With(key, value)
	}
	return params.With("_meta", meta)
}

// withOwnMeta lays Options.Meta over the _meta of params.
func (s *Session) withOwnMeta(params wire.JSON) wire.JSON {
	if s.options.Meta == "" || params.IsArray() {
		return params
	}
	meta := params.Get("_meta")
	for key, value := range s.options.Meta.Members() {
		meta = meta.With(key, value)
	}
	return params.With("_meta", meta)
}

// roundTrip sends one request as it is, and waits for its answer.
func (c *conn) roundTrip(ctx context.Context, op *operation, id wire.JSON, method string, params wire.JSON) (wire.JSON, error) {
	answered, stopWaiting := c.await(id)
	defer stopWaiting()

	// The stream outlives ctx for a moment: the older era wants the cancellation first.
	stream, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	var sendErr error
	sent := make(chan struct{})
	frame := wire.Frame{Body: string(wire.NewRequest(id, method, params).Compact()), HTTP: &wire.HTTP{Headers: op.headers}}
	go func() {
		defer close(sent)
		sendErr = c.target.Send(stream, frame)
	}()

	timer := time.NewTimer(c.session.Timeout())
	defer timer.Stop()
	// Each of these is set to nil once it no longer matters.
	expiry := timer.C
	endless := op.endless
	sending := sent
	for {
		var failure error
		select {
		case reply := <-answered:
			return c.unwrap(reply, method)
		case <-sending:
			failure = sendErr
			sending = nil
		case <-c.life.Done():
			failure = context.Cause(c.life)
		case <-op.alive:
			timer.Reset(c.session.Timeout())
		case <-endless:
			expiry, endless = nil, nil
		case <-expiry:
			more := c.timeForPerson()
			if more > 0 {
				timer.Reset(more)
				continue
			}
			failure = c.timedOut(method)
			c.cancel(id, method, "timed out")
		case <-ctx.Done():
			failure = ctx.Err()
			c.cancel(id, method, cancelReason(ctx))
		}
		if failure == nil {
			continue
		}
		hangUp()
		<-sent // so that the log has the end of the exchange
		select {
		case reply := <-answered: // a server may answer and exit at once
			if ctx.Err() == nil && !fault.Is(failure, fault.Timeout) {
				return c.unwrap(reply, method)
			}
		default:
		}
		return "", failure
	}
}

func cancelReason(ctx context.Context) string {
	reason, ok := errors.AsType[CancelReason](context.Cause(ctx))
	if ok && reason != "" {
		return string(reason)
	}
	if errors.Is(context.Cause(ctx), errMaxTime) {
		return "timed out"
	}
	return "cancelled by the user"
}

func (c *conn) unwrap(reply answer, method string) (wire.JSON, error) {
	if reply.err != nil {
		return "", reply.err(method)
	}
	c.warnOfShape(method, reply.result)
	return reply.result, nil
}

// timeForPerson is how much longer to wait because a person is, or just was, answering a question.
func (c *conn) timeForPerson() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.asking > 0 {
		return c.session.Timeout()
	}
	return time.Until(c.askedUntil.Add(c.session.Timeout()))
}

func (c *conn) timedOut(method string) error {
	return fault.New(fault.Timeout, "the server did not answer %s within %v; allow longer with --timeout-ms, or see the traffic with --wire%s",
		method, c.session.Timeout(), c.clues())
}

// clues returns what may explain a missing answer, each after a line break.
func (c *conn) clues() string {
	c.mu.Lock()
	sent := cmp.Or(c.suspectedFraming, c.lastUnusable)
	c.mu.Unlock()
	clues := ""
	if sent != "" {
		clues = "\nit did send " + sent
	}
	if child, ok := c.target.(interface{ Clues() []string }); ok {
		for _, clue := range child.Clues() {
			clues += "\n" + clue
		}
	}
	return clues
}

// cancel tells the server to drop a request. A handshake cannot be cancelled,
// and over stateless HTTP closing the stream says it.
func (c *conn) cancel(id wire.JSON, method, reason string) {
	if method == "initialize" || method == "server/discover" || c.modern() && c.overHTTP() {
		return
	}
	ctx, stop := context.WithTimeout(c.life, time.Second)
	defer stop()
	// The caller is leaving, whether or not the server hears this.
	_ = c.notify(ctx, "notifications/cancelled", wire.EmptyObject.With("requestId", id).With("reason", wire.Quote(reason)))
}

func (c *conn) notify(ctx context.Context, method string, params wire.JSON) error {
	return c.post(ctx, method, wire.NewRequest("", method, params))
}

// post sends a message that gets no answer.
func (c *conn) post(ctx context.Context, what string, message wire.JSON) error {
	limited, stop := context.WithTimeout(ctx, c.session.Timeout())
	defer stop()
	err := c.target.Send(limited, wire.Frame{Body: string(message.Compact())})
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		return c.timedOut(what)
	}
	if fault.Is(err, fault.HTTP) {
		return fmt.Errorf("sending %s: %w", what, err)
	}
	return err
}
