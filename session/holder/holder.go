// Package holder keeps one session open in a process of its own, and shares it
// among callers. target/shared is their side, and has the packets that pass.
package holder

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"io"
	"net"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mcpg/session"
	"mcpg/target/base/change"
	"mcpg/target/base/fault"
	"mcpg/target/shared"
	"mcpg/target/wire"
)

const (
	// shrinkAfter is how long after its last caller a holder gives unused memory back to the system.
	shrinkAfter = time.Second
	// roundOutTimeout bounds the fetching of the lists that make a recording replay.
	roundOutTimeout = 5 * time.Second
	// mostLogBytes keeps a server that floods from filling the disk with a log that nobody asked for.
	mostLogBytes = 1 << 30
)

type holder struct {
	order
	place   shared.Place
	session *session.Session
	life    context.Context // its cause is what callers are told at the end
	end     context.CancelCauseFunc
	started chan struct{} // closed once the first connection has been made, or has failed
	// closeErr says why the recording is not whole.
	closeErr error
	logged   atomic.Int64 // roughly the bytes in the log

	moved change.Signal // a caller or a call has come or gone

	mu       sync.Mutex
	reports  *gob.Encoder // nil once the last has been sent
	attached int          // counts callers, for their tags
	callers  map[shared.Tag]*caller
	calls    []*call // in flight, oldest first
	stoppers []*shared.Link
	// Warnings for the next caller. A page that watches must not take them from a script.
	untoldToVerbs, untoldToFaces []string
}

// Run is the process that Start starts. It returns when it is disconnected or idle, or ctx ends.
func Run(ctx context.Context, orders io.Reader, reports io.Writer) error {
	given, err := readOrder(orders)
	if err != nil {
		return err
	}
	h := &holder{
		order: given, reports: gob.NewEncoder(reports), callers: map[shared.Tag]*caller{},
		started: make(chan struct{}),
	}
	h.life, h.end = context.WithCancelCause(context.Background())
	defer context.AfterFunc(ctx, func() { h.stop("was ended by a signal") })()
	go h.stopIfAbandoned(orders)

	err = h.hold()
	if err != nil {
		h.report(report{Failure: shared.FailureOf(err)})
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, link := range h.stoppers {
		// The link stays open, so that it closes when this process is gone.
		_ = link.Write(shared.Packet{Type: shared.TypeDone, Failure: shared.FailureOf(h.closeErr)})
	}
	return err
}

func (h *holder) stop(why string) {
	h.end(fault.New(fault.Unreachable, "the connection @%s %s", h.Name, why))
}

// stopIfAbandoned ends a holder whose connect has gone before the server was ready.
func (h *holder) stopIfAbandoned(orders io.Reader) {
	_, _ = io.Copy(io.Discard, orders) // any error is the end of the pipe
	select {
	case <-h.started:
	default:
		h.stop("was given up")
	}
}

// hold has ended the server and removed its files by the time that it returns.
func (h *holder) hold() error {
	place, listener, err := shared.Listen(h.Name)
	if err != nil {
		return err
	}
	h.place = place
	cleaner := startCleaner(place.Files())
	defer cleaner.dismiss()
	defer place.Remove()
	defer func() { _ = listener.Close() }() // a socket has nothing to save

	h.Spec.Name = cmp.Or(h.Spec.Name, h.Name)
	h.session, err = session.New(h.life, h.Spec, h.sessionOptions(cleaner))
	if err != nil {
		return err
	}
	go h.accept(listener)
	err = h.session.Connect(h.life)
	h.session.Flush()
	close(h.started)
	if err == nil {
		info := h.session.Status().Info
		h.report(report{Started: &Started{Name: h.Name, PID: os.Getpid(), ProtocolVersion: info.ProtocolVersion, ServerInfo: info.ServerInfo}})
		h.waitForEnd()
		h.dismissCallers()
		h.roundOut()
	}
	h.closeErr = h.session.Close()
	return err
}

func (h *holder) sessionOptions(cleaner *cleaner) session.Options {
	options := h.Options
	options.Record = cmp.Or(h.Options.Record, h.place.Log())
	options.Router = h
	options.OnWarning = h.warn
	options.OnWire = h.noteFrame
	options.OnProcess = cleaner.watchGroup
	return options
}

func (h *holder) noteFrame(frame wire.Frame) {
	const lineBytes = 100 // what a frame takes beyond its body
	logged := h.logged.Add(int64(len(frame.Body) + lineBytes))
	if logged > mostLogBytes && h.Options.Record == "" {
		h.stop("has ended, because its log reached 1 GiB; connect with --record FILE to allow more")
	}
	if h.WantsFrames {
		h.report(report{Frame: &frame})
	}
}

// report tells connect how the start is going. It returns false once connect has had its last report.
func (h *holder) report(next report) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.reports == nil {
		return false
	}
	if err := h.reports.Encode(next); err != nil {
		h.stop("was given up")
	}
	if next.Started != nil || next.Failure != nil {
		h.reports = nil
	}
	return true
}

// warn tells whoever is there, or else the next caller.
func (h *holder) warn(text string) {
	if h.report(report{Warning: text}) {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	var toldVerb, toldFace bool
	for _, c := range h.callers {
		if c.warn(text) {
			toldVerb = toldVerb || !c.Stays
			toldFace = toldFace || c.Stays
		}
	}
	if !toldVerb {
		h.untoldToVerbs = keepLatest(h.untoldToVerbs, text)
	}
	if !toldFace {
		h.untoldToFaces = keepLatest(h.untoldToFaces, text)
	}
}

// keepLatest adds a warning to those untold, once.
func keepLatest(untold []string, text string) []string {
	const mostUntold = 5
	untold = slices.DeleteFunc(untold, func(other string) bool { return other == text })
	return append(untold[max(0, len(untold)-mostUntold+1):], text)
}

func (h *holder) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(100 * time.Millisecond) // out of descriptors, until a caller leaves
			continue
		}
		go h.serve(shared.NewLink(conn))
	}
}

// waitForEnd returns when the holder is told to stop, or has been without a caller for too long.
func (h *holder) waitForEnd() {
	for h.life.Err() == nil {
		moved := h.moved.Next()
		var idle, shrink <-chan time.Time
		if h.callerCount() == 0 {
			shrink = time.After(shrinkAfter)
		}
		if shrink != nil && h.Idle > 0 {
			idle = time.After(h.Idle)
		}
		for waiting := true; waiting; {
			select {
			case <-shrink:
				debug.FreeOSMemory()
				unmapProgram()
			case <-idle:
				h.stop("has ended, after " + h.Idle.String() + " without a caller")
			case <-moved:
				waiting = false
			case <-h.life.Done():
				waiting = false
			}
		}
	}
}

func (h *holder) callerCount() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.callers)
}

// dismissCallers waits until the callers have been told of the end, and the server of their cancelled calls.
func (h *holder) dismissCallers() {
	timeout := time.After(2 * time.Second)
	for {
		moved := h.moved.Next()
		if h.callerCount() == 0 {
			return
		}
		select {
		case <-moved:
		case <-timeout:
			return
		}
	}
}

func (h *holder) roundOut() {
	if h.Options.Record == "" {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), roundOutTimeout)
	defer cancel()
	h.session.RoundOut(ctx)
}
