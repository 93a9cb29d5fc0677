package tui

import (
	"context"
	"io"

	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/session/review/access"
	"mcpg/session/review/library"
	"mcpg/session/service"
	"mcpg/target"
	"mcpg/target/wire"
)

// Local returns the Backend for a hub in this process. The library may be nil.
func Local(hub *service.Hub, lib *library.Library) Backend { return localHub{hub, lib} }

type localHub struct {
	*service.Hub
	library *library.Library
}

func (h localHub) Views() ([]service.View, error)            { return h.Hub.Views(), nil }
func (h localHub) Remove(_ context.Context, id string) error { return h.Hub.Remove(id) }

func (h localHub) Open(ctx context.Context, opening service.Opening) ([]service.View, error) {
	return h.Hub.Open(ctx, opening, func(spec target.Spec) (*service.Target, error) { return h.Add(ctx, spec) })
}

func (h localHub) Library() Library {
	if h.library == nil {
		return nil
	}
	return &localLibrary{Reader: h.library.As(access.Local()), whole: h.library}
}

func (h localHub) Target(id string) (Target, error) {
	found, err := h.Hub.Target(id)
	return localTarget{found}, err
}

type localTarget struct{ *service.Target }

func (t localTarget) Disconnect(context.Context) error {
	t.Target.Disconnect()
	return nil
}

func (t localTarget) Command(_ context.Context, op string, params wire.JSON) (string, error) {
	return t.Target.Command(op, params), nil
}

func (t localTarget) Choose(_ context.Context, id int, choice service.Choice) error {
	return t.Target.Choose(id, choice)
}

func (t localTarget) Shelves(ctx context.Context, names []string) ([]service.Shelf, error) {
	return t.Target.Shelves(ctx, true, names...), nil
}

func (t localTarget) Wire(_ context.Context, query service.Query) (service.Page[service.Row], error) {
	return t.Target.Wire(query)
}

func (t localTarget) Logs(_ context.Context, query service.Query) (service.Page[service.Row], error) {
	return t.Target.Logs(query)
}

func (t localTarget) History(_ context.Context, query service.Query) (service.Page[service.Entry], error) {
	return t.Target.History(query)
}

func (t localTarget) Frame(_ context.Context, position int) (wire.Frame, error) {
	frame, _, err := t.Target.Frame(position)
	return frame, err
}

func (t localTarget) Exchange(_ context.Context, call int) (service.Exchange, error) {
	return t.Target.Exchange(call)
}

func (t localTarget) Export(ctx context.Context, out io.Writer) (int64, string, error) {
	copied, err := t.Target.Export(ctx, out)
	return copied.Frames, copied.Masked.String(), err
}

func (t localTarget) View(context.Context) (service.View, error) { return t.Target.View(), nil }

func (t localTarget) Steps(_ context.Context, query service.Query) (service.Page[timeline.Row], error) {
	return t.Target.Steps(query)
}

func (t localTarget) Step(_ context.Context, number int) (timeline.Row, error) {
	return t.Target.Step(number)
}

func (t localTarget) Overview(context.Context) (service.Overview, error) { return t.Target.Overview() }

func (t localTarget) NextMarked(_ context.Context, seek service.Seek) (service.Mark, error) {
	return t.Target.NextMarked(seek)
}

func (t localTarget) WriteSteps(ctx context.Context, query string, out io.Writer) error {
	terms, err := filter.Parse(query, filter.SessionFields)
	if err == nil {
		err = t.Log().Index(ctx)
	}
	if err != nil {
		return err
	}
	return t.Target.WriteSteps(out, terms, 0, 0)
}

func (t localTarget) Diagnose(ctx context.Context) (service.Diagnosis, error) {
	return t.Target.Diagnose(ctx), nil
}

func (t localTarget) PasteSignIn(_ context.Context, address string) error {
	return t.Target.PasteSignIn(address)
}

func (t localTarget) CancelSignIn(context.Context) error {
	t.Target.CancelSignIn()
	return nil
}

type localLibrary struct {
	library.Reader
	whole    *library.Library
	standing Standing // as last worked out
}

func (l *localLibrary) Changed() <-chan struct{} { return l.whole.Changed() }

func (l *localLibrary) Standing() Standing {
	state := l.whole.State()
	if state.Revision != l.standing.Revision {
		// Once there is a revision, this neither waits nor fails.
		l.standing.Approvals, _ = l.OpenApprovals(context.Background())
	}
	l.standing.State = state
	return l.standing
}

func (l *localLibrary) Borrow(ctx context.Context, id string) (Loan, error) {
	lent, refused := make(chan Loan, 1), make(chan error, 1)
	go func() {
		refused <- l.WithTarget(ctx, id, func(t *service.Target) error {
			lent <- localTarget{t}
			<-ctx.Done()
			return ctx.Err()
		})
	}()
	select {
	case loan := <-lent:
		return loan, nil
	case err := <-refused:
		return nil, err
	}
}
