package recording

import (
	"context"
	"errors"
	"fmt"
	"io"

	"mcpg/redact"
)

// NewLive starts a recording that can be read while it is written. The log is in
// a nameless temporary file; path, if given, gets a copy. Close the writer first.
func NewLive(path string, header Header, redactor *redact.Redactor, hooks Hooks) (*Writer, *Log, error) {
	file, err := namelessFile()
	if err != nil {
		return nil, nil, fmt.Errorf("cannot make a temporary log: %w", err)
	}
	outputs := []io.WriteCloser{leftOpen{file}}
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
			log.lost.Store(true)
		}
		if hooks.Failed != nil {
			hooks.Failed(err)
		}
	}
	log, err = newLog(file, "the session's log")
	if err == nil {
		log.own = true
		err = log.Index(context.Background())
	}
	if err != nil {
		return nil, nil, errors.Join(fmt.Errorf("cannot start the session's log: %w", err), writer.Close(nil), file.Close())
	}
	return writer, log, nil
}
