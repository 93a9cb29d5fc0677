// Package target hides what is being inspected, be it a child process, an HTTP
// server or a recording, behind one interface that moves raw frames.
package target

import (
	"context"

	"mcpg/target/demo"
	"mcpg/target/oauth"
	"mcpg/target/remote"
	"mcpg/target/stdio"
	"mcpg/target/wire"
)

// Target is a connection to a server, or to what stands in for one.
type Target interface {
	// Send delivers a frame's Body; an HTTP target adds the headers in its HTTP
	// field. It may block until the frame has been answered, and returns an
	// error if no answer will come. It is safe for concurrent use.
	Send(ctx context.Context, frame wire.Frame) error
	// Receive returns the next frame that crossed in either direction, so a sent
	// frame comes back, as it was sent, ahead of its answer. One goroutine must
	// keep calling it until it fails, which it does with wire.ErrClosed after
	// Close, or else with why the server is gone.
	Receive() (wire.Frame, error)
	// Close ends the connection, and every process that it started.
	Close() error
}

// Historian is a Target that knows its past: its revision need not be
// detected, and its notifications need no subscription.
type Historian interface {
	Version(ctx context.Context) (string, error)
	Overhear(ctx context.Context, hear func(wire.Message)) error
}

// Dial connects to a live target: any kind but a recording.
func Dial(spec Spec, userAgent string, maxFrameBytes int) (Target, error) {
	if spec.Kind() == HTTP {
		endpoint, err := spec.Endpoint()
		if err != nil {
			return nil, err
		}
		return remote.NewTarget(endpoint, userAgent, maxFrameBytes)
	}
	server, err := spec.Start()
	if err != nil {
		return nil, err
	}
	return stdio.NewTarget(server, maxFrameBytes), nil
}

// Start runs the server of a stdio or demo target, or what stands in for a connection's.
func (s Spec) Start() (*stdio.Server, error) {
	if s.Kind() == Shared {
		return s.startShared()
	}
	if s.Demo {
		return stdio.Embed(demo.Serve), nil
	}
	withheld := append([]string{oauth.CentreTokenVariable}, s.Entry.Withheld...)
	return stdio.Start(stdio.Command{Argv: s.argv(), Env: s.environ(), Withheld: withheld, Dir: s.Cwd})
}
