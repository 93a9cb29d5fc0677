package holder

import (
	"context"
	"errors"
	"os"
	"strconv"
	"sync"

	"mcpg/session"
	"mcpg/target/base/fault"
	"mcpg/target/base/version"
	"mcpg/target/log/calls"
	"mcpg/target/shared"
	"mcpg/target/wire"
)

// caller is a process that has attached. It lasts no longer than the connection to the server.
type caller struct {
	shared.Caller
	holder *holder
	tag    shared.Tag
	outbox *outbox
	life   context.Context
	end    context.CancelCauseFunc
	work   sync.WaitGroup // its frames that are being dealt with

	// server and connection are set before its first frame is read.
	server     wire.ServerInfo
	connection context.Context

	mu         sync.Mutex
	hangUps    map[int64]context.CancelFunc // by the number of the packet
	pending    calls.Pending[*exchange]     // its requests, and the server's to it
	subscribed map[string]bool              // URIs, in the older era
}

// exchange is a request that waits for its answer. A caller's has cancel, and the server's has answer.
type exchange struct {
	cancel context.CancelCauseFunc
	answer chan wire.Message
}

// serve deals with one socket, according to its first packet.
func (h *holder) serve(link *shared.Link) {
	first, err := link.Read()
	switch {
	case err == nil && first.Type == shared.TypeStop:
		h.mu.Lock()
		h.stoppers = append(h.stoppers, link)
		h.mu.Unlock()
		h.stop("was disconnected")
		return
	case err == nil && first.Type == shared.TypeAttach && first.Caller != nil:
		h.serveCaller(link, *first.Caller)
	case err == nil && first.Type == shared.TypeKnown:
		_ = link.Write(shared.Packet{Type: shared.TypeKnown, Known: h.session.KnownCredentials()}) // whoever asked may have left
	case err == nil:
		h.session.Flush()
		status := h.status()
		status.Log = h.session.RecordingPath()
		status.Clues = h.session.Clues()
		_ = link.Write(shared.Packet{Type: shared.TypeStatus, Status: &status}) // whoever asked may have left
	}
	link.Close()
}

func (h *holder) status() shared.Status {
	now := h.session.Status()
	if now.State == session.Idle {
		now.State = session.Connecting // or closing; it is never left idle
	}
	return shared.Status{
		Release: version.Name(), Name: h.Name, PID: os.Getpid(), Address: h.session.Description().String(),
		State: string(now.State), Failure: shared.FailureOf(now.Err),
	}
}

func (h *holder) serveCaller(link *shared.Link, given shared.Caller) {
	c := &caller{Caller: given, holder: h, outbox: newOutbox(link), hangUps: map[int64]context.CancelFunc{}, subscribed: map[string]bool{}}
	c.life, c.end = context.WithCancelCause(h.life)
	defer c.end(nil)
	status := h.status()
	err := c.attach(&status)
	status.Failure = shared.FailureOf(h.explain(err))

	h.join(c, status)
	defer h.leave(c)
	if err == nil {
		stopWatching := context.AfterFunc(c.connection, func() { c.end(context.Cause(c.connection)) })
		defer stopWatching()
		c.work.Go(func() { c.read(link) })
		<-c.life.Done()
		c.outbox.put(shared.Packet{Type: shared.TypeEnd, Failure: shared.FailureOf(h.explain(context.Cause(c.life)))})
	}
	c.outbox.close()
	c.work.Wait()
}

// attach waits for the server, and fills in what a caller needs to speak to it.
func (c *caller) attach(status *shared.Status) (err error) {
	h := c.holder
	<-h.started
	c.connection, c.server, err = h.session.Attach(c.life)
	if c.life.Err() != nil {
		return context.Cause(c.life)
	}
	status.ProtocolVersion = c.server.ProtocolVersion
	status.Settings = h.session.SettingsForCallers()
	return err
}

// explain says what the loss of the server means for the connection, and masks the reason.
func (h *holder) explain(err error) error {
	switch {
	case err == nil, h.life.Err() != nil, errors.Is(err, shared.ErrRestarted):
		return err
	case len(h.Options.Watch) > 0:
		return fault.New(fault.Unreachable, "@%s has lost its server, and starts it again when a watched file changes: %s", h.Name, h.session.MaskText(err.Error()))
	}
	return fault.New(fault.Unreachable, "@%s has lost its server, whose state is gone, so connect again: %s", h.Name, h.session.MaskText(err.Error()))
}

// join gives a caller its tag, the warnings that none of its kind has heard, and the status.
func (h *holder) join(c *caller, status shared.Status) {
	defer h.moved.Raise()
	h.mu.Lock()
	defer h.mu.Unlock()
	h.attached++
	c.tag = shared.Tag("c" + strconv.Itoa(h.attached))
	h.callers[c.tag] = c
	untold := &h.untoldToVerbs
	if c.Stays {
		untold = &h.untoldToFaces
	}
	for _, text := range *untold {
		c.outbox.put(shared.Packet{Type: shared.TypeWarning, Body: text})
	}
	*untold = nil
	status.Tag = c.tag
	c.outbox.put(shared.Packet{Type: shared.TypeStatus, Status: &status})
}

func (h *holder) leave(c *caller) {
	defer h.moved.Raise()
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.callers, c.tag)
}

// read takes the caller's packets until it leaves, which cancels its requests.
func (c *caller) read(link *shared.Link) {
	defer c.end(nil)
	for {
		packet, err := link.Read()
		if err != nil {
			return
		}
		if packet.Type == shared.TypeSend {
			c.receive(packet)
			continue
		}
		c.mu.Lock()
		hangUp := c.hangUps[packet.Number]
		c.mu.Unlock()
		if hangUp != nil {
			hangUp()
		}
	}
}

// warn reports whether the caller is still there to be told.
func (c *caller) warn(text string) bool {
	if c.life.Err() != nil {
		return false
	}
	c.outbox.put(shared.Packet{Type: shared.TypeWarning, Body: text})
	return true
}

// show gives the caller a frame.
func (c *caller) show(direction wire.Direction, channel wire.Channel, body string) {
	c.outbox.put(shared.Packet{Type: shared.TypeFrame, Direction: direction, Channel: channel, Body: body})
}

// deliver gives the caller a message from the server.
func (c *caller) deliver(message wire.JSON) { c.show(wire.Received, wire.Stdio, string(message)) }
