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
	library   library.Client
	snapshot  library.Snapshot
	sessions  *sessionsScreen
	runs      *runsScreen
	approvals *approvalsScreen

	opened  *workspace
	release context.CancelFunc
}

func newReview(a *app, reviewed library.Client) *review {
	r := &review{app: a, library: reviewed, release: func() {}}
	r.sessions = newSessionsScreen(r)
	r.runs = newRunsScreen(r)
	r.approvals = newApprovalsScreen(r)
	return r
}

func (r *review) version() string { return strconv.Itoa(r.snapshot.Revision) }

// observe takes in the library's state, and tells of a call that is newly held.
func (r *review) observe() {
	before := r.snapshot
	r.snapshot = r.library.Snapshot()
	problem := r.snapshot.Problem
	if problem != before.Problem && problem != "" {
		r.warn(problem)
	}
	for _, held := range r.snapshot.Approvals {
		known := slices.ContainsFunc(before.Approvals, func(a library.Approval) bool { return a.ID == held.ID })
		if known || !before.Ready {
			continue
		}
		// This is shown on Approvals too, where it replaces a notice about the last decision that could be taken for this call's.
		news := display.Line(fmt.Sprintf("%s is waiting to call %s.", held.Agent, held.Tool))
		if r.screen() != screen(r.approvals) {
			news += " A shows it."
		}
		r.warn(news)
	}
}

// progress words how far the reading of files has come, if it is going on.
func (r *review) progress() string {
	p := r.snapshot.Progress
	if p.Done < p.Total && (!r.snapshot.Ready || p.Total > 20) {
		return notable.paint(fmt.Sprintf("indexed %d of %d files", p.Done, p.Total))
	}
	return ""
}

func libraryQuery(query service.Query) library.Query {
	return library.Query{Filter: query.Filter, Offset: query.Offset, Limit: query.Limit}
}

// openSession shows a session's timeline, at a step unless that is 0.
func (r *review) openSession(id, file string, step int) {
	r.openSessionThen(id, file, func(w *workspace) {
		r.show(w.timeline)
		if step != 0 {
			w.timeline.jump(step)
		}
	})
}

// openSessionThen opens a session under a name, in the place of the last one opened.
func (r *review) openSessionThen(id, name string, show func(*workspace)) {
	ctx, release := context.WithCancel(r.ctx)
	r.spawn(func(context.Context) func() {
		var view service.View
		opened, err := r.library.OpenSession(ctx, id)
		if err == nil {
			view, err = opened.View(ctx)
		}
		if err != nil {
			release()
			return func() { r.fail(err) }
		}
		return func() {
			r.release()
			r.opened = newWorkspace(r.app, "library:"+name, opened)
			r.release = release
			r.keepCurrent(ctx, opened, view)
			r.targets.switchTo(r.opened)
			show(r.opened)
		}
	})
}

// keepCurrent takes in the open session's view, and asks for it again for as long as it may change.
func (r *review) keepCurrent(ctx context.Context, opened service.TargetClient, view service.View) {
	const pause = 100 * time.Millisecond
	view.ID = r.opened.view.ID
	r.opened.observe(view)
	r.readViews()
	if view.Session.State != session.Connecting && view.Log.Indexed == 1 && !view.Log.Growing {
		return
	}
	r.after(pause, func() {
		r.spawn(func(context.Context) func() {
			next, err := opened.View(ctx)
			if err != nil {
				next = view // the screens' own requests tell of it
			}
			return func() {
				if ctx.Err() == nil {
					r.keepCurrent(ctx, opened, next)
				}
			}
		})
	})
}

func (r *review) closeSession() {
	r.release()
	r.opened = nil
	r.readViews()
}
