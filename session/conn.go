package session

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/stdio"
	"mcpg/target/wire"
)

// mostUnreadable is how many unreadable frames in a row are taken for a flood.
const mostUnreadable = 100_000

// conn is one connection: it reads the target's frames, and routes each
// message to whoever waits for it.
type conn struct {
	session *Session
	target  target.Target
	label   string
	life    context.Context // its cause says why the connection ended
	end     context.CancelCauseFunc
	drained chan struct{}

	renewing  sync.Mutex   // held while an expired HTTP session is replaced
	answering atomic.Int64 // the server's requests whose answers it has not taken yet
	owners    sync.Map     // the shared.Tag of each relayed request, by its id

	mu            sync.Mutex
	server        wire.ServerInfo
	generation    int                    // counts handshakes
	waiting       map[string]*waiter     // by request id
	pending       calls.Pending[*waiter] // those of them that the target has sent
	operations    map[string]*operation  // by progress token
	questions     map[string]context.CancelFunc
	asking        int           // questions that are with a person
	askedUntil    time.Time     // when a person last answered one
	unreadable    int           // unreadable frames in a row
	lastUnusable  string        // describes the last frame that was of no use, as a clue after a timeout
	warned        bool          // of an unreadable frame
	notFound      chan struct{} // closed and replaced at each HTTP 404, which may be the end of the session
	catalog       map[wire.Surface][]wire.JSON
	listChanges   map[wire.Surface]int // announced so far
	subscriptions map[string]context.CancelFunc

	// For checkFraming. All but stray, which only pump uses, are guarded by mu.
	stray            strayLines
	messages         int    // readable ones so far
	suspectedFraming string // seen since the last of those
	framingChecks    int    // that have yet to be made
}

// waiter is a caller that waits for the answer to its request.
type waiter struct {
	id       string
	answered chan answer
	sent     *calls.Request[*waiter] // nil until the request has crossed
}

type answer struct {
	result wire.JSON
	err    func(method string) error
}

func newConn(session *Session, to target.Target, label string) *conn {
	c := &conn{
		session: session, target: to, label: label, drained: make(chan struct{}), notFound: make(chan struct{}),
		waiting: map[string]*waiter{}, operations: map[string]*operation{}, questions: map[string]context.CancelFunc{},
		catalog: map[wire.Surface][]wire.JSON{}, listChanges: map[wire.Surface]int{}, subscriptions: map[string]context.CancelFunc{},
	}
	c.life, c.end = context.WithCancelCause(context.Background())
	go c.pump()
	return c
}

func (c *conn) close() {
	_ = c.target.Close() // no kind of target has anything to save
	<-c.drained
}

func (c *conn) info() wire.ServerInfo {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.server
}

func (c *conn) modern() bool { return wire.IsModern(c.info().ProtocolVersion) }

func (c *conn) overHTTP() bool {
	return c.session.spec.Kind() == target.HTTP || c.session.holder().OverHTTP
}

func (c *conn) pump() {
	defer close(c.drained)
	for {
		frame, err := c.target.Receive()
		if err != nil {
			c.session.watchProcess(nil)
			c.recordExit(err)
			c.end(err)
			return
		}
		if c.life.Err() != nil {
			continue
		}
		writer := c.session.writer
		if writer != nil {
			frame.Conn = c.label
			writer.Append(frame)
		}
		if frame.HTTP != nil && frame.HTTP.Status == http.StatusNotFound {
			c.mu.Lock()
			close(c.notFound)
			c.notFound = make(chan struct{})
			c.mu.Unlock()
		}
		if frame.Channel == wire.Stderr {
			c.session.noteStderr(frame.Body)
		}
		if frame.Direction == wire.Sent {
			c.noteSent(frame)
		}
		// The sender of a request hears of an HTTP failure from Send.
		if frame.Direction == wire.Received && !frame.Failed() {
			for _, message := range frame.Messages() {
				c.route(frame, message)
			}
		}
	}
}

// noteSent makes a request that has crossed pending. Only its frame tells which HTTP exchange carries it.
func (c *conn) noteSent(frame wire.Frame) {
	messages := frame.Messages()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, message := range messages {
		w := c.waiting[wire.IDKey(message.ID)]
		if w == nil || message.Kind != wire.Request {
			continue
		}
		if w.sent != nil { // it is sent again, as after a redirect
			c.pending.Remove(w.sent)
		}
		w.sent = c.pending.Add(&frame, message.Method, w.id, w)
	}
}

// await registers a waiter for the answer to the request with an id, until stop is called.
func (c *conn) await(id wire.JSON) (answered <-chan answer, stop func()) {
	w := &waiter{id: wire.IDKey(id), answered: make(chan answer, 1)}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.waiting[w.id] = w
	return w.answered, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.removeWaiter(w)
	}
}

// removeWaiter is called with c.mu held.
func (c *conn) removeWaiter(w *waiter) {
	delete(c.waiting, w.id)
	if w.sent != nil {
		c.pending.Remove(w.sent)
	}
}

