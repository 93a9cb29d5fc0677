// Package remote speaks to a server over HTTP: Streamable HTTP in both eras,
// falling back to the older HTTP+SSE transport.
package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// ErrSessionExpired means that the server has forgotten the session, and has
// not acted on the request. A new handshake starts another.
var ErrSessionExpired = errors.New("the server has ended the session")

// Target exchanges frames with an HTTP server.
type Target struct {
	endpoint      Endpoint
	transport     originTransport
	client        *http.Client
	userAgent     string
	maxFrameBytes int
	queue         *wire.Queue

	mu         sync.Mutex
	session    sessionState
	stopStream context.CancelFunc // ends the standing GET stream
}

// sessionState is what the handshake of the older era settled.
type sessionState struct {
	id      string
	issuer  *url.URL
	version string
	postTo  *url.URL // set once the server has turned out to speak HTTP+SSE
}

// exchangeNumbers is shared by all targets, so that the numbers in one log
// stay distinct across reconnections.
var exchangeNumbers atomic.Int64

// NewTarget returns a target. Nothing is dialled until the first Send.
func NewTarget(endpoint Endpoint, userAgent string, maxFrameBytes int) (*Target, error) {
	transport, err := endpoint.newOriginTransport()
	if err != nil {
		return nil, err
	}
	client, err := endpoint.newClient(transport)
	if err != nil {
		return nil, err
	}
	return &Target{
		endpoint: endpoint, transport: transport, client: client, userAgent: userAgent, maxFrameBytes: maxFrameBytes,
		queue: wire.NewQueue(), stopStream: func() {},
	}, nil
}

// Receive returns the next frame.
func (t *Target) Receive() (wire.Frame, error) { return t.queue.Receive() }

func (t *Target) current() sessionState {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.session
}

func (t *Target) change(edit func(*sessionState)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	edit(&t.session)
}

// addTo adds a session's headers to a request's, and returns the context to send it in.
func (s sessionState) addTo(ctx context.Context, header http.Header) context.Context {
	if s.id != "" {
		header.Set(SessionHeader, s.id)
	}
	if s.version != "" && header.Get(VersionHeader) == "" {
		header.Set(VersionHeader, s.version)
	}
	return context.WithValue(ctx, sessionIssuerKey{}, s.issuer)
}

// Send posts a frame. For a request it returns once the response is on the
// queue; ending ctx closes the stream, which is how the stateless era cancels.
func (t *Target) Send(ctx context.Context, frame wire.Frame) error {
	if err := context.Cause(t.queue.Context()); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stopWatching := context.AfterFunc(t.queue.Context(), cancel)
	defer stopWatching()

	message := wire.Parse(frame.Body)[0]
	if message.Method == "initialize" {
		t.change(func(s *sessionState) { *s = sessionState{postTo: s.postTo} })
	}
	err := t.post(ctx, frame, message)
	switch {
	case message.Method == "initialize" && t.current().postTo == nil && mayBeEventServer(err):
		fallbackErr := t.openEventServer(ctx)
		if fallbackErr == nil {
			return t.post(ctx, frame, message)
		}
		if !errors.Is(fallbackErr, errNoEndpoint) {
			return fallbackErr
		}
	case message.Method == "notifications/initialized" && err == nil && t.current().postTo == nil:
		t.openStandingStream(ctx)
	}
	return t.adviseCertificate(err)
}

// adviseCertificate adds to a refusal that a client certificate was asked for. Gateways
// such as nginx finish the TLS handshake without one, and then answer 400 or 403.
func (t *Target) adviseCertificate(err error) error {
	refusal, ok := errors.AsType[*wire.StatusError](err)
	if !ok || !t.transport.own.askedInVain.Load() {
		return err
	}
	if refusal.Status != http.StatusBadRequest && !fault.Is(err, fault.AuthRequired) {
		return err
	}
	return fmt.Errorf("%w; it also asked for a client certificate, so %s", err, certificateAdvice)
}

