package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"mcpg/session/service"
)

// action is a key with what it does.
type action struct {
	key.Binding
	run func()
	// minor keeps it out of the footer, though not out of the help.
	minor bool
}

// on binds keys, separated by spaces. The footer shows the first.
func on(keys, does string, run func()) action {
	names := strings.Fields(keys)
	return action{Binding: key.NewBinding(key.WithKeys(names...), key.WithHelp(keyLabel(names[0]), does)), run: run}
}

func (a action) helpOnly() action { return a.helpOnlyUnless(false) }

func (a action) helpOnlyUnless(useful bool) action {
	a.minor = !useful
	return a
}

func (a action) when(applies bool) action {
	a.SetEnabled(applies)
	return a
}

func keyLabel(name string) string {
	switch name {
	case "up":
		return "↑"
	case "down":
		return "↓"
	case "left":
		return "←"
	case "right":
		return "→"
	default:
		return strings.Replace(name, "ctrl+", "^", 1)
	}
}

// allTheWay is a move that is longer than any list.
const allTheWay = 1 << 30

// movementKeys are the keys that move through a list or a text.
func movementKeys(move func(by int), page int) []action {
	by := func(keys, does string, n int) action { return on(keys, does, func() { move(n) }).helpOnly() }
	page = max(page, 2)
	return []action{
		by("down j", "down", 1), by("up k", "up", -1),
		by("pgdown ctrl+f", "a page down", page), by("pgup ctrl+b", "a page up", -page),
		by("ctrl+d", "half a page down", page/2), by("ctrl+u", "half a page up", -page/2),
		by("g home", "to the top", -allTheWay), by("G end", "to the end", allTheWay),
	}
}

// textHandler returns what takes text now, or nil if letters are commands.
func (a *app) textHandler() func(tea.Msg) {
	if a.prompt != nil {
		return a.prompt.take
	}
	s, ok := a.screen().(textScreen)
	if ok && a.overlay == nil {
		return s.typing()
	}
	return nil
}

// frontActions are the keys of whatever is in front.
func (a *app) frontActions() []action {
	switch {
	case a.prompt != nil:
		return a.promptActions()
	case a.overlay != nil:
		closing := on("esc q ? f1", "close", func() { a.overlay = nil })
		return slices.Concat([]action{closing}, a.overlay.extraActions, a.overlay.actions(a))
	}
	return a.screen().actions()
}

func (a *app) globalActions() []action {
	letters := a.textHandler() == nil
	hasTarget := a.current.view.ID != ""
	goTo := func(tab int) {
		count := len(a.current.screens)
		a.tab = (tab + count) % count
		a.overlay = nil
		a.prompt = nil
	}
	actions := []action{
		on("w", "write", func() { a.current.export(service.ExportRequest{}) }).when(letters && hasTarget),
		on("tab ]", "next screen", func() { goTo(a.tab + 1) }).when(letters).helpOnly(),
		on("shift+tab [", "previous screen", func() { goTo(a.tab - 1) }).when(letters).helpOnly(),
		on("R", "reconnect, restarting a stdio server", func() { a.current.reconnect() }).when(letters && hasTarget && (a.review == nil || a.current != a.review.opened)).helpOnly(),
		on("I", "sign in", func() { a.current.diagnose.signIn.open() }).when(letters && a.current.view.SignIn.Needed).helpOnly(),
		on("?", "help", a.showHelp).when(letters).helpOnly(),
		on("f1", "help, also while typing", a.showHelp).when(a.prompt == nil).helpOnly(),
		on("q", "quit", func() { a.do(tea.Quit) }).when(letters),
		on("ctrl+c", "quit, also while typing", func() { a.do(tea.Quit) }).helpOnly(),
		on("ctrl+z", "suspend", func() { a.do(tea.Suspend) }).helpOnly(),
	}
	for tab := range a.current.screens {
		actions = append(actions, on(a.tabKey(tab), "", func() { goTo(tab) }).when(letters).helpOnly())
	}
	return actions
}

func (a *app) press(pressed tea.KeyPressMsg) {
	a.notice = notice{}
	for _, action := range append(a.frontActions(), a.globalActions()...) {
		if key.Matches(pressed, action.Binding) {
			action.run()
			return
		}
	}
	take := a.textHandler()
	if take != nil {
		take(pressed)
	}
}

func (a *app) paneAt(mouse tea.Mouse) pane {
	for _, p := range a.drawn {
		if p.holds(mouse.X, mouse.Y) {
			return p
		}
	}
	return pane{}
}

func (a *app) wheel(mouse tea.Mouse) {
	p := a.paneAt(mouse)
	switch {
	case p.scroll == nil:
	case mouse.Button == tea.MouseWheelUp:
		p.scroll(-1)
	case mouse.Button == tea.MouseWheelDown:
		p.scroll(1)
	}
}

func (a *app) click(mouse tea.Mouse) {
	if mouse.Button != tea.MouseLeft || a.prompt != nil {
		return
	}
	p := a.paneAt(mouse)
	if p.click != nil {
		onSlider := a.drag(mouse)
		if !onSlider {
			p.click(mouse.Y - p.y - 1)
		}
		return
	}
	tab := slices.IndexFunc(a.drawnTabs, func(r rect) bool { return r.holds(mouse.X, mouse.Y) })
	if tab >= 0 && p.height == 0 {
		a.tab = min(tab, len(a.current.screens)-1)
		a.overlay = nil
	}
}

// drag moves the slider under the mouse, and reports whether there is one.
func (a *app) drag(mouse tea.Mouse) bool {
	p := a.paneAt(mouse)
	onSlider := p.slide != nil && mouse.Y == p.y+p.height-1 && mouse.Button == tea.MouseLeft && a.prompt == nil
	if onSlider {
		p.slide(mouse.X)
	}
	return onSlider
}

// prompt is a line of input above the footer.
type prompt struct {
	label string
	input
	// changed, if set, sees each edit, and the first text again if the prompt is dropped.
	changed func(text string)
	done    func(text string)
	first   string
	// hint is shown while the line is empty.
	hint string
}

func (a *app) ask(p prompt, text string) {
	p.set(text)
	p.first = text
	a.prompt = &p
}

func (p *prompt) take(msg tea.Msg) {
	if p.edit(msg, false) && p.changed != nil {
		p.changed(p.text)
	}
}

func (a *app) promptActions() []action {
	p := a.prompt
	leave := func(tell func(string), text string) func() {
		return func() {
			a.prompt = nil
			if tell != nil {
				tell(text)
			}
		}
	}
	return []action{on("enter", "done", leave(p.done, p.text)), on("esc", "cancel", leave(p.changed, p.first))}
}