// recordExit notes how a stdio server ended, if that is why the connection did.
func (c *conn) recordExit(cause error) {
	death, ok := errors.AsType[*stdio.Death](cause)
	if !ok || c.session.writer == nil || c.life.Err() != nil {
		return
	}
	exit := recording.Exit{Code: death.Exit.Code, Signal: death.Exit.Signal}
	c.session.writer.Note(exit.Note(c.label))
}

func (c *conn) route(frame wire.Frame, message wire.Message) {
	hook := c.session.options.OnMessage
	if hook != nil {
		hook(message)
	}
	if message.Kind == wire.Malformed {
		c.routeMalformed(frame, message)
		return
	}
	c.mu.Lock()
	c.unreadable = 0
	c.messages++
	c.suspectedFraming = ""
	c.mu.Unlock()
	switch {
	case message.Kind == wire.Request:
		c.answerRequest(message, c.ownerOf(frame))
	case message.Kind == wire.Notification:
		c.notified(frame, message)
	case message.Error != "":
		c.deliver(frame, message.ID, answer{err: func(string) error {
			return fault.New(fault.JSONRPC, "%w", wire.ParseError(message.Error))
		}})
	default:
		c.deliver(frame, message.ID, answer{result: message.Result})
	}
}

// deliver hands an answer to its request, and reports whether one was waiting.
func (c *conn) deliver(frame wire.Frame, id wire.JSON, reply answer) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	request := c.pending.Answered(&frame, wire.IDKey(id))
	if request == nil {
		c.lastUnusable = "a response with id " + string(id) + ", which no request has"
		return false
	}
	c.removeWaiter(request.Value)
	request.Value.answered <- reply
	return true
}

func (c *conn) routeMalformed(frame wire.Frame, message wire.Message) {
	if frame.Channel == wire.Stdio && !frame.Truncated {
		c.checkFraming(frame.Body)
	}
	if c.life.Err() != nil {
		return
	}
	unreadable := answer{err: func(method string) error { return frame.Unreadable(message, method) }}
	if (message.ID != "" || frame.Truncated) && c.deliver(frame, message.ID, unreadable) {
		return
	}
	if frame.Truncated {
		c.end(fault.New(fault.TooLarge, "the server sent a frame of over %d bytes; raise the limit with --max-frame-bytes", c.session.options.MaxFrameBytes))
		return
	}
	quoted := string(wire.Quote(c.session.excerpt(frame.Body, 120)))
	c.mu.Lock()
	c.unreadable++
	blank := strings.TrimSpace(frame.Body) == ""
	if !blank {
		c.lastUnusable = "text that is not JSON-RPC, such as " + quoted
	}
	// A whole HTTP body that is no answer is quoted by its request's error.
	first := !c.warned && !blank && frame.Channel != wire.HTTPResponse
	flood := c.unreadable >= mostUnreadable
	c.warned = c.warned || first
	c.mu.Unlock()
	if first && frame.Channel == wire.HTTPEvent {
		c.session.warn("skipped an event that is not JSON-RPC: %s", quoted)
	} else if first {
		c.session.warn("skipped output that is not JSON-RPC (a server's logs belong on stderr): %s", quoted)
	}
	if flood {
		c.end(fault.New(fault.Protocol, "the server sent %d frames in a row that are not JSON-RPC, such as %s; check that it is an MCP server", mostUnreadable, quoted))
	}
}

func (c *conn) notified(frame wire.Frame, message wire.Message) {
	switch message.Method {
	case "notifications/progress":
		op := c.operation(message.Params.Get("progressToken"))
		if op != nil {
			op.report(Progress{
				Progress: message.Params.Get("progress").Float(), Total: message.Params.Get("total").Float(),
				Message: message.Params.Get("message").Str(),
			})
		}
	case "notifications/subscriptions/acknowledged":
		op := c.operation(message.Params.Get("_meta", wire.MetaSubscriptionID))
		if op != nil && op.acknowledged != nil {
			op.acknowledged(message.Params.Get("notifications"))
		}
	case "notifications/cancelled":
		c.withdrawn(frame, message.Params.Get("requestId"))
	default:
		for _, surface := range wire.Surfaces {
			if surface.ChangedBy(message.Method) {
				c.forget(surface)
			}
		}
	}
	router := c.session.options.Router
	if router != nil {
		router.Notified(message, c.ownerOf(frame))
	}
	hook := c.session.options.OnNotification
	if hook != nil {
		hook(message)
	}
}

// withdrawn handles the server's cancellation: of its own question, or in the
// stateless era, where it asks none, of a subscription.
func (c *conn) withdrawn(frame wire.Frame, id wire.JSON) {
	op := c.operation(id)
	if c.modern() && op != nil && op.acknowledged != nil {
		c.deliver(frame, id, answer{result: wire.EmptyObject})
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if cancel, ok := c.questions[wire.IDKey(id)]; ok {
		cancel()
	}
}
