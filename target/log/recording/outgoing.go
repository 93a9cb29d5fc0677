package recording

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"mcpg/target/wire"
)

// This file is for those who send a recording's own bytes elsewhere, and those who take them in.

// Growth says how far a Writer has written its file.
type Growth struct {
	// ID is the one in the file's header. It changes when the recording goes on in a new file.
	ID, Path string
	Size     int64
	// Open is false once the writer is closed, and while it is suspended.
	Open bool
}

func (w *Writer) tellGrowth() {
	main := w.outputs[0]
	if w.hooks.Grew != nil && main.file != nil {
		w.hooks.Grew(Growth{ID: main.header.ID, Path: main.file.path, Size: main.file.size, Open: !w.ended && main.file.opened != nil})
	}
}

// CheckLines reports why some text cannot be the next whole lines of a recording, or its first ones.
func CheckLines(text string, first bool) error {
	if text != "" && !strings.HasSuffix(text, "\n") {
		return errors.New("the last line has no line end")
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		var err error
		line = trimLineEnd(line)
		switch {
		case first && number == 1:
			err = checkHeader(line)
		case line != "":
			_, _, err = parseLine(line)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	return nil
}

func checkHeader(line string) error {
	if len(line) >= longestHeader {
		return fmt.Errorf("a header may have %d bytes at most", longestHeader)
	}
	if !strings.HasPrefix(line, "{") {
		return errNotRecording
	}
	_, err := parseHeader(line)
	return err
}

// Verbatim returns the text of an indexed log, as plain UTF-8. It returns nil if that
// text is no recording, or has something in it that reading masks. Copy gives a safe one then.
func (l *Log) Verbatim(ctx context.Context) (*io.SectionReader, error) {
	if l.converted {
		return nil, nil
	}
	status := l.Status()
	text := io.NewSectionReader(l.file, 0, status.Bytes)
	if l.redactor != nil {
		masked, err := l.masksAnyOf(ctx, io.NewSectionReader(text, 0, text.Size()))
		if masked || err != nil {
			return nil, err
		}
	}
	var last [1]byte
	if _, err := text.ReadAt(last[:], text.Size()-1); err != nil {
		return nil, err
	}
	if last[0] != '\n' && !status.Growing && status.Warning != cutShort(l.name) {
		return io.NewSectionReader(withLineEnd{text}, 0, text.Size()+1), nil
	}
	return text, nil
}

func (l *Log) masksAnyOf(ctx context.Context, text io.Reader) (bool, error) {
	for block, err := range l.blocks(text) {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return false, err
		}
		for line := range strings.Lines(block) {
			if l.masksLine(trimLineEnd(line)) {
				return true, nil
			}
		}
	}
	return false, nil
}

func (l *Log) masksLine(line string) bool {
	if l.redactor.Frame(line) != line {
		return true
	}
	frame, note, err := l.parseLine(line)
	if err != nil {
		header, err := parseHeader(line)
		return err == nil && wire.Marshal(header) != wire.Marshal(l.header)
	}
	return note == "" && !bytes.Equal(AppendFrame(nil, frame), AppendFrame(nil, Mask(l.redactor, frame)))
}

// withLineEnd is a text whose last line lacked its line end.
type withLineEnd struct{ text *io.SectionReader }

func (t withLineEnd) ReadAt(p []byte, offset int64) (int, error) {
	n, err := t.text.ReadAt(p, offset)
	if n == len(p) || offset+int64(n) != t.text.Size() {
		return n, err
	}
	p[n] = '\n'
	if n+1 < len(p) {
		return n + 1, io.EOF
	}
	return n + 1, nil
}

// ErrGone means that a recording is no longer where it was written.
var ErrGone = errors.New("it has been moved, deleted or replaced")

// OpenByID opens the file of the recording with an id in its header. It looks at
// path, and at the numbered names that a later recorder may have moved the file to.
func OpenByID(path, id string) (*os.File, error) {
	file, err := openIfID(path, id)
	if !errors.Is(err, ErrGone) {
		return file, err
	}
	for _, moved := range Numbered(path) {
		file, err = openIfID(moved, id)
		if !errors.Is(err, ErrGone) {
			return file, err
		}
	}
	return nil, ErrGone
}

func openIfID(path, id string) (*os.File, error) {
	file, err := openFile(path, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrGone
	}
	if err != nil {
		return nil, err
	}
	log, err := newLog(file, path)
	if err != nil || log.header.ID != id {
		_ = file.Close() // it was only read
		return nil, ErrGone
	}
	return file, nil
}
