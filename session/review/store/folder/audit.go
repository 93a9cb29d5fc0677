package folder

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"

	"mcpg/session/review/store"
	"mcpg/target/base/fault"
	"mcpg/target/base/textfile"
	"mcpg/target/wire"
)

// auditLog is store.AuditLog in a file, with a line of JSON for each event.
type auditLog struct {
	path      string
	onProblem func(error)
	warning   sync.Once
}

// Record implements store.AuditLog. A folder that may not be written can still be reviewed, and keeps no log.
func (a *auditLog) Record(_ context.Context, events []store.Event) error {
	// The leading line end sets these off from a line that was cut short.
	text := "\n"
	for _, event := range events {
		text += string(wire.Marshal(event)) + "\n"
	}
	err := a.append(text)
	if err == nil {
		return nil
	}
	readOnly := errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
	err = fmt.Errorf("cannot write the audit log: %w", fault.Cause(err))
	if !readOnly {
		return err
	}
	if a.onProblem != nil {
		a.warning.Do(func() { a.onProblem(err) })
	}
	return nil
}

func (a *auditLog) append(text string) error {
	if err := os.MkdirAll(filepath.Dir(a.path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(a.path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(textfile.Append(file, text), file.Close())
}

// Events implements store.AuditLog.
func (a *auditLog) Events(_ context.Context, match store.EventMatch, page store.Page) ([]store.Event, int, error) {
	file, err := os.Open(a.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, 0, nil
	}
	if err != nil {
		return nil, 0, fmt.Errorf("cannot read the audit log: %w", fault.Cause(err))
	}
	defer func() { _ = file.Close() }() // it was only read
	var events []store.Event
	lines := bufio.NewScanner(textfile.NewReader(file))
	lines.Buffer(nil, wire.DefaultMaxFrameBytes)
	for lines.Scan() {
		var event store.Event
		if json.Unmarshal(lines.Bytes(), &event) == nil && matches(match, event) {
			events = append(events, event)
		}
	}
	slices.Reverse(events)
	return store.Window(events, page), len(events), lines.Err()
}

func matches(match store.EventMatch, event store.Event) bool {
	fits := func(wanted, value string) bool { return wanted == "" || wanted == value }
	return fits(match.User, event.User) && fits(match.Action, event.Action) && fits(match.SessionID, event.SessionID)
}
