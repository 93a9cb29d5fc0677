package proxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpg/session/proxy/guard"
	"mcpg/target/remote"
	"mcpg/target/wire"
)

// exchange is one request through the proxy, and its response.
type exchange struct {
	handler     *Handler
	request     *http.Request
	number      int64
	sent        wire.Frame
	undecodable error // why the request's body could not be decompressed
	conn        string

	conversation *conversation
	inSession    bool        // the conversation is an MCP session
	endsSession  bool        // the session is over once this exchange is
	policed      *connection // set under a policy
	// file is nil for a library's handshake until its file is known; its frames wait in unfiled.
	file    *recordingFile
	unfiled []wire.Frame

	head     *wire.HTTP // of the response, until a frame has carried it
	answered bool
	// afterResponse, if set, is work that goes on after the client has had its response.
	afterResponse func()
}

func sessionKey(id string) string { return "session " + id }

// endpointKey identifies the HTTP+SSE session that takes messages at an address, however its query is spelled.
func endpointKey(u *url.URL) string { return "endpoint " + u.Path + "?" + u.Query().Encode() }

// begin reads a request, finds its conversation, and records it.
func (h *Handler) begin(r *http.Request) (*exchange, error) {
	x := &exchange{handler: h, request: r, number: h.exchanges.Add(1)}
	x.conn = strconv.FormatInt(x.number, 10)
	if err := x.readRequest(); err != nil {
		return nil, err
	}
	messages := x.sent.Messages()
	caller := h.callers.Identify(r.Header, messages)
	if err := x.findConversation(caller); err != nil {
		return nil, err
	}
	if x.inSession || h.conversations.single != nil || !x.isHandshake(messages) {
		x.file = h.conversations.fileOf(x.conversation)
	}
	x.sent = x.record(x.sent)
	return x, nil
}

// findConversation enters the request's session, or without one its client's conversation.
func (x *exchange) findConversation(caller remote.Caller) error {
	conversations := x.handler.conversations
	key := endpointKey(x.request.URL)
	var create func() *conversation // only its stream starts an HTTP+SSE session
	id := x.request.Header.Get(remote.SessionHeader)
	if id != "" {
		key = sessionKey(id)
		create = x.newSession(caller)
	}
	if x.request.Method != http.MethodDelete {
		if err := conversations.checkRoom(key); err != nil {
			return err
		}
	}
	x.conversation = conversations.enter(key, create)
	if x.conversation != nil {
		x.inSession = true
		x.conn = x.conversation.conn
		x.policed = x.conversation.policed
		return nil
	}
	x.conversation = conversations.enter("client "+caller.Key, func() *conversation { return &conversation{client: caller.Name} })
	x.policed = x.handler.proxy.enforcer.newConnection(caller.Key, "client "+caller.Key)
	return nil
}

func (x *exchange) newSession(caller remote.Caller) func() *conversation {
	return func() *conversation {
		policed := x.handler.proxy.enforcer.newConnection(caller.Key, "session "+x.conn)
		return &conversation{client: caller.Name, conn: x.conn, policed: policed}
	}
}

// isHandshake reports whether a request may lead to a session. Under a policy,
// one that will be refused needs its file at once, for the decision.
func (x *exchange) isHandshake(messages []wire.Message) bool {
	if x.policed != nil && x.unreadable() != nil {
		return false
	}
	if len(messages) == 0 {
		return x.request.Method == http.MethodGet
	}
	return len(messages) == 1 && (messages[0].Method == "initialize" || messages[0].Method == "server/discover")
}

