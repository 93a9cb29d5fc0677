package tui

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/review/library"
	"mcpg/session/service"
)

// review is a library's screens, which all workspaces share, and the one session that is open from it.
type review struct {
	*app
	library   Library
	standing  Standing
	sessions  *sessionsScreen
	approvals *approvalsScreen

	opened   *workspace
	giveBack context.CancelFunc
}

func newReview(a *app, library Library) *review {
	r := &review{app: a, library: library, giveBack: func() {}}
	r.sessions, r.approvals = newSessionsScreen(r), newApprovalsScreen(r)
	return r
}

func (r *review) version() string { return strconv.Itoa(r.standing.Revision) }

// observe takes in the library's state, and tells of a call that is newly held.
func (r *review) observe() {
	before := r.standing
	r.standing = r.library.Standing()
	if problem := r.standing.Problem; problem != before.Problem && problem != "" {
		r.warn(problem)
	}
	for _, held := range r.standing.Approvals {
		known := slices.ContainsFunc(before.Approvals, func(a library.Approval) bool { return a.ID == held.ID })
		if known || !before.Ready {
			continue
		}
		// On the board too, where the word on the last answer would seem to be about this call.
		news := display.Line(fmt.Sprintf("%s is waiting to call %s.", held.Agent, held.Tool))
		if r.screen() != screen(r.approvals) {
			news += " A shows it."
		}
		r.warn(news)
	}
}

// progress words how far the reading of files has come, if it is going on.
func (r *review) progress() string {
	if p := r.standing.Progress; p.Done < p.Total && (!r.standing.Ready || p.Total > 20) {
		return notable.paint(fmt.Sprintf("indexed %d of %d files", p.Done, p.Total))
	}
	return ""
}

func libraryQuery(query service.Query) library.Query {
	return library.Query{Filter: query.Filter, Offset: query.Offset, Limit: query.Limit}
}

// openSession shows a session's timeline, at a step unless that is 0. It takes the place of the last one opened.
func (r *review) openSession(id, file string, step int) {
	ctx, giveBack := context.WithCancel(r.ctx)
	r.spawn(func(context.Context) func() {
		var view service.View
		loan, err := r.library.Borrow(ctx, id)
		if err == nil {
			view, err = loan.View(ctx)
		}
		if err != nil {
			giveBack()
			return func() { r.fail(err) }
		}
		return func() {
			r.giveBack()
			r.opened, r.giveBack = newWorkspace(r.app, "library:"+file, loan), giveBack
			r.keepCurrent(ctx, loan, view)
			r.targets.switchTo(r.opened)
			r.show(r.opened.timeline)
			if step != 0 {
				r.opened.timeline.jump(step)
			}
		}
	})
}

// keepCurrent takes in the open session's view, and asks for it again for as long as it may change.
func (r *review) keepCurrent(ctx context.Context, loan Loan, view service.View) {
	const pause = 100 * time.Millisecond
	view.ID = r.opened.view.ID
	r.opened.observe(view)
	r.readViews()
	if view.Session.State != session.Connecting && view.Log.Indexed == 1 && !view.Log.Growing {
		return
	}
	r.after(pause, func() {
		r.spawn(func(context.Context) func() {
			next, err := loan.View(ctx)
			if err != nil {
				next = view // the screens' own requests tell of it
			}
			return func() {
				if ctx.Err() == nil {
					r.keepCurrent(ctx, loan, next)
				}
			}
		})
	})
}

func (r *review) closeSession() {
	r.giveBack()
	r.opened = nil
	r.readViews()
}
