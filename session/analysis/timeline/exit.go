package timeline

import (
	"slices"
	"strings"

	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// How much of stderr goes with an exit. A stack trace has its cause at the top, so it is more than a few lines.
const (
	stderrLines     = 50
	stderrBytes     = 8 << 10
	stderrLineBytes = 2 << 10
)

// ServerExit is the end of a stdio server that left a step unanswered.
type ServerExit struct {
	recording.Exit
	// Stderr is the last lines that the server wrote there.
	Stderr string `json:"stderr,omitempty"`
	// Positions are those of the frames that Stderr was read from, in order.
	Positions []int `json:"-"`
}

// stderrTail keeps the last lines of a server's stderr.
type stderrTail struct {
	lines     []string
	positions []int
	bytes     int
}

func (t *stderrTail) add(position int, line string) {
	line = strings.Clone(wire.Clip(strings.TrimRight(line, "\r"), stderrLineBytes))
	t.lines = append(t.lines, line)
	t.positions = append(t.positions, position)
	t.bytes += len(line)
	for len(t.lines) > stderrLines || t.bytes > stderrBytes {
		t.bytes -= len(t.lines[0])
		t.lines = t.lines[1:]
		t.positions = t.positions[1:]
	}
}

func (t *stderrTail) endedBy(exit recording.Exit) *ServerExit {
	return &ServerExit{Exit: exit, Stderr: strings.Trim(strings.Join(t.lines, "\n"), "\n"), Positions: slices.Clone(t.positions)}
}

// ExitDuring returns the ServerExit of one call's step without a walk of the log, or nil if it has none.
func ExitDuring(log *recording.Log, id calls.ID) (*ServerExit, error) {
	found, err := log.ExitDuring(log.Final(id))
	if found == nil {
		return nil, err
	}
	note := exitNote{exit: found.Exit, conn: found.Conn, after: found.After}
	return note.withStderr(log)
}

// exitNote is where a log says that the server on a connection ended.
type exitNote struct {
	exit  recording.Exit
	conn  string
	after int         // the position of the frame before the note
	whole *ServerExit // read when a step first needs it
}

// follows reports whether there is an exit, and a call was made before it.
func (n *exitNote) follows(call calls.Call) bool {
	return n != nil && int(call.Request.Frame) <= n.after
}

func (n *exitNote) withStderr(log *recording.Log) (*ServerExit, error) {
	if n.whole != nil {
		return n.whole, nil
	}
	// Some of the last lines may be from another connection's server.
	const searchedLines = 4 * stderrLines
	positions := log.StderrUpTo(n.after)
	var tail stderrTail
	for _, position := range positions[max(0, len(positions)-searchedLines):] {
		frame, err := log.Frame(int(position))
		if err != nil {
			return nil, err
		}
		if frame.Conn == n.conn {
			tail.add(int(position), frame.Body)
		}
	}
	n.whole = tail.endedBy(n.exit)
	return n.whole, nil
}
