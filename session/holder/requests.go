package holder

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"mcpg/session"
	"mcpg/target/base/fault"
	"mcpg/target/replay"
	"mcpg/target/shared"
	"mcpg/target/wire"
)

// Stand-ins for the frames of a caller's socket, which is one stream like stdio.
var (
	fromCaller = &wire.Frame{Direction: wire.Sent, Channel: wire.Stdio}
	toCaller   = &wire.Frame{Direction: wire.Received, Channel: wire.Stdio}
)

// receive deals with a caller's frame, and tells the caller when that is done. It does not wait for the server.
func (c *caller) receive(packet shared.Packet) {
	c.show(wire.Sent, wire.Stdio, packet.Body)
	ctx, hangUp := context.WithCancel(c.life)
	ctx = replay.WithCaveatListener(ctx, func(caveat replay.Caveat) {
		c.outbox.put(shared.Packet{Type: shared.TypeCaveat, Number: packet.Number, Caveat: &caveat})
	})
	c.mu.Lock()
	c.hangUps[packet.Number] = hangUp
	c.mu.Unlock()

	messages := wire.Parse(packet.Body)
	errs := make([]error, len(messages))
	var relaying sync.WaitGroup
	for i, message := range messages {
		relay := c.begin(ctx, message, packet)
		relaying.Go(func() { errs[i] = relay() })
	}
	c.work.Go(func() {
		relaying.Wait()
		hangUp()
		c.mu.Lock()
		delete(c.hangUps, packet.Number)
		c.mu.Unlock()
		// The last packet explains the end of the connection better than the error of a request.
		if c.connection.Err() == nil && c.life.Err() == nil {
			c.outbox.put(shared.Packet{Type: shared.TypeDone, Number: packet.Number, Failure: shared.FailureOf(errors.Join(errs...))})
		}
	})
}

// begin does the part of a message's work that must keep the order of the frames, and returns the rest.
func (c *caller) begin(ctx context.Context, message wire.Message, packet shared.Packet) (finish func() error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case message.Kind == wire.Malformed:
		return func() error { return fmt.Errorf("a shared connection carries only JSON-RPC: %s", message.Problem) }
	case message.Kind == wire.Request:
		ctx, cancel := context.WithCancelCause(ctx)
		request := c.pending.Add(fromCaller, message.Method, wire.IDKey(message.ID), &exchange{cancel: cancel})
		return func() error {
			err := c.request(ctx, message, packet)
			cancel(nil)
			c.mu.Lock()
			defer c.mu.Unlock()
			c.pending.Remove(request)
			return err
		}
	case message.Kind == wire.Response:
		question := c.pending.Answered(fromCaller, wire.IDKey(message.ID))
		if question != nil {
			c.pending.Remove(question)
			question.Value.answer <- message
		}
	case message.Method == "notifications/cancelled":
		request := c.pending.Cancelled(fromCaller, wire.IDKey(message.Params.Get("requestId")))
		if request != nil {
			request.Value.cancel(session.CancelReason(message.Params.Get("reason").Str()))
		}
	case message.Method != "notifications/initialized":
		return func() error {
			_, err := c.holder.session.Relay(ctx, session.Relayed{Caller: c.tag, Message: message})
			return err
		}
	}
	return func() error { return nil }
}

// request gives the caller the answer to its request, or returns why there is none.
func (c *caller) request(ctx context.Context, request wire.Message, packet shared.Packet) error {
	result, err := c.result(ctx, request, packet)
	refusal, refused := errors.AsType[*wire.RPCError](err)
	switch {
	case err == nil:
		c.deliver(wire.NewResult(request.ID, result))
	case refused && fault.Is(err, fault.JSONRPC):
		c.deliver(wire.NewError(request.ID, refusal))
	case ctx.Err() == nil:
		return err
	}
	return nil
}

func (c *caller) result(ctx context.Context, request wire.Message, packet shared.Packet) (wire.JSON, error) {
	modern := wire.IsModern(c.server.ProtocolVersion)
	surface, isList := wire.SurfaceListedBy(request.Method)
	switch {
	case request.Method == "initialize" || request.Method == "server/discover" && modern:
		return handshakeResult(request.Method, c.server)
	case isList && packet.Cached:
		items, err := c.holder.session.Known(ctx, surface)
		result := wire.EmptyObject.With(surface.Field, wire.Array(items))
		if modern {
			result = result.With("resultType", `"complete"`).With("ttlMs", "0").With("cacheScope", `"private"`)
		}
		return result, err
	case request.Method == "resources/subscribe":
		c.setSubscribed(request.Params.Get("uri").Str(), true)
	case request.Method == "resources/unsubscribe":
		uri := request.Params.Get("uri").Str()
		c.setSubscribed(uri, false)
		if len(c.holder.subscribers(uri)) > 0 {
			return wire.EmptyObject, nil
		}
	case !modern && mayAsk(request.Method):
		leave, err := c.holder.takeTurn(ctx, c)
		if err != nil {
			return "", err
		}
		defer leave()
	}
	return c.relay(ctx, request, packet.Headers)
}

// relay marks all that the server will refer to later, so that it can be told whose it is.
func (c *caller) relay(ctx context.Context, request wire.Message, headers map[string]string) (wire.JSON, error) {
	meta := request.Params.Get("_meta")
	token := meta.Get("progressToken")
	if token != "" {
		request.Params = request.Params.With("_meta", meta.With("progressToken", c.tag.Mark(token)))
	}
	relayed := session.Relayed{Caller: c.tag, Message: request, Headers: headers}
	if request.Method == "subscriptions/listen" {
		relayed.ID = c.tag.Mark(request.ID)
	}
	result, err := c.holder.session.Relay(ctx, relayed)
	if relayed.ID != "" && result.Get("_meta", wire.MetaSubscriptionID) != "" {
		result = result.With("_meta", result.Get("_meta").With(wire.MetaSubscriptionID, request.ID))
	}
	return result, err
}

// handshakeResult repeats what the server said in the one handshake that it gets.
func handshakeResult(method string, server wire.ServerInfo) (wire.JSON, error) {
	version := wire.Quote(server.ProtocolVersion)
	result := wire.EmptyObject.With("capabilities", server.Capabilities)
	if server.Instructions != "" {
		result = result.With("instructions", wire.Quote(server.Instructions))
	}
	if !wire.IsModern(server.ProtocolVersion) {
		return result.With("protocolVersion", version).With("serverInfo", server.ServerInfo), nil
	}
	versions := wire.Array([]wire.JSON{version})
	if method == "initialize" {
		return "", fault.New(fault.JSONRPC, "%w", &wire.RPCError{
			Code: wire.CodeUnsupportedVersion, Message: "this connection speaks " + server.ProtocolVersion, Data: wire.EmptyObject.With("supported", versions),
		})
	}
	result = result.With("resultType", `"complete"`).With("ttlMs", "0").With("cacheScope", `"private"`)
	return result.With("supportedVersions", versions).With("_meta", wire.EmptyObject.With(wire.MetaServerInfo, server.ServerInfo)), nil
}
