package proxy

import (
	"bytes"
	"io"
	"slices"
	"sync"
)

// lineMerger passes a server's bytes on as they come, and slips the proxy's own
// lines in between the server's. It is safe for concurrent use.
type lineMerger struct {
	mu      sync.Mutex
	out     io.Writer
	midLine bool
	waiting []byte
}

func (m *lineMerger) Write(p []byte) (int, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	chunk := p
	end := bytes.IndexByte(p, '\n') + 1
	if len(m.waiting) > 0 && end > 0 {
		chunk = slices.Concat(p[:end], m.waiting, p[end:])
		m.waiting = nil
	}
	m.midLine = !bytes.HasSuffix(p, []byte("\n"))
	_, err := m.out.Write(chunk)
	return len(p), err
}

// insert writes a line now, or as soon as the server's current one ends.
func (m *lineMerger) insert(line string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.midLine {
		m.waiting = append(append(m.waiting, line...), '\n')
		return
	}
	_, _ = io.WriteString(m.out, line+"\n") // the relay finds out for itself that the client is gone
}
