package library

import (
	"context"
	"fmt"
	"slices"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/session/review/digest"
	"mcpg/session/review/store"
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
	// Unknown says of an expired one that the recording stops while it is held, so the call may yet have gone ahead.
	Unknown bool `json:"unknown,omitempty"`
	// Arguments are given while it is open. They and Reason are payload.
	Arguments wire.JSON `json:"arguments,omitempty"`
	AskedAt   Moment    `json:"askedAt"`
	ExpiresAt Moment    `json:"expiresAt"`
	DecidedAt Moment    `json:"decidedAt,omitempty"`
	DecidedBy string    `json:"decidedBy,omitempty"`
	WaitedMs  *int64    `json:"waitedMs,omitempty"`
	Reason    string    `json:"reason,omitempty"`
}

// StatusText is the status for a person, who would take "expired" to mean that the call did not run.
func (a Approval) StatusText() string {
	if a.Unknown {
		return "unknown"
	}
	return string(a.Status)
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

func approvalOf(at store.Marked) Approval {
	held := at.Mark.Approval
	row := Approval{
		ID: held.ID, Origin: originOf(at.Entry), Step: at.Mark.Step, Tool: at.Mark.Tool, Rule: held.Rule, Status: held.Status,
		Arguments: at.Mark.Arguments, AskedAt: momentOf(held.AskedMs), ExpiresAt: momentOf(held.ExpiresMs),
		DecidedAt: momentOf(held.DecidedMs), DecidedBy: held.By, Reason: held.Reason, Unknown: held.Unknown,
	}
	if held.DecidedMs != 0 {
		row.WaitedMs = new(max(held.DecidedMs-held.AskedMs, 0))
	}
	return row
}

// Approvals returns the board. The query's window applies to each of its lists.
func (r Reader) Approvals(ctx context.Context, query Query) (Approvals, error) {
	held, total, err := r.marks(ctx, query, store.Approvals)
	if err != nil {
		return Approvals{}, err
	}
	unapproved, unapprovedTotal, err := r.marks(ctx, query, store.NotObserved)
	return Approvals{rowsOf(held, approvalOf), total, rowsOf(unapproved, unobservedOf), unapprovedTotal}, err
}

func unobservedOf(at store.Marked) Unobserved {
	return Unobserved{originOf(at.Entry), at.Mark.Step, at.Mark.Tool, momentOf(at.TimeMs()), at.Mark.Outcome, at.Mark.Unmarked}
}

// OpenApprovals returns the calls that are waiting now.
func (r Reader) OpenApprovals(ctx context.Context) ([]Approval, error) {
	return r.openApprovals(ctx, Query{})
}

func (r Reader) openApprovals(ctx context.Context, query Query) ([]Approval, error) {
	open, _, err := r.marks(ctx, query, store.OpenApprovals)
	return rowsOf(open, approvalOf), err
}

// Decide answers a held call in the user's name, and returns it as its recorder then noted it.
func (r Reader) Decide(ctx context.Context, id string, approve bool, reason string) (Approval, error) {
	if err := r.user.Need(access.Approver); err != nil {
		return Approval{}, err
	}
	at, err := r.findApproval(ctx, id)
	if err != nil {
		return Approval{}, err
	}
	path, release, err := r.store.Lend(ctx, at.Entry)
	if err != nil {
		return Approval{}, err
	}
	defer release()
	decide := r.decideHere
	if at.Entry.Pushed {
		decide = r.decidePushed
	}
	decided, err := decide(ctx, at, path, approval.Answer{ID: id, Approve: approve, By: r.user.Name, Reason: reason})
	if err != nil {
		return Approval{}, err
	}
	at.Mark = &digest.Mark{Step: at.Mark.Step, Tool: at.Mark.Tool, Approval: &decided}
	return approvalOf(at), nil
}

// approvalsWithID returns the open ones first. A copy of a file has an approval too, but not open.
func (r Reader) approvalsWithID(ctx context.Context, id string) ([]store.Marked, error) {
	found, _, err := r.store.Marks(ctx, store.MarkSelection{Selection: store.Selection{User: r.user}, Kind: store.Approvals, ApprovalID: id}, store.Page{Limit: 2})
	return found, err
}

func isHeld(at store.Marked) bool { return at.Mark.Held() }

func (r Reader) findApproval(ctx context.Context, id string) (store.Marked, error) {
	found, err := r.approvalsWithID(ctx, id)
	// The id may be fresh from the recorder's own message. Otherwise the agent need not wait while files are read.
	if err == nil && !slices.ContainsFunc(found, isHeld) {
		err = r.store.Refresh(ctx)
		if err == nil {
			found, err = r.approvalsWithID(ctx, id)
		}
	}
	switch {
	case err != nil:
		return store.Marked{}, err
	case len(found) == 0 || id == "":
		return store.Marked{}, service.NotFound("there is no approval %q", id)
	case len(found) > 1 && isHeld(found[1]) && found[1].Entry.Owner != found[0].Entry.Owner:
		// A recorder chooses its ids, and must not get the answer that was meant for another's call.
		return store.Marked{}, fmt.Errorf("approval %s cannot be answered, as sessions of two owners have a held call with that id", id)
	}
	return found[0], nil
}

func (r Reader) noteAnswer(ctx context.Context, at store.Marked, answer approval.Answer) error {
	action := Denied
	if answer.Approve {
		action = Approved
	}
	return r.note(ctx, action, fmt.Sprintf("approval %s, at step %d", answer.ID, at.Mark.Step), at.Entry.SessionID)
}

func (r Reader) decideHere(ctx context.Context, at store.Marked, path string, answer approval.Answer) (approval.Approval, error) {
	decided, err := approval.Decide(ctx, path, answer)
	if err != nil {
		return decided, err
	}
	// The answer stands whatever comes of these, and the recording says whose it was.
	_ = r.noteAnswer(context.WithoutCancel(ctx), at, answer)
	_ = r.store.Refresh(ctx)
	return decided, nil
}

func (r Reader) decidePushed(ctx context.Context, at store.Marked, path string, answer approval.Answer) (approval.Approval, error) {
	decided, err := approval.DecideAtCentre(ctx, path, answer, func(sealed approval.Answer) error {
		if err := r.store.SaveAnswer(ctx, at.Entry, sealed); err != nil {
			return err
		}
		return r.noteAnswer(context.WithoutCancel(ctx), at, answer)
	})
	if err == nil {
		r.awaitClosed(ctx, answer.ID)
	}
	return decided, err
}

// awaitClosed gives the views a moment to show that an approval has ended.
func (r Reader) awaitClosed(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	for ctx.Err() == nil {
		changed := r.store.Changed()
		found, _ := r.approvalsWithID(ctx, id)
		if !slices.ContainsFunc(found, isHeld) {
			return
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
