package recording

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"

	"mcpg/target/log/limit"
)

// The sizes of the buffer that blocks reads into. It starts small, as most reads are of a few new lines.
const (
	firstBlockBytes = 32 << 10
	usualBlockBytes = 512 << 10
	// A buffer that a long line has stretched past this is given up afterwards.
	largestKeptBlock = 16 << 20
)

// blocks yields a reader's text in runs of whole lines. Only the last may lack its line end.
func (l *Log) blocks(r io.Reader) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		buffer := make([]byte, 0, firstBlockBytes)
		for {
			n, err := io.ReadFull(r, buffer[len(buffer):cap(buffer)])
			buffer = buffer[:len(buffer)+n]
			ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
			if err != nil && !ended {
				yield("", err)
				return
			}
			whole := bytes.LastIndexByte(buffer, '\n') + 1
			if whole > 0 && !yield(string(buffer[:whole]), nil) {
				return
			}
			rest := buffer[whole:]
			if len(rest) >= l.longestLine {
				yield("", limit.LineTooLong(l.longestLine))
				return
			}
			if ended {
				if len(rest) > 0 {
					yield(string(rest), nil)
				}
				return
			}
			size := min(nextBlockBytes(cap(buffer), len(rest)), l.longestLine)
			if size != cap(buffer) {
				buffer = make([]byte, 0, size)
			}
			buffer = append(buffer[:0], rest...)
		}
	}
}

// nextBlockBytes returns the size for a buffer of which an unfinished line takes the first kept bytes.
func nextBlockBytes(size, kept int) int {
	switch {
	case kept == size, size < usualBlockBytes:
		return 2 * size
	case size > largestKeptBlock:
		return max(usualBlockBytes, min(size, 2*kept))
	}
	return size
}

func trimLineEnd(line string) string { return strings.TrimRight(line, " \t\r\n") }
