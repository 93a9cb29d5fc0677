package store

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"
	"time"

	"mcpg/session/proxy/approval"
)

// LiveFor is how long a pushed session counts as live after its recorder was last heard from.
const LiveFor = 30 * time.Second

// The reasons for which a piece is refused.
var (
	// ErrPosition comes with the position at which the session stands. Go on from there.
	ErrPosition = errors.New("the piece does not follow what the library has of the session")
	// ErrTaken means that the id is that of another owner's session, or of one that was not pushed.
	ErrTaken = errors.New("another session has that id")
	// ErrDeleted means that an admin or the retention period has deleted the session. It cannot come back.
	ErrDeleted = errors.New("the session has been deleted from the library")
)

// Pushes takes in sessions that are recorded elsewhere. A session can only grow.
type Pushes interface {
	// Append adds a piece if the session stands at its position, and returns the position after it. The
	// piece is on disk by then. After one that is not live, the views have the session as it stands.
	Append(ctx context.Context, piece Piece) (Position, error)
	// Position returns how much the store has of a session, which is nothing for an unknown one.
	Position(ctx context.Context, session, owner string) (Position, error)
	// Answers returns the answers to a session's held calls, the oldest first. The first for an id stands.
	Answers(ctx context.Context, session, owner string) ([]approval.Answer, error)
}

// Piece is the next bytes of a session's recording. One without data only says whether the session is live.
type Piece struct {
	// Session and Owner stand for those in the recording's header.
	Session, Owner string
	At             Position
	Data           []byte
	// Live says that the recorder is still running.
	Live bool
	// Sharing is what a session starts with. It counts only in the first piece.
	Sharing Sharing
}

// Validate reports whether a store can take the piece.
func (p Piece) Validate() error {
	if !PlainID(p.Session) {
		return fmt.Errorf("%q cannot be a session's id: use up to 64 letters, digits, - and _", p.Session)
	}
	return nil
}

// Position is a place in a recording. The zero value is its start.
type Position struct {
	Size int64 `json:"size"`
	// Sum is the CRC-32 of the bytes so far. It tells two files with one id apart.
	Sum uint32 `json:"sum"`
}

// After returns the position that some more bytes lead to.
func (p Position) After(data []byte) Position {
	return Position{p.Size + int64(len(data)), crc32.Update(p.Sum, crc32.IEEETable, data)}
}

// Write moves the position on, so that io.Copy can find that of a file.
func (p *Position) Write(data []byte) (int, error) {
	*p = p.After(data)
	return len(data), nil
}

// PushedFile is the name that the views give to a pushed session's file.
func PushedFile(session string) string { return "pushed/" + session + ".jsonl" }

// PlainID reports whether an id can stand in a URL, a command or a file's name as it is.
func PlainID(id string) bool {
	return id != "" && len(id) <= 64 && !strings.ContainsFunc(id, func(r rune) bool {
		return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') && r != '-' && r != '_'
	})
}
