package proxy

import (
	"io"
	"sync/atomic"
	"time"

	"mcpg/target/wire"
)

const chunkBytes = 256 << 10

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
