package tui

import (
	"context"
	"fmt"
	"strings"
	"time"

	"mcpg/faces/display"
	"mcpg/session/proxy/approval"
	"mcpg/session/review/library"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// approvalsScreen is the calls that a policy held, the open ones first.
type approvalsScreen struct {
	*feed[library.Approval]
	of *review
}

func newApprovalsScreen(r *review) *approvalsScreen {
	s := &approvalsScreen{of: r}
	s.feed = newFeed(r.app, feedKind[library.Approval]{
		name: "Approvals", empty: "Nothing is waiting. Calls that record --policy holds show here.", version: r.version,
		fetch: func(ctx context.Context, query service.Query) (service.Page[library.Approval], error) {
			board, err := r.library.Approvals(ctx, libraryQuery(query))
			return service.Page[library.Approval]{Total: board.Total, Offset: query.Offset, Rows: board.Approvals}, err
		},
		identify: func(row library.Approval) (int, string) { return 0, row.SessionID + row.ID + string(row.Status) },
		// The cursor stays with its call, unless it is on the first row and that call has been decided.
		same: func(was, now library.Approval) bool {
			return was.ID == now.ID && was.SessionID == now.SessionID && (was.Status == approval.Open || s.list.cursor > 0)
		},
		heading: func(width int) string { return approvalColumns("ASKED", "STATUS", "AGENT", "CALL", width) },
		line:    approvalLine, detail: approvalDetail, rowActions: s.answers,
	})
	return s
}

func (s *approvalsScreen) key() string  { return "A" }
func (s *approvalsScreen) waiting() int { return len(s.of.snapshot.Approvals) }

func approvalColumns(asked, status, agent, call string, width int) string {
	return fit(asked, len(shortDate)) + " " + fit(status, 8) + " " + fit(agent, clamp(width/5, 8, 24)) + " " + call
}

func approvalTone(status approval.Status) tone {
	switch status {
	case approval.Open:
		return notable
	case approval.Approved:
		return good
	case approval.Denied:
		return bad
	default:
		return faint
	}
}

func approvalLine(row library.Approval, width int) string {
	t := approvalTone(row.Status)
	remark := joined(": ", row.DecidedBy, row.Reason)
	if row.Status == approval.Open {
		remark = wire.Clip(string(row.Arguments.Compact()), 200)
	}
	return approvalColumns(faint.paint(row.AskedAt.Time().Format(shortDate)), t.paint(display.Line(row.StatusText())),
		display.Line(row.Agent), display.Line(row.Tool)+" "+faint.paint(display.Line(remark)), width)
}

func approvalDetail(_ context.Context, row library.Approval) (document, error) {
	var arguments, expires, waited string
	if row.Arguments.Present() {
		arguments = "→ " + row.Arguments.Indent()
	}
	if row.Status == approval.Open {
		expires = row.ExpiresAt.Time().Format(time.DateTime)
	}
	if row.WaitedMs != nil {
		waited = display.Milliseconds(float64(*row.WaitedMs))
	}
	return document{
		title: display.Line(fmt.Sprintf("%s calls %s on %s", row.Agent, row.Tool, row.ServerName)), raw: string(wire.Marshal(row)), rawIsJSON: true,
		readable: joined("\n", arguments, facts("rule", row.Rule, "status", joined(" by ", row.StatusText(), row.DecidedBy), "reason", row.Reason,
			"waited", waited, "expires", expires, "owner", row.Owner, "session", fmt.Sprintf("%s, step %d", row.File, row.Step), "id", row.ID)),
	}, nil
}

func (s *approvalsScreen) answers(row library.Approval) []action {
	open := row.Status == approval.Open
	return []action{
		on("a", "approve", func() { s.decide(row, "Approve", true) }).when(open),
		on("d", "deny", func() { s.decide(row, "Deny", false) }).when(open),
		on("t", "timeline", func() { s.of.openSession(row.SessionID, row.File, row.Step) }),
	}
}

// decide answers the call that the prompt names, however the list moves meanwhile.
func (s *approvalsScreen) decide(row library.Approval, verb string, approve bool) {
	s.ask(prompt{label: verb + " " + shorten(display.Line(row.Tool), s.width/3), hint: "a reason, or just enter", done: func(reason string) {
		s.spawn(func(ctx context.Context) func() {
			decided, err := s.of.library.Decide(ctx, row.ID, approve, strings.TrimSpace(reason))
			return func() {
				s.fail(err)
				if err == nil {
					s.tell(display.Line(fmt.Sprintf("%s's call of %s is %s.", row.Agent, row.Tool, decided.Status)))
					s.goToTop()
				}
			}
		})
	}}, "")
}

func (s *approvalsScreen) panes(area rect) []pane {
	var open string
	if s.waiting() > 0 {
		open = notable.paint(fmt.Sprintf("%d open", s.waiting()))
	}
	return s.panesWith(area, joined(" · ", open, s.of.progress()))
}
