package library

import (
	"context"

	"mcpg/session/review/access"
	"mcpg/session/service"
)

// Client is a library as a face uses it; see [Reader]. Local returns the one for a library in this process, and
// faces/client the one for a running serve. Only Changed and Snapshot are sure to return at once.
type Client interface {
	// Changed returns a channel that is closed when Snapshot may have changed.
	Changed() <-chan struct{}
	Snapshot() Snapshot
	Sessions(ctx context.Context, query Query) (Sessions, error)
	Approvals(ctx context.Context, query Query) (Approvals, error)
	Decide(ctx context.Context, id string, approve bool, reason string) (Approval, error)
	// OpenSession returns a session as a target, which can be used until ctx ends.
	// Nothing signals that target's changes, so its View has to be polled.
	OpenSession(ctx context.Context, id string) (service.TargetClient, error)
}

// Snapshot is a library's state, with the calls that wait for an answer.
type Snapshot struct {
	State
	Approvals []Approval `json:"approvals"`
}

// Local returns the Client for a library in this process, whose user is an admin.
// Its Snapshot is for one goroutine at a time.
func Local(library *Library) Client {
	return &localClient{Reader: library.As(access.Local()), whole: library}
}

type localClient struct {
	Reader
	whole  *Library
	latest Snapshot
}

func (c *localClient) Changed() <-chan struct{} { return c.whole.Changed() }

func (c *localClient) Snapshot() Snapshot {
	state := c.whole.State()
	if state.Revision != c.latest.Revision {
		// Once there is a revision, this neither waits nor fails.
		c.latest.Approvals, _ = c.OpenApprovals(context.Background())
	}
	c.latest.State = state
	return c.latest
}

func (c *localClient) OpenSession(ctx context.Context, id string) (service.TargetClient, error) {
	opened := make(chan service.TargetClient, 1)
	failed := make(chan error, 1)
	go func() {
		failed <- c.WithTarget(ctx, id, func(t *service.Target) error {
			opened <- service.LocalTarget(t)
			<-ctx.Done()
			return ctx.Err()
		})
	}()
	select {
	case session := <-opened:
		return session, nil
	case err := <-failed:
		return nil, err
	}
}
