package recording

import (
	"fmt"
	"time"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// ExitKind is the kind of the note that tells how a stdio server ended.
const ExitKind = "exit"

// Exit is how a stdio server ended.
type Exit struct {
	// Code is as a shell reports it: for a signal, 128 plus the signal's number.
	Code   int    `json:"exit_code"`
	Signal string `json:"signal,omitempty"`
}

// Note returns the line that records the exit of the server on a connection.
// It belongs after that server's last output.
func (e Exit) Note(conn string) wire.JSON {
	return wire.Marshal(struct {
		Note   string `json:"note"`
		TimeMs int64  `json:"ts_ms"`
		Conn   string `json:"conn,omitempty"`
		Exit
	}{ExitKind, time.Now().UnixMilli(), conn, e})
}

// ParseExit reads an exit note, or an end note that has the server's exit code.
func ParseExit(note wire.JSON) (exit Exit, conn string, ok bool) {
	kind := note.Get("note").Str()
	code := note.Get("exit_code")
	if kind != ExitKind && kind != "end" || !code.IsNumber() {
		return Exit{}, "", false
	}
	return Exit{Code: int(code.Int()), Signal: note.Get("signal").Str()}, note.Get("conn").Text(), true
}

// ExitNote is where a log says that the server on a connection ended.
type ExitNote struct {
	Exit
	Conn string
	// After is the position of the frame before the note.
	After int
}

// ExitDuring returns the end of the stdio server that left a call unanswered, or nil if there is none.
func (l *Log) ExitDuring(call calls.Call) (*ExitNote, error) {
	if call.Outcome != calls.Unanswered {
		return nil, nil
	}
	position := int(call.Request.Frame)
	request, err := l.Frame(position)
	if err != nil || request.Channel != wire.Stdio {
		return nil, err
	}
	_, entries := l.view()
	for _, entry := range entries {
		if entry.after < position || entry.kind != ExitKind && entry.kind != "end" {
			continue
		}
		note, err := l.note(entry)
		if err != nil {
			return nil, err
		}
		exit, conn, ok := ParseExit(note)
		if ok && conn == request.Conn {
			return &ExitNote{Exit: exit, Conn: conn, After: entry.after}, nil
		}
	}
	return nil, nil
}

// Describe words the exit, to follow "the server".
func (e Exit) Describe() string {
	if e.Signal != "" {
		return fmt.Sprintf("was ended by a signal (%s)", e.Signal)
	}
	return fmt.Sprintf("exited with code %d", e.Code)
}
