package library

import (
	"cmp"
	"context"
	"slices"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// Approval is a call that a policy held.
type Approval struct {
	ID string `json:"id"`
	Origin
	Step   int             `json:"step"`
	Tool   string          `json:"tool"`
	Rule   string          `json:"rule"`
	Status approval.Status `json:"status"`
	// Arguments are given while it is open. They and Reason are payload.
	Arguments wire.JSON `json:"arguments,omitempty"`
	AskedAt   Moment    `json:"askedAt"`
	ExpiresAt Moment    `json:"expiresAt"`
	DecidedAt Moment    `json:"decidedAt,omitempty"`
	DecidedBy string    `json:"decidedBy,omitempty"`
	WaitedMs  *int64    `json:"waitedMs,omitempty"`
	Reason    string    `json:"reason,omitempty"`
}

// Unobserved is a destructive call that went ahead with no approval.
type Unobserved struct {
	Origin
	Step    int    `json:"step"`
	Tool    string `json:"tool"`
	At      Moment `json:"at"`
	Outcome string `json:"outcome"`
	// Unmarked says that the tool has no annotations, and is destructive only by the protocol's defaults.
	Unmarked bool `json:"unmarked"`
}

// Approvals is the approval board.
type Approvals struct {
	Approvals        []Approval   `json:"approvals"`
	Total            int          `json:"total"`
	NotObserved      []Unobserved `json:"notObserved"`
	NotObservedTotal int          `json:"notObservedTotal"`
}

func approvalOf(at marked) Approval {
	held := at.mark.Approval
	row := Approval{
		ID: held.ID, Origin: at.origin(), Step: at.mark.Step, Tool: at.mark.Tool, Rule: held.Rule, Status: held.Status,
		Arguments: at.mark.arguments, AskedAt: momentOf(held.AskedMs), ExpiresAt: momentOf(held.ExpiresMs),
		DecidedAt: momentOf(held.DecidedMs), DecidedBy: held.By, Reason: held.Reason,
	}
	if held.DecidedMs != 0 {
		row.WaitedMs = new(max(held.DecidedMs-held.AskedMs, 0))
	}
	return row
}

// boardOrder puts open approvals first, the longest wait leading, and then the latest to end.
func boardOrder(a, b marked) int {
	x, y := a.mark.Approval, b.mark.Approval
	if a.mark.held() && b.mark.held() {
		return cmp.Compare(x.AskedMs, y.AskedMs)
	}
	return cmp.Or(count(b.mark.held())-count(a.mark.held()), cmp.Compare(max(y.DecidedMs, y.AskedMs), max(x.DecidedMs, x.AskedMs)))
}

// Approvals returns the board. The query's window applies to each of its lists.
func (r Reader) Approvals(ctx context.Context, query Query) (Approvals, error) {
	held, err := r.marks(ctx, query, func(m *mark) bool { return m.Approval != nil })
	if err != nil {
		return Approvals{}, err
	}
	slices.SortStableFunc(held, boardOrder)
	unapproved, err := r.marks(ctx, query, func(m *mark) bool { return m.NotObserved })
	return Approvals{
		Approvals:        window(held, query, approvalOf),
		Total:            len(held),
		NotObserved:      window(unapproved, query, unobservedOf),
		NotObservedTotal: len(unapproved),
	}, err
}

func unobservedOf(at marked) Unobserved {
	return Unobserved{at.origin(), at.mark.Step, at.mark.Tool, momentOf(at.Time().UnixMilli()), at.mark.Outcome, at.mark.Unmarked}
}

// OpenApprovals returns the calls that are waiting now.
func (r Reader) OpenApprovals(ctx context.Context) ([]Approval, error) {
	snapshot, err := r.snapshot(ctx)
	return r.openApprovals(r.visible(snapshot.sessions)), err
}

func (r Reader) openApprovals(entries []*entry) []Approval {
	var open []marked
	for _, e := range entries {
		if e.OpenApprovals == 0 {
			continue
		}
		for _, m := range e.file.Marks {
			if m.held() {
				open = append(open, marked{e, r.shown(m)})
			}
		}
	}
	slices.SortStableFunc(open, boardOrder)
	return window(open, Query{}, approvalOf)
}

// Decide answers a held call in the user's name, and returns it as its recorder then noted it.
func (r Reader) Decide(ctx context.Context, id string, approve bool, reason string) (Approval, error) {
	if err := r.user.Need(access.Approver); err != nil {
		return Approval{}, err
	}
	wanted := func(m *mark) bool { return m.Approval != nil && m.Approval.ID == id }
	found, err := r.marks(ctx, Query{}, wanted)
	// The id may be fresh from the recorder's own message. Otherwise the agent need not wait while files are read.
	if !slices.ContainsFunc(found, func(at marked) bool { return at.mark.held() }) {
		err = r.library.Refresh(ctx)
		if err == nil {
			found, err = r.marks(ctx, Query{}, wanted)
		}
	}
	if len(found) == 0 {
		return Approval{}, cmp.Or(err, service.NotFound("there is no approval %q", id))
	}
	at := slices.MinFunc(found, boardOrder) // a copy of the file has it too, but not open
	decided, err := approval.Decide(ctx, r.library.path(at.File), approval.Answer{ID: id, Approve: approve, By: r.user.Name, Reason: reason})
	if err != nil {
		return Approval{}, err
	}
	at.mark = &mark{Step: at.mark.Step, Tool: at.mark.Tool, Approval: &decided}
	r.library.showChange(ctx)
	return approvalOf(at), nil
}
