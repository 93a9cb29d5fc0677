package tui

import (
	"context"
	"fmt"
	"slices"

	"mcpg/session"
	"mcpg/session/service"
)

const toolsTab = 1

// workspace is one target's screens, which keep their state while another target is shown.
type workspace struct {
	*app
	target    service.TargetClient
	view      service.View
	screens   []screen
	questions *questionsScreen
	wire      *feed[service.Row]
	timeline  *timelineScreen
	diagnose  *diagnoseScreen
	// calls counts the operations in flight that were started here.
	calls int
	// followed counts those that were started elsewhere, and that a pane here waits for.
	followed int
	// chosenCalls are the numbers of the calls that are marked in History, oldest first.
	chosenCalls []int
}

func newWorkspace(a *app, id string, target service.TargetClient) *workspace {
	w := &workspace{app: a, target: target, view: service.View{ID: id}, screens: []screen{a.targets}}
	if id != "" {
		w.questions = &questionsScreen{workspace: w}
		w.wire = newWireScreen(w)
		w.timeline = newTimelineScreen(w)
		w.diagnose = newDiagnoseScreen(w)
		w.screens = append(w.screens,
			newToolsScreen(w), newResourcesScreen(w), newPromptsScreen(w),
			newLogsScreen(w), newHistoryScreen(w), w.questions, w.wire, w.timeline, w.diagnose,
		)
	}
	if a.review != nil {
		w.screens = append(w.screens, a.review.sessions, a.review.runs, a.review.approvals)
	}
	return w
}

// keepForms takes over what was entered for the same server, and the place in each list.
func (w *workspace) keepForms(old *workspace) {
	for i, s := range w.screens {
		c, ok := s.(*catalog)
		if !ok {
			continue
		}
		was := old.screens[i].(*catalog)
		c.listed = was.listed
		c.shown = was.shown
		c.unlisted = was.unlisted
		c.filter = was.filter
		c.list = was.list
		c.workbenches = was.workbenches
		c.focus = was.focus
		for _, b := range c.workbenches {
			b.catalog = c
		}
	}
}

// observe takes in the target's state, and tells of what is new in it.
func (w *workspace) observe(view service.View) {
	before := w.view
	w.view = view
	for _, warning := range view.Warnings {
		if !slices.Contains(before.Warnings, warning) {
			w.warn(view.ID + ": " + warning.Text)
		}
	}
	if view.Log.Problem != before.Log.Problem && view.Log.Problem != "" {
		w.warn(view.Log.Problem)
	}
	if view.Settings.EntryChanged && !before.Settings.EntryChanged {
		w.warn(view.ID + ": its config entry has changed. To use that, remove the target and add it again.")
	}
	if view.Log.MaskedByHand != before.Log.MaskedByHand {
		w.showMasked()
	}
	w.questions.observe(before.Pending)
	w.diagnose.signIn.observe(before.SignIn)
}

// logVersion changes when the log does.
func (w *workspace) logVersion() string {
	return fmt.Sprint(w.view.Log.Bytes, w.view.Log.Indexed, w.view.Log.Growing)
}

// historyVersion also changes when a call starts or ends, which may leave no frame.
func (w *workspace) historyVersion() string {
	version := w.logVersion()
	for _, running := range w.view.Running {
		version += " " + running.ID
	}
	return version
}

// showFrame brings up the frame at a position.
func (w *workspace) showFrame(position int) {
	w.wire.filter = ""
	w.wire.reading = true
	w.wire.jump(position)
	w.show(w.wire)
}

func (w *workspace) ready() bool { return w.view.Session.State == session.Ready }

// reconnect also restarts a stdio server, which is how a rebuilt one is picked up.
func (w *workspace) reconnect() {
	w.spawn(func(ctx context.Context) func() {
		err := w.target.Disconnect(ctx)
		if err == nil {
			err = w.target.Connect(ctx)
		}
		return func() {
			if err == nil {
				w.tell("Connected to " + w.view.ID + ".")
			} else if w.view.Session.Error == nil || w.tab > toolsTab {
				w.fail(err) // otherwise the screen says why
			}
		}
	})
}
