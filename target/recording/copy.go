package recording

import (
	"context"
	"io"

	"mcpg/target/wire"
)

// Copied says what a copy holds.
type Copied struct {
	Contents
	Integrity Integrity
}

// Copy writes what has been indexed as a finished recording: under a header
// that names the protocol version, and with an end note that carries this
// log's integrity forward.
func (l *Log) Copy(ctx context.Context, out io.Writer) (Copied, error) {
	var copied Copied
	var err error
	// Read before the frames, so that a file that ends meanwhile is not called whole.
	if copied.Integrity, err = l.Integrity(); err != nil {
		return copied, err
	}
	frames := l.Len()
	notes, err := l.Notes(0)
	if err != nil {
		return copied, err
	}
	header := l.header
	header.NegotiatedVersion, header.Writer, header.Redacted = l.Handshake().Version, writerName, true
	encoder := newEncoder(out, wire.Marshal(header))

	var exitCode *int
	for position := 0; position <= frames && encoder.err == nil; position++ {
		if err := ctx.Err(); err != nil {
			return copied, err
		}
		if position > 0 {
			frame, err := l.Frame(position)
			if err != nil {
				return copied, err
			}
			encoder.frame(frame)
		}
		for ; len(notes) > 0 && notes[0].After == position; notes = notes[1:] {
			if notes[0].Kind != "end" {
				encoder.line(notes[0].Raw)
			} else if code := notes[0].Raw.Get("exit_code"); code.IsNumber() {
				exitCode = new(int(code.Int()))
			}
		}
	}
	source := copied.Integrity
	if source == Whole {
		source = ""
	}
	encoder.end(exitCode, source)
	copied.Contents = encoder.Contents
	return copied, encoder.err
}
