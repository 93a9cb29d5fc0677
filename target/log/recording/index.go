package recording

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// followInterval is how often a growing file is looked at.
const followInterval = 50 * time.Millisecond

// Index reads what the file holds now and has not been indexed yet.
func (l *Log) Index(ctx context.Context) error { return l.IndexInPieces(ctx, nil) }

// IndexInPieces is Index for a caller that will go through every frame. It calls
// afterPiece, if that is set, each time that some lines have been added. Their frames
// are then still in memory, and they have been hashed, so the file is read only once.
func (l *Log) IndexInPieces(ctx context.Context, afterPiece func() error) error {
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
		l.update(func() {
			l.status.Size = info.Size()
			l.status.Growing = growing || before.Growing
		})
		err = l.indexUpTo(ctx, info.Size(), growing, afterPiece)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		err = fmt.Errorf("cannot read recording %s: %w", l.name, err)
	} else {
		l.covered = info.Size()
	}
	l.update(func() {
		l.status.Indexed = true
		l.status.Growing = growing
		l.status.Err = err
	})
	return err
}

// Follow indexes the file, and goes on doing so for as long as it is being written.
func (l *Log) Follow(ctx context.Context) error {
	for {
		err := l.Index(ctx)
		if err != nil || !l.Status().Growing {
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
	text   string // without the line end; empty for a blank line
	size   int    // with it
	digest calls.Digest
	// frame is set for a line that is one. Its messages have been read.
	frame wire.Frame
	note  string
	err   error
}

// indexUpTo parses blocks of lines on every core, and pairs them in order.
func (l *Log) indexUpTo(ctx context.Context, size int64, growing bool, afterPiece func() error) error {
	var readErr error
	wholeLines := func(yield func(string) bool) {
		for block, err := range l.blocks(io.NewSectionReader(l.file, l.offset, max(0, size-l.offset))) {
			readErr = cmp.Or(err, ctx.Err())
			unfinishedLine := growing && !strings.HasSuffix(block, "\n")
			if readErr != nil || unfinishedLine || !yield(block) {
				return
			}
		}
	}
	// What is masked as it is read depends on the reads before, so it cannot be kept.
	keep := (afterPiece != nil || size-l.offset <= freshBytes) && l.redactor == nil
	l.cache.startFresh(len(l.frames) + 1)
	var hash *runningHash
	if afterPiece != nil && !growing && len(l.frames) == 0 {
		hash = l.startHash()
	}
	var broken error // a line that is not JSON, which is forgiven only if it is the last
	for lines := range Ahead(wholeLines, l.parseBlock) {
		var err error
		hash.add(lines)
		l.update(func() {
			l.hashBeforeEnd = hash.beforeEnd()
			broken, err = l.addLines(lines, broken, keep)
		})
		if err == nil && afterPiece != nil {
			err = afterPiece()
			l.cache.startFresh(len(l.frames) + 1)
		}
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
	if fault.Is(readErr, fault.TooLarge) {
		return fmt.Errorf("line %d: %w", l.lines+1, readErr)
	}
	return readErr
}

func cutShort(name string) string {
	return fmt.Sprintf("the last line of %s is cut short, and was dropped", name)
}

func (l *Log) addLines(lines []parsedLine, broken error, keep bool) (stillBroken, err error) {
	for i := range lines {
		line := &lines[i]
		at := span{l.offset, int32(len(line.text))}
		l.lines++
		switch {
		case line.text == "":
		case broken != nil:
			return nil, broken
		case line.err != nil:
			broken = fmt.Errorf("line %d: %w", l.lines, line.err)
			if errors.Is(line.err, errShape) {
				return nil, broken
			}
		case line.note != "":
			l.notes = append(l.notes, noteEntry{at, line.note, len(l.frames)})
			if line.note == "end" && l.firstEnd == 0 {
				l.firstEnd = len(l.notes)
			}
		default:
			l.addFrame(line, at)
			if keep {
				l.cache.keepFresh(line.frame)
			}
		}
		l.offset += int64(line.size)
	}
	return broken, nil
}

func (l *Log) addFrame(line *parsedLine, at span) {
	position := int32(len(l.frames) + 1)
	call := l.table.Add(position, line.digest)
	l.frames = append(l.frames, frameEntry{at.offset, line.frame.Seq, at.length, call})
	l.ended = append(l.ended, l.table.Ended()...)
	if line.frame.Channel == wire.Stderr {
		l.stderr = append(l.stderr, position)
	}
	messages := line.frame.Messages()
	if len(messages) == 1 && messages[0].Problem == wire.BatchTooLarge {
		l.status.UnreadBatches++
		l.status.Warning = fmt.Sprintf("line %d of %s is %s, so its calls are not shown", l.lines, l.name, wire.BatchTooLarge)
	}
}

func (l *Log) parseBlock(block string) []parsedLine {
	lines := make([]parsedLine, 0, strings.Count(block, "\n")+1)
	for text := range strings.Lines(block) {
		line := parsedLine{size: len(text)}
		text = trimLineEnd(text)
		line.text = text
		if text != "" {
			line.frame, line.note, line.err = l.parseLine(text)
			line.note = strings.Clone(line.note)
		}
		if text != "" && line.err == nil && line.note == "" {
			line.frame = l.indexed(line.frame).Parsed()
			line.digest = calls.NewDigest(line.frame)
		}
		lines = append(lines, line)
	}
	return lines
}
