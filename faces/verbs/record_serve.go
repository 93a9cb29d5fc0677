package verbs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"os/signal"
	"sync"

	"mcpg/session/proxy"
	"mcpg/session/proxy/guard"
	"mcpg/target"
)

// clientSide is how record's client reaches it.
type clientSide int

const (
	onStdio clientSide = iota
	onHTTP
	// onEither listens on a free port, as a script may expect, until a client speaks on stdin.
	onEither
)

func (a *app) clientSideOf(spec target.Spec, f *recordFlags) clientSide {
	if f.listen.address != "" {
		return onHTTP
	}
	if spec.Kind() != target.HTTP {
		return onStdio
	}
	info, err := a.In.Stat()
	isTerminalOrNull := err != nil || info.Mode()&os.ModeCharDevice != 0
	switch {
	case isTerminalOrNull:
		return onHTTP
	case f.wrapped.server != "":
		return onStdio // a wrapped entry must not open a port that lends its credentials to anyone
	}
	return onEither
}

// relay runs serve with the client on stdio, and exits with its code.
func (a *app) relay(in io.Reader, serve func(proxy.Client) (int, error)) error {
	signals := make(chan os.Signal, 16)
	signal.Notify(signals, append(stopSignals(), passedSignals...)...)
	code, err := serve(proxy.Client{In: in, Out: a.Out, Err: a.Err, Signals: signals})
	if err != nil {
		return err
	}
	return silentExit(code)
}

// recordCommandOverHTTP serves a stdio server at an address.
func (a *app) recordCommandOverHTTP(ctx context.Context, p *proxy.Proxy, f listenFlags) error {
	listener, err := guard.Listen(f.address)
	if err != nil {
		return err
	}
	front, err := p.NewFront(a.Err)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	defer front.Close()
	return a.serveMCP(ctx, listener, f, "Recording", "/mcp", front)
}

// recordHTTP stands before an HTTP server. If stdioRun is set, a client may come on stdin instead, and is part of that run.
func (a *app) recordHTTP(ctx context.Context, p *proxy.Proxy, f listenFlags, stdioRun func() string) error {
	listener, err := guard.Listen(cmp.Or(f.address, "0"))
	if err != nil {
		return err
	}
	handler, err := p.NewHandler()
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	listening, stopListening := context.WithCancel(ctx)
	defer stopListening()
	var firstClient sync.Once // whichever side a client comes on first is kept
	stdin := make(chan io.Reader, 1)
	if stdioRun != nil {
		go func() {
			in := awaitMessage(a.In)
			if in != nil {
				firstClient.Do(func() {
					stdin <- in
					stopListening()
				})
			}
		}()
	}
	err = a.serveMCP(listening, listener, f, "Recording", handler.Path(), http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		firstClient.Do(func() {})
		if listening.Err() == nil {
			handler.ServeHTTP(w, r)
		} else {
			http.Error(w, "mcpg: the proxy has stopped listening", http.StatusServiceUnavailable)
		}
	}))
	if err != nil || len(stdin) == 0 || ctx.Err() != nil {
		handler.Close()
		return err
	}
	a.console.line("A client is on stdin, so that address is closed.")
	return a.relay(<-stdin, func(client proxy.Client) (int, error) { return handler.RelayInstead(client, stdioRun()) })
}

// awaitMessage returns all of an input that starts as JSON-RPC does, or else nil. It reads
// a byte at a time, as the input may be a script's own, and meant for another command.
func awaitMessage(in io.Reader) io.Reader {
	first := make([]byte, 1)
	for {
		if _, err := io.ReadFull(in, first); err != nil {
			return nil
		}
		switch first[0] {
		case ' ', '\t', '\r', '\n':
		case '{', '[':
			return io.MultiReader(bytes.NewReader(first), in)
		default:
			return nil
		}
	}
}
