package recording

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"strings"
	"unsafe"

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

// Integrity checks the indexed part of the file against its end note. That reads the
// file once more, unless IndexInPieces has hashed it: most who open a recording never ask.
func (l *Log) Integrity() (Integrity, error) { return l.integrityOf(l.view()) }

// Gap is why a recording is incomplete.
type Gap int

// The gaps. A file does not say which of the two causes of GapInSource it has.
const (
	GapUnknown    Gap = iota
	GapGrowing        // it is still being written
	GapStopped        // this process could not write the rest
	GapUnfinished     // its recorder has gone, and left no end note
	GapNarrowed       // a filter left frames out
	GapInSource       // it is a copy of an incomplete log, or continues a file that was lost
)

// Gap returns the reason for an Integrity of Incomplete. It means nothing for any other.
func (l *Log) Gap() Gap {
	l.mu.RLock()
	defer l.mu.RUnlock()
	switch {
	case l.status.Stopped != nil:
		return GapStopped
	case l.firstEnd == 0 && l.status.Growing:
		return GapGrowing
	case l.firstEnd == 0:
		return GapUnfinished
	case l.header.Narrowed:
		return GapNarrowed
	default:
		return GapInSource
	}
}

// view returns how many frames, and which notes, are indexed at one moment.
func (l *Log) view() (frames int, notes []noteEntry) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return len(l.frames), l.notes
}

func (l *Log) integrityOf(frames int, notes []noteEntry) (Integrity, error) {
	l.mu.RLock()
	firstEnd := l.firstEnd
	sum := l.hashBeforeEnd
	l.mu.RUnlock()
	hasEnd := firstEnd != 0 && firstEnd <= len(notes)
	switch {
	case l.Status().Stopped != nil:
		return Incomplete, nil
	case l.own:
		return Whole, nil
	case !hasEnd && l.header.Writer == "":
		return Unknown, nil
	case !hasEnd:
		return Incomplete, nil
	case firstEnd != len(notes) || notes[firstEnd-1].after != frames:
		return Edited, nil
	}
	endNote := notes[firstEnd-1]
	line, err := l.read(endNote.span)
	if err != nil {
		return "", err
	}
	if sum == "" {
		hash := sha256.New()
		if err := l.hashLines(hash, endNote.offset); err != nil {
			return "", err
		}
		sum = hex.EncodeToString(hash.Sum(nil))
	}
	end := wire.JSON(strings.TrimSpace(line))
	if end.Get("sha256").Str() != sum || end.Get("frames").Int() != int64(frames) {
		return Edited, nil
	}
	return cmp.Or(Integrity(end.Get("source").Str()), Whole), nil
}

// hashLines adds the file's lines before an offset to a hash.
func (l *Log) hashLines(hash hash.Hash, before int64) error {
	for block, err := range l.blocks(io.NewSectionReader(l.file, 0, before)) {
		if err != nil {
			return err
		}
		for line := range strings.Lines(block) {
			hashText(hash, trimLineEnd(line))
		}
	}
	return nil
}

// hashText spares the copy that a conversion would make. A hash does not change or keep what it is given.
func hashText(hash hash.Hash, text string) {
	hash.Write(unsafe.Slice(unsafe.StringData(text), len(text)))
}

// runningHash hashes lines as they are indexed, up to the first end note. A nil one does nothing.
type runningHash struct {
	state hash.Hash
	sum   string // set at the end note
}

// startHash takes in the lines that have been indexed. It returns nil if they cannot be read, which Integrity will tell.
func (l *Log) startHash() *runningHash {
	running := &runningHash{state: sha256.New()}
	if l.firstEnd != 0 || l.hashLines(running.state, l.offset) != nil {
		return nil
	}
	return running
}

func (h *runningHash) add(lines []parsedLine) {
	for i := 0; h != nil && h.sum == "" && i < len(lines); i++ {
		if lines[i].note == "end" {
			h.sum = hex.EncodeToString(h.state.Sum(nil))
		}
		hashText(h.state, lines[i].text)
	}
}

func (h *runningHash) beforeEnd() string {
	if h == nil {
		return ""
	}
	return h.sum
}
