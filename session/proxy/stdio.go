package proxy

import (
	"context"
	"io"
	"os"
	"sync"
	"syscall"
	"time"

	"mcpg/target"
	"mcpg/target/log/recording"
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
)

// Client is the client's end of a stdio proxy.
type Client struct {
	In      io.Reader
	Out     io.WriteCloser
	Err     io.Writer
	Signals <-chan os.Signal // passed on to the server; SIGINT and SIGTERM also end the session
}

// stdioRelay is one run of a stdio proxy.
type stdioRelay struct {
	*Proxy
	file   *recordingFile
	server *stdio.Server
	bridge *bridge // set if it is what server runs
	// conn and client mark the frames of one session of a Front.
	conn, client string

	// ending is done once either side has gone away.
	ending context.Context
	end    context.CancelFunc

	// These serve a policy.
	policed *connection
	merger  *lineMerger
	writing sync.Mutex     // held while a line goes to the server
	holding sync.Mutex     // orders the start of a hold against the end of the session
	unnoted sync.WaitGroup // the holds whose end is not in the file yet
	holds   sync.WaitGroup // what may yet send a message of the proxy's own, or a held call
}

// Relay starts the server, or for a URL a bridge to it, and stands between that and
// the client until either goes away. It returns the server's exit code.
func (p *Proxy) Relay(client Client) (int, error) { return p.relay(client, p.options.Run, nil) }

// relay is Relay as part of a run. It makes a file unless it is given one.
func (p *Proxy) relay(client Client, run string, file *recordingFile) (int, error) {
	// The server starts first, so that a mistyped command does not displace the last recording.
	server, bridge, err := p.startServer()
	if err != nil {
		return 0, err
	}
	p.joinRun(run)
	defer p.leaveRun()
	if file == nil {
		file, err = p.newFile("")
	}
	if err != nil {
		server.Stop(0)
		p.finish(file, nil)
		return 0, err
	}
	server.Dedicate()
	r := &stdioRelay{Proxy: p, file: file, server: server, bridge: bridge, policed: p.enforcer.newConnection("", "")}
	if bridge != nil {
		bridge.redactor = file.redactor
	}
	code := r.run(client)
	if bridge == nil {
		p.finish(file, &code)
		return code, nil
	}
	p.finish(file, nil) // an HTTP server has no exit code
	if bridge.failed.Load() {
		return 1, nil
	}
	return 0, nil
}

func (p *Proxy) startServer() (*stdio.Server, *bridge, error) {
	if p.spec.Kind() != target.HTTP {
		server, err := p.spec.Start()
		return server, nil, err
	}
	bridge, err := p.newBridge()
	if err != nil {
		return nil, nil, err
	}
	return stdio.Embed(bridge.serve), bridge, nil
}

// run relays until either side goes away, and returns the server's exit code. It leaves the file unfinished.
func (r *stdioRelay) run(client Client) int {
	r.ending, r.end = context.WithCancel(context.Background())
	defer r.end()
	var out io.Writer = client.Out
	if r.policed != nil {
		r.merger = &lineMerger{out: client.Out}
		out = r.merger
	}
	outputEnded := r.end
	if r.policed.hidesTools() {
		hide := func(line string) string { return r.policed.withoutHiddenTools(r.file, line) }
		rewriter := &lineRewriter{out: out, limit: r.options.MaxFrameBytes, rewrite: hide}
		out = rewriter
		outputEnded = func() {
			_ = rewriter.flush() // a last line without its end, for a client that may have gone
			r.end()
		}
	}
	if r.policed != nil && r.options.Policy.HidesLater(r.serverName()) {
		r.policed.relisting.announces = true
		r.holds.Go(r.announceHiddenTools)
	}

	go r.fromClient(client.In)
	stdout := r.startCopy(out, r.server.Stdout, wire.Stdio, outputEnded)
	stderr := r.startCopy(client.Err, r.server.Stderr, wire.Stderr, func() {})
	signalled := r.passSignals(client.Signals)
	r.waitForEnd(signalled)
	delivered := make(chan struct{})
	go func() {
		r.holds.Wait()
		close(delivered)
		// The client learns at once that the server's output has ended, however long the server lingers.
		<-stdout.done
		_ = client.Out.Close()
	}()

	exit := r.server.Stop(exitGrace)
	stdout.drain(signalled)
	stderr.drain(signalled)
	r.unnoted.Wait()
	// A client that has stopped reading never takes its refusals, and must not keep a signal from ending the proxy.
	waitUnlessSignalled(delivered, signalled, quietGrace)
	if exit.Code != 0 {
		r.file.Note(recording.Exit{Code: exit.Code, Signal: exit.Signal}.Note(r.conn))
	}
	return exit.Code
}

