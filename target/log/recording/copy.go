package recording

import (
	"cmp"
	"context"
	"io"
	"iter"
	"maps"
	"slices"
	"strconv"
	"sync"

	"mcpg/redact"
	"mcpg/target/wire"
)

// Copied says what a copy holds.
type Copied struct {
	Contents
	Integrity Integrity
	// Suspects are the values in the clear that look secret.
	Suspects redact.Suspects
}

// Part chooses some of a log's messages.
type Part struct {
	// Frames says, by position, which frames are kept.
	Frames []bool
	// Without holds, by the position of a batch that is kept, the items to take out of it, in rising order.
	Without map[int][]int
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
	return l.copy(ctx, out, part, nil)
}

// CopyEdited is Copy with other frames at some positions. The copy says that it was edited.
func (l *Log) CopyEdited(ctx context.Context, out io.Writer, edits map[int]wire.Frame) error {
	_, err := l.copy(ctx, out, nil, edits)
	return err
}

func (l *Log) copy(ctx context.Context, out io.Writer, part *Part, edits map[int]wire.Frame) (Copied, error) {
	// One view serves both, so that the integrity is of just what is copied, however the file grows or ends meanwhile.
	frames, notes := l.view()
	checkIntegrity := sync.OnceValues(func() (Integrity, error) { return l.integrityOf(frames, notes) })
	go func() { _, _ = checkIntegrity() }() // it reads the whole file, and only the last line needs its answer

	c, err := newCopier(l, out, part, frames)
	if err != nil {
		return Copied{}, err
	}
	c.notes = notes
	for run := range c.readRuns(frames) {
		for _, read := range run.frames {
			c.copyNotesBefore(read.position)
			frame, edited := edits[read.position]
			if !edited {
				frame = read.frame
			}
			c.copyFrame(read.position, frame)
		}
		if err := cmp.Or(run.err, c.noteErr, c.err, ctx.Err()); err != nil {
			return Copied{}, err
		}
	}
	c.copyNotesBefore(frames + 1)

	integrity, err := checkIntegrity()
	if err := cmp.Or(err, c.noteErr); err != nil {
		return Copied{}, err
	}
	if part != nil && integrity == Whole {
		integrity = Incomplete
	}
	if len(edits) > 0 {
		integrity = Edited
	}
	if integrity == Whole {
		c.end(c.exitCode, "")
	} else {
		c.end(c.exitCode, integrity)
	}
	return Copied{Contents: c.Contents, Integrity: integrity, Suspects: c.suspects}, c.err
}

type copier struct {
	*encoder
	log      *Log
	part     *Part
	numbers  []int32     // the new seq of a part's frames, by position
	notes    []noteEntry // those still to be copied
	noteErr  error
	exitCode *int
	suspects redact.Suspects
}

func newCopier(log *Log, out io.Writer, part *Part, frames int) (*copier, error) {
	known, err := log.Fingerprints()
	if err != nil {
		return nil, err
	}
	c := &copier{log: log, part: part}
	header := log.Header()
	header.NegotiatedVersion = log.Handshake().Version
	header.Writer = writerName
	header.Redacted = true
	if part != nil {
		header.Narrowed = true
		c.numbers = make([]int32, frames+1)
	}
	c.encoder = newEncoder(out, wire.Marshal(header))
	c.suspects.Add(string(wire.Marshal(header)), redact.Place{Path: "header"})

	// A value that gets its marker in this copy gets its fingerprint here too, so that replay can tell it from others.
	c.fingerprints = fingerprinter{redactor: log.masker(), salt: known.salt}
	if !log.MasksAsItReads() {
		c.fingerprints.copied = known
	}
	return c, nil
}

type frameAt struct {
	position int
	frame    wire.Frame
}

type frameRun struct {
	frames []frameAt
	err    error
}

