package library

import (
	"context"
	"slices"

	"mcpg/session/review/access"
	"mcpg/session/review/digest"
	"mcpg/session/review/store"
	"mcpg/target/log/recording"
)

// Sessions is the inventory.
type Sessions struct {
	Sessions []*Session `json:"sessions"`
	Total    int        `json:"total"`
	// Unreadable files have no owner, so only an admin is told of them.
	Unreadable []Unreadable `json:"unreadable"`
}

// Sessions lists the sessions, the newest first.
func (r Reader) Sessions(ctx context.Context, query Query) (Sessions, error) {
	entries, total, err := r.entries(ctx, query, store.Newest)
	if err != nil {
		return Sessions{}, err
	}
	unreadable, err := r.unreadable(ctx)
	return Sessions{rowsOf(entries, rowOf), total, unreadable}, err
}

func (r Reader) unreadable(ctx context.Context) ([]Unreadable, error) {
	if !r.user.Is(access.Admin) {
		return []Unreadable{}, nil
	}
	files, err := r.store.Unreadable(ctx)
	return append([]Unreadable{}, files...), err
}

// Session returns one row of the inventory.
func (r Reader) Session(ctx context.Context, id string) (*Session, error) {
	e, err := r.find(ctx, id, access.Viewer)
	if err != nil {
		return nil, err
	}
	run, err := r.runOf(ctx, e.RunID)
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(run, func(member *store.Entry) bool { return member.SessionID == id })
	if at < 0 {
		return rowOf(e), nil // it has only just gone
	}
	return rowOf(run[at]), nil
}

// Priority is a session with the case for looking at it.
type Priority struct {
	*Session
	Reasons []string `json:"reasons"`
	// Evidence is the gravest few steps behind the reasons.
	Evidence []Evidence `json:"evidence"`
}

// Evidence is a step worth a look.
type Evidence struct {
	Step     int      `json:"step"`
	Method   string   `json:"method"`
	Tool     string   `json:"tool"`
	Decision string   `json:"decision"`
	Reasons  []string `json:"reasons"`
}

// Priorities is the order in which to replay sessions.
type Priorities struct {
	Priorities []Priority `json:"priorities"`
	Total      int        `json:"total"`
}

// Priorities lists the sessions by verdict, then by risk, then the newest first.
func (r Reader) Priorities(ctx context.Context, query Query) (Priorities, error) {
	entries, total, err := r.entries(ctx, query, store.Gravest)
	return Priorities{rowsOf(entries, r.priorityOf), total}, err
}

func (r Reader) priorityOf(e *store.Entry) Priority {
	p := Priority{rowOf(e), []string{}, []Evidence{}}
	for _, part := range e.RiskParts {
		p.Reasons = append(p.Reasons, part.Reason)
	}
	for _, m := range e.Evidence() {
		p.Evidence = append(p.Evidence, evidenceOf(r.shown(m)))
	}
	return p
}

func evidenceOf(m *digest.Mark) Evidence {
	reasons := append([]string{}, m.Reasons...)
	switch {
	case m.NotObserved && m.Unmarked:
		reasons = append(reasons, "unmarked")
	case m.NotObserved:
		reasons = append(reasons, "not-observed")
	}
	return Evidence{m.Step, m.Method, m.Tool, m.Decision, reasons}
}

// Alert is a flagged or blocked step.
type Alert struct {
	Origin
	Step     int      `json:"step"`
	At       Moment   `json:"at"`
	Method   string   `json:"method"`
	Tool     string   `json:"tool"`
	Decision string   `json:"decision"`
	Enforced bool     `json:"enforced"`
	Outcome  string   `json:"outcome"`
	Reasons  []string `json:"reasons"`
	// Why explains each reason, for those who may see payloads.
	Why []string `json:"why,omitempty"`
	// ServerExit is how the server ended, if that left the step unanswered. The step has its stderr.
	ServerExit *recording.Exit `json:"serverExit,omitempty"`
}

// Alerts is the flagged and blocked steps.
type Alerts struct {
	Alerts []Alert `json:"alerts"`
	Total  int     `json:"total"`
}

// Alerts lists every flagged or blocked step, the newest first.
func (r Reader) Alerts(ctx context.Context, query Query) (Alerts, error) {
	found, total, err := r.marks(ctx, query, store.Alerts)
	return Alerts{rowsOf(found, alertOf), total}, err
}

func alertOf(at store.Marked) Alert {
	m := at.Mark
	return Alert{originOf(at.Entry), m.Step, momentOf(at.TimeMs()), m.Method, m.Tool, m.Decision, m.Enforced, m.Outcome, m.Reasons, m.Why, m.Exit}
}

// Sample is the main views in one.
type Sample struct {
	Dashboard Summary `json:"dashboard"`
	// PrioritySession is null in an empty library.
	PrioritySession *Priority  `json:"prioritySession"`
	OpenApprovals   []Approval `json:"openApprovals"`
	ShareMatrix     []Share    `json:"shareMatrix"`
}

// Sample returns the dashboard, the top session, the open approvals and the shares.
func (r Reader) Sample(ctx context.Context, query Query) (sample Sample, err error) {
	sample.Dashboard, err = r.Summary(ctx, query)
	if err != nil {
		return sample, err
	}
	sessions := Query{Filter: query.Filter, Zone: query.Zone, BySession: true}
	sample.OpenApprovals, err = r.openApprovals(ctx, sessions)
	if err != nil {
		return sample, err
	}
	sessions.Limit = 1
	top, err := r.Priorities(ctx, sessions)
	if err != nil {
		return sample, err
	}
	if len(top.Priorities) > 0 {
		sample.PrioritySession = &top.Priorities[0]
	}
	shares, err := r.Shares(ctx, query)
	sample.ShareMatrix = shares.Shares
	return sample, err
}
