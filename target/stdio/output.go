package stdio

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"mcpg/target/wire"
)

// How much of stderr an error quotes.
const (
	mostLines       = 30
	mostBytes       = 4000
	longestLine     = 2000
	mostStackFrames = 2 // in a row: Node and Java put the cause above them
)

// output remembers enough of what a server wrote to explain its silence or death.
type output struct {
	mu           sync.Mutex
	stderr       []string
	stderrBytes  int
	stackFrames  int
	stderrPrompt string // a line that has not ended
	wroteStdout  bool
	stdoutOpen   int // the length of a line that has not ended
}

// watched splits a stream into lines, and tells output what is left over.
type watched struct {
	lines   *wire.LineSplitter
	channel wire.Channel
	output  *output
}

func (w watched) Write(p []byte) (int, error) {
	n, err := w.lines.Write(p)
	w.output.setUnfinished(w.channel, w.lines.Unfinished())
	return n, err
}

func (o *output) setUnfinished(channel wire.Channel, line []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if channel == wire.Stderr {
		o.stderrPrompt = clipLine(string(line[:min(len(line), longestLine+1)]))
	} else {
		o.wroteStdout = true
		o.stdoutOpen = len(line)
	}
}

func (o *output) addStderr(line string) {
	trimmed := strings.TrimSpace(line)
	if trimmed == "" {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if strings.HasPrefix(trimmed, "at ") {
		o.stackFrames++
	} else {
		o.stackFrames = 0
	}
	if o.stackFrames > mostStackFrames+1 {
		return
	}
	if o.stackFrames > mostStackFrames {
		line = "    …"
	}
	line = clipLine(strings.TrimRight(line, "\r"))
	o.stderr = append(o.stderr, line)
	o.stderrBytes += len(line)
	for len(o.stderr) > mostLines || o.stderrBytes > mostBytes {
		o.stderrBytes -= len(o.stderr[0])
		o.stderr = o.stderr[1:]
	}
}

// clipLine shortens a long line at the end of a word. The line is masked later, and half a credential would not be recognised.
func clipLine(line string) string {
	if len(line) <= longestLine {
		return line
	}
	inWord := func(r rune) bool { return r < utf8.RuneSelf && !strings.ContainsRune(" \t\"',", r) }
	kept := strings.TrimSuffix(wire.Clip(line, longestLine), "…")
	return strings.TrimRightFunc(kept, inWord) + "…"
}

func (o *output) stderrTail() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.TrimRight(strings.Join(append(slices.Clip(o.stderr), o.stderrPrompt), "\n"), " \n")
}

// Excerpt returns as much of the end of a server's stderr as an error quotes.
func Excerpt(stderr string) string {
	var o output
	for line := range strings.SplitSeq(stderr, "\n") {
		o.addStderr(line)
	}
	return o.stderrTail()
}

func (o *output) hasUnfinishedLine() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.stdoutOpen > 0
}

func (o *output) clues() (clues []string) {
	tail := o.stderrTail()
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.wroteStdout {
		clues = append(clues, "it has written nothing on stdout: check that the target quotes the whole command, and that the server speaks stdio, reads lines and not Content-Length frames, and flushes each message")
	} else if o.stdoutOpen > 0 {
		clues = append(clues, fmt.Sprintf("its last %d bytes on stdout have no newline after them, which must end each message", o.stdoutOpen))
	}
	if tail != "" {
		clues = append(clues, "the end of its stderr:\n"+tail)
	}
	return clues
}
