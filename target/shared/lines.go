package shared

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"mcpg/target/wire"
)

// ServeLines makes a connection look like a stdio server, until its input or the connection ends.
// It returns that server's exit code.
func ServeLines(name string, stdin io.Reader, stdout, stderr io.Writer) int {
	tell := func(text string) { fmt.Fprintln(stderr, text) }
	t, err := Dial(name, Caller{LogLevel: wire.LogLevels[0]}, tell)
	if err == nil {
		go t.sendLines(stdin, stdout)
		err = t.receiveLines(stdout, stderr)
	}
	if errors.Is(err, wire.ErrClosed) {
		return 0
	}
	tell(err.Error())
	return 1
}

func (t *Target) receiveLines(stdout, stderr io.Writer) error {
	for {
		frame, err := t.Receive()
		switch {
		case err != nil:
			return err
		case frame.Channel == wire.Stderr:
			fmt.Fprintln(stderr, frame.Body)
		case frame.Direction == wire.Received:
			fmt.Fprintln(stdout, wire.JSON(frame.Body).Compact())
		}
	}
}

// sendLines closes the target once the input has ended and its requests are answered.
func (t *Target) sendLines(stdin io.Reader, stdout io.Writer) {
	var answering sync.WaitGroup
	lines := &wire.LineSplitter{Max: wire.DefaultMaxFrameBytes, Emit: func(line string, _ bool) {
		s := t.post(context.Background(), wire.Frame{Body: line})
		answering.Go(func() {
			err := t.await(s)
			for _, message := range wire.Parse(line) {
				if err != nil && message.Kind == wire.Request {
					fmt.Fprintln(stdout, wire.NewError(message.ID, &wire.RPCError{Code: wire.CodeInternalError, Message: err.Error()}))
				}
			}
		})
	}}
	_, _ = io.Copy(lines, stdin) // any error is the end of the input
	lines.Flush()
	answering.Wait()
	t.fail(wire.ErrClosed)
}
