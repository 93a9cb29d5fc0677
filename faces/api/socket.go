package api

import (
	"context"
	"net/http"
	"time"

	"github.com/gorilla/websocket"

	"mcpg/session/browse"
	"mcpg/session/filter"
	"mcpg/target/recording"
	"mcpg/target/wire"
)

const (
	// pushInterval is the least time between pushes; changes within it are merged.
	pushInterval = 25 * time.Millisecond
	pingInterval = 30 * time.Second
	// writePatience is how long a reader may stall before it has to resume on a new socket.
	writePatience = time.Minute
	batchBytes    = 256 << 10
)

// feed is one websocket. It has no queue: it sends the state as it is whenever
// the reader is ready, and frames from the log.
type feed struct {
	conn  *websocket.Conn
	hub   *browse.Hub
	state wire.JSON // as last sent

	followed *browse.Target // nil if no frames are wanted
	after    int64
}

// socket takes ?target=ID&after=SEQ to send that target's frames as well.
func (s *server) socket(w http.ResponseWriter, r *http.Request) error {
	after, err := number(r, "after")
	if err != nil {
		return err
	}
	f := &feed{hub: s.Hub, after: int64(after)}
	if id := r.URL.Query().Get("target"); id != "" {
		if f.followed, err = s.Hub.Target(id); err != nil {
			return err
		}
	}
	upgrader := websocket.Upgrader{Error: func(w http.ResponseWriter, _ *http.Request, _ int, reason error) { writeError(w, reason) }}
	if f.conn, err = upgrader.Upgrade(w, r, nil); err != nil {
		return nil // the upgrader has answered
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

func (f *feed) run(ctx context.Context) error {
	ping := time.NewTicker(pingInterval)
	defer ping.Stop()
	for {
		changed := f.hub.Changed()
		if err := f.pushState(); err != nil {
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
		case <-ping.C:
			if err := f.write(websocket.PingMessage, nil); err != nil {
				return err
			}
		case <-ctx.Done():
			return nil
		}
	}
}

func (f *feed) pushState() error {
	state := wire.JSON(`{"type":"state"}`).With("targets", wire.Marshal(f.hub.Views()))
	if state == f.state {
		return nil
	}
	f.state = state
	return f.write(websocket.TextMessage, []byte(state))
}

// pushFrames sends one batch, so that a long backlog does not hold up the state.
func (f *feed) pushFrames(ctx context.Context) (more bool, err error) {
	if f.followed == nil {
		return false, nil
	}
	batch := []byte(`{"type":"frames","target":` + wire.Quote(f.followed.Name()) + `,"frames":[`)
	empty := len(batch)
	for frame, err := range f.followed.Frames(ctx, filter.Filter{}, f.after) {
		if err != nil {
			return false, err
		}
		batch, f.after = append(recording.AppendFrame(batch, frame), ','), frame.Seq
		if more = len(batch) >= batchBytes; more {
			break
		}
	}
	if len(batch) == empty {
		return false, nil
	}
	return more, f.write(websocket.TextMessage, append(batch[:len(batch)-1], "]}"...))
}

func (f *feed) write(kind int, message []byte) error {
	if err := f.conn.SetWriteDeadline(time.Now().Add(writePatience)); err != nil {
		return err
	}
	return f.conn.WriteMessage(kind, message)
}
