package recording

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"mcpg/redact"
)

// NewLive starts a recording that can be read while it is written. The log is in
// a nameless temporary file; path, if given, gets a copy. Close the writer first.
func NewLive(path string, header Header, redactor *redact.Redactor, hooks Hooks) (*Writer, *Log, error) {
	file, err := namelessFile()
	if err != nil {
		return nil, nil, fmt.Errorf("cannot make a temporary log: %w", err)
	}
	out := &liveOutput{log: file, copy: Discard, failed: hooks.Failed}
	if path != "" {
		if out.copy, err = Create(path); err != nil {
			_ = file.Close()
			return nil, nil, err
		}
	}
	var log *Log
	hooks.Written = func() {
		if log != nil {
			_ = log.Index(context.Background()) // the log keeps the error for Status
		}
	}
	hooks.Failed = func(err error) {
		if log != nil {
			log.lost.Store(true)
		}
		out.tell(err)
	}
	writer := NewWriter(out, header, redactor, hooks)
	if log, err = newLog(file, "the session's log"); err == nil {
		log.own = true
		err = log.Index(context.Background())
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("cannot start the session's log: %w", err), writer.Close(nil), file.Close())
	}
	return writer, log, nil
}

// liveOutput writes to a log, which outlives it, and to a copy, whose failure does not stop the log.
type liveOutput struct {
	log     *os.File
	copy    io.WriteCloser
	copyErr error
	failed  func(error)
}

func (o *liveOutput) Write(p []byte) (int, error) {
	if o.copyErr == nil {
		if _, o.copyErr = o.copy.Write(p); o.copyErr != nil {
			o.tell(o.copyErr)
		}
	}
	return o.log.Write(p)
}

func (o *liveOutput) tell(err error) {
	if o.failed != nil {
		o.failed(err)
	}
}

func (o *liveOutput) Close() error { return cmp.Or(o.copyErr, o.copy.Close()) }
