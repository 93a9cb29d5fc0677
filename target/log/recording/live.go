package recording

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"mcpg/redact"
	"mcpg/target/base/fault"
	"mcpg/target/log/limit"
)

// NewLive starts a recording that can be read while it is written. The log is in
// a nameless temporary file; path, if given, gets a copy. Close the writer first.
func NewLive(path string, header Header, redactor *redact.Redactor, hooks Hooks) (*Writer, *Log, error) {
	file, err := namelessFile()
	if err != nil {
		return nil, nil, fmt.Errorf("cannot make a temporary log: %w", err)
	}
	outputs := []io.WriteCloser{&temporaryLog{file: file, room: mostTemporaryBytes}}
	if path != "" {
		kept, err := Create(path)
		if err != nil {
			_ = file.Close()
			return nil, nil, err
		}
		outputs = append(outputs, kept)
	}
	var log *Log
	hooks.Written = func() {
		if log != nil {
			_ = log.Index(context.Background()) // the log keeps the error for Status
		}
	}
	writer := newWriter(outputs, header, redactor, hooks)
	// A copy that fails leaves the log whole.
	writer.outputs[0].failed = func(err error) {
		if log != nil {
			log.stop(err)
		}
		if hooks.Failed != nil {
			hooks.Failed(err)
		}
	}
	log, err = newLog(file, "the session's log")
	if err == nil {
		log.own = true
		log.longestLine = limit.HighestLine // --max-frame-bytes bounds its frames
		err = log.Index(context.Background())
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("cannot start the session's log: %w", err), writer.Close(nil), file.Close())
	}
	return writer, log, nil
}

// mostTemporaryBytes keeps a server that floods its client from filling the disk.
var mostTemporaryBytes = 1 << 30

// temporaryLog is the output that a live log reads.
type temporaryLog struct {
	file *os.File
	room int
}

// Write takes whole lines, so it writes all of them or none.
func (t *temporaryLog) Write(lines []byte) (int, error) {
	if len(lines) > t.room {
		return 0, fault.New(fault.TooLarge, "the temporary log has reached its limit of %d MiB; open the target anew for a new log, and use --record FILE to keep everything",
			mostTemporaryBytes>>20)
	}
	t.room -= len(lines)
	return t.file.Write(lines)
}

// Close leaves the file open, since the log is read after its writer has ended.
func (*temporaryLog) Close() error { return nil }

// stop notes why a live log gets no more frames.
func (l *Log) stop(cause error) {
	l.update(func() {
		l.status.Stopped = cause
		l.status.Warning = "later frames are not shown or exported: " + cause.Error()
	})
}