// readRequest reads the body, so that it is numbered before it is forwarded. Of
// one over the limit only the start is read here, and the rest streams through.
func (x *exchange) readRequest() error {
	r := x.request
	limit := x.handler.proxy.options.MaxFrameBytes
	x.sent = wire.Frame{Time: time.Now(), Direction: wire.Sent, Channel: wire.HTTPRequest, HTTP: &wire.HTTP{
		Method: r.Method, URL: x.handler.destination(r.URL).String(), Headers: wire.FlattenHeaders(r.Header), Exchange: x.number,
	}}
	start, err := io.ReadAll(io.LimitReader(r.Body, int64(limit)+1))
	if err != nil || len(start) == 0 {
		return err
	}
	// net/http closes the original once the response starts, so it is read again only for what it still holds.
	var forwarded io.Reader = bytes.NewReader(start)
	if len(start) > limit {
		forwarded = io.MultiReader(forwarded, r.Body)
	}
	r.Body = io.NopCloser(forwarded)
	body := wire.BodyCollector{Max: limit}
	plain, err := decoded(encodingOf(r.Header), bytes.NewReader(start))
	if err == nil {
		_, err = io.Copy(&body, io.LimitReader(plain, int64(limit)+1))
	}
	x.sent.Body, x.sent.Truncated = body.Body()
	x.sent.Truncated = x.sent.Truncated || len(start) > limit || err != nil
	x.undecodable = err
	return nil
}

// record adds a frame of this exchange to its file, and returns it as recorded. It has no Seq while the file is unknown.
func (x *exchange) record(frame wire.Frame) wire.Frame {
	frame.Conn = x.conn
	frame.Client = x.conversation.client
	if x.file == nil {
		x.unfiled = append(x.unfiled, frame)
	} else {
		frame.Seq = x.file.record(frame)
	}
	return frame
}

// received records a frame of the response. The first carries its status and headers.
func (x *exchange) received(frame wire.Frame, event wire.Event) {
	frame.Time = time.Now()
	frame.Direction = wire.Received
	frame.HTTP = cmp.Or(x.head, &wire.HTTP{Exchange: x.number})
	frame.HTTP.Event = event.Type
	frame.HTTP.EventID = event.ID
	x.head = nil
	frame = x.record(frame)
	if !x.answered {
		isResponse := func(m wire.Message) bool { return m.Kind == wire.Response }
		x.answered = frame.Channel == wire.HTTPResponse || slices.ContainsFunc(frame.Messages(), isResponse)
	}
	if x.policed != nil && frame.Origin == "" {
		x.policed.observe(frame)
	}
	x.handOverUnfiled()
}

// handOverUnfiled gives the client's conversation a handshake that has been answered without starting a session.
func (x *exchange) handOverUnfiled() {
	if x.file == nil && len(x.unfiled) > 0 {
		x.handler.conversations.keepUnfiled(x.conversation, x.unfiled)
		x.unfiled = nil
	}
}

// recordHead records the response's status and headers, unless a frame has carried them.
func (x *exchange) recordHead() {
	if x.head != nil {
		answered := x.answered
		x.received(wire.Frame{Channel: wire.HTTPResponse}, wire.Event{})
		x.answered = answered
	}
}

// brokeOff records that the exchange ended early: by the client's doing, or else for reason.
// One that the recorder's own end cuts short is left unanswered.
func (x *exchange) brokeOff(reason string) {
	x.recordHead()
	if errors.Is(context.Cause(x.request.Context()), guard.ErrStopping) {
		return
	}
	frame := wire.Frame{Time: time.Now(), Direction: wire.Received, Channel: wire.HTTPResponse, HTTP: &wire.HTTP{Exchange: x.number, Error: reason}}
	if x.request.Context().Err() != nil {
		frame.Direction = wire.Sent
		frame.Channel = wire.HTTPRequest
		frame.HTTP.Error = "closed by the client"
	}
	x.record(frame)
}

func (x *exchange) end() {
	x.handOverUnfiled()
	x.handler.conversations.leave(x.conversation, x.endsSession)
}

// joinSession moves an exchange that has begun a session into that session's conversation.
func (x *exchange) joinSession(key string) {
	conversations := x.handler.conversations
	client := x.conversation
	caller := remote.Caller{Name: client.client, Key: strings.TrimPrefix(client.key, "client ")}
	x.conversation = conversations.enter(key, x.newSession(caller))
	x.file = conversations.startSessionFile(x.conversation, client, x.unfiled)
	x.unfiled = nil
	x.inSession = true
	conversations.leave(client, false)
}
