package recording

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"

	"mcpg/target/base/fault"
	"mcpg/target/log/limit"
	"mcpg/target/wire"
)

// A Reader takes the lines of a recording in order.
type Reader interface {
	Frame(wire.Frame)
	Note(wire.JSON)
}

// Tail reads what a file that this program writes has gained. Unlike a Log it
// keeps no index and no open file, and passes over no line that it cannot read.
type Tail struct {
	Header Header

	path       string
	headerLine string
	seen       os.FileInfo // nil before the first Read
	offset     int64
	lines      wire.LineSplitter
	ended      bool
}

func firstLine(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fault.Cause(err)
	}
	defer func() { _ = file.Close() }()
	line, err := bufio.NewReader(io.LimitReader(file, longestHeader)).ReadString('\n')
	if errors.Is(err, io.EOF) {
		return "", nil
	}
	return line, fault.Cause(err)
}

// RunOf returns the run that a file's first line names, or "" if it names none.
func RunOf(path string) (string, error) {
	line, err := firstLine(path)
	return wire.JSON(line).Get("run").Str(), err
}

// NewTail reads a recording's header.
func NewTail(path string) (*Tail, error) {
	longest, err := limit.Line()
	if err != nil {
		return nil, err
	}
	line, err := firstLine(path)
	if err != nil {
		return nil, err
	}
	header, err := parseHeader(line)
	if err != nil {
		return nil, err
	}
	return &Tail{Header: header, path: path, headerLine: line, offset: int64(len(line)), lines: wire.LineSplitter{Max: longest}}, nil
}

// Ended reports whether the end note has been read.
func (t *Tail) Ended() bool { return t.ended }

var errReplaced = errors.New("it was truncated or replaced")

// Read hands reader the lines that have been added. If there are none, it costs
// one system call. After an error, lines may have been missed.
func (t *Tail) Read(reader Reader) error {
	info, err := os.Stat(t.path)
	if err != nil {
		return fault.Cause(err)
	}
	if t.seen != nil && !os.SameFile(info, t.seen) || info.Size() < t.offset {
		return errReplaced
	}
	if t.seen != nil && info.Size() == t.offset && info.ModTime().Equal(t.seen.ModTime()) {
		return nil
	}
	t.seen = info
	file, err := os.Open(t.path)
	if err != nil {
		return fault.Cause(err)
	}
	defer func() { _ = file.Close() }()
	start := make([]byte, len(t.headerLine))
	_, err = file.ReadAt(start, 0)
	if err != nil || string(start) != t.headerLine {
		return errReplaced
	}

	var damage error
	t.lines.Emit = func(line string, tooLong bool) {
		if damage == nil {
			damage = t.readLine(line, tooLong, reader)
		}
	}
	const largestRead = 256 << 10
	added := info.Size() - t.offset
	buffer := make([]byte, min(added+1, largestRead))
	count, err := io.CopyBuffer(&t.lines, io.NewSectionReader(file, t.offset, added), buffer)
	t.offset += count
	return errors.Join(fault.Cause(err), damage)
}

func (t *Tail) readLine(line string, tooLong bool, reader Reader) error {
	if tooLong {
		return limit.LineTooLong(t.lines.Max)
	}
	frame, note, err := parseLine(line)
	switch {
	case err != nil:
		return fmt.Errorf("a line is damaged: %w", err)
	case note == "":
		reader.Frame(frame)
	default:
		t.ended = note == "end"
		reader.Note(wire.JSON(line))
	}
	return nil
}

// NewFingerprints returns a set for a reader of a Tail, who gives it each note with Add.
func NewFingerprints() *Fingerprints {
	return &Fingerprints{markers: map[string]string{}, lengths: map[string]int{}, present: map[int]bool{}}
}

// Add takes in a fingerprint note, and returns the marker that it is about.
func (f *Fingerprints) Add(note wire.JSON) (marker string) {
	f.add(note)
	marker, _ = markerOfNote(note)
	return marker
}

// Lengths yields each length that a value with a fingerprint has.
func (f *Fingerprints) Lengths() iter.Seq[int] { return maps.Keys(f.present) }
