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
	// A writer lets frames gather for writeDelay, or until there are hurryBytes
	// of them: waking it for each one would slow the traffic that it records.
	writeDelay = 10 * time.Millisecond
	hurryBytes = 512 << 10
	// entryBytes is roughly what a queued frame costs beyond its body.
	entryBytes = 160
)

// Hooks tell a writer's owner what it does. They run on the writer's
// goroutine, and each may be nil.
type Hooks struct {
	Frame   func(wire.Frame) // each frame, numbered and redacted
	Note    func(wire.JSON)  // each note but the end, redacted
	Closed  func()           // once: the last frame has been handed over
	Written func()           // new lines have reached the output
	Failed  func(error)      // once: a write failed, and nothing more will be written
}

// Writer numbers frames at once, and redacts and writes them on a goroutine of
// its own. It never drops one. It is safe for concurrent use.
type Writer struct {
	out      io.WriteCloser
	redactor *redact.Redactor
	hooks    Hooks
	encoder  *encoder
	failed   bool

	mu       sync.Mutex
	progress sync.Cond // signalled when entries have been written
	queue    []queued
	bytes    int // queued, or being written
	seq      int64
	added    int64
	written  int64
	closed   bool

	wake, hurry chan struct{}
	done        chan struct{}
}

type queued struct {
	frame wire.Frame
	note  wire.JSON
}

// NewWriter writes the header to out, and starts a writer that owns out.
func NewWriter(out io.WriteCloser, header Header, redactor *redact.Redactor, hooks Hooks) *Writer {
	w := &Writer{
		out: out, redactor: redactor, hooks: hooks, encoder: newEncoder(out, wire.Marshal(header)),
		wake: make(chan struct{}, 1), hurry: make(chan struct{}, 1), done: make(chan struct{}),
	}
	w.encoder.fingerprints.redactor = redactor
	w.progress.L = &w.mu
	w.flush()
	go w.run()
	return w
}

// Append queues a frame and returns its number, or 0 if the writer is closed.
func (w *Writer) Append(frame wire.Frame) int64 { return w.add(queued{frame: frame}) }

// Note queues a note: an object with a "note" member. It is redacted as frames are.
func (w *Writer) Note(note wire.JSON) { w.add(queued{note: note}) }

func (q *queued) size() int { return len(q.frame.Body) + len(q.note) + entryBytes }

func (w *Writer) add(entry queued) int64 {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.bytes > 0 && w.bytes+entry.size() > queueBytes && !w.closed {
		signal(w.hurry)
		w.progress.Wait()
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
	w.added++
	if len(w.queue) == 1 {
		signal(w.wake)
	}
	if w.bytes >= hurryBytes {
		signal(w.hurry)
	}
	return entry.frame.Seq
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// Flush waits until everything appended so far has been written.
func (w *Writer) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for goal := w.added; w.written < goal; {
		signal(w.hurry)
		w.progress.Wait()
	}
}

// Close writes what is queued and the end note, and closes the output. It
// returns the first write error. exitCode is the server's, if there is one.
func (w *Writer) Close(exitCode *int) error {
	w.mu.Lock()
	already := w.closed
	w.closed = true
	w.mu.Unlock()
	if already {
		return nil
	}
	signal(w.wake)
	signal(w.hurry)
	<-w.done
	w.encoder.end(exitCode, "")
	w.flush()
	return errors.Join(w.encoder.err, w.out.Close())
}

// Contents sums up the recording of a closed writer.
func (w *Writer) Contents() Contents { return w.encoder.Contents }

func (w *Writer) run() {
	defer close(w.done)
	var batch []queued
	for closed := false; !closed; {
		<-w.wake
		select {
		case <-w.hurry:
		case <-time.After(writeDelay):
		}
		w.mu.Lock()
		batch, w.queue, closed = w.queue, batch[:0], w.closed
		w.mu.Unlock()

		size := w.write(batch)
		clear(batch)

		w.mu.Lock()
		w.bytes -= size
		w.written += int64(len(batch))
		w.progress.Broadcast()
		w.mu.Unlock()
	}
	if w.hooks.Closed != nil {
		w.hooks.Closed()
	}
}

func (w *Writer) write(batch []queued) (size int) {
	for i := range batch {
		entry := &batch[i]
		size += entry.size()
		if entry.note != "" {
			note := wire.JSON(w.redactor.Frame(string(entry.note)))
			if w.encoder.line(note); w.hooks.Note != nil {
				w.hooks.Note(note)
			}
			continue
		}
		frame := Mask(w.redactor, entry.frame)
		w.encoder.frame(frame)
		if w.hooks.Frame != nil {
			w.hooks.Frame(frame)
		}
	}
	w.flush()
	return size
}

func (w *Writer) flush() {
	w.encoder.flush()
	if w.hooks.Written != nil {
		w.hooks.Written()
	}
	if w.encoder.err != nil && !w.failed && w.hooks.Failed != nil {
		w.failed = true
		w.hooks.Failed(w.encoder.err)
	}
}

// Discard is the output of a writer that is wanted only for its hooks.
var Discard io.WriteCloser = discard{io.Discard}

type discard struct{ io.Writer }

func (discard) Close() error { return nil }
