package proxy

import (
	"context"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"mcpg/target/stdio"
	"mcpg/target/wire"
)

const (
	// exitGrace is how long a server has to exit after the end of its input.
	exitGrace = 10 * time.Second
	// signalGrace lets a server act on a signal before it also finds its input closed.
	signalGrace = time.Second
	// quietGrace is how long a pipe may stay silent, once the server has ended,
	// before it is taken to be held open by a process that left the server's group.
	quietGrace = 250 * time.Millisecond
	chunkBytes = 256 << 10
)

// Client is the client's end of a stdio proxy.
type Client struct {
	In      io.Reader
	Out     io.WriteCloser
	Err     io.Writer
	Signals <-chan os.Signal // passed on to the server; SIGINT and SIGTERM also end the session
}

// pipes is one run of a stdio proxy.
type pipes struct {
	*Proxy
	tape   *tape
	server *stdio.Server
	out    io.Writer

	// ending is done once either side has gone away.
	ending context.Context
	end    context.CancelFunc

	// These serve a policy.
	lane    *lane
	merger  *lineMerger
	writing sync.Mutex // held while a line goes to the server
	holding sync.Mutex // orders the start of a hold against the end of the session
	holds   sync.WaitGroup
}

// Relay starts the server, and stands between it and the client until either
// goes away. It returns the server's exit code.
func (p *Proxy) Relay(client Client) (int, error) {
	// The server starts first, so that a mistyped command does not displace the last recording.
	server, err := p.spec.Start()
	if err != nil {
		return 0, err
	}
	t, err := p.newTape("")
	if err != nil {
		server.Stop(0)
		p.finish(t, nil)
		return 0, err
	}
	server.Dedicate()
	r := &pipes{Proxy: p, tape: t, server: server, out: client.Out}
	r.ending, r.end = context.WithCancel(context.Background())
	defer r.end()
	if p.gate != nil {
		r.lane, r.merger = p.gate.newLane("", ""), &lineMerger{out: client.Out}
		r.out = r.merger
	}

	go r.fromClient(client.In)
	stdout := r.startCopy(r.out, server.Stdout, wire.Stdio, r.end)
	stderr := r.startCopy(client.Err, server.Stderr, wire.Stderr, func() {})
	signalled := r.passSignals(client.Signals)
	select {
	case <-r.ending.Done():
	case <-server.Exited():
	case <-signalled:
		select {
		case <-server.Exited():
		case <-time.After(signalGrace):
		}
	}
	r.holding.Lock()
	r.end()
	r.holding.Unlock()
	go func() {
		// The client learns at once that the server's output has ended, however long the server lingers.
		<-stdout.done
		r.holds.Wait()
		_ = client.Out.Close()
	}()

	exit := server.Stop(exitGrace)
	stdout.drain(signalled)
	stderr.drain(signalled)
	r.holds.Wait()
	p.finish(t, &exit.Code)
	return exit.Code, nil
}

// passSignals returns a channel that is closed at the first signal to end.
func (r *pipes) passSignals(signals <-chan os.Signal) <-chan struct{} {
	signalled := make(chan struct{})
	once := sync.OnceFunc(func() { close(signalled) })
	go func() {
		for signal := range signals {
			if r.server.Signal(signal); signal == os.Interrupt || signal == syscall.SIGTERM {
				once()
			}
		}
	}()
	return signalled
}

// recorder returns a splitter that records each line, and then shows it to then.
func (r *pipes) recorder(direction wire.Direction, channel wire.Channel, then func(wire.Frame)) *wire.LineSplitter {
	return &wire.LineSplitter{Max: r.options.MaxFrameBytes, Emit: func(line string, truncated bool) {
		frame := wire.Frame{Time: time.Now(), Direction: direction, Channel: channel, Body: line, Truncated: truncated}
		if frame.Seq = r.tape.Append(frame); then != nil {
			then(frame)
		}
	}}
}

// copier forwards one stream.
type copier struct {
	done chan struct{}
	// turns is even while it waits for input, and odd while it passes some on.
	turns atomic.Int64
}

// run forwards each chunk as it comes, after the lines that it completes have
// been numbered. If dst fails, it calls failed and goes on recording.
func (c *copier) run(dst io.Writer, src io.Reader, lines *wire.LineSplitter, failed func()) {
	chunk := make([]byte, chunkBytes)
	for {
		n, err := src.Read(chunk)
		c.turns.Add(1)
		if n > 0 {
			_, _ = lines.Write(chunk[:n]) // it cannot fail
			if _, err := dst.Write(chunk[:n]); err != nil {
				dst = io.Discard
				failed()
			}
		}
		if err != nil {
			lines.Flush()
			return
		}
		c.turns.Add(1)
	}
}

func (r *pipes) startCopy(dst io.Writer, src io.Reader, channel wire.Channel, ended func()) *copier {
	var observe func(wire.Frame)
	if r.lane != nil {
		observe = r.lane.observe
	}
	c := &copier{done: make(chan struct{})}
	go func() {
		defer close(c.done)
		defer ended()
		c.run(dst, src, r.recorder(wire.Received, channel, observe), ended)
	}()
	return c
}

// drain waits for the last output of a server that has ended. A slow client is
// waited for, unless the proxy has been told to end.
func (c *copier) drain(signalled <-chan struct{}) {
	for {
		before := c.turns.Load()
		select {
		case <-c.done:
			return
		case <-time.After(quietGrace):
		}
		select {
		case <-signalled:
			return
		default:
		}
		if before%2 == 0 && c.turns.Load() == before {
			return
		}
	}
}

func (r *pipes) fromClient(in io.Reader) {
	defer r.end()
	if r.lane == nil {
		new(copier).run(r.server.Stdin, in, r.recorder(wire.Sent, wire.Stdio, nil), r.end)
		return
	}
	// Under a policy nothing is forwarded until its whole line has been judged.
	new(copier).run(io.Discard, in, r.recorder(wire.Sent, wire.Stdio, func(frame wire.Frame) {
		r.obey(r.lane.screen(r.tape, frame, nil), frame)
	}), nil)
}

func (r *pipes) obey(v verdict, frame wire.Frame) {
	switch {
	case v.hold != nil:
		r.holding.Lock()
		defer r.holding.Unlock()
		if r.ending.Err() == nil {
			r.holds.Go(func() { r.obey(v.hold.wait(r.ending, r.answer), frame) })
		}
	case v.answer != "":
		r.answer(v.answer)
	case !v.refused:
		r.writing.Lock()
		defer r.writing.Unlock()
		if _, err := io.WriteString(r.server.Stdin, frame.Body+"\n"); err != nil {
			r.end()
		}
	}
}

// answer sends the client a message of the proxy's own.
func (r *pipes) answer(message wire.JSON) {
	line := string(message.Compact())
	r.tape.Append(wire.Frame{Time: time.Now(), Direction: wire.Received, Channel: wire.Stdio, Body: line, Origin: wire.OriginProxy})
	r.merger.insert(line)
}
