package tui

import (
	"context"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"mcpg/session"
	"mcpg/session/review/library"
	"mcpg/session/service"
	"mcpg/target/base/fault"
)

// screen is one tab.
type screen interface {
	title() string
	// refresh starts fetching what the screen lacks. It runs after every event.
	refresh()
	// actions are the keys that apply now, the most useful first. They are also
	// the footer and the help.
	actions() []action
	// panes draws the screen.
	panes(area rect) []pane
}

// textScreen is a screen that sometimes takes text.
type textScreen interface {
	// typing returns what takes the keys that no action claims, or nil.
	typing() func(tea.Msg)
}

// app is the Bubble Tea model.
type app struct {
	service service.Client
	// ctx ends when the person quits. untilSignal outlasts that, so that a file being written is finished.
	ctx, untilSignal context.Context
	stop             context.CancelFunc
	send             func(tea.Msg)
	now              func() time.Time
	// after runs then in the foreground, once a time has passed.
	after    func(wait time.Duration, then func())
	jobs     sync.WaitGroup
	busy     int       // jobs whose results have not been applied
	commands []tea.Cmd // to return from this Update
	written  writtenFiles

	views   []service.View
	linkErr error
	// epoch goes up when all that was fetched may be stale.
	epoch      int
	review     *review // nil without a library
	workspaces map[string]*workspace
	current    *workspace // never nil, but without a target it has no id
	targets    *targetsScreen
	tab        int

	width, height int
	light         bool   // the terminal has said that its background is
	drawn         []pane // for the mouse
	drawnTabs     []rect
	notice        notice
	prompt        *prompt
	overlay       *pager
}

func newApp(ctx context.Context, targets service.Client, reviewed library.Client) *app {
	a := &app{service: targets, untilSignal: ctx, now: time.Now, workspaces: map[string]*workspace{}, width: 80, height: 24}
	a.ctx, a.stop = context.WithCancel(ctx)
	a.after = func(wait time.Duration, then func()) { time.AfterFunc(wait, func() { a.send(due(then)) }) }
	a.targets = &targetsScreen{app: a}
	if reviewed != nil {
		a.review = newReview(a, reviewed)
	}
	a.current = newWorkspace(a, "", nil)
	a.readViews()
	if a.review != nil {
		a.show(a.review.sessions)
	}
	if a.current.view.ID != "" && (a.current.view.Session.State != session.Idle || a.current.view.Log.Frames > 0) {
		a.tab = toolsTab
	}
	return a
}

func (a *app) Init() tea.Cmd {
	go a.watch()
	return tea.RequestBackgroundColor
}

func (a *app) screen() screen { return a.current.screens[a.tab] }

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
	case tea.BackgroundColorMsg:
		a.light = !msg.IsDark()
	case changed:
		a.readViews()
	case finished:
		a.busy--
		a.readViews()
		msg()
	case due:
		msg()
	case tea.KeyPressMsg:
		a.press(msg)
	case tea.PasteMsg:
		take := a.textHandler()
		if take != nil {
			take(msg)
		} else if s, ok := a.screen().(*diagnoseScreen); ok {
			s.paste(msg.Content)
		}
	case tea.MouseWheelMsg:
		a.wheel(msg.Mouse())
	case tea.MouseClickMsg:
		a.click(msg.Mouse())
	case tea.MouseMotionMsg:
		a.drag(msg.Mouse())
	}
	a.screen().refresh()
	commands := a.commands
	a.commands = nil
	return a, tea.Batch(commands...)
}

func (a *app) do(command tea.Cmd) { a.commands = append(a.commands, command) }

// readViews takes in the service's state, with a workspace for each target.
func (a *app) readViews() {
	wasLost := a.linkErr != nil
	a.views, a.linkErr = a.service.Views()
	if wasLost && a.linkErr == nil {
		a.epoch++
	}
	front := a.screen()
	if a.review != nil {
		a.review.observe()
		w := a.review.opened
		if w != nil {
			a.views = append(slices.Clip(a.views), w.view)
			a.workspaces[w.view.ID] = w
		}
	}
	a.updateWorkspaces()
	was := a.current
	a.chooseCurrent()
	// A screen that all workspaces share stays in front, though its place may differ.
	at := slices.Index(a.current.screens, front)
	if at >= 0 && a.current != was {
		a.tab = at
	}
}

// updateWorkspaces gives each view a workspace, and drops those whose targets have gone.
func (a *app) updateWorkspaces() {
	kept := map[string]*workspace{}
	var shown []service.View
	for _, view := range a.views {
		w := a.workspaceFor(view)
		if w == nil {
			continue
		}
		kept[view.ID] = w
		shown = append(shown, view)
		w.observe(view)
	}
	a.workspaces = kept
	a.views = shown
}

// workspaceFor returns nil for a target that has been removed since its view was taken.
func (a *app) workspaceFor(view service.View) *workspace {
	old := a.workspaces[view.ID]
	sameServer := old != nil && old.view.Serial == view.Serial && old.view.Address == view.Address
	// A target that has been replaced, or that a restarted serve has added again, starts a new log.
	if sameServer && view.Log.ID == old.view.Log.ID {
		return old
	}
	found, err := a.service.Target(view.ID)
	if err != nil {
		return nil
	}
	w := newWorkspace(a, view.ID, found)
	if sameServer {
		w.keepForms(old)
	}
	return w
}

// chooseCurrent stays with the current target if it is still there, and otherwise takes the first that is not idle.
func (a *app) chooseCurrent() {
	same := a.workspaces[a.current.view.ID]
	switch {
	case same != nil:
		a.current = same
	case len(a.views) > 0:
		active := slices.IndexFunc(a.views, func(view service.View) bool { return view.Session.State != session.Idle })
		active = max(active, 0)
		a.current = a.workspaces[a.views[active].ID]
		a.targets.list.cursor = active
	case a.current.view.ID != "":
		a.current = newWorkspace(a, "", nil)
		a.tab = 0
	}
}

// show brings up one of the current workspace's screens.
func (a *app) show(s screen) { a.tab = max(0, slices.Index(a.current.screens, s)) }

// notice is a message above the footer, which stays until the next key.
type notice struct {
	text string
	tone tone
}

func (a *app) tell(text string) { a.notice = notice{text, good} }
func (a *app) warn(text string) { a.notice = notice{text, notable} }

// fail shows an error, if there is one that the person did not cause by cancelling.
func (a *app) fail(err error) {
	if err != nil && !fault.Is(err, fault.Cancelled) {
		a.notice = notice{err.Error(), bad}
	}
}

// attempt runs work in the background, and shows its error.
func (a *app) attempt(work func(ctx context.Context) error) {
	a.spawn(func(ctx context.Context) func() {
		err := work(ctx)
		return func() { a.fail(err) }
	})
}
