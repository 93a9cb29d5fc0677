package service

import (
	"context"
	"errors"

	"mcpg/session"
	"mcpg/target/wire"
)

// RootList is the roots that a target's server is given.
type RootList struct {
	Roots []session.Root `json:"roots"`
}

// RootList returns the roots that have been set, by --root or by ChangeRoots.
func (t *Target) RootList() RootList {
	roots, _ := t.Roots()
	return RootList{append([]session.Root{}, roots...)}
}

// ChangeRoots sets the roots, where a path stands for its URI. They also answer any open request for them.
func (t *Target) ChangeRoots(ctx context.Context, list RootList) error {
	if list.Roots == nil {
		return errors.New(`the roots go under "roots", as [{"uri","name"}]; an empty list gives none`)
	}
	var roots []session.Root
	for _, given := range list.Roots {
		root, err := session.RootAt(given.Name, given.URI)
		if err != nil {
			return err
		}
		roots = append(roots, root)
	}
	if err := t.SetRoots(ctx, roots); err != nil {
		return err
	}
	t.change(func() { t.chosenRoots = &RootList{append([]session.Root{}, roots...)} })
	for _, question := range t.Pending() {
		if question.Method == wire.Roots {
			_ = t.Answer(question.ID, Reply{Result: session.RootsResult(roots)}) // it may have been answered meanwhile
		}
	}
	return nil
}
