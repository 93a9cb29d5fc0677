package tui

import (
	"context"
	"slices"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"mcpg/session"
	"mcpg/session/browse"
	"mcpg/target/fault"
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
	backend Backend
	// ctx ends on quitting; lasting only on a signal.
	ctx, lasting context.Context
	stop         context.CancelFunc
	send         func(tea.Msg)
	now          func() time.Time
	jobs         sync.WaitGroup
	busy         int       // jobs whose results have not been applied
	commands     []tea.Cmd // to return from this Update
	written      writtenFiles

	views      []browse.View
	outOfReach error
	workspaces map[string]*workspace
	current    *workspace // never nil, but without a target it has no id
	targets    *targetsScreen
	tab        int

	width, height int
	drawn         []pane // for the mouse
	tabEnds       []int
	notice        notice
	prompt        *prompt
	overlay       *pager
}

func newApp(ctx context.Context, backend Backend) *app {
	a := &app{backend: backend, lasting: ctx, now: time.Now, workspaces: map[string]*workspace{}, width: 80, height: 24}
	a.ctx, a.stop = context.WithCancel(ctx)
	a.targets = &targetsScreen{app: a}
	a.current = newWorkspace(a, "", nil)
	a.readViews()
	if a.current.view.ID != "" && (a.current.view.Session.State != session.Idle || a.current.view.Log.Frames > 0) {
		a.tab = toolsTab
	}
	return a
}

func (a *app) Init() tea.Cmd {
	go a.watch()
	return nil
}

func (a *app) screen() screen { return a.current.screens[a.tab] }

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.width, a.height = msg.Width, msg.Height
	case changed:
		a.readViews()
	case finished:
		a.busy--
		a.readViews()
		msg()
	case edited:
		msg()
	case tea.KeyPressMsg:
		a.press(msg)
	case tea.PasteMsg:
		if take := a.textTaker(); take != nil {
			take(msg)
		}
	case tea.MouseWheelMsg:
		a.wheel(msg.Mouse())
	case tea.MouseClickMsg:
		a.click(msg.Mouse())
	}
	a.screen().refresh()
	commands := a.commands
	a.commands = nil
	return a, tea.Batch(commands...)
}

func (a *app) do(command tea.Cmd) { a.commands = append(a.commands, command) }

// readViews takes in the backend's state, with a workspace for each target.
func (a *app) readViews() {
	wasLost := a.outOfReach != nil
	a.views, a.outOfReach = a.backend.Views()
	kept := map[string]*workspace{}
	for _, view := range a.views {
		w := a.workspaces[view.ID]
		// A serve that has restarted may reuse an id for a log that starts afresh.
		if w == nil || view.Log.Frames < w.view.Log.Frames || view.Address != w.view.Address {
			found, err := a.backend.Target(view.ID)
			if err != nil {
				continue // removed since Views
			}
			w = newWorkspace(a, view.ID, found)
		}
		if wasLost && a.outOfReach == nil {
			w.epoch++
		}
		kept[view.ID] = w
		w.observe(view)
	}
	a.workspaces = kept
	a.views = slices.DeleteFunc(slices.Clone(a.views), func(view browse.View) bool { return kept[view.ID] == nil })
	switch same := kept[a.current.view.ID]; {
	case same != nil:
		a.current = same
	case len(a.views) > 0:
		active := slices.IndexFunc(a.views, func(view browse.View) bool { return view.Session.State != session.Idle })
		a.current = kept[a.views[max(active, 0)].ID]
		a.targets.list.cursor = max(active, 0)
	case a.current.view.ID != "":
		a.current, a.tab = newWorkspace(a, "", nil), 0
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
