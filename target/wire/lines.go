package wire

import "bytes"

// truncatedStart is how much of a frame over the size limit is kept.
const truncatedStart = 64 << 10

// boundedText gathers a frame that arrives in pieces, up to a limit.
type boundedText struct {
	text []byte
	over bool
}

// add reports whether this piece is the one that passed the limit.
func (b *boundedText) add(piece []byte, limit int) bool {
	if b.over {
		return false
	}
	if len(b.text)+len(piece) <= limit {
		b.text = append(b.text, piece...)
		return false
	}
	keep := min(limit, truncatedStart)
	b.text = append(b.text, piece[:min(len(piece), keep)]...)[:keep]
	b.over = true
	return true
}

func (b *boundedText) reset() {
	const largestKept = 4 << 20
	if cap(b.text) > largestKept {
		b.text = nil
	}
	b.text, b.over = b.text[:0], false
}

// LineSplitter cuts the bytes written to it into lines. It is pushed, so that
// a proxy can show it each chunk and forward that chunk at once.
type LineSplitter struct {
	// Max is the longest line. A longer one is emitted as truncated as soon as
	// it passes Max, and the rest of it is skipped.
	Max int
	// Emit gets each line without its "\n". A "\r" before that stays.
	Emit func(line string, truncated bool)

	partial boundedText
}

// Write emits every line that p completes. It never fails.
func (s *LineSplitter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		line, after, complete := bytes.Cut(rest, []byte("\n"))
		rest = after
		if complete && len(s.partial.text) == 0 && len(line) <= s.Max {
			s.Emit(string(line), false)
			continue
		}
		if s.partial.add(line, s.Max) {
			s.Emit(string(s.partial.text), true)
		}
		if complete {
			s.Flush()
		}
	}
	return len(p), nil
}

// Unfinished returns the start of a line that has not ended, until the next Write.
func (s *LineSplitter) Unfinished() []byte { return s.partial.text }

// Flush emits a last line that had no line end.
func (s *LineSplitter) Flush() {
	if len(s.partial.text) > 0 && !s.partial.over {
		s.Emit(string(s.partial.text), false)
	}
	s.partial.reset()
}

// BodyCollector gathers the bytes written to it as one frame's body.
type BodyCollector struct {
	Max  int
	body boundedText
}

// Write never fails; bytes past Max are dropped.
func (c *BodyCollector) Write(p []byte) (int, error) {
	c.body.add(p, c.Max)
	return len(p), nil
}

// Body returns what was written, or its start if that was over Max.
func (c *BodyCollector) Body() (body string, truncated bool) {
	return string(c.body.text), c.body.over
}
