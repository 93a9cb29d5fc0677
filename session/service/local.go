package service

import (
	"context"

	"mcpg/session/analysis/timeline"
	"mcpg/target"
	"mcpg/target/wire"
)

// Local returns the Client for a hub in this process, whose face attends it for as long as it is open.
func Local(hub *Hub) Client {
	hub.Attend()
	return localHub{hub}
}

// LocalTarget returns the TargetClient for a target in this process.
func LocalTarget(t *Target) TargetClient { return localTarget{t} }

type localHub struct{ *Hub }

func (h localHub) Views() ([]View, error) { return h.Hub.Views(), nil }

func (h localHub) Remove(_ context.Context, id string) error { return h.Hub.Remove(id) }

func (h localHub) Open(ctx context.Context, opening Opening) ([]View, error) {
	return h.Hub.Open(ctx, opening, func(spec target.Spec) (*Target, error) { return h.Add(ctx, spec) })
}

func (h localHub) Target(id string) (TargetClient, error) {
	found, err := h.Hub.Target(id)
	if err != nil {
		return nil, err
	}
	return localTarget{found}, nil
}

// localTarget gives a Target's methods the contexts and errors that they have over a network.
type localTarget struct{ *Target }

func (t localTarget) Disconnect(context.Context) error {
	t.Target.Disconnect()
	return nil
}

func (t localTarget) Command(_ context.Context, op string, params wire.JSON) (string, error) {
	return t.Target.Command(op, params), nil
}

func (t localTarget) Choose(_ context.Context, id int, choice Choice) error {
	return t.Target.Choose(id, choice)
}

func (t localTarget) Catalog(ctx context.Context, query CatalogQuery) ([]ItemList, error) {
	return t.Target.Catalog(ctx, query), nil
}

func (t localTarget) Run(ctx context.Context, op string, params wire.JSON) (wire.JSON, error) {
	return t.Target.Run(ctx, "", op, params)
}

func (t localTarget) Cancel(_ context.Context, id string) error {
	t.Target.Cancel(id)
	return nil
}

func (t localTarget) Wire(_ context.Context, query Query) (Page[Row], error) {
	return t.Target.Wire(query)
}

func (t localTarget) Logs(_ context.Context, query Query) (Page[Row], error) {
	return t.Target.Logs(query)
}

func (t localTarget) History(_ context.Context, query Query) (Page[Entry], error) {
	return t.Target.History(query)
}

func (t localTarget) Frame(_ context.Context, position int) (wire.Frame, error) {
	frame, _, err := t.Target.Frame(position)
	return frame, err
}

func (t localTarget) Recall(_ context.Context, call int) (Outcome, error) {
	return t.Target.Recall(call)
}

func (t localTarget) View(context.Context) (View, error) { return t.Target.View(), nil }

func (t localTarget) Steps(_ context.Context, query Query) (Page[timeline.Row], error) {
	return t.Target.Steps(query)
}

func (t localTarget) Step(_ context.Context, number int) (timeline.Row, error) {
	return t.Target.Step(number)
}

func (t localTarget) Overview(context.Context) (Overview, error) { return t.Target.Overview() }

func (t localTarget) NextMarked(_ context.Context, seek Seek) (Mark, error) {
	return t.Target.NextMarked(seek)
}

func (t localTarget) Diagnose(ctx context.Context) (Diagnosis, error) {
	return t.Target.Diagnose(ctx), nil
}

func (t localTarget) PasteSignIn(_ context.Context, address string) error {
	return t.Target.PasteSignIn(address)
}

func (t localTarget) CancelSignIn(context.Context) error {
	t.Target.CancelSignIn()
	return nil
}