// readRuns yields the frames that are kept, in order, a few at a time. Other cores read the next runs meanwhile.
func (c *copier) readRuns(frames int) iter.Seq[frameRun] {
	const runBytes = 256 << 10
	runs := func(yield func([]int) bool) {
		var positions []int
		bytes := 0
		for position := 1; position <= frames; position++ {
			if c.part.keeps(position) {
				positions = append(positions, position)
				bytes += c.log.LineBytes(position)
			}
			if bytes >= runBytes || position == frames {
				if !yield(positions) {
					return
				}
				positions = nil
				bytes = 0
			}
		}
	}
	if !c.log.MasksAsItReads() {
		return Ahead(runs, c.readRun)
	}
	return func(yield func(frameRun) bool) {
		for positions := range runs {
			if !yield(c.readRun(positions)) {
				return
			}
		}
	}
}

func (c *copier) readRun(positions []int) frameRun {
	run := frameRun{frames: make([]frameAt, 0, len(positions))}
	for _, position := range positions {
		frame, err := c.log.Frame(position)
		if err != nil {
			return frameRun{err: err}
		}
		run.frames = append(run.frames, frameAt{position, frame})
	}
	return run
}

func (c *copier) copyFrame(position int, frame wire.Frame) {
	if c.part != nil {
		frame.Body = withoutItems(frame, c.part.Without[position])
		frame.Seq = c.Frames + 1
		c.numbers[position] = int32(frame.Seq)
	}
	c.frame(frame)

	look := func(path, text string) { c.suspects.Add(text, redact.Place{Frame: frame.Seq, Path: path}) }
	if frame.Channel == wire.Stderr {
		look("stderr", frame.Body)
	} else {
		look("", frame.Body)
	}
	look("rejected", frame.Rejected)
	if frame.HTTP != nil {
		look("http.url", frame.HTTP.URL)
		look("http.error", frame.HTTP.Error)
		for _, name := range slices.Sorted(maps.Keys(frame.HTTP.Headers)) {
			look("http.headers."+name, name+": "+frame.HTTP.Headers[name])
		}
	}
}

// keeps reports whether a frame is in the part. A nil part is the whole log.
func (p *Part) keeps(position int) bool {
	return p == nil || position < len(p.Frames) && p.Frames[position]
}

// withoutItems returns the body of a batch without some of its messages.
func withoutItems(frame wire.Frame, dropped []int) string {
	if len(dropped) == 0 {
		return frame.Body
	}
	var kept []wire.JSON
	for item, message := range frame.Messages() {
		if _, isDropped := slices.BinarySearch(dropped, item); !isDropped {
			kept = append(kept, cmp.Or(message.Raw, wire.Null))
		}
	}
	return string(wire.Array(kept))
}

// copyNotesBefore copies the notes that stand before the frame at a position, whatever their kind.
func (c *copier) copyNotesBefore(position int) {
	for c.noteErr == nil && len(c.notes) > 0 && c.notes[0].after < position {
		c.noteErr = c.copyNote(c.notes[0])
		c.notes = c.notes[1:]
	}
}

func (c *copier) copyNote(entry noteEntry) error {
	if entry.kind == unmaskedKind {
		return nil // an export masks the value, and the note would still tell its length
	}
	note, err := c.log.note(entry)
	if err != nil {
		return err
	}
	if entry.kind == "end" {
		code := note.Get("exit_code")
		if code.IsNumber() {
			c.exitCode = new(int(code.Int()))
		}
		return nil
	}
	if c.part != nil && note.Get("frame") != "" {
		note = c.moveNote(note)
	}
	if note == "" {
		return nil
	}
	c.line(note)
	if entry.kind != FingerprintNote {
		c.suspects.Add(string(note), redact.Place{Frame: note.Get("frame").Int(), Path: "note"})
	}
	return nil
}

// moveNote points a note at its message's place in the part. It returns nothing if that message is left out.
func (c *copier) moveNote(note wire.JSON) wire.JSON {
	position := c.log.PositionAfter(note.Get("frame").Int() - 1)
	if position >= len(c.numbers) || c.numbers[position] == 0 {
		return ""
	}
	item := int(note.Get("item").Int())
	droppedBefore, isDropped := slices.BinarySearch(c.part.Without[position], item)
	if isDropped {
		return ""
	}
	if item > 0 {
		note = note.With("item", wire.JSON(strconv.Itoa(item-droppedBefore)))
	}
	return note.With("frame", wire.JSON(strconv.Itoa(int(c.numbers[position]))))
}
