package stdio

import (
	"context"
	"io"
	"sync"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

const (
	// closeGrace is how long a server has to exit after the end of its input.
	closeGrace = time.Second
	// drainGrace bounds the wait for output once a server has ended, as a
	// process that left its group may hold the pipes open for ever.
	drainGrace = 500 * time.Millisecond
)

// Target exchanges lines with a server.
type Target struct {
	server  *Server
	queue   *wire.Queue
	writing chan struct{} // holds a token while a line is being written
	closing chan struct{}
	close   sync.Once
	output  output
}

// NewTarget takes over a server's streams.
func NewTarget(server *Server, maxFrameBytes int) *Target {
	t := &Target{server: server, queue: wire.NewQueue(), writing: make(chan struct{}, 1), closing: make(chan struct{})}
	stdoutDone := t.read(server.Stdout, wire.Stdio, maxFrameBytes)
	stderrDone := t.read(server.Stderr, wire.Stderr, maxFrameBytes)
	go t.supervise(stdoutDone, stderrDone)
	return t
}

func (t *Target) read(stream io.Reader, channel wire.Channel, maxFrameBytes int) <-chan struct{} {
	done := make(chan struct{})
	lines := &wire.LineSplitter{Max: maxFrameBytes, Emit: func(line string, truncated bool) {
		if channel == wire.Stderr {
			t.output.addStderr(line)
		}
		_ = t.queue.Put(wire.Frame{Direction: wire.Received, Channel: channel, Body: line, Truncated: truncated}) // fails only once closed
	}}
	go func() {
		defer close(done)
		_, _ = io.Copy(watched{lines, channel, &t.output}, stream) // any error is the end of the stream
		t.output.setUnfinished(channel, nil)
		lines.Flush()
	}()
	return done
}

// supervise waits for the first sign of the end, stops the server, and ends
// the queue only after its last output.
func (t *Target) supervise(stdoutDone, stderrDone <-chan struct{}) {
	asked := false
	select {
	case <-t.closing:
		asked = true
	case <-t.server.Exited():
	case <-stdoutDone:
	}
	exit := t.server.Stop(closeGrace)
	drained, cancel := context.WithTimeout(context.Background(), drainGrace)
	defer cancel()
	for _, done := range []<-chan struct{}{stdoutDone, stderrDone} {
		select {
		case <-done:
		case <-drained.Done():
		}
	}
	closeAll(t.server.Stdout, t.server.Stderr)
	if asked {
		t.queue.End(wire.ErrClosed)
		return
	}
	t.queue.End(fault.New(fault.Unreachable, "%w", &Death{Exit: exit, Stderr: t.output.stderrTail()}))
}

// Death is the end of a server that nobody asked to end.
type Death struct {
	Exit   Exit
	Stderr string
}

func (d *Death) Error() string {
	if d.Stderr == "" {
		return "the server " + d.Exit.String() + ", and wrote nothing on stderr; try running its command by itself"
	}
	return "the server " + d.Exit.String() + "; the end of its stderr:\n" + d.Stderr
}

// PID returns the id of the server's process, or 0 if it has none.
func (t *Target) PID() int { return t.server.PID }

// Clues returns lines that may explain why the server has not answered.
func (t *Target) Clues() []string { return t.output.clues() }

// HasUnfinishedLine reports whether the server's output ends without a newline.
func (t *Target) HasUnfinishedLine() bool { return t.output.hasUnfinishedLine() }

// Send writes a frame's body as one line.
func (t *Target) Send(ctx context.Context, frame wire.Frame) error {
	select {
	case t.writing <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	written := make(chan error, 1)
	// A server that has stopped reading blocks the write, but not the caller.
	go func() {
		defer func() { <-t.writing }()
		err := t.queue.Put(wire.Frame{Direction: wire.Sent, Channel: wire.Stdio, Body: frame.Body})
		if err == nil {
			_, err = io.WriteString(t.server.Stdin, frame.Body+"\n")
		}
		written <- err
	}()
	select {
	case err := <-written:
		if err == nil {
			return nil
		}
	case <-ctx.Done():
		return ctx.Err()
	}
	// A broken pipe says less than how the server ended, which will follow.
	select {
	case <-t.queue.Context().Done():
		return context.Cause(t.queue.Context())
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Receive returns the next frame.
func (t *Target) Receive() (wire.Frame, error) { return t.queue.Receive() }

// EndInput closes the server's input, and reports whether it then exits within limit.
func (t *Target) EndInput(ctx context.Context, limit time.Duration) bool {
	_ = t.server.Stdin.Close() // it may be closed already
	select {
	case <-t.server.Exited():
		return true
	case <-ctx.Done():
	case <-time.After(limit):
	}
	return false
}

// Close ends the server and everything that it started.
func (t *Target) Close() error {
	t.close.Do(func() { close(t.closing) })
	<-t.queue.Context().Done()
	return nil
}
