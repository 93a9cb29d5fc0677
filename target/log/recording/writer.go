package recording

import (
	"errors"
	"io"
	"sync"
	"time"

	"mcpg/redact"
	"mcpg/target/wire"
)

const (
	// queueBytes bounds what waits to be written. Past it, Append waits.
	queueBytes = 8 << 20
	// A writer lets frames gather for writeDelay, or until there are promptBytes
	// of them: waking it for each one would slow the traffic that it records.
	writeDelay  = 10 * time.Millisecond
	promptBytes = 512 << 10
	// entryBytes is roughly what a queued frame costs beyond its body.
	entryBytes = 160
)

// Hooks tell a writer's owner what it does. They run one at a time, must not
// call the writer, and may each be nil.
type Hooks struct {
	Frame   func(wire.Frame) // each frame, numbered and redacted
	Note    func(wire.JSON)  // each note but the end, redacted
	Closed  func()           // once: the last frame has been handed over
	Written func()           // new lines have reached the output
	Grew    func(Growth)     // the same for a file from Create, and also when it is suspended
	Failed  func(error)      // once: a write failed, and nothing more will be written
	// Lost says, in a sentence for the user, that the file was deleted, truncated or replaced, and where the recording goes on.
	Lost func(notice string)
}

// Writer numbers frames at once, and redacts and writes them in the background.
// It never drops one. It is safe for concurrent use.
type Writer struct {
	redactor *redact.Redactor
	hooks    Hooks

	writing sync.Mutex // held while entries are written; guards the fields down to mu
	outputs []*output
	context sessionContext
	lastSeq int64    // of the last frame written
	spare   []queued // an empty batch, to be the next queue
	ended   bool
	// guessableDone is how many of the redactor's guessable values have been looked for in earlier frames.
	guessableDone int

	mu       sync.Mutex
	hasRoom  sync.Cond // signalled when entries have been written
	queue    []queued
	bytes    int // queued, or being written
	seq      int64
	closed   bool
	timer    *time.Timer
	timerSet bool
	prompted bool // a goroutine has been started to write the queue
}

// queued is a frame or a note.
type queued struct {
	frame wire.Frame
	note  wire.JSON
}

func (q *queued) size() int { return len(q.frame.Body) + len(q.note) + entryBytes }

// NewWriter writes the header to out, and starts a writer that owns out. If out
// came from Create and is lost on the way, the writer goes on in a new file.
func NewWriter(out io.WriteCloser, header Header, redactor *redact.Redactor, hooks Hooks) *Writer {
	return newWriter([]io.WriteCloser{out}, header, redactor, hooks)
}

func newWriter(outs []io.WriteCloser, header Header, redactor *redact.Redactor, hooks Hooks) *Writer {
	w := &Writer{redactor: redactor, hooks: hooks, context: sessionContext{pinned: map[int64]keptFrame{}}}
	w.hasRoom.L = &w.mu
	for _, out := range outs {
		w.outputs = append(w.outputs, newOutput(out, header, redactor, hooks.Failed))
	}
	w.flushOutputs()
	return w
}

// Append queues a frame and returns its number, or 0 if the writer is closed.
func (w *Writer) Append(frame wire.Frame) int64 { return w.add(queued{frame: frame}) }

// Note queues a note: an object with a "note" member. It is redacted as frames are.
func (w *Writer) Note(note wire.JSON) { w.add(queued{note: note}) }

func (w *Writer) add(entry queued) int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.bytes > 0 && w.bytes+entry.size() > queueBytes && !w.closed {
		w.writeNow()
		w.hasRoom.Wait()
	}
	if w.closed {
		return 0
	}
	if entry.note == "" {
		w.seq++
		entry.frame.Seq = w.seq
	}
	w.queue = append(w.queue, entry)
	w.bytes += entry.size()
	if w.bytes >= promptBytes {
		w.writeNow()
	} else {
		w.writeSoon()
	}
	return entry.frame.Seq
}

