package recording

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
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

// encoder writes a recording's lines and keeps their hash. After a failed
// write it writes nothing more, so a file never has a hole in the middle.
type encoder struct {
	out     io.Writer
	pending []byte
	hash    hash.Hash
	err     error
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
	e := &encoder{out: out, hash: sha256.New()}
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

func (e *encoder) endLine(extended []byte) {
	const batchBytes = 256 << 10
	e.hash.Write(extended[len(e.pending):])
	if e.pending = append(extended, '\n'); len(e.pending) >= batchBytes {
		e.flush()
	}
}

func (e *encoder) flush() {
	if e.err == nil && len(e.pending) > 0 {
		_, e.err = e.out.Write(e.pending)
	}
	const largestKept = 4 << 20
	if e.pending = e.pending[:0]; cap(e.pending) > largestKept {
		e.pending = nil
	}
}

func (e *encoder) end(exitCode *int, source Integrity) {
	e.line(wire.Marshal(endNote{
		Note: "end", TimeMs: time.Now().UnixMilli(), Frames: e.Frames, ExitCode: exitCode, Source: source,
		SHA256: hex.EncodeToString(e.hash.Sum(nil)),
	}))
	e.flush()
}
