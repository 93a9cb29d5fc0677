package recording

import (
	"fmt"
	"iter"
	"os"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"mcpg/redact"
	"mcpg/target/base/change"
	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// Log is an indexed recording. Frames are addressed by position, from 1, which
// is also their seq unless another tool wrote the file. A Log is safe for
// concurrent use, and can be read while it is being indexed.
type Log struct {
	file     *os.File
	name     string
	header   Header
	own      bool             // this process writes the file
	redactor *redact.Redactor // set if the file must be redacted as it is read
	// again is set by MaskThroughout, if there is more to mask than the file has masked.
	again atomic.Pointer[remasking]
	// converted says that file holds the frames of a capture in another format.
	converted bool
	// longestLine is the limit on a line, in bytes.
	longestLine int

	indexing sync.Mutex // held by Index; guards lines and covered
	lines    int
	covered  int64 // the file's size at the last pass that was completed

	mu     sync.RWMutex
	offset int64 // how far the index reaches
	frames []frameEntry
	notes  []noteEntry
	stderr []int32 // the positions of the frames on that channel
	table  calls.Table
	ended  []calls.ID // each call that a frame has ended, in the order of those frames
	// firstEnd counts the notes up to the first end note, and is 0 if there is none.
	firstEnd int
	// hashBeforeEnd is the hash of the lines before that note, if it was taken while they were indexed.
	hashBeforeEnd string
	status        Status
	changed       change.Signal

	cache frameCache
}

type span struct {
	offset int64
	length int32
}

type frameEntry struct {
	offset int64
	seq    int64
	length int32
	call   calls.ID
}

type noteEntry struct {
	span
	kind  string
	after int
}

// Status says how far a log has been read.
type Status struct {
	Frames      int
	Bytes, Size int64 // indexed, and in the file
	// Indexed is set once the index has reached the end of the file, or Err.
	Indexed bool
	// Growing is set while another process is still writing the file.
	Growing bool
	// UnreadBatches counts the batches over wire.MaxBatch, whose calls are not in the index.
	UnreadBatches int
	// Stopped says why a log that this process writes gets no more frames, if it does not.
	Stopped error
	Warning string
	Err     error
}

// Header returns the recording's header.
func (l *Log) Header() Header {
	again := l.again.Load()
	if again != nil {
		return again.header
	}
	return l.header
}

// Close releases the file.
func (l *Log) Close() error { return l.file.Close() }

// Status returns the state of the index.
func (l *Log) Status() Status {
	l.mu.RLock()
	defer l.mu.RUnlock()
	status := l.status
	status.Frames = len(l.frames)
	status.Bytes = l.offset
	return status
}

// Len is the number of frames indexed so far.
func (l *Log) Len() int { return l.Status().Frames }

// Changed returns a channel that is closed at the next change to the index or
// its status. Take it before reading, so that no change is missed.
func (l *Log) Changed() <-chan struct{} { return l.changed.Next() }

// update changes the index and tells those who wait.
func (l *Log) update(edit func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	edit()
	l.changed.Raise()
}

func (l *Log) entry(position int) frameEntry {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return l.frames[position-1]
}

func (l *Log) read(at span) (string, error) {
	line := make([]byte, at.length)
	if _, err := l.file.ReadAt(line, at.offset); err != nil {
		return "", fmt.Errorf("%s can no longer be read: %w", l.name, err)
	}
	// Nothing else refers to line, so it need not be copied.
	return unsafe.String(unsafe.SliceData(line), len(line)), nil
}

// Frame reads the frame at a position from 1 to Len.
func (l *Log) Frame(position int) (wire.Frame, error) {
	if frame, ok := l.cache.get(position); ok {
		return frame, nil
	}
	entry := l.entry(position)
	line, err := l.read(span{entry.offset, entry.length})
	if err != nil {
		return wire.Frame{}, err
	}
	frame, _, err := l.parseLine(line)
	if err != nil {
		return wire.Frame{}, fmt.Errorf("%s was changed while open: %w", l.name, err)
	}
	if l.redactor != nil {
		frame = Mask(l.redactor, frame)
	}
	frame = l.again.Load().maskFrame(line, frame)
	if mayBeBatch(frame) {
		frame = frame.Parsed()
		l.cache.keepBatch(position, frame)
	}
	return frame, nil
}

// Message reads the message that a call refers to.
func (l *Log) Message(ref calls.Ref) (wire.Message, error) {
	frame, err := l.Frame(int(ref.Frame))
	if err != nil {
		return wire.Message{}, err
	}
	messages := frame.Messages()
	if int(ref.Item) >= len(messages) {
		return wire.Message{}, nil
	}
	return messages[ref.Item], nil
}

// LineBytes returns how much of the file the frame at a position takes.
func (l *Log) LineBytes(position int) int { return int(l.entry(position).length) }

// Seq returns the number of the frame at a position.
func (l *Log) Seq(position int) int64 { return l.entry(position).seq }

// PositionAfter returns the position of the first frame numbered above seq,
// which is Len+1 if there is none yet.
func (l *Log) PositionAfter(seq int64) int {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return 1 + sort.Search(len(l.frames), func(i int) bool { return l.frames[i].seq > seq })
}

// CallAt returns the call that the frame at a position belongs to, or 0.
func (l *Log) CallAt(position int) calls.ID { return l.entry(position).call }

// Calls lends out the table of calls. view must not call the log's methods.
func (l *Log) Calls(view func(*calls.Table)) {
	l.mu.RLock()
	defer l.mu.RUnlock()
	view(&l.table)
}

// Call returns one call.
func (l *Log) Call(id calls.ID) (call calls.Call) {
	l.Calls(func(table *calls.Table) { call = table.Call(id) })
	return l.again.Load().maskCall(call)
}

// Final returns the call that holds the last word on id, after any retries or task.
func (l *Log) Final(id calls.ID) (call calls.Call) {
	l.Calls(func(table *calls.Table) { call = table.Call(table.Final(id)) })
	return l.again.Load().maskCall(call)
}

// Ending is what a call came to. All is empty if it has no answer.
type Ending struct {
	Result  wire.JSON
	Error   wire.JSON // a JSON-RPC error
	Failure string    // that error, a failure of the transport, or the client's refusal of the result, in words
}

// Ending reads the last word on a call, after any retries or task.
func (l *Log) Ending(id calls.ID) (Ending, error) {
	final := l.Final(id)
	if final.Response.Frame == 0 {
		return Ending{}, nil
	}
	frame, err := l.Frame(int(final.Response.Frame))
	if err != nil {
		return Ending{}, err
	}
	return EndingOf(final, frame), nil
}

// EndingOf reads the frame that holds a final call's response.
func EndingOf(final calls.Call, frame wire.Frame) Ending {
	if final.Outcome == calls.TransportError {
		return Ending{Failure: frame.Err().Error()}
	}
	messages := frame.Messages()
	if int(final.Response.Item) >= len(messages) {
		return Ending{} // the call was cancelled after its stream broke
	}
	response := messages[final.Response.Item]
	var ending Ending
	ending.Result, ending.Error = calls.Settlement(final, response)
	if ending.Error != "" {
		ending.Failure = wire.ParseError(ending.Error).Error()
	} else if response.Kind == wire.Malformed {
		ending.Failure = frame.Unreadable(response, final.Method).Error()
	} else if frame.Rejected != "" {
		ending.Failure = "the client refused the response: " + frame.Rejected
	}
	return ending
}

// CallCount is the number of calls so far, and so the last one's id.
func (l *Log) CallCount() (count calls.ID) {
	l.Calls(func(table *calls.Table) { count = calls.ID(table.Len()) })
	return count
}

// Handshake returns how the session began. Where no frame tells the version,
// the header may.
func (l *Log) Handshake() (handshake calls.Handshake) {
	l.Calls(func(table *calls.Table) { handshake = table.Handshake() })
	if handshake.Version == "" {
		handshake.Version = l.header.NegotiatedVersion
	}
	return handshake
}

// NotesOf yields the notes of one kind that have been indexed so far.
func (l *Log) NotesOf(kind string) iter.Seq2[wire.JSON, error] {
	return func(yield func(wire.JSON, error) bool) {
		l.mu.RLock()
		entries := l.notes
		l.mu.RUnlock()
		for _, entry := range entries {
			if entry.kind == kind && !yield(l.note(entry)) {
				return
			}
		}
	}
}

func (l *Log) note(entry noteEntry) (wire.JSON, error) {
	line, err := l.read(entry.span)
	if l.redactor != nil {
		line = l.redactor.Frame(line)
	}
	if entry.kind != FingerprintNote && entry.kind != "end" {
		line = l.again.Load().maskText(line)
	}
	return wire.JSON(strings.TrimSpace(line)), err
}

// Timed reports whether frames carry the time of day. Some tools' files have only durations.
func (l *Log) Timed() bool { return !l.header.Untimed }

// Live reports whether frames may still be added, by this process or another.
func (l *Log) Live() bool { return l.own || l.Status().Growing }