// waitForEnd returns once the session is over. No call is held after that.
func (r *stdioRelay) waitForEnd(signalled <-chan struct{}) {
	select {
	case <-r.ending.Done():
	case <-r.server.Exited():
	case <-signalled:
		waitUnlessSignalled(r.server.Exited(), signalled, signalGrace)
	}
	r.holding.Lock()
	defer r.holding.Unlock()
	r.end()
}

// waitUnlessSignalled waits for done, but after a signal only for grace.
func waitUnlessSignalled(done, signalled <-chan struct{}, grace time.Duration) {
	select {
	case <-done:
		return
	case <-signalled:
	}
	select {
	case <-done:
	case <-time.After(grace):
	}
}

// passSignals returns a channel that is closed at the first signal to end.
func (r *stdioRelay) passSignals(signals <-chan os.Signal) <-chan struct{} {
	signalled := make(chan struct{})
	if signals == nil {
		return signalled
	}
	once := sync.OnceFunc(func() { close(signalled) })
	go func() {
		for signal := range signals {
			ends := signal == os.Interrupt || signal == syscall.SIGTERM
			if r.bridge == nil {
				r.server.Signal(signal)
			} else if ends || signal == syscall.SIGHUP {
				r.bridge.stop()
				r.server.Signal(signal)
			}
			if ends {
				once()
			}
		}
	}()
	return signalled
}

// recorder returns a splitter that records each line, and then passes its frame to then, if that is set.
func (r *stdioRelay) recorder(direction wire.Direction, channel wire.Channel, then func(wire.Frame)) *wire.LineSplitter {
	return &wire.LineSplitter{Max: r.options.MaxFrameBytes, Emit: func(line string, truncated bool) {
		frame := wire.Frame{Time: time.Now(), Direction: direction, Channel: channel, Body: line, Truncated: truncated, Conn: r.conn, Client: r.client}
		frame.Seq = r.file.record(frame)
		if then != nil {
			then(frame)
		}
	}}
}

func (r *stdioRelay) startCopy(dst io.Writer, src io.Reader, channel wire.Channel, ended func()) *copier {
	var observe func(wire.Frame)
	if r.policed != nil {
		observe = r.policed.observe
	}
	c := &copier{done: make(chan struct{})}
	go func() {
		defer close(c.done)
		defer ended()
		c.run(dst, src, r.recorder(wire.Received, channel, observe), ended)
	}()
	return c
}

func (r *stdioRelay) fromClient(in io.Reader) {
	defer r.end()
	if r.policed == nil {
		new(copier).run(r.server.Stdin, in, r.recorder(wire.Sent, wire.Stdio, nil), r.end)
		return
	}
	// Under a policy nothing is forwarded until its whole line has been judged.
	new(copier).run(io.Discard, in, r.recorder(wire.Sent, wire.Stdio, func(frame wire.Frame) {
		r.carryOut(r.policed.screen(r.file, frame, nil), frame)
	}), nil)
}

// carryOut holds, answers or forwards a client's frame, as the verdict on it says.
func (r *stdioRelay) carryOut(v verdict, frame wire.Frame) {
	switch {
	case v.held != nil:
		r.startWaiting(v.held, frame)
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

// startWaiting waits for a held call in the background, so that other traffic goes on.
func (r *stdioRelay) startWaiting(held *heldCall, frame wire.Frame) {
	r.holding.Lock()
	defer r.holding.Unlock()
	if r.ending.Err() != nil {
		held.wait(r.ending, nil) // it expires at once
		return
	}
	r.unnoted.Go(func() { <-held.noted })
	r.holds.Go(func() { r.carryOut(held.wait(r.ending, r.answer), frame) })
}

// answer sends the client a message of the proxy's own.
func (r *stdioRelay) answer(message wire.JSON) {
	line := string(message.Compact())
	r.file.record(wire.Frame{
		Time: time.Now(), Direction: wire.Received, Channel: wire.Stdio, Body: line, Origin: wire.OriginProxy, Conn: r.conn, Client: r.client,
	})
	r.merger.insert(line)
}
