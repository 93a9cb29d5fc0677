package push

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"mcpg/session/review/store"
)

var (
	errDiverged = errors.New("the centre has other lines under this id, and a session can only grow")
	// errUnreadable means that the local file is gone, or is not as it was written.
	errUnreadable = errors.New("the file cannot be read")
)

// isFinal reports whether it is of no use to send a session again.
func isFinal(err error) bool {
	refusal, _ := RefusalOf(err)
	return refusal.final || errors.Is(err, errDiverged) || errors.Is(err, errUnreadable)
}

// upload is one session on its way to the centre.
type upload struct {
	client *Client
	// owner is empty for the token's user.
	session, owner string
	// at is where the centre's copy was last known to end.
	at store.Position
}

// send brings the centre's copy up to the last whole line in the first size bytes
// of text. It sends one piece at least, which tells whether the session is live.
func (u *upload) send(ctx context.Context, text io.ReaderAt, size int64, live bool) error {
	var buffer []byte
	for {
		lines, err := readLines(text, u.at.Size, size, buffer)
		if err != nil {
			return err
		}
		buffer = lines
		isLast := len(lines) == 0 || u.at.Size+int64(len(lines)) == size
		before := u.at
		u.at, err = u.client.Append(ctx, store.Piece{Session: u.session, Owner: u.owner, At: before, Data: lines, Live: live || !isLast})
		if errors.Is(err, store.ErrPosition) {
			if err := u.resume(ctx, text); err != nil {
				return err
			}
			if u.at != before {
				continue
			}
		}
		if err != nil || isLast {
			return err
		}
	}
}

// resume asks where the centre's copy ends, and checks that text begins with the same bytes.
func (u *upload) resume(ctx context.Context, text io.ReaderAt) error {
	theirs, err := u.client.Position(ctx, u.session, u.owner)
	if err != nil {
		return err
	}
	ours := u.at
	if theirs.Size < ours.Size {
		ours = store.Position{} // the centre has been restored from a backup
	}
	if _, err := io.Copy(&ours, io.NewSectionReader(text, ours.Size, theirs.Size-ours.Size)); err != nil {
		return fmt.Errorf("%w: %w", errUnreadable, err)
	}
	if ours != theirs {
		return errDiverged
	}
	u.at = ours
	return nil
}

// readLines returns the next piece: the whole lines from an offset on. It reuses buffer.
func readLines(text io.ReaderAt, offset, size int64, buffer []byte) ([]byte, error) {
	buffer = buffer[:0]
	for {
		have := len(buffer)
		more := int(min(pieceBytes, size-offset-int64(have)))
		if more <= 0 {
			return buffer[:0], nil
		}
		buffer = slices.Grow(buffer, more)[:have+more]
		if n, err := text.ReadAt(buffer[have:], offset+int64(have)); n < more {
			return nil, fmt.Errorf("%w: it is shorter than it was (%w)", errUnreadable, err)
		}
		end := bytes.LastIndexByte(buffer[have:], '\n')
		if end >= 0 {
			return buffer[:have+end+1], nil
		}
	}
}
