package replay

import (
	"context"

	"mcpg/target/wire"
)

// Target is a recording in a server's place. It starts nothing and dials nothing.
type Target struct {
	index    *Index
	player   *Player
	queue    *wire.Queue
	onCaveat func(Caveat)
}

// NewTarget returns a target at the start of an index of one recording.
// onCaveat hears the caveats of requests whose context has no listener of its own.
func NewTarget(index *Index, onCaveat func(Caveat)) *Target {
	return &Target{index: index, player: index.NewPlayer(PlayerOptions{}), queue: wire.NewQueue(), onCaveat: onCaveat}
}

// Send answers the requests in a frame.
func (t *Target) Send(ctx context.Context, frame wire.Frame) error {
	if err := t.queue.Put(wire.Frame{Direction: wire.Sent, Channel: wire.Stdio, Body: frame.Body}); err != nil {
		return err
	}
	for _, message := range wire.Parse(frame.Body) {
		if message.Kind != wire.Request {
			continue
		}
		response, err := t.player.Respond(ctx, message, nil)
		if err != nil {
			return err
		}
		Report(ctx, t.onCaveat, response.Caveats...)
		for _, reply := range response.Replies {
			if err := t.queue.Put(wire.Frame{Direction: wire.Received, Channel: wire.Stdio, Body: string(reply.Message)}); err != nil {
				return err
			}
		}
	}
	return nil
}

// Receive returns the next frame.
func (t *Target) Receive() (wire.Frame, error) { return t.queue.Receive() }

// Close ends the replay. The log stays open.
func (t *Target) Close() error {
	t.queue.End(wire.ErrClosed)
	return nil
}

// Version returns the revision to speak, with no need to detect it.
func (t *Target) Version(ctx context.Context) (string, error) { return t.index.Version(ctx) }

// Overhear hands over every notification that the server was recorded sending.
// If the log is being followed, it goes on until the file is finished.
func (t *Target) Overhear(ctx context.Context, hear func(wire.Message)) error {
	log := t.index.sources[0].log
	for position := 1; ; {
		changed := log.Changed()
		status := log.Status()
		for ; position <= status.Frames && ctx.Err() == nil; position++ {
			frame, err := log.Frame(position)
			if err != nil {
				return err
			}
			for _, message := range frame.Messages() {
				if message.Kind == wire.Notification && frame.Direction == wire.Received {
					hear(message)
				}
			}
		}
		if status.Err != nil || status.Indexed && !status.Growing {
			return status.Err
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
