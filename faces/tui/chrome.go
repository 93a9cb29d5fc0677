package tui

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/service"
	"mcpg/target/log/recording"
)

const (
	tabsRow   = 1
	minWidth  = 40
	minHeight = 10
)

func (a *app) View() tea.View {
	text := strings.Join(a.draw(), "\n")
	if a.light {
		text = onLight.Replace(text)
	}
	view := tea.NewView(text)
	view.AltScreen = true
	view.MouseMode = tea.MouseModeCellMotion
	return view
}

func (a *app) draw() []string {
	if a.width < minWidth || a.height < minHeight {
		return plain.wrap(fmt.Sprintf("The window is too small: %d×%d at least.", minWidth, minHeight), a.width)
	}
	foot := append(a.statusLines(), a.footer())
	canvas := make([]string, a.height-len(foot))
	top := copy(canvas, append([]string{a.header()}, a.tabBar()...))
	area := rect{0, top, a.width, len(canvas) - top}
	if a.overlay != nil {
		a.drawn = []pane{a.overlay.pane(area, true)}
	} else {
		a.drawn = a.screen().panes(area)
	}
	for _, p := range a.drawn {
		p.draw(canvas)
	}
	return append(canvas, foot...)
}

func stateLabel(view service.View) string {
	switch view.Session.State {
	case session.Ready:
		return readyLabel(view.Recording)
	case session.Connecting:
		return notable.paint("◌ connecting")
	case session.Failed:
		return bad.paint("✗ failed")
	}
	return faint.paint("○ idle")
}

// readyLabel keeps the green dot for a server that is really there.
func readyLabel(replayed *service.RecordingView) string {
	if replayed == nil {
		return good.paint("● ready")
	}
	if replayed.Integrity == recording.Edited {
		return bad.paint("▷ edited replay")
	}
	return accent.paint("▷ replay")
}

func serverLabel(view service.View) string {
	info := view.Session.ServerInfo
	return display.Line(info.Get("name").Str() + " " + info.Get("version").Str())
}

func (a *app) header() string {
	view := a.current.view
	if a.linkErr != nil {
		return fit(bad.paint(" ✗ reconnecting: "+display.Line(a.linkErr.Error())), a.width)
	}
	if view.ID == "" {
		return strong.paint(" mcpg inspector")
	}
	var activity []string
	if view.SignIn.Needed {
		activity = append(activity, notable.paint("I signs in"))
	}
	if len(view.Running) > 0 {
		activity = append(activity, notable.paint(fmt.Sprintf("%d running", len(view.Running))))
	}
	if view.Log.Indexed < 1 {
		activity = append(activity, notable.paint(fmt.Sprintf("indexing %d%%", int(view.Log.Indexed*100))))
	} else if view.Log.Growing {
		activity = append(activity, good.paint("live"))
	}
	activity = append(activity, faint.paint(display.Count(view.Log.Frames, "frame")))
	// Where room is short, the revision goes first, then the server's name, and the state never.
	right := strings.Join(activity, "  ") + " "
	state := "  " + stateLabel(view) + "  "
	room := a.width - widthOf(right) - widthOf(state) - 2
	id := shorten(display.Line(view.ID), max(room, 8))
	about := cmp.Or(serverLabel(view), display.Line(view.Address))
	whole := joined(" · ", about, display.Line(view.Session.NegotiatedVersion))
	if widthOf(id+whole) <= room {
		about = whole
	}
	return spread(" "+strong.paint(id)+state+faint.paint(shorten(about, room-widthOf(id))), right, a.width)
}

func (a *app) statusLines() []string {
	lines := a.notice.tone.wrap(a.notice.text, a.width-2)
	lines = lines[:min(len(lines), a.height/5)]
	p := a.prompt
	if p != nil {
		typed, at := p.draw(a.width-widthOf(p.label)-4, false)
		line := accent.paint(p.label+": ") + typed[at]
		if p.text == "" {
			line += faint.paint(p.hint)
		}
		lines = append(lines, line)
	}
	for i, line := range lines {
		lines[i] = fit(" "+line, a.width)
	}
	return lines
}

// footer shows as many of the keys that apply as fit, and always the one for help.
func (a *app) footer() string {
	hint := func(key, does string) string { return accent.paint(key) + " " + faint.paint(does) }
	hints := func(actions []action, room int) (line string) {
		for _, action := range actions {
			if !action.Enabled() || action.minor {
				continue
			}
			next := joined("  ", line, hint(action.Help().Key, action.Help().Desc))
			if widthOf(next) <= room {
				line = next
			}
		}
		return line
	}
	var right string
	switch {
	case a.prompt != nil || a.overlay != nil:
	case a.textHandler() != nil:
		right = hint("f1", "help")
	default:
		right = joined("  ", hints(a.globalActions(), a.width/4), hint("?", "help"))
	}
	return spread(" "+hints(a.frontActions(), a.width-widthOf(right)-4), right+" ", a.width)
}
