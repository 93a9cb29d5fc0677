package push

import (
	"context"
	"fmt"
	"io"
	"time"
	"unsafe"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/session/review/store"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

const (
	// longestWait is how long a request for answers is kept open. Gateways cut idle requests after 30 s or more.
	longestWait = 20 * time.Second
	// A waiting request looks for answers when the library changes, but no more often and no less often than these.
	shortestLookInterval = 50 * time.Millisecond
	longestLookInterval  = time.Second
)

// Library is what a Receiver needs of one.
type Library interface {
	store.Pushes
	store.Keys
	Changed() <-chan struct{}
	As(access.User) library.Reader
}

// Receiver is the centre's side of the protocol. It believes nothing in a push: the owner
// comes from the token, and every line is checked. It is safe for concurrent use.
type Receiver struct {
	library Library
	limits  limits
}

// NewReceiver returns a receiver that stores in a library.
func NewReceiver(lib Library) *Receiver {
	return &Receiver{library: lib, limits: limits{sessionBytes: sessionBytes, rate: bytesPerSecond}}
}

// Request says who asks about which session.
type Request struct {
	User    access.User
	Session string
	// Owner may be set by an admin, to act for someone else.
	Owner string
}

func (r Request) owner() (string, error) {
	if err := (store.Piece{Session: r.Session}).Validate(); err != nil {
		return "", err
	}
	if r.Owner == "" {
		return r.User.Name, r.User.Need(access.Recorder)
	}
	if err := r.User.Need(access.Admin); err != nil {
		return "", err
	}
	if err := access.ValidateName(r.Owner); err != nil {
		return "", fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return r.Owner, nil
}

// Position returns how much the library has of a session.
func (r *Receiver) Position(ctx context.Context, request Request) (store.Position, error) {
	owner, err := request.owner()
	if err != nil {
		return store.Position{}, err
	}
	return r.library.Position(ctx, request.Session, owner)
}

// Incoming is a piece as it arrives.
type Incoming struct {
	At   store.Position
	Live bool
	Body io.Reader
	// Encoding is the body's Content-Encoding.
	Encoding string
	// Audience is that of the token's user.
	Audience access.Audience
}

// Append checks a piece and stores it. It returns the position after it.
func (r *Receiver) Append(ctx context.Context, request Request, piece Incoming) (store.Position, error) {
	owner, err := request.owner()
	if err != nil {
		return store.Position{}, err
	}
	data, release, err := r.limits.read(request.User.Name, piece)
	defer release()
	if err != nil {
		return store.Position{}, err
	}
	// Nothing writes to data any more, so it need not be copied.
	if err := recording.CheckLines(unsafe.String(unsafe.SliceData(data), len(data)), piece.At.Size == 0); err != nil {
		return store.Position{}, fmt.Errorf("%w: from byte %d, %w", ErrInvalid, piece.At.Size, err)
	}
	sharing := sharingFor(piece.Audience)
	return r.library.Append(ctx, store.Piece{Session: request.Session, Owner: owner, At: piece.At, Data: data, Live: piece.Live, Sharing: sharing})
}

func sharingFor(audience access.Audience) store.Sharing {
	switch {
	case audience.Public:
		return store.Sharing{Visibility: store.Public}
	case len(audience.With) > 0:
		return store.Sharing{Visibility: store.Shared, SharedWith: audience.With}
	}
	return store.Sharing{}
}

// Answers returns the answers to the held calls of one of the user's own
// sessions. While there are as many as known, it waits some time for another.
func (r *Receiver) Answers(ctx context.Context, request Request, known int) (Answers, error) {
	owner, err := request.owner()
	if err != nil {
		return Answers{}, err
	}
	deadline := time.Now().Add(longestWait)
	for {
		changed := r.library.Changed()
		answers, err := r.library.Answers(ctx, request.Session, owner)
		if err != nil || len(answers) != known || time.Now().After(deadline) {
			return Answers{append([]approval.Answer{}, answers...)}, err
		}
		time.Sleep(shortestLookInterval)
		select {
		case <-changed:
		case <-time.After(longestLookInterval):
		case <-ctx.Done():
			return Answers{}, ctx.Err()
		}
	}
}

// Share gives a pushed session the sharing of its file. The same sharing is taken
// only once, so that pushing a folder again does not undo what was set here since.
func (r *Receiver) Share(ctx context.Context, request Request, sharing library.Sharing) error {
	const remembered = 10 * 365 * 24 * time.Hour
	if _, err := request.owner(); err != nil {
		return err
	}
	key := "pushed-sharing/" + request.Session
	sent := wire.Marshal(sharing)
	earlier, err := r.library.Get(ctx, key)
	if err != nil || wire.JSON(earlier) == sent || earlier == nil && sharing.Visibility == library.Private {
		return err
	}
	if _, err := r.library.As(request.User).Audited().Share(ctx, request.Session, sharing); err != nil {
		return err
	}
	return r.library.Set(ctx, key, []byte(sent), time.Now().Add(remembered))
}
