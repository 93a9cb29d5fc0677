package foreign

import (
	"bytes"
	"io"
	"slices"
)

const (
	// probeBytes is how much of a first record is read on trust.
	probeBytes    = 1 << 20
	telltaleBytes = 4 << 10
)

// telltaleKeys are such that a long first record of any known format has one in its first telltaleBytes.
var telltaleKeys = []string{`"jsonrpc"`, `"direction"`, `"session_id"`, `"mcpg-inspector-recording"`}

// probe reads the start of a file and keeps it. It gives up on a long first record that
// shows no sign of a known format, so that a large file of something else costs little.
type probe struct {
	text    io.Reader
	seen    *bytes.Buffer
	trusted bool
}

func (p *probe) Read(buffer []byte) (int, error) {
	if !p.trusted && p.seen.Len() >= probeBytes {
		start := p.seen.Bytes()[:telltaleBytes]
		p.trusted = slices.ContainsFunc(telltaleKeys, func(key string) bool { return bytes.Contains(start, []byte(key)) })
		if !p.trusted {
			return 0, ErrUnknown
		}
	}
	n, err := p.text.Read(buffer)
	p.seen.Write(buffer[:n])
	return n, err
}
