package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcpg/redact"
	"mcpg/target"
	"mcpg/target/base/version"
	"mcpg/target/oauth"
	"mcpg/target/remote"
	"mcpg/target/wire"
)

const (
	// answerGrace is how long the requests in flight have after the client's input ends.
	// It leaves time within exitGrace to end the server's session.
	answerGrace = exitGrace - 3*time.Second
	// loginTimeout bounds a request to the issuer of a saved login.
	loginTimeout = 30 * time.Second
	// maxQueued is how many messages may wait for the handshake, or for a notification to be accepted.
	maxQueued = 1000
)

// bridge stands in for a stdio server, and carries each message to an HTTP one and back.
// The relay before it records and polices a stdio session like any other.
type bridge struct {
	spec   target.Spec
	server *remote.Target
	limit  int
	notice func(string)
	// redactor is the recording's. It is set before the first message.
	redactor *redact.Redactor
	life     context.Context
	stop     context.CancelFunc
	failed   atomic.Bool // the server ended the connection
	out      io.Writer
	awaited  sync.WaitGroup // what the end of the input waits for

	mu         sync.Mutex
	inFlight   map[string][]*bridgedRequest // by id, which a client may have used twice
	unanswered int                          // how many those are
	own        map[string]chan wire.Message // for the answers to the bridge's own requests, by id
	schemas    map[string]wire.JSON         // of the tools whose arguments go in headers too

	renewing sync.Mutex // guards these, and is held while a session is renewed
	greeting wire.JSON  // the params of the client's initialize
	renewals int
	expired  bool // the server has ended the session, and no new one has begun
}

func (p *Proxy) newBridge() (*bridge, error) {
	b := &bridge{
		spec: p.spec, limit: p.options.MaxFrameBytes, notice: p.options.OnNotice,
		inFlight: map[string][]*bridgedRequest{}, own: map[string]chan wire.Message{}, schemas: map[string]wire.JSON{},
	}
	endpoint, err := p.spec.Endpoint()
	if err != nil {
		return nil, err
	}
	userAgent := "mcpg-inspector/" + version.Name()
	if !endpoint.HasCredential() {
		b.spec.Auth = oauth.NewAccount(oauth.Config{
			Endpoint: endpoint, UserAgent: userAgent, Timeout: loginTimeout,
			Learn: func(kind, secret string) { b.redactor.Learn(kind, secret) },
			Warn:  func(format string, args ...any) { b.tell(fmt.Sprintf(format, args...)) },
		})
		endpoint.Auth = b.spec.Auth
	}
	b.server, err = remote.NewTarget(endpoint, userAgent, b.limit)
	if err != nil {
		return nil, err
	}
	b.life, b.stop = context.WithCancel(context.Background())
	return b, nil
}

func (b *bridge) tell(text string) { b.notice(b.redactor.Text(text)) }

// serve carries messages until the input ends, or the server ends the connection.
func (b *bridge) serve(in io.ReadCloser, out io.WriteCloser) {
	b.out = out
	var receiving sync.WaitGroup
	receiving.Go(func() {
		b.fromServer()
		b.stop()
		_ = in.Close() // it ends the copy below
	})

	queue := make(chan wire.Message, maxQueued)
	b.awaited.Go(func() {
		for m := range queue {
			b.sendInOrder(m)
		}
	})
	lines := &wire.LineSplitter{Max: b.limit, Emit: func(line string, truncated bool) { b.fromClient(line, truncated, queue) }}
	_, _ = io.Copy(lines, in) // any error is the end of the input
	lines.Flush()
	close(queue)

	giveUp := time.AfterFunc(answerGrace, func() {
		b.tell(fmt.Sprintf("the client's input ended %v ago, so the requests in flight are given up", answerGrace))
		b.stop()
	})
	b.awaited.Wait()
	giveUp.Stop()
	b.stop()
	_ = b.server.Close() // it cannot fail
	receiving.Wait()
}

func (b *bridge) fromClient(line string, truncated bool, queue chan<- wire.Message) {
	if strings.TrimSpace(line) == "" {
		return
	}
	for _, m := range (wire.Frame{Direction: wire.Sent, Channel: wire.Stdio, Body: line, Truncated: truncated}).Messages() {
		switch {
		case truncated || m.Kind == wire.Malformed:
			b.write(wire.NewError(cmp.Or(m.ID, wire.Null), &wire.RPCError{Code: wire.CodeParseError, Message: "mcpg: the message was not sent: " + m.Problem}))
		case m.Kind == wire.Response:
			// The server may be waiting for it before it answers what is in the queue.
			b.awaited.Go(func() { b.send(b.life, m) })
		default:
			queue <- m
		}
	}
}

// sendInOrder returns once the next message may be sent. Only the handshake and notifications are waited for.
func (b *bridge) sendInOrder(m wire.Message) {
	switch {
	case m.Method == "initialize" && m.Kind == wire.Request:
		b.renewing.Lock()
		b.greeting = m.Params
		b.expired = false
		b.renewing.Unlock()
		b.admit(m)()
	case m.Method == "subscriptions/listen" && m.Kind == wire.Request:
		go b.admit(m)() // it lasts until it is cancelled, so the end of the input does not wait for it
	case m.Kind == wire.Request:
		b.awaited.Go(b.admit(m))
	case m.Method == "notifications/cancelled":
		b.cancel(m)
	default:
		b.send(b.life, m)
	}
}

func isStateless(m wire.Message) bool { return m.Params.Get("_meta", wire.MetaVersion) != "" }

// fromServer passes the server's messages on until the connection ends.
func (b *bridge) fromServer() {
	for {
		frame, err := b.server.Receive()
		if err != nil {
			if !errors.Is(err, wire.ErrClosed) {
				b.failed.Store(true)
				b.tell(err.Error())
			}
			return
		}
		// Whoever sent the request hears of a failure, and may yet mend it.
		if frame.Direction == wire.Sent || frame.Failed() {
			continue
		}
		for _, m := range frame.Messages() {
			b.passOn(frame, m)
		}
	}
}

func (b *bridge) passOn(frame wire.Frame, m wire.Message) {
	switch {
	case m.Kind == wire.Malformed && m.Method == "" && m.ID != "":
		if b.settle(m.ID) != nil {
			b.write(wire.NewError(m.ID, b.ownError(frame.Unreadable(m, "the request").Error())))
		}
	case m.Kind == wire.Malformed:
		b.tell("a message of the server's was dropped: " + m.Problem)
	case m.Kind != wire.Response:
		b.write(m.Raw)
	case !b.takeNote(m):
		b.settle(m.ID)
		b.write(m.Raw)
	}
}

func (b *bridge) write(message wire.JSON) {
	_, _ = io.WriteString(b.out, asLine(message)) // it fails only once the bridge has ended
}

// asLine returns a message as stdio carries it.
func asLine(message wire.JSON) string {
	if strings.ContainsAny(string(message), "\r\n") {
		message = message.Compact()
	}
	return string(message) + "\n"
}
