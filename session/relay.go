package session

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/remote"
	"mcpg/target/shared"
	"mcpg/target/stdio"
	"mcpg/target/wire"
)

// Router shares a session among callers, whose requests go through Relay. owner is the
// caller in whose HTTP exchange a message came. It is empty where nothing tells.
type Router interface {
	// Stderr and Notified run on the goroutine that reads the server, and must not wait.
	Stderr(line string)
	Notified(message wire.Message, owner shared.Tag)
	// Asked puts the server's request to a caller. After ErrNobodyToAsk the session answers it.
	Asked(ctx context.Context, request wire.Message, owner shared.Tag) (wire.JSON, error)
}

// Relayed is a caller's request or notification.
type Relayed struct {
	Caller  shared.Tag
	Message wire.Message
	// ID is the id to send a request with. If it is empty, the session gives one.
	ID      wire.JSON
	Headers map[string]string
}

// Relay sends a caller's message as it is, and returns a request's first result. It has no timeout: that is the caller's.
func (s *Session) Relay(ctx context.Context, relayed Relayed) (wire.JSON, error) {
	c, err := s.ready(ctx)
	if err != nil {
		return "", err
	}
	method := relayed.Message.Method
	params := relayed.Message.Params
	if relayed.Message.Kind == wire.Notification {
		return "", s.explain(c.notify(ctx, method, params))
	}
	s.apps.note(method, params, s.Status().Connection)
	for _, surface := range wire.Surfaces {
		if surface.Method == method {
			c.forget(surface) // the caller may be shown a newer list than the session has
		}
	}

	id := cmp.Or(relayed.ID, c.nextID())
	c.owners.Store(wire.IDKey(id), relayed.Caller)
	defer c.owners.Delete(wire.IDKey(id))
	op := &operation{headers: relayed.Headers, endless: make(chan struct{})}
	close(op.endless)
	result, err := c.roundTrip(ctx, op, id, method, s.withDefaultMeta(params))
	if errors.Is(err, remote.ErrSessionExpired) {
		err = c.expire()
	}
	return result, s.explain(err)
}

// expire ends a shared connection whose HTTP session is over. Callers count on its state, so no new one is begun for them.
func (c *conn) expire() error {
	err := fault.New(fault.Unreachable, "the server has ended the session (HTTP 404)")
	c.end(err)
	return err
}

// ownerOf returns the caller whose HTTP exchange a frame is part of, if any.
func (c *conn) ownerOf(frame wire.Frame) shared.Tag {
	if c.session.options.Router == nil {
		return ""
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for request := range c.pending.InExchange(&frame) {
		if owner, ok := c.owners.Load(request.Value.id); ok {
			return owner.(shared.Tag)
		}
	}
	return ""
}

// answerFor is answer, after the router has had the chance to ask a caller.
func (c *conn) answerFor(ctx context.Context, request wire.Message, owner shared.Tag) (wire.JSON, error) {
	router := c.session.options.Router
	if router != nil && slices.Contains([]string{wire.Elicitation, wire.Sampling, wire.Roots}, request.Method) {
		result, err := router.Asked(ctx, request, owner)
		if !errors.Is(err, ErrNobodyToAsk) {
			return result, err
		}
	}
	return c.answer(ctx, wire.Question{Method: request.Method, Params: request.Params})
}

// Attach waits for a connection that is being made. It returns a context that ends, with the cause, when that connection does.
func (s *Session) Attach(ctx context.Context) (context.Context, wire.ServerInfo, error) {
	c, err := s.ready(ctx)
	if err != nil {
		return nil, wire.ServerInfo{}, err
	}
	return c.life, c.info(), nil
}

// MaskText redacts a text that goes to a caller.
func (s *Session) MaskText(text string) string { return s.redactor.Text(text) }

// KnownCredentials returns what the session masks by now.
func (s *Session) KnownCredentials() redact.Knowledge {
	s.Flush()
	return s.redactor.Known()
}

// RecordingPath returns where the file of Options.Record is now. That changes if it is deleted or replaced.
func (s *Session) RecordingPath() string { return cmp.Or(s.writer.Locate(), s.options.Record) }

// SettingsForCallers returns what handshakeWithHolder reads.
func (s *Session) SettingsForCallers() string {
	return string(wire.Marshal(holderSettings{
		Stubs: s.options.Stubs, Without: s.options.Without, MaxTime: s.options.MaxTime,
		TimeoutMs: s.spec.TimeoutMs, OverHTTP: s.spec.Kind() == target.HTTP,
	}))
}

// CancelReason, as the cause of a request's context, is what the server is told of why it was cancelled.
type CancelReason string

func (r CancelReason) Error() string { return string(r) }

// withDefaultMeta adds those members of Options.Meta that a caller has not given itself.
func (s *Session) withDefaultMeta(params wire.JSON) wire.JSON {
	for key, value := range s.options.Meta.Members() {
		if !params.IsArray() && params.Get("_meta", key) == "" {
			params = params.With("_meta", params.Get("_meta").With(key, value))
		}
	}
	return params
}

// watchProcess tells Options.OnProcess of a server that has been started, or with nil that it has ended.
func (s *Session) watchProcess(to target.Target) {
	if s.options.OnProcess == nil {
		return
	}
	pid := 0
	if child, ok := to.(*stdio.Target); ok {
		pid = child.PID()
	}
	s.options.OnProcess(pid)
}

// Clues returns lines, redacted, that may explain why the server has not answered.
func (s *Session) Clues() []string {
	c, err := s.connection()
	if err != nil {
		return nil
	}
	clues := strings.TrimPrefix(c.clues(), "\n")
	if clues == "" {
		return nil
	}
	return []string{s.redactor.Text(clues)}
}