func (t *Target) post(ctx context.Context, frame wire.Frame, message wire.Message) error {
	session := t.current()
	to := cmp.Or(session.postTo, t.endpoint.URL)
	header := mirrorHeaders(message, frame.HTTP)
	header.Set("Content-Type", "application/json")
	header.Set("Accept", "application/json, text/event-stream")
	ctx = session.addTo(ctx, header)
	x, err := t.start(ctx, http.MethodPost, to, header, frame.Body)
	if err != nil {
		return err
	}
	if message.Method == "initialize" && x.ok() {
		t.change(func(s *sessionState) {
			s.id = x.response.Header.Get(SessionHeader)
			s.issuer = x.response.Request.URL
		})
	}
	// With HTTP+SSE, answers come on the event stream and not in the response to the POST.
	awaited := message.Kind == wire.Request && session.postTo == nil
	if awaited && x.ok() && IsEventStream(x.response.Header) {
		return t.streamAnswer(ctx, x, message)
	}
	if x.ok() && IsEventStream(x.response.Header) {
		x.putHead()
		x.close()
		return nil
	}

	reply, err := x.readBody()
	if err != nil {
		return err
	}
	if x.response.StatusCode == http.StatusNotFound && session.id != "" {
		x.put(reply)
		return fault.New(fault.HTTP, "%w (HTTP 404)", ErrSessionExpired)
	}
	answered := t.answers(reply, message)
	x.put(reply)
	switch {
	case !x.ok():
		return refused(reply, answered && message.Method != "initialize")
	case answered, !awaited, x.response.StatusCode == http.StatusAccepted && session.version != "":
		return nil // any answer comes on the standing stream
	}
	return notAnAnswer(reply, message)
}

// answers reports whether a frame holds the response to a request, and notes
// the version that the response to initialize settles.
func (t *Target) answers(frame wire.Frame, request wire.Message) bool {
	if request.Kind != wire.Request {
		return false
	}
	return slices.ContainsFunc(frame.Messages(), func(m wire.Message) bool {
		if m.Error != "" && !m.ID.Present() && !frame.Failed() {
			return true // the server could not read the request's id
		}
		if m.Method != "" || wire.IDKey(m.ID) != wire.IDKey(request.ID) {
			return false
		}
		if request.Method == "initialize" {
			t.change(func(s *sessionState) { s.version = encodeValue(m.Result.Get("protocolVersion").Str()) })
		}
		return true
	})
}

// refused explains an error status. Where the body answers the request, that
// JSON-RPC error is the failure and the status only its wrapping.
func refused(reply wire.Frame, answered bool) error {
	err := reply.Err()
	failure, ok := errors.AsType[*wire.RPCError](err)
	if ok && answered && !reply.Denied() {
		return fault.New(fault.JSONRPC, "%w", failure)
	}
	return err
}

func notAnAnswer(reply wire.Frame, request wire.Message) error {
	if reply.Truncated {
		return reply.Unreadable(wire.Message{}, request.Method)
	}
	status := &wire.StatusError{Status: reply.HTTP.Status, Headers: reply.HTTP.Headers, Body: reply.Body}
	return fault.New(fault.Protocol, "%s got no JSON-RPC response but %w; check that the URL is the server's MCP endpoint", request.Method, status)
}

// Close ends the session, if the server keeps one, and every open exchange.
func (t *Target) Close() error {
	t.mu.Lock()
	session := t.session
	t.session = sessionState{}
	t.stopStream()
	t.mu.Unlock()
	if session.id != "" {
		t.endSession(session)
	}
	t.queue.End(wire.ErrClosed)
	t.client.CloseIdleConnections()
	return nil
}

// endSession asks the server to forget a session. It may refuse; the wire shows what it said.
func (t *Target) endSession(session sessionState) {
	const timeout = 2 * time.Second
	ctx, cancel := context.WithTimeout(t.queue.Context(), timeout)
	defer cancel()
	header := http.Header{}
	ctx = session.addTo(ctx, header)
	x, err := t.start(ctx, http.MethodDelete, t.endpoint.URL, header, "")
	if err == nil {
		x.putHead()
		x.close()
	}
}
