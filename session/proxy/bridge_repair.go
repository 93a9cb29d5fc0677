package proxy

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"mcpg/session/schema"
	"mcpg/target/remote"
	"mcpg/target/wire"
)

// renewalTimeout bounds the handshake that starts a session in the place of one that has expired.
const renewalTimeout = 30 * time.Second

// send posts a message, and mends what a stdio client cannot know of: a session that has expired,
// and missing headers. In both cases the server has not acted, so the request can be sent again.
func (b *bridge) send(ctx context.Context, m wire.Message) {
	err := b.postInSession(ctx, m)
	var again bool
	switch {
	case errors.Is(err, remote.ErrSessionExpired) && m.Kind == wire.Request:
		again = true
	case m.Method == "tools/call" && isStateless(m) && wire.RPCCode(err) == wire.CodeHeaderMismatch:
		again = b.listTools(ctx, m.Params.Get("_meta")) == nil
	}
	if again {
		err = b.postInSession(ctx, m)
	}
	if err != nil && ctx.Err() == nil {
		b.fail(m, err)
	}
}

func (b *bridge) postInSession(ctx context.Context, m wire.Message) error {
	if m.Kind == wire.Response {
		return b.post(ctx, m) // a renewal may be waiting for it
	}
	renewals, err := b.currentSession()
	if err != nil {
		return err
	}
	err = b.post(ctx, m)
	if errors.Is(err, remote.ErrSessionExpired) {
		b.markExpired(renewals)
	}
	return err
}

func (b *bridge) post(ctx context.Context, m wire.Message) error {
	frame := wire.Frame{Body: string(m.Raw)}
	if m.Method == "tools/call" && isStateless(m) {
		b.mu.Lock()
		inputSchema := b.schemas[m.Params.Get("name").Str()]
		b.mu.Unlock()
		headers, err := schema.ParamHeaders(inputSchema, m.Params.Get("arguments"))
		if err != nil {
			return err
		}
		frame.HTTP = &wire.HTTP{Headers: headers}
	}
	return b.server.Send(ctx, frame)
}

// ask makes a request of the bridge's own, whose answer the client does not see.
func (b *bridge) ask(ctx context.Context, method string, params wire.JSON) (wire.JSON, error) {
	id := wire.Quote("mcpg-" + rand.Text())
	answers := make(chan wire.Message, 1)
	b.mu.Lock()
	b.own[wire.IDKey(id)] = answers
	b.mu.Unlock()
	if err := b.server.Send(ctx, wire.Frame{Body: string(wire.NewRequest(id, method, params))}); err != nil {
		return "", err
	}
	select {
	case answer := <-answers:
		if answer.Error != "" {
			return "", wire.ParseError(answer.Error)
		}
		return answer.Result, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// currentSession returns how many times the session has been renewed. If it has
// expired, the client's handshake is repeated first.
func (b *bridge) currentSession() (renewals int, err error) {
	b.renewing.Lock()
	defer b.renewing.Unlock()
	if !b.expired {
		return b.renewals, nil
	}
	ctx, cancel := context.WithTimeout(b.life, renewalTimeout)
	defer cancel()
	_, err = b.ask(ctx, "initialize", b.greeting)
	if err == nil {
		err = b.server.Send(ctx, wire.Frame{Body: string(wire.NewRequest("", "notifications/initialized", ""))})
	}
	if err != nil {
		return 0, fmt.Errorf("the server has ended the session, and a new one could not be started: %w", err)
	}
	b.expired = false
	b.renewals++
	b.tell("the server had ended the session, so a new one was started")
	return b.renewals, nil
}

// markExpired notes the end of a session, unless another request has renewed it already.
func (b *bridge) markExpired(renewals int) {
	b.renewing.Lock()
	defer b.renewing.Unlock()
	if b.renewals == renewals {
		b.expired = true
	}
}

// listTools has fromServer learn the tools' schemas.
func (b *bridge) listTools(ctx context.Context, meta wire.JSON) error {
	const mostPages = 10_000
	params := wire.EmptyObject.With("_meta", meta.With("progressToken", ""))
	for range mostPages {
		page, err := b.ask(ctx, "tools/list", params)
		if err != nil || page.Get("nextCursor").Str() == "" {
			return err
		}
		params = params.With("cursor", page.Get("nextCursor"))
	}
	return nil
}

// takeNote learns from a server's answer, and reports whether it answers a request of the bridge's own.
func (b *bridge) takeNote(m wire.Message) (isOwn bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for tool := range m.Result.Get("tools").Elements() {
		name := tool.Get("name").Str()
		delete(b.schemas, name)
		if strings.Contains(string(tool), "x-mcp-header") {
			b.schemas[strings.Clone(name)] = tool.Get("inputSchema").Compact()
		}
	}
	id := wire.IDKey(m.ID)
	answers, isOwn := b.own[id]
	if isOwn {
		delete(b.own, id)
		answers <- m
	}
	return isOwn
}