// writeNow has the queue written in the background. The caller holds w.mu.
func (w *Writer) writeNow() {
	if !w.prompted && len(w.queue) > 0 {
		w.prompted = true
		go w.Flush()
	}
}

// writeSoon has the queue written within writeDelay. The caller holds w.mu.
func (w *Writer) writeSoon() {
	if w.timerSet {
		return
	}
	w.timerSet = true
	if w.timer != nil {
		w.timer.Reset(writeDelay)
		return
	}
	w.timer = time.AfterFunc(writeDelay, func() {
		w.mu.Lock()
		w.timerSet = false
		w.mu.Unlock()
		w.Flush()
	})
}

// Flush returns once everything appended so far has been handed to the system,
// so that it outlasts this process.
func (w *Writer) Flush() {
	w.writing.Lock()
	defer w.writing.Unlock()
	w.writeQueue()
}

// Close writes what is queued and the end note, and closes the output. It
// returns the first write error. exitCode is the server's, if there is one.
func (w *Writer) Close(exitCode *int) error {
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()

	w.writing.Lock()
	defer w.writing.Unlock()
	if w.ended {
		return nil
	}
	w.writeQueue()
	w.ended = true
	if w.hooks.Closed != nil {
		w.hooks.Closed()
	}
	for _, o := range w.outputs {
		cause := o.check()
		if cause == intact {
			o.end(exitCode, o.source)
		} else {
			// An end note alone is not worth a new file.
			w.tellLoss(o.describe(cause))
		}
	}
	w.flushOutputs()
	var err error
	for _, o := range w.outputs {
		err = errors.Join(err, o.close())
	}
	return err
}

// Contents sums up the recording of a closed writer.
func (w *Writer) Contents() Contents { return w.outputs[0].Contents }

// writeQueue writes all that is queued. The caller holds w.writing.
func (w *Writer) writeQueue() {
	w.mu.Lock()
	batch := w.queue
	w.queue = w.spare
	w.prompted = false
	w.mu.Unlock()
	w.spare = batch[:0]
	if len(batch) == 0 {
		return
	}

	w.replaceLostFiles()
	size := 0
	for i := range batch {
		entry := &batch[i]
		size += entry.size()
		if entry.note == "" {
			w.writeFrame(Mask(w.redactor, entry.frame))
		} else {
			w.writeNote(w.maskNote(entry.note))
		}
	}
	w.noteUnmaskedValues()
	w.flushOutputs()
	clear(batch)

	w.mu.Lock()
	w.bytes -= size
	w.hasRoom.Broadcast()
	w.mu.Unlock()
}

func (w *Writer) writeFrame(frame wire.Frame) {
	for _, o := range w.outputs {
		o.frame(frame)
	}
	w.lastSeq = frame.Seq
	w.context.observe(&frame)
	if w.hooks.Frame != nil {
		w.hooks.Frame(frame)
	}
}

func (w *Writer) maskNote(note wire.JSON) wire.JSON { return wire.JSON(w.redactor.Frame(string(note))) }

func (w *Writer) writeNote(note wire.JSON) {
	for _, o := range w.outputs {
		o.line(note)
	}
	if w.hooks.Note != nil {
		w.hooks.Note(note)
	}
}

func (w *Writer) flushOutputs() {
	for _, o := range w.outputs {
		o.flushAndReport()
	}
	if w.hooks.Written != nil {
		w.hooks.Written()
	}
	w.tellGrowth()
}

func (w *Writer) replaceLostFiles() {
	for _, o := range w.outputs {
		cause := o.check()
		if cause == intact {
			continue
		}
		notice := o.describe(cause)
		if err := o.continueInNewFile(cause, w.lastSeq, &w.context); err != nil {
			o.err = err
		} else {
			w.tellLoss(notice + "; its earlier calls are lost, and later ones go to a new file, " + o.file.path)
		}
		o.flushAndReport()
		w.tellGrowth()
	}
}

func (w *Writer) tellLoss(notice string) {
	if w.hooks.Lost != nil {
		w.hooks.Lost(notice)
	}
}
