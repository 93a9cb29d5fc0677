package library

import (
	"cmp"
	"context"
	"slices"

	"mcpg/session/review/access"
	"mcpg/session/review/store"
	"mcpg/session/service"
)

// Run is the sessions of one agent, as far as the user may see them. It is metadata throughout.
type Run struct {
	RunID string `json:"runId"`
	Agent string `json:"agent"`
	Owner string `json:"owner"`
	// Servers and SessionIDs are in the order that the sessions started.
	Servers    []string `json:"servers"`
	SessionIDs []string `json:"sessionIds"`
	StartedAt  Moment   `json:"startedAt"`
	Live       bool     `json:"live"`
	Risk

	Steps         int `json:"steps"`
	FlaggedSteps  int `json:"flaggedSteps"`
	BlockedSteps  int `json:"blockedSteps"`
	FailedSteps   int `json:"failedSteps"`
	OpenApprovals int `json:"openApprovals"`
	// CitationCoverage is from 0 to 1, or null where there is nothing to cover.
	CitationCoverage *float64 `json:"citationCoverage"`
}

// Runs is a list of runs.
type Runs struct {
	Runs  []*Run `json:"runs"`
	Total int    `json:"total"`
}

// Runs lists the runs, the one that started last first.
func (r Reader) Runs(ctx context.Context, query Query) (Runs, error) {
	selection, err := r.selection(ctx, query)
	if err != nil {
		return Runs{}, err
	}
	runs, total, err := r.store.Runs(ctx, selection, query.page())
	if err != nil {
		return Runs{}, err
	}
	return Runs{rowsOf(runs, newRun), total}, nil
}

// Run returns one row of Runs.
func (r Reader) Run(ctx context.Context, id string) (*Run, error) {
	members, err := r.runOf(ctx, id)
	if err != nil {
		return nil, err
	}
	return newRun(members), nil
}

// findRun returns the sessions of a run that the user sees, the oldest first. A run with none does not exist.
func (r Reader) findRun(ctx context.Context, id string, role access.Role) ([]*store.Entry, error) {
	if err := r.user.Need(role); err != nil {
		return nil, err
	}
	members, err := r.store.Run(ctx, r.user, id)
	if err == nil && members == nil {
		err = service.NotFound("there is no run %q", id)
	}
	return members, err
}

// runOf is findRun with the links between the sessions counted.
func (r Reader) runOf(ctx context.Context, id string) ([]*store.Entry, error) {
	members, err := r.findRun(ctx, id, access.Viewer)
	if err != nil {
		return nil, err
	}
	return r.store.WithLinks(ctx, members)
}

func newRun(members []*store.Entry) *Run {
	counts := store.RunCounts(members)
	run := &Run{
		RunID: members[0].RunID, StartedAt: momentOf(members[0].StartedMs), Risk: counts.Risk(), Steps: counts.Steps,
		FlaggedSteps: counts.Flagged, BlockedSteps: counts.Blocked, FailedSteps: counts.Errors, OpenApprovals: counts.Open,
		CitationCoverage: coverage(counts.Cited, counts.Changing),
	}
	for _, e := range members {
		run.Agent = cmp.Or(run.Agent, e.Agent)
		run.Owner = cmp.Or(run.Owner, e.Owner)
		if !slices.Contains(run.Servers, e.Server) {
			run.Servers = append(run.Servers, e.Server)
		}
		run.SessionIDs = append(run.SessionIDs, e.SessionID)
		run.Live = run.Live || e.Live
	}
	return run
}
