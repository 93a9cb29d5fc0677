package proxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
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
	handler *Handler
	request *http.Request
	number  int64
	sent    wire.Frame
	doubt   error // why the recorded body may not be what the server reads
	conn    string

	home      *conversation
	inSession bool
	homeEnded bool
	lane      *lane
	// tape is nil for a library's handshake until its file is known; its frames wait in early.
	tape  *tape
	early []wire.Frame

	head     *wire.HTTP // of the response, until a frame has carried it
	answered bool
	// rest, if set, is work that goes on after the client has had its response.
	rest func()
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
	if id := r.Header.Get(remote.SessionHeader); id != "" {
		x.home = h.shelf.enter(sessionKey(id), x.newSession(caller))
	} else {
		x.home = h.shelf.enter(endpointKey(r.URL), nil)
	}
	if x.inSession = x.home != nil; x.inSession {
		x.conn, x.lane = x.home.conn, x.home.lane
	} else {
		x.home = h.shelf.enter("client "+caller.Key, func() *conversation { return &conversation{client: caller.Name} })
		if gate := h.proxy.gate; gate != nil {
			x.lane = gate.newLane(caller.Key, "client "+caller.Key)
		}
	}
	if x.inSession || h.shelf.single != nil || !x.isHandshake(messages) {
		x.tape = h.shelf.tapeOf(x.home)
	}
	x.sent.Seq = x.record(x.sent)
	return x, nil
}

func (x *exchange) newSession(caller remote.Caller) func() *conversation {
	return func() *conversation {
		c := &conversation{client: caller.Name, conn: x.conn}
		if gate := x.handler.proxy.gate; gate != nil {
			c.lane = gate.newLane(caller.Key, "session "+x.conn)
		}
		return c
	}
}

// isHandshake reports whether a request may lead to a session. Under a policy,
// one that will be refused needs its file at once, for the decision.
func (x *exchange) isHandshake(messages []wire.Message) bool {
	if x.lane != nil && x.unreadable() != nil {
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
	r, limit := x.request, x.handler.proxy.options.MaxFrameBytes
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
	x.sent.Truncated, x.doubt = x.sent.Truncated || len(start) > limit || err != nil, err
	return nil
}

// record adds a frame of this exchange to its file, and returns its number if it has one yet.
func (x *exchange) record(frame wire.Frame) int64 {
	frame.Conn, frame.Client = x.conn, x.home.client
	if x.tape == nil {
		x.early = append(x.early, frame)
		return 0
	}
	return x.tape.Append(frame)
}

// received records a frame of the response. The first carries its status and headers.
func (x *exchange) received(frame wire.Frame, event wire.Event) {
	frame.Time, frame.Direction, frame.HTTP = time.Now(), wire.Received, cmp.Or(x.head, &wire.HTTP{Exchange: x.number})
	x.head, frame.HTTP.Event, frame.HTTP.EventID = nil, event.Type, event.ID
	x.record(frame)
	x.answered = x.answered || frame.Channel == wire.HTTPResponse ||
		slices.ContainsFunc(frame.Messages(), func(m wire.Message) bool { return m.Kind == wire.Response })
	if x.lane != nil && frame.Origin == "" {
		x.lane.observe(frame)
	}
	x.parkEarly()
}

// parkEarly hands over a handshake that has been answered without starting a session.
func (x *exchange) parkEarly() {
	if x.tape == nil && len(x.early) > 0 {
		x.handler.shelf.park(x.home, x.early...)
		x.early = nil
	}
}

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
	if x.recordHead(); errors.Is(context.Cause(x.request.Context()), guard.ErrStopping) {
		return
	}
	frame := wire.Frame{Time: time.Now(), Direction: wire.Received, Channel: wire.HTTPResponse, HTTP: &wire.HTTP{Exchange: x.number, Error: reason}}
	if x.request.Context().Err() != nil {
		frame.Direction, frame.Channel, frame.HTTP.Error = wire.Sent, wire.HTTPRequest, "closed by the client"
	}
	x.record(frame)
}

func (x *exchange) end() {
	x.parkEarly()
	x.handler.shelf.leave(x.home, x.homeEnded)
}

// joinSession moves an exchange that has begun a session into that session's conversation.
func (x *exchange) joinSession(key string) {
	shelf, client := x.handler.shelf, x.home
	x.home = shelf.enter(key, x.newSession(remote.Caller{Name: client.client, Key: strings.TrimPrefix(client.key, "client ")}))
	x.tape, x.early, x.inSession = shelf.admit(x.home, client, x.early), nil, true
	shelf.leave(client, false)
}

// respond arranges for a response to be recorded as it is forwarded.
func (x *exchange) respond(response *http.Response) error {
	status, header := response.StatusCode, response.Header
	x.head = &wire.HTTP{Status: status, Headers: wire.FlattenHeaders(header), Exchange: x.number}
	if to, err := response.Location(); err == nil && remote.SameOrigin(to, x.handler.upstream.URL) {
		header.Set("Location", localAddress(to)) // or the client would follow it around the proxy
	}
	stream := status/100 == 2 && remote.IsEventStream(header)
	opensEventServer := stream && x.request.Method == http.MethodGet && !x.inSession && x.request.Header.Get("Last-Event-Id") == ""
	switch id := header.Get(remote.SessionHeader); {
	case x.inSession:
		x.homeEnded = x.request.Header.Get(remote.SessionHeader) != "" &&
			(status == http.StatusNotFound || x.request.Method == http.MethodDelete && status/100 == 2)
	case id != "" && status/100 == 2 && !opensEventServer && (x.tape == nil || x.handler.shelf.single != nil):
		x.joinSession(sessionKey(id))
	}
	switch {
	case status == http.StatusSwitchingProtocols:
		x.recordHead()
	case opensEventServer:
		return x.relayEvents(response)
	case stream:
		if x.request.Method == http.MethodGet {
			x.recordHead()
		}
		x.tapEvents(response)
	default:
		x.tapBody(response)
	}
	return nil
}

func (x *exchange) tapEvents(response *http.Response) {
	events := &wire.EventSplitter{Max: x.handler.proxy.options.MaxFrameBytes, Emit: func(event wire.Event) {
		x.received(wire.Frame{Channel: wire.HTTPEvent, Body: event.Data, Truncated: event.Truncated}, event)
	}}
	tap(response, events, math.MaxInt64, func(_, _ error) {
		if x.recordHead(); !x.answered && x.request.Method != http.MethodGet {
			x.brokeOff("the server closed the stream before answering")
		}
	})
}

func (x *exchange) tapBody(response *http.Response) {
	body := &wire.BodyCollector{Max: x.handler.proxy.options.MaxFrameBytes}
	ended := func(broken, undecoded error) {
		if broken != nil {
			x.brokeOff("the server broke off its answer: " + broken.Error())
			return
		}
		text, truncated := body.Body()
		x.received(wire.Frame{Channel: wire.HTTPResponse, Body: text, Truncated: truncated || undecoded != nil && x.request.Method != http.MethodHead}, wire.Event{})
	}
	// An empty response is complete, for the client, with its head.
	if response.ContentLength == 0 {
		ended(nil, nil)
		return
	}
	tap(response, body, int64(body.Max)+1, ended)
}
