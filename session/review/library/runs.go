package library

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/access"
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
	terms, session, err := r.parseFilter(ctx, query.Filter)
	if err != nil {
		return Runs{}, err
	}
	entries, err := r.allSessions(ctx)
	var found []*Run
	for _, members := range slices.Backward(groupByRun(entries)) {
		run := newRun(members)
		if terms.Match(runSubject{run, members, session}) {
			found = append(found, run)
		}
	}
	return Runs{window(found, query, func(run *Run) *Run { return run }), len(found)}, err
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
func (r Reader) findRun(ctx context.Context, id string, role access.Role) ([]*entry, *snapshot, error) {
	if err := r.user.Need(role); err != nil {
		return nil, nil, err
	}
	snapshot, err := r.snapshot(ctx)
	if err != nil {
		return nil, nil, err
	}
	var members []*entry
	for _, e := range slices.Backward(snapshot.sessions) {
		if e.RunID == id && r.sees(e) {
			members = append(members, e)
		}
	}
	if members == nil {
		return nil, nil, service.NotFound("there is no run %q", id)
	}
	return members, snapshot, nil
}

// runOf is findRun with the links between the sessions counted.
func (r Reader) runOf(ctx context.Context, id string) ([]*entry, error) {
	members, snapshot, err := r.findRun(ctx, id, access.Viewer)
	if err != nil {
		return nil, err
	}
	slices.Reverse(members)
	members, err = r.library.countLinks(ctx, snapshot, members)
	slices.Reverse(members)
	return members, err
}

// groupByRun takes sessions, the newest first. It returns the runs, and the sessions of each, the oldest first.
func groupByRun(entries []*entry) (runs [][]*entry) {
	places := map[string]int{}
	for _, e := range slices.Backward(entries) {
		at, known := places[e.RunID]
		if !known {
			at = len(runs)
			places[e.RunID] = at
			runs = append(runs, nil)
		}
		runs[at] = append(runs[at], e)
	}
	return runs
}

// membersOfRuns names the files of each run that has an id of its own, and says which are live.
func membersOfRuns(entries []*entry) map[string]string {
	members := map[string]string{}
	named := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.file.Run == "" })
	for _, run := range groupByRun(named) {
		members[run[0].RunID] = fingerprint(run, func(e *entry) string { return fmt.Sprint(e.File, e.Live) })
	}
	return members
}

func newRun(members []*entry) *Run {
	run := &Run{RunID: members[0].RunID, StartedAt: members[0].StartedAt, Servers: []string{}}
	var counts tallies
	for _, e := range members {
		run.Agent = cmp.Or(run.Agent, e.Agent)
		run.Owner = cmp.Or(run.Owner, e.Owner)
		run.Servers = withValue(run.Servers, e.ServerName)
		run.SessionIDs = append(run.SessionIDs, e.SessionID)
		run.Live = run.Live || e.Live
		counts.add(e.tallies())
	}
	run.Risk = counts.risk()
	run.Steps = counts.Steps
	run.FlaggedSteps = counts.Flagged
	run.BlockedSteps = counts.Blocked
	run.FailedSteps = counts.Errors
	run.OpenApprovals = counts.Open
	run.CitationCoverage = share(counts.Cited, counts.Changing)
	return run
}

// runSubject is a run to a filter: a term holds if it does for any of its sessions. The verdict and the start are its own.
type runSubject struct {
	run     *Run
	members []*entry
	session *sessionSubject
}

func (s runSubject) Values(field filter.Field) (values []string) {
	if field == filter.Verdict {
		return []string{string(s.run.Verdict)}
	}
	for _, e := range s.members {
		s.session.entry = e
		values = append(values, s.session.Values(field)...)
	}
	return values
}

func (s runSubject) Duration() (slowest time.Duration) {
	for _, e := range s.members {
		slowest = max(slowest, milliseconds(e.file.SlowestMs))
	}
	return slowest
}

func (s runSubject) Time() time.Time { return s.run.StartedAt.Time() }

func (s runSubject) Text() string {
	texts := []string{s.run.RunID}
	for _, e := range s.members {
		s.session.entry = e
		texts = append(texts, s.session.Text())
	}
	return strings.Join(texts, "\n")
}
