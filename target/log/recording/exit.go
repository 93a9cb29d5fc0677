package recording

import (
	"fmt"
	"time"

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

// Describe words the exit, to follow "the server".
func (e Exit) Describe() string {
	if e.Signal != "" {
		return fmt.Sprintf("was ended by a signal (%s)", e.Signal)
	}
	return fmt.Sprintf("exited with code %d", e.Code)
}
