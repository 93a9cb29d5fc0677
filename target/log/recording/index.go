package recording

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"mcpg/target/log/calls"
)

// followInterval is how often a growing file is looked at.
const followInterval = 50 * time.Millisecond

// Index reads what the file holds now and has not been indexed yet.
func (l *Log) Index(ctx context.Context) error {
	l.indexing.Lock()
	defer l.indexing.Unlock()
	before := l.Status()
	if before.Err != nil {
		return before.Err
	}
	// In this order, a file seen as finished has reached its final size.
	growing := !l.own && locked(l.file)
	info, err := l.file.Stat()
	if err == nil && before.Indexed && info.Size() == l.covered && growing == before.Growing {
		return nil
	}
	if err == nil {
		// A file counts as growing until its tail is in the index, as those who follow it stop there.
		l.update(func() { l.status.Size, l.status.Growing = info.Size(), growing || before.Growing })
		err = l.indexUpTo(ctx, info.Size(), growing)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		err = fmt.Errorf("cannot read recording %s: %w", l.name, err)
	} else {
		l.covered = info.Size()
	}
	l.update(func() { l.status.Indexed, l.status.Growing, l.status.Err = true, growing, err })
	return err
}

// Follow indexes the file, and goes on doing so for as long as it is being written.
func (l *Log) Follow(ctx context.Context) error {
	for {
		if err := l.Index(ctx); err != nil || !l.Status().Growing {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(followInterval):
		}
	}
}

// parsedLine is a line on its way into the index.
type parsedLine struct {
	size   int // with the line end
	length int // without it; 0 for a blank line
	seq    int64
	digest calls.Digest
	note   string
	err    error
}

// indexUpTo parses blocks of lines on every core, and pairs them in order.
func (l *Log) indexUpTo(ctx context.Context, size int64, growing bool) error {
	var readErr error
	wholeLines := func(yield func(string) bool) {
		for block, err := range blocks(io.NewSectionReader(l.file, l.offset, max(0, size-l.offset))) {
			if readErr = cmp.Or(err, ctx.Err()); readErr != nil || growing && !strings.HasSuffix(block, "\n") || !yield(block) {
				return
			}
		}
	}
	var broken error // a line that is not JSON, which is forgiven only if it is the last
	for lines := range Ahead(wholeLines, l.parseBlock) {
		var err error
		l.update(func() { broken, err = l.addLines(lines, broken) })
		if err != nil {
			return err
		}
	}
	if broken != nil {
		if growing {
			return broken
		}
		l.update(func() { l.status.Warning = cutShort(l.name) })
	}
	return readErr
}

func cutShort(name string) string {
	return fmt.Sprintf("the last line of %s is cut short, and was dropped", name)
}

func (l *Log) addLines(lines []parsedLine, broken error) (stillBroken, err error) {
	for i := range lines {
		line, at := &lines[i], span{l.offset, int32(lines[i].length)}
		l.lines++
		switch {
		case line.length == 0:
		case broken != nil:
			return nil, broken
		case line.err != nil:
			if broken = fmt.Errorf("line %d: %w", l.lines, line.err); errors.Is(line.err, errShape) {
				return nil, broken
			}
		case line.note != "":
			l.notes = append(l.notes, noteEntry{at, line.note, len(l.frames)})
		default:
			call := l.table.Add(int32(len(l.frames)+1), line.digest)
			l.frames = append(l.frames, frameEntry{at.offset, line.seq, at.length, call})
		}
		l.offset += int64(line.size)
	}
	return broken, nil
}

func (l *Log) parseBlock(block string) []parsedLine {
	lines := make([]parsedLine, 0, strings.Count(block, "\n")+1)
	for text := range strings.Lines(block) {
		line := parsedLine{size: len(text)}
		if text = trimLineEnd(text); text != "" {
			frame, note, err := l.parseLine(text)
			line.length, line.seq, line.note, line.err = len(text), frame.Seq, strings.Clone(note), err
			if err == nil && note == "" {
				line.digest = calls.NewDigest(l.indexed(frame))
			}
		}
		lines = append(lines, line)
	}
	return lines
}

func trimLineEnd(line string) string { return strings.TrimRight(line, " \t\r\n") }

// blocks yields a reader's text in runs of whole lines. Only the last may lack its line end.
func blocks(r io.Reader) iter.Seq2[string, error] {
	const firstSize, usualSize = 32 << 10, 512 << 10
	return func(yield func(string, error) bool) {
		buffer := make([]byte, 0, firstSize)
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
			if ended {
				if len(rest) > 0 {
					yield(string(rest), nil)
				}
				return
			}
			if whole == 0 || cap(buffer) < usualSize {
				buffer = make([]byte, 0, 2*cap(buffer))
			}
			buffer = append(buffer[:0], rest...)
		}
	}
}
