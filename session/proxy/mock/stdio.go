package mock

import (
	"context"
	"errors"
	"io"
	"sync"

	"mcpg/target/wire"
)

// ServeStdio answers one client's lines until its input, or ctx, ends.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	client := s.newClient(false)
	var writing sync.Mutex
	send := func(message wire.JSON) error {
		writing.Lock()
		defer writing.Unlock()
		_, err := io.WriteString(out, string(message.Compact())+"\n")
		return err
	}
	var playing sync.WaitGroup
	lines := &wire.LineSplitter{Max: s.MaxFrameBytes, Emit: func(line string, truncated bool) {
		frame := wire.Frame{Channel: wire.Stdio, Body: line, Truncated: truncated}
		play := client.schedule(ctx, client.receive(ctx, frame, frame.Messages(), nil), send)
		run := func() {
			if err := play(); err != nil {
				stop(err)
			}
		}
		if s.Pace {
			playing.Go(run)
		} else {
			run()
		}
	}}
	// A read cannot be cancelled, so it is left to itself when ctx ends.
	go func() {
		_, err := io.Copy(lines, in)
		lines.Flush()
		playing.Wait()
		stop(err)
	}()
	<-ctx.Done()
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
