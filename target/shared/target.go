package shared

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

// Target is one caller's share of a held session. It sees its own requests with
// their answers, progress and questions, and what the server says to everyone.
type Target struct {
	place     Place
	link      *Link
	onWarning func(string)
	life      context.Context // its cause says why the target ended
	end       context.CancelCauseFunc

	attached chan struct{} // closed once status is set
	status   Status

	mu      sync.Mutex
	sent    int64
	sending map[int64]*sending
}

// sending is a frame that the holder has not finished with.
type sending struct {
	ctx    context.Context
	number int64
	done   chan error
}

// Dial attaches to the connection with a name. onWarning hears what the holder has to tell a person.
func Dial(name string, caller Caller, onWarning func(string)) (*Target, error) {
	place, link, err := find(name)
	if err != nil {
		return nil, err
	}
	t := &Target{place: place, link: link, onWarning: onWarning, attached: make(chan struct{}), sending: map[int64]*sending{}}
	t.life, t.end = context.WithCancelCause(context.Background())
	_ = link.Write(Packet{Type: TypeAttach, Caller: &caller}) // Receive tells of a holder that has gone
	return t, nil
}

// Attached waits until the server is ready, and returns what the holder says of it.
func (t *Target) Attached(ctx context.Context) (Status, error) {
	select {
	case <-t.attached:
		return t.status, nil
	case <-t.life.Done():
		return Status{}, context.Cause(t.life)
	case <-ctx.Done():
		return Status{}, context.Cause(ctx)
	}
}

type cachedKey struct{}

// WithCachedLists returns a context whose requests for a list may get the one that the holder already has.
func WithCachedLists(ctx context.Context) context.Context {
	return context.WithValue(ctx, cachedKey{}, true)
}

// Send hands a frame to the holder, and waits until its requests are answered. Ending ctx cancels them.
func (t *Target) Send(ctx context.Context, frame wire.Frame) error {
	return t.await(t.post(ctx, frame))
}

func (t *Target) post(ctx context.Context, frame wire.Frame) *sending {
	t.mu.Lock()
	t.sent++
	s := &sending{ctx: ctx, number: t.sent, done: make(chan error, 1)}
	t.sending[s.number] = s
	t.mu.Unlock()
	packet := Packet{Type: TypeSend, Number: s.number, Body: frame.Body, Cached: ctx.Value(cachedKey{}) != nil}
	if frame.HTTP != nil {
		packet.Headers = frame.HTTP.Headers
	}
	t.write(packet)
	return s
}

// write gives up on a holder that has stopped reading. Receive tells of any failure.
func (t *Target) write(packet Packet) {
	_ = t.link.conn.SetWriteDeadline(time.Now().Add(stopTimeout))
	err := t.link.Write(packet)
	timeout, ok := errors.AsType[net.Error](err)
	if ok && timeout.Timeout() {
		t.fail(fault.New(fault.Timeout, "process %d, which holds @%s, has stopped reading", t.place.PID, t.place.Name))
	}
}

func (t *Target) await(s *sending) error {
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.sending, s.number)
	}()
	select {
	case err := <-s.done:
		return err
	case <-t.life.Done():
		return context.Cause(t.life)
	case <-s.ctx.Done():
		t.write(Packet{Type: TypeHangUp, Number: s.number})
		return s.ctx.Err()
	}
}

// Receive returns the next frame, and deals with the other packets before it.
func (t *Target) Receive() (wire.Frame, error) {
	for t.life.Err() == nil {
		packet, err := t.link.Read()
		switch {
		case isHangUp(err):
			t.fail(fault.New(fault.Unreachable, "process %d, which held @%s, has ended, and the server's state is gone; connect again", t.place.PID, t.place.Name))
		case err != nil:
			t.fail(t.place.unreadable())
		case packet.Type == TypeFrame:
			return wire.Frame{Time: time.Now(), Direction: packet.Direction, Channel: packet.Channel, Body: packet.Body}, nil
		default:
			t.handle(packet)
		}
	}
	return wire.Frame{}, context.Cause(t.life)
}

// isHangUp reports whether a read failed because the socket closed, and not for what it carried.
func isHangUp(err error) bool {
	_, broken := errors.AsType[*net.OpError](err)
	return broken || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

func (t *Target) handle(packet Packet) {
	t.mu.Lock()
	s := t.sending[packet.Number]
	t.mu.Unlock()
	switch {
	case packet.Type == TypeStatus && packet.Status != nil:
		t.attach(*packet.Status)
	case packet.Type == TypeWarning:
		t.onWarning(packet.Body)
	case packet.Type == TypeEnd:
		t.fail(packet.Failure.Err())
	case packet.Type == TypeCaveat && s != nil:
		replay.Report(s.ctx, func(caveat replay.Caveat) { t.onWarning(caveat.Message) }, *packet.Caveat)
	case packet.Type == TypeDone && s != nil:
		s.done <- packet.Failure.Err()
	}
}

func (t *Target) attach(status Status) {
	if err := cmp.Or(status.checkRelease(), status.Failure.Err()); err != nil {
		t.fail(err)
		return
	}
	t.status = status
	close(t.attached)
}

// Clues returns lines that may explain why the server has not answered.
func (t *Target) Clues() []string {
	status := t.place.status()
	if status == nil {
		return nil
	}
	if status.State == StateUnresponsive {
		return []string{status.Failure.Message}
	}
	return status.Clues
}

func (t *Target) fail(cause error) {
	t.end(cause)
	t.link.Close()
}

// Close leaves the connection open for others. The holder cancels this caller's requests.
func (t *Target) Close() error {
	t.fail(wire.ErrClosed)
	return nil
}
