package recording

import (
	"io"
	"time"

	"mcpg/redact"
	"mcpg/target/wire"
)

// endNote closes a recording.
type endNote struct {
	Note     string `json:"note"`
	TimeMs   int64  `json:"ts_ms"`
	Frames   int64  `json:"frames"`
	ExitCode *int   `json:"exit_code,omitempty"`
	// Source is the integrity of the file that this one was exported from, unless that was whole.
	Source Integrity `json:"source,omitempty"`
	SHA256 string    `json:"sha256"`
}

// encoder turns frames and notes into a recording's lines.
type encoder struct {
	lineSink
	pending []byte
	// fingerprints gives the notes that go ahead of a frame with a newly masked value.
	fingerprints fingerprinter
	Contents
}

// Contents sums up what has been written to a recording.
type Contents struct {
	Frames int64
	Masked redact.Tally
}

func newEncoder(out io.Writer, header wire.JSON) *encoder {
	e := &encoder{lineSink: newLineSink(out)}
	e.line(header)
	return e
}

func (e *encoder) line(text wire.JSON) {
	e.Masked.Add(string(text))
	e.endLine(append(e.pending, text...))
}

func (e *encoder) frame(frame wire.Frame) {
	for _, note := range e.fingerprints.newNotes() {
		e.line(note)
	}
	e.Frames++
	e.Masked.Add(frame.Body)
	if frame.HTTP != nil {
		e.Masked.Add(frame.HTTP.URL)
		for _, value := range frame.HTTP.Headers {
			e.Masked.Add(value)
		}
	}
	e.endLine(AppendFrame(e.pending, frame))
}

// endLine takes the pending lines with one more appended, and ends that line.
func (e *encoder) endLine(extended []byte) {
	const batchBytes = 256 << 10
	e.pending = append(extended, '\n')
	if len(e.pending) >= batchBytes {
		e.pending = e.putInBackground(e.pending)
	}
}

// flush returns once every line has been written.
func (e *encoder) flush() { e.pending = e.put(e.pending) }

func (e *encoder) end(exitCode *int, source Integrity) {
	e.flush()
	e.line(wire.Marshal(endNote{
		Note: "end", TimeMs: time.Now().UnixMilli(), Frames: e.Frames, ExitCode: exitCode, Source: source, SHA256: e.sum(),
	}))
	e.flush()
}

// releaseMemory drops the buffers of an encoder that may be idle for long.
func (e *encoder) releaseMemory() {
	e.flush()
	e.spare = nil
	e.pending = nil
}
