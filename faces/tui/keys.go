package tui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"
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

func (a action) quietly() action { return a.quietUnless(false) }

func (a action) quietUnless(useful bool) action {
	a.minor = !useful
	return a
}

func (a action) when(applies bool) action {
	a.SetEnabled(applies)
	return a
}

func keyLabel(name string) string {
	if at := slices.Index([]string{"up", "down", "left", "right"}, name); at >= 0 {
		return string([]rune("↑↓←→")[at])
	}
	return strings.Replace(name, "ctrl+", "^", 1)
}

// far is further than any list is long.
const far = 1 << 30

// motions are the keys that move through a list or a text.
func motions(move func(by int), page int) []action {
	by := func(keys, does string, n int) action { return on(keys, does, func() { move(n) }).quietly() }
	page = max(page, 2)
	return []action{
		by("down j", "down", 1), by("up k", "up", -1),
		by("pgdown ctrl+f", "a page down", page), by("pgup ctrl+b", "a page up", -page),
		by("ctrl+d", "half a page down", page/2), by("ctrl+u", "half a page up", -page/2),
		by("g home", "to the top", -far), by("G end", "to the end", far),
	}
}

// textTaker returns what takes text now, or nil if letters are commands.
func (a *app) textTaker() func(tea.Msg) {
	if a.prompt != nil {
		return a.prompt.take
	}
	if s, ok := a.screen().(typist); ok && a.overlay == nil {
		return s.typing()
	}
	return nil
}

// nearActions are the keys of whatever is in front.
func (a *app) nearActions() []action {
	switch {
	case a.prompt != nil:
		return a.promptActions()
	case a.overlay != nil:
		return append([]action{on("esc q ? f1", "close", func() { a.overlay = nil })}, a.overlay.actions(a)...)
	}
	return a.screen().actions()
}

func (a *app) globalActions() []action {
	letters, hasTarget := a.textTaker() == nil, a.current.view.ID != ""
	goTo := func(tab int) {
		count := len(a.current.screens)
		a.tab, a.overlay, a.prompt = (tab+count)%count, nil, nil
	}
	actions := []action{
		on("w", "write", func() { a.current.writeRecording() }).when(letters && hasTarget),
		on("tab ]", "next screen", func() { goTo(a.tab + 1) }).when(letters).quietly(),
		on("shift+tab [", "previous screen", func() { goTo(a.tab - 1) }).when(letters).quietly(),
		on("R", "reconnect, restarting a stdio server", func() { a.current.reconnect() }).when(letters && hasTarget && (a.review == nil || a.current != a.review.opened)).quietly(),
		on("I", "sign in", func() { a.current.diagnose.signIn.open() }).when(letters && a.current.view.SignIn.Needed).quietly(),
		on("?", "help", a.showHelp).when(letters).quietly(),
		on("f1", "help, also while typing", a.showHelp).when(a.prompt == nil).quietly(),
		on("q", "quit", func() { a.do(tea.Quit) }).when(letters),
		on("ctrl+c", "quit, also while typing", func() { a.do(tea.Quit) }).quietly(),
		on("ctrl+z", "suspend", func() { a.do(tea.Suspend) }).quietly(),
	}
	for tab := range a.current.screens {
		actions = append(actions, on(a.tabKey(tab), "", func() { goTo(tab) }).when(letters).quietly())
	}
	return actions
}

func (a *app) press(pressed tea.KeyPressMsg) {
	a.notice = notice{}
	for _, action := range append(a.nearActions(), a.globalActions()...) {
		if key.Matches(pressed, action.Binding) {
			action.run()
			return
		}
	}
	if take := a.textTaker(); take != nil {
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
	switch p := a.paneAt(mouse); {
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
	if p := a.paneAt(mouse); p.click != nil {
		if !a.drag(mouse) {
			p.click(mouse.Y - p.y - 1)
		}
	} else if tab := slices.IndexFunc(a.drawnTabs, func(r rect) bool { return r.holds(mouse.X, mouse.Y) }); tab >= 0 && p.height == 0 {
		a.tab, a.overlay = min(tab, len(a.current.screens)-1), nil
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
	p.first, a.prompt = text, &p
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
			if a.prompt = nil; tell != nil {
				tell(text)
			}
		}
	}
	return []action{on("enter", "done", leave(p.done, p.text)), on("esc", "cancel", leave(p.changed, p.first))}
}
