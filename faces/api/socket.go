package api

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gorilla/websocket"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/session/review/store"
	"mcpg/session/service"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

const (
	// pushInterval is the least time between pushes; changes within it are merged.
	pushInterval = 25 * time.Millisecond
	pingInterval = 30 * time.Second
	// recheckInterval is how soon the quiet socket of a removed user is closed.
	recheckInterval = time.Second
	// writeTimeout is how long a reader may stall before it has to resume on a new socket.
	writeTimeout = time.Minute
	batchBytes   = 256 << 10
)

// StateMessage is the websocket's message of type "state".
type StateMessage struct {
	Type    string         `json:"type"`
	Targets []service.View `json:"targets"`
	User    access.User    `json:"user"`
	Library bool           `json:"library"` // serve has a library
	Access  bool           `json:"access"`  // serve has an access file, so its users have names
	// TargetsOff says that nobody can add a target.
	TargetsOff bool `json:"targetsOff,omitempty"`
}

// ReviewMessage is the websocket's message of type "review".
type ReviewMessage struct {
	Type string `json:"type"`
	library.State
	Approvals []library.Approval `json:"approvals"` // those that are open
}

// socketWriter is one websocket. It has no queue: it sends the state as it is whenever
// the reader is ready, and frames from the log.
type socketWriter struct {
	conn *websocket.Conn
	*server
	user  access.User
	token string

	state        wire.JSON     // the last state message
	reviewSent   bool          // there has been a review message
	userState    library.State // in the last review message, which covers only what this user may see
	libraryState library.State // of the whole library, when userState was last worked out

	followed *service.Target // nil if no frames are wanted
	after    int64
}

// socket takes ?target=ID&after=SEQ to send that target's frames as well.
func (s *server) socket(w http.ResponseWriter, r *http.Request) error {
	after, err := number(r, "after")
	if err != nil {
		return err
	}
	f := &socketWriter{server: s, user: userOf(r), token: tokenOf(r), after: int64(after)}
	id := r.URL.Query().Get("target")
	if id != "" {
		if err := f.user.Need(access.Admin); err != nil {
			return err
		}
		f.followed, err = s.Hub.Target(id)
		if err != nil {
			return err
		}
	}
	upgrader := websocket.Upgrader{Error: func(w http.ResponseWriter, _ *http.Request, _ int, reason error) { writeError(w, reason) }}
	f.conn, err = upgrader.Upgrade(w, r, nil)
	if err != nil {
		return nil // the upgrader has answered
	}
	// Only an admin is sent the servers' questions.
	if f.user.Is(access.Admin) {
		leave := s.Hub.Attend()
		defer leave()
	}
	ctx, stop := context.WithCancel(r.Context())
	defer stop()
	context.AfterFunc(ctx, func() { _ = f.conn.Close() })
	go func() {
		// Reading answers pings, and notices that the other end has gone.
		defer stop()
		for {
			if _, _, err := f.conn.NextReader(); err != nil {
				return
			}
		}
	}()
	_ = f.run(ctx) // there is nobody left to tell
	return nil
}

func (f *socketWriter) run(ctx context.Context) error {
	ping := time.NewTicker(pingInterval)
	defer ping.Stop()
	recheck := time.NewTicker(recheckInterval)
	defer recheck.Stop()
	for {
		// The token is good only for as long as it is the same user's, in the same role.
		user, err := f.identify(ctx, f.token)
		if err != nil || user != f.user {
			return f.write(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.ClosePolicyViolation, "sign in again"))
		}
		var libraryChanged <-chan struct{}
		if f.Library != nil {
			libraryChanged = f.Library.Changed()
		}
		changed := f.Hub.Changed()
		if err := errors.Join(f.pushState(), f.pushReview(ctx)); err != nil {
			return err
		}
		more, err := f.pushFrames(ctx)
		if err != nil {
			return err
		}
		if more {
			continue
		}
		time.Sleep(pushInterval)
		select {
		case <-changed:
		case <-libraryChanged:
		case <-recheck.C:
		case <-ping.C:
			if err := f.write(websocket.PingMessage, nil); err != nil {
				return err
			}
		case <-ctx.Done():
			return nil
		}
	}
}

func (f *socketWriter) pushState() error {
	views := []service.View{}
	if f.user.Is(access.Admin) {
		views = f.Hub.Views()
	}
	state := wire.Marshal(StateMessage{Type: "state", Targets: views, User: f.user, Library: f.Library != nil, Access: f.Access != "", TargetsOff: f.TargetsOff})
	if state == f.state {
		return nil
	}
	f.state = state
	return f.write(websocket.TextMessage, []byte(state))
}

// pushReview tells where the library stands, and of the open approvals that the user may see.
func (f *socketWriter) pushReview(ctx context.Context) (err error) {
	if f.Library == nil {
		return nil
	}
	// A user's own state takes a pass over the sessions, so the library's is looked at first.
	whole := f.Library.State()
	reader := f.Library.As(f.user).Audited()
	if f.reviewSent && whole == f.libraryState {
		return nil
	}
	state := reader.State()
	open := []library.Approval{}
	f.libraryState = whole
	if f.reviewSent && state == f.userState {
		return nil
	}
	f.reviewSent = true
	f.userState = state
	if state.Ready {
		open, err = reader.OpenApprovals(ctx)
		if errors.Is(err, store.ErrUnavailable) {
			f.reviewSent = false // so that it is tried again
			return nil
		}
		if err != nil {
			return err
		}
	}
	return f.write(websocket.TextMessage, []byte(wire.Marshal(ReviewMessage{"review", state, open})))
}

// pushFrames sends one batch, so that a long backlog does not hold up the state.
func (f *socketWriter) pushFrames(ctx context.Context) (more bool, err error) {
	if f.followed == nil {
		return false, nil
	}
	batch := []byte(`{"type":"frames","target":` + wire.Quote(f.followed.Name()) + `,"frames":[`)
	empty := len(batch)
	for frame, err := range f.followed.Frames(ctx, filter.Filter{}, f.after) {
		if err != nil {
			return false, err
		}
		batch = append(recording.AppendFrame(batch, frame), ',')
		f.after = frame.Seq
		more = len(batch) >= batchBytes
		if more {
			break
		}
	}
	if len(batch) == empty {
		return false, nil
	}
	return more, f.write(websocket.TextMessage, append(batch[:len(batch)-1], "]}"...))
}

func (f *socketWriter) write(kind int, message []byte) error {
	if err := f.conn.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	return f.conn.WriteMessage(kind, message)
}
