package session

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpg/target"
	"mcpg/target/stdio"
	"mcpg/target/wire"
)

const (
	// More of stderr is kept than is shown, so that a key of several lines is masked as a whole.
	keptStderrLines   = 200
	longestStderrLine = 16 << 10
	// stderrDelay is how long stderr may lag behind the answer, which comes through another pipe.
	stderrDelay = 30 * time.Millisecond
)

// stderrLines keeps the latest lines of a server's stderr, unredacted.
type stderrLines struct {
	mu     sync.Mutex
	latest []string
	total  int
	// totalAtLastCall is what total was when the latest call ended.
	totalAtLastCall int
}

func (l *stderrLines) add(line string) {
	if len(line) > longestStderrLine {
		// Cutting it could leave part of a credential that can no longer be recognised.
		line = fmt.Sprintf("[a line of %d bytes; --stderr shows it]", len(line))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.total++
	l.latest = append(l.latest, line)
	l.latest = l.latest[max(0, len(l.latest)-keptStderrLines):]
}

func (s *Session) noteStderr(line string) {
	s.stderr.add(line)
	if s.options.Router != nil {
		s.options.Router.Stderr(line)
	}
}

// StderrMark is a place in a server's stderr.
type StderrMark int

// MarkStderr returns the place where the previous call ended. What follows it may explain the next one.
func (s *Session) MarkStderr() StderrMark {
	s.stderr.mu.Lock()
	defer s.stderr.mu.Unlock()
	return StderrMark(s.stderr.totalAtLastCall)
}

func (l *stderrLines) noteCallEnded() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.totalAtLastCall = l.total
}

// StderrSince returns the last lines that a stdio server has written on stderr after a mark, redacted.
// arguments are those of the call that failed: a credential among them is masked in the lines too.
func (s *Session) StderrSince(mark StderrMark, arguments wire.JSON) string {
	kind := s.spec.Kind()
	if kind == target.HTTP || kind == target.Demo || !s.Live() {
		return ""
	}
	time.Sleep(stderrDelay)
	s.stderr.mu.Lock()
	count := min(s.stderr.total-int(mark), len(s.stderr.latest))
	lines := slices.Clone(s.stderr.latest[len(s.stderr.latest)-count:])
	s.stderr.totalAtLastCall = s.stderr.total
	s.stderr.mu.Unlock()
	if len(lines) == 0 {
		return ""
	}
	s.Flush()
	s.spec.LearnHeldCredentials(s.redactor)
	if arguments.Present() {
		s.redactor.Frame(string(wire.NewRequest("1", "tools/call", wire.EmptyObject.With("arguments", arguments))))
	}
	return stdio.Excerpt(s.redactor.Text(strings.Join(lines, "\n")))
}
