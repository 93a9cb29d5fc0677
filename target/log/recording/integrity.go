package recording

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"
	"strings"

	"mcpg/target/wire"
)

// Integrity says whether a recording is as its recorder left it. It is no
// defence against a forger, who can recompute the hash.
type Integrity string

// The states of a recording.
const (
	Whole      Integrity = "whole"
	Incomplete Integrity = "incomplete"
	Edited     Integrity = "edited"
	Unknown    Integrity = "unknown" // another tool wrote it
)

// Integrity checks the indexed part of the file against its end note. It reads
// the file once more, so that opening a recording need not hash it.
func (l *Log) Integrity() (Integrity, error) { return l.integrityOf(l.view()) }

// view returns how many frames, and which notes, are indexed at one moment.
func (l *Log) view() (frames int, notes []noteEntry) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return len(l.frames), l.notes
}

func (l *Log) integrityOf(frames int, notes []noteEntry) (Integrity, error) {
	at := slices.IndexFunc(notes, func(note noteEntry) bool { return note.kind == "end" })
	switch {
	case l.Status().Stopped != nil:
		return Incomplete, nil
	case l.own:
		return Whole, nil
	case at < 0 && l.header.Writer == "":
		return Unknown, nil
	case at < 0:
		return Incomplete, nil
	case at != len(notes)-1 || notes[at].after != frames:
		return Edited, nil
	}
	line, err := l.read(notes[at].span)
	if err != nil {
		return "", err
	}
	sum, err := l.hashLines(io.NewSectionReader(l.file, 0, notes[at].offset))
	if err != nil {
		return "", err
	}
	end := wire.JSON(strings.TrimSpace(line))
	if end.Get("sha256").Str() != sum || end.Get("frames").Int() != int64(frames) {
		return Edited, nil
	}
	if source := Integrity(end.Get("source").Str()); source != "" {
		return source, nil
	}
	return Whole, nil
}

func (l *Log) hashLines(r io.Reader) (string, error) {
	hash := sha256.New()
	var scratch []byte
	for block, err := range l.blocks(r) {
		if err != nil {
			return "", err
		}
		scratch = scratch[:0]
		for line := range strings.Lines(block) {
			scratch = append(scratch, trimLineEnd(line)...)
		}
		hash.Write(scratch)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
