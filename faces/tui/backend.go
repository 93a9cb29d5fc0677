package tui

import (
	"context"
	"io"

	"mcpg/session/browse"
	"mcpg/target"
	"mcpg/target/wire"
)

// Backend is the set of targets that the screens show: this process's own, or
// those of a running serve. Only Changed and Views are sure to return at once.
type Backend interface {
	// Changed returns a channel that is closed when Views may have changed.
	Changed() <-chan struct{}
	// Views returns the last known state, with an error while it is out of reach.
	Views() ([]browse.View, error)
	Open(ctx context.Context, opening browse.Opening) ([]browse.View, error)
	Remove(ctx context.Context, id string) error
	Target(id string) (Target, error)
}

// Target is one of a Backend's targets; see [browse.Target].
type Target interface {
	Connect(ctx context.Context) error
	Disconnect(ctx context.Context) error
	Run(ctx context.Context, id, op string, params wire.JSON) (wire.JSON, error)
	Command(ctx context.Context, op string, params wire.JSON) (string, error)
	Answer(ctx context.Context, id int, reply browse.Reply) error
	Wire(ctx context.Context, query browse.Query) (browse.Page[browse.Row], error)
	Logs(ctx context.Context, query browse.Query) (browse.Page[browse.Row], error)
	History(ctx context.Context, query browse.Query) (browse.Page[browse.Entry], error)
	Frame(ctx context.Context, position int) (wire.Frame, error)
	Exchange(ctx context.Context, call int) (browse.Exchange, error)
	// Export writes a recording, and says in words what was masked in it.
	Export(ctx context.Context, out io.Writer) (frames int64, masked string, err error)
}

// Local returns the Backend for a hub in this process.
func Local(hub *browse.Hub) Backend { return localHub{hub} }

type localHub struct{ *browse.Hub }

func (h localHub) Views() ([]browse.View, error)             { return h.Hub.Views(), nil }
func (h localHub) Remove(_ context.Context, id string) error { return h.Hub.Remove(id) }

func (h localHub) Open(ctx context.Context, opening browse.Opening) ([]browse.View, error) {
	return h.Hub.Open(ctx, opening, func(spec target.Spec) (*browse.Target, error) { return h.Add(ctx, spec) })
}

func (h localHub) Target(id string) (Target, error) {
	found, err := h.Hub.Target(id)
	return localTarget{found}, err
}

type localTarget struct{ *browse.Target }

func (t localTarget) Disconnect(context.Context) error {
	t.Target.Disconnect()
	return nil
}

func (t localTarget) Command(_ context.Context, op string, params wire.JSON) (string, error) {
	return t.Target.Command(op, params), nil
}

func (t localTarget) Answer(_ context.Context, id int, reply browse.Reply) error {
	return t.Target.Answer(id, reply)
}

func (t localTarget) Wire(_ context.Context, query browse.Query) (browse.Page[browse.Row], error) {
	return t.Target.Wire(query)
}

func (t localTarget) Logs(_ context.Context, query browse.Query) (browse.Page[browse.Row], error) {
	return t.Target.Logs(query)
}

func (t localTarget) History(_ context.Context, query browse.Query) (browse.Page[browse.Entry], error) {
	return t.Target.History(query)
}

func (t localTarget) Frame(_ context.Context, position int) (wire.Frame, error) {
	frame, _, err := t.Target.Frame(position)
	return frame, err
}

func (t localTarget) Exchange(_ context.Context, call int) (browse.Exchange, error) {
	return t.Target.Exchange(call)
}

func (t localTarget) Export(ctx context.Context, out io.Writer) (int64, string, error) {
	copied, err := t.Target.Export(ctx, out)
	return copied.Frames, copied.Masked.String(), err
}
