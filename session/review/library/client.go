package library

import (
	"context"

	"mcpg/session/analysis/timeline"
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
	Runs(ctx context.Context, query Query) (Runs, error)
	// RunTimeline returns the steps of a run. They may have changed whenever Snapshot has.
	RunTimeline(id string) service.TimelineClient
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

func (c *localClient) RunTimeline(id string) service.TimelineClient { return localRun{c.Reader, id} }

// localRun asks for its run each time, as sessions may have joined it.
type localRun struct {
	reader Reader
	id     string
}

func askRun[Answer any](ctx context.Context, run localRun, ask func(*service.Timeline) (Answer, error)) (answer Answer, err error) {
	err = run.reader.WithRun(ctx, run.id, func(t *service.Timeline) error {
		answer, err = ask(t)
		return err
	})
	return answer, err
}

func (r localRun) Steps(ctx context.Context, query service.Query) (service.Page[timeline.Row], error) {
	return askRun(ctx, r, func(t *service.Timeline) (service.Page[timeline.Row], error) { return t.Steps(query) })
}

func (r localRun) Step(ctx context.Context, number int) (timeline.Row, error) {
	return askRun(ctx, r, func(t *service.Timeline) (timeline.Row, error) { return t.Step(number) })
}

func (r localRun) Overview(ctx context.Context) (service.Overview, error) {
	return askRun(ctx, r, (*service.Timeline).Overview)
}

func (r localRun) NextMarked(ctx context.Context, seek service.Seek) (service.Mark, error) {
	return askRun(ctx, r, func(t *service.Timeline) (service.Mark, error) { return t.NextMarked(seek) })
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
