package verbs

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/target/wire"
)

// A style is an SGR parameter.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	cyan   style = "36"
)

// screen is what is known of where a stream leads.
type screen struct {
	terminal bool
	colour   bool
	width    int // 0 unless a terminal tells
}

func screenOf(stream *os.File) screen {
	var s screen
	s.terminal = term.IsTerminal(int(stream.Fd())) && os.Getenv("TERM") != "dumb"
	if s.terminal {
		s.colour = os.Getenv("NO_COLOR") == ""
		s.width, _, _ = term.GetSize(int(stream.Fd())) // unknown is 0
	}
	return s
}

func (s screen) paint(with style, text string) string {
	if !s.colour || text == "" {
		return text
	}
	return "\x1b[" + string(with) + "m" + text + "\x1b[0m"
}

// fit cuts text so that it stays on a line of which used columns are taken.
func (s screen) fit(text string, used int) string {
	runes := []rune(text)
	if s.width > used+1 && len(runes) > s.width-used {
		return string(runes[:s.width-used-1]) + "…"
	}
	return text
}

// console is stderr: lines for people, and on a terminal one status line below
// them. It is safe for concurrent use. Its writes are not checked, since there
// is nowhere left to report their failure.
type console struct {
	screen
	mu      sync.Mutex
	out     io.Writer
	showing bool // a status line is on screen
}

func newConsole(stream *os.File) *console { return &console{screen: screenOf(stream), out: stream} }

func (c *console) write(text string, status bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.showing {
		text = "\r\x1b[K" + text
	}
	c.showing = status
	if text != "" {
		_, _ = io.WriteString(c.out, text)
	}
}

func (c *console) line(text string) { c.write(text+"\n", false) }

func (c *console) clearStatus() { c.write("", false) }

// note prints a remark that is not the verb's output.
func (c *console) note(format string, args ...any) {
	c.line(c.paint(dim, display.Safe(fmt.Sprintf(format, args...))))
}

func (c *console) warn(text string) { c.line(c.paint(yellow, "warning: ") + display.Safe(text)) }

func (c *console) progress(progress session.Progress) {
	if !c.terminal {
		return
	}
	const cells = 20
	text := display.Line(progress.Message)
	if progress.Total > 0 {
		share := min(max(progress.Progress/progress.Total, 0), 1)
		done := int(share * cells)
		text = fmt.Sprintf("%s%s %3.0f%% %s", strings.Repeat("█", done), strings.Repeat("░", cells-done), 100*share, text)
	} else if progress.Progress != 0 {
		text = fmt.Sprintf("%v %s", progress.Progress, text)
	}
	c.write(c.fit(text, 1), true)
}

func (c *console) frame(frame wire.Frame) {
	arrow := c.paint(green, "<-")
	if frame.Direction == wire.Sent {
		arrow = c.paint(cyan, "->")
	}
	c.line(arrow + " " + display.Frame(frame))
}

// serverStderr passes a frame on if it is a line of the server's stderr.
func (c *console) serverStderr(frame wire.Frame) {
	if frame.Channel == wire.Stderr {
		c.line(display.Safe(strings.TrimSuffix(frame.Body, "\r")))
	}
}

// print writes a verb's output: data with --json, or else the text for people.
func (a *app) print(data wire.JSON, text func(screen) string) error {
	a.console.clearStatus()
	var output string
	if a.json {
		output = display.JSONLine(data)
	} else {
		output = text(screenOf(a.Out))
	}
	if output == "" {
		return nil
	}
	_, err := io.WriteString(a.Out, output+"\n")
	return err
}

// reportToolError ends a verb that has printed a result with isError set.
func (a *app) reportToolError() error {
	if !a.json {
		a.console.line(a.console.paint(red, "error: ") + "the tool reported a failure (isError)")
	}
	return errFailedResult
}
