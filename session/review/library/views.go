package library

import (
	"cmp"
	"context"
	"slices"

	"mcpg/session/proxy/policy"
	"mcpg/session/review/access"
	"mcpg/target/log/recording"
)

// Sessions is the inventory.
type Sessions struct {
	Sessions []*Session `json:"sessions"`
	Total    int        `json:"total"`
	// Unreadable files have no owner, so only an admin is told of them.
	Unreadable []Unreadable `json:"unreadable"`
}

func rowOf(e *entry) *Session { return &e.Session }

// Sessions lists the sessions, the newest first.
func (r Reader) Sessions(ctx context.Context, query Query) (Sessions, error) {
	entries, err := r.sessions(ctx, query)
	if err != nil {
		return Sessions{}, err
	}
	unreadable, err := r.unreadable(ctx)
	return Sessions{window(entries, query, rowOf), len(entries), unreadable}, err
}

func (r Reader) unreadable(ctx context.Context) ([]Unreadable, error) {
	snapshot, err := r.snapshot(ctx)
	if !r.user.Is(access.Admin) || snapshot.unreadable == nil {
		return []Unreadable{}, err
	}
	return snapshot.unreadable, err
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
	at := slices.IndexFunc(run, func(member *entry) bool { return member.SessionID == id })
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

func byPriority(a, b *entry) int {
	return cmp.Or(b.Verdict.urgency()-a.Verdict.urgency(), b.RiskScore-a.RiskScore)
}

// Priorities lists the sessions by verdict, then by risk, then the newest first.
func (r Reader) Priorities(ctx context.Context, query Query) (Priorities, error) {
	entries, err := r.sessions(ctx, query)
	slices.SortStableFunc(entries, byPriority)
	return Priorities{window(entries, query, r.priorityOf), len(entries)}, err
}

func (r Reader) priorityOf(e *entry) Priority {
	const mostEvidence = 5
	p := Priority{rowOf(e), []string{}, []Evidence{}}
	for _, part := range e.RiskParts {
		p.Reasons = append(p.Reasons, part.Reason)
	}
	for gravity := mostGravity; gravity > 0; gravity-- {
		for _, m := range e.file.Marks {
			if len(p.Evidence) == mostEvidence {
				return p
			}
			if m.gravity() == gravity {
				p.Evidence = append(p.Evidence, r.shown(m).evidence())
			}
		}
	}
	return p
}

func (m *mark) evidence() Evidence {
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
	found, err := r.marks(ctx, query, func(m *mark) bool { return m.Decision != policy.Allowed })
	return Alerts{window(found, query, func(at marked) Alert {
		m := at.mark
		return Alert{at.origin(), m.Step, momentOf(at.Time().UnixMilli()), m.Method, m.Tool, m.Decision, m.Enforced, m.Outcome, m.Reasons, m.Why, m.Exit}
	}), len(found)}, err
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
	entries, err := r.sessions(ctx, query)
	if err != nil {
		return sample, err
	}
	sample.Dashboard, err = r.summarise(ctx, entries)
	if err != nil {
		return sample, err
	}
	if len(entries) > 0 {
		sample.PrioritySession = new(r.priorityOf(slices.MinFunc(entries, byPriority)))
	}
	sample.OpenApprovals = r.openApprovals(entries)
	sample.ShareMatrix = window(entries, query, shareOf)
	return sample, nil
}
