package recording

import (
	"cmp"
	"context"
	"io"
	"strconv"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// Copied says what a copy holds.
type Copied struct {
	Contents
	Integrity Integrity
}

// Part chooses some of a log's messages.
type Part struct {
	// Frames says, by position, which frames are kept.
	Frames []bool
	// Without names the messages to take out of batches that are kept.
	Without map[calls.Ref]bool
}

// Copy writes what has been indexed as a finished recording: under a header
// that names the protocol version, and with an end note that carries this
// log's integrity forward.
func (l *Log) Copy(ctx context.Context, out io.Writer) (Copied, error) {
	return l.CopyPart(ctx, out, nil)
}

// CopyPart is Copy for a part of the log, or for all if part is nil. A part's
// frames are numbered afresh, and it is incomplete at best.
func (l *Log) CopyPart(ctx context.Context, out io.Writer, part *Part) (Copied, error) {
	// One view serves both, so that the verdict is on just what is copied, however the file grows or ends meanwhile.
	frames, notes := l.view()
	integrity, err := l.integrityOf(frames, notes)
	if err != nil {
		return Copied{}, err
	}
	header := l.header
	header.NegotiatedVersion, header.Writer, header.Redacted = l.Handshake().Version, writerName, true
	c := copier{log: l, part: part}
	if part != nil {
		header.Narrowed, c.numbers = true, make([]int32, frames+1)
		if integrity == Whole {
			integrity = Incomplete
		}
	}
	c.encoder = newEncoder(out, wire.Marshal(header))
	for position := 0; position <= frames; position++ {
		if position > 0 {
			err = c.copyFrame(position)
		}
		for ; err == nil && len(notes) > 0 && notes[0].after == position; notes = notes[1:] {
			err = c.copyNote(notes[0])
		}
		if err := cmp.Or(err, c.err, ctx.Err()); err != nil {
			return Copied{}, err
		}
	}
	source := integrity
	if source == Whole {
		source = ""
	}
	c.end(c.exitCode, source)
	return Copied{c.Contents, integrity}, c.err
}

type copier struct {
	*encoder
	log      *Log
	part     *Part
	numbers  []int32 // the new seq of a part's frames, by position
	exitCode *int
}

func (c *copier) copyFrame(position int) error {
	if c.part != nil && (position >= len(c.part.Frames) || !c.part.Frames[position]) {
		return nil
	}
	frame, err := c.log.Frame(position)
	if err != nil {
		return err
	}
	if c.part != nil {
		frame.Seq = c.Frames + 1
		frame.Body, c.numbers[position] = c.part.trim(position, frame), int32(frame.Seq)
	}
	c.frame(frame)
	return nil
}

func (p *Part) trim(position int, frame wire.Frame) string {
	if len(p.Without) == 0 {
		return frame.Body
	}
	messages := frame.Messages()
	var kept []wire.JSON
	for item, message := range messages {
		if !p.Without[calls.Ref{Frame: int32(position), Item: int32(item)}] {
			kept = append(kept, cmp.Or(message.Raw, wire.Null))
		}
	}
	if len(kept) == len(messages) {
		return frame.Body
	}
	return string(wire.Array(kept))
}

func (c *copier) copyNote(entry noteEntry) error {
	note, err := c.log.note(entry)
	switch {
	case err != nil:
	case entry.kind == "end":
		if code := note.Get("exit_code"); code.IsNumber() {
			c.exitCode = new(int(code.Int()))
		}
	case c.part == nil || note.Get("frame") == "":
		c.line(note)
	default:
		c.moveNote(note)
	}
	return err
}

// moveNote writes a note about a message under that message's new place, if it has one.
func (c *copier) moveNote(note wire.JSON) {
	position, item := c.log.PositionAfter(note.Get("frame").Int()-1), int32(note.Get("item").Int())
	if position >= len(c.numbers) || c.numbers[position] == 0 || c.part.Without[calls.Ref{Frame: int32(position), Item: item}] {
		return
	}
	if moved := int(item); item > 0 {
		for dropped := range c.part.Without {
			if int(dropped.Frame) == position && dropped.Item < item {
				moved--
			}
		}
		note = note.With("item", wire.JSON(strconv.Itoa(moved)))
	}
	c.line(note.With("frame", wire.JSON(strconv.Itoa(int(c.numbers[position])))))
}
