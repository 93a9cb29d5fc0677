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

// typist is a screen that sometimes takes text.
type typist interface {
	// typing returns what takes the keys that no action claims, or nil.
	typing() func(tea.Msg)
}

// app is the Bubble Tea model.
type app struct {
	service service.Client
	// ctx ends on quitting; lasting only on a signal.
	ctx, lasting context.Context
	stop         context.CancelFunc
	send         func(tea.Msg)
	now          func() time.Time
	// after runs then in the foreground, once a time has passed.
	after    func(wait time.Duration, then func())
	jobs     sync.WaitGroup
	busy     int       // jobs whose results have not been applied
	commands []tea.Cmd // to return from this Update
	written  writtenFiles

	views      []service.View
	outOfReach error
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
	a := &app{service: targets, lasting: ctx, now: time.Now, workspaces: map[string]*workspace{}, width: 80, height: 24}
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
		if take := a.textTaker(); take != nil {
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
	wasLost := a.outOfReach != nil
	a.views, a.outOfReach = a.service.Views()
	if wasLost && a.outOfReach == nil {
		a.epoch++
	}
	front, kept := a.screen(), map[string]*workspace{}
	if a.review != nil {
		a.review.observe()
		if w := a.review.opened; w != nil {
			a.views, a.workspaces[w.view.ID] = append(slices.Clip(a.views), w.view), w
		}
	}
	for _, view := range a.views {
		w := a.workspaces[view.ID]
		// A serve that has restarted may reuse an id for a log that starts afresh.
		if w == nil || view.Log.Frames < w.view.Log.Frames || view.Address != w.view.Address {
			found, err := a.service.Target(view.ID)
			if err != nil {
				continue // removed since Views
			}
			old := w
			if w = newWorkspace(a, view.ID, found); old != nil && old.view.Address == view.Address {
				w.keepForms(old)
			}
		}
		kept[view.ID] = w
		w.observe(view)
	}
	a.workspaces = kept
	a.views = slices.DeleteFunc(slices.Clone(a.views), func(view service.View) bool { return kept[view.ID] == nil })
	was := a.current
	switch same := kept[a.current.view.ID]; {
	case same != nil:
		a.current = same
	case len(a.views) > 0:
		active := slices.IndexFunc(a.views, func(view service.View) bool { return view.Session.State != session.Idle })
		a.current = kept[a.views[max(active, 0)].ID]
		a.targets.list.cursor = max(active, 0)
	case a.current.view.ID != "":
		a.current, a.tab = newWorkspace(a, "", nil), 0
	}
	// A screen that all workspaces share stays in front, though its place may differ.
	if at := slices.Index(a.current.screens, front); at >= 0 && a.current != was {
		a.tab = at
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
