package tui

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/service"
	"mcpg/target/wire"
)

const targetForms = `stdio:COMMAND ARG…  a server to start
http(s)://…         Streamable HTTP, or HTTP+SSE
recording:PATH      a replay, or a live recorder's traffic
config:FILE[#NAME]  servers from a client's config
demo                a small built-in server`

const targetSchema = `{"type":"object","required":["target"],"additionalProperties":false,"properties":{
	"target":{"type":"string"},
	"name":{"type":"string"},
	"bearer":{"type":"string","format":"password"},
	"headers":{"type":"array","items":{"type":"string","description":"NAME=VALUE","pattern":"^[^=]+="}},
	"env":{"type":"array","items":{"type":"string","description":"NAME=VALUE","pattern":"^[^=]+="}},
	"ca_cert":{"type":"string","description":"A file of PEM certificates to trust as well"},
	"cwd":{"type":"string"},
	"protocol_version":{"enum":%s},
	"timeout_ms":{"type":"integer","minimum":1}}}`

// targetsScreen adds, connects and switches between targets. All workspaces share it.
type targetsScreen struct {
	*app
	list   list
	about  pager
	adding *form
}

func (s *targetsScreen) title() string { return "Targets" }

func (s *targetsScreen) refresh() { s.list.resize(len(s.views)) }

func (s *targetsScreen) typing() func(tea.Msg) {
	if s.adding != nil {
		return s.adding.typing()
	}
	return nil
}

func (s *targetsScreen) startAdding() {
	s.adding = newForm(s.app, wire.JSON(fmt.Sprintf(targetSchema, wire.Marshal(wire.Revisions))), "add", s.add)
}

// openingOf reads the form for a new target.
func openingOf(entered wire.JSON) (opening service.Opening, err error) {
	for _, field := range []string{"headers", "env"} {
		members := wire.EmptyObject
		for pair := range entered.Get(field).Elements() {
			name, value, _ := strings.Cut(pair.Str(), "=")
			members = members.With(strings.TrimSpace(name), wire.Quote(value))
		}
		entered = entered.With(field, members)
	}
	err = json.Unmarshal([]byte(entered), &opening)
	return opening, err
}

// add keeps the form, with what was typed, unless it succeeds.
func (s *targetsScreen) add(entered wire.JSON) {
	opening, err := openingOf(entered)
	if err != nil {
		s.fail(err)
		return
	}
	s.spawn(func(ctx context.Context) func() {
		opened, err := s.service.Open(ctx, opening)
		return func() {
			s.fail(err)
			if err != nil {
				return
			}
			s.adding = nil
			if len(opened) == 1 && s.workspaces[opened[0].ID] != nil {
				s.switchTo(s.workspaces[opened[0].ID])
			}
		}
	})
}

func (s *targetsScreen) switchTo(w *workspace) {
	s.current = w
	s.tab = toolsTab
	s.list.cursor = max(0, slices.IndexFunc(s.views, func(view service.View) bool { return view.ID == w.view.ID }))
}

func (s *targetsScreen) confirmRemoval(id string) {
	s.ask(prompt{label: "Remove " + shorten(display.Line(id), 20) + " and its log? y/n", changed: func(reply string) {
		s.prompt = nil
		if strings.EqualFold(reply, "y") {
			s.attempt(func(ctx context.Context) error { return s.service.Remove(ctx, id) })
		}
	}}, "")
}

func (s *targetsScreen) selected() *workspace {
	s.refresh()
	if len(s.views) == 0 {
		return nil
	}
	return s.workspaces[s.views[s.list.cursor].ID]
}

func (s *targetsScreen) actions() []action {
	if s.adding != nil {
		return s.adding.actions(on("esc", "cancel", func() { s.adding = nil }))
	}
	w := s.selected()
	if w == nil {
		return []action{on("a enter", "add a target", s.startAdding), on("d", "try the demo", func() { s.add(`{"target":"demo"}`) })}
	}
	if s.review != nil && w == s.review.opened {
		return append([]action{on("enter", "open", func() { s.switchTo(w) }), on("a", "add", s.startAdding), on("D", "close", s.review.closeSession)}, s.list.actions()...)
	}
	active := w.ready() || w.view.Session.State == session.Connecting
	return slices.Concat([]action{
		on("enter", "open", func() {
			s.switchTo(w)
			if !active {
				w.reconnect()
			}
		}),
		on("a", "add", s.startAdding),
		on("c", "connect", w.reconnect).when(!active),
		on("c", "disconnect", func() { s.attempt(w.target.Disconnect) }).when(active),
		on("R", "reconnect this one", w.reconnect).helpOnly(),
		on("D", "remove", func() { s.confirmRemoval(w.view.ID) }),
	}, s.about.contentActions(s.app), s.list.actions())
}

func describeTarget(view service.View) document {
	var d document
	if view.Session.Error != nil {
		d.problems = append(d.problems, view.Session.Error.Message)
	}
	about := facts("target", view.Address, "server", serverLabel(view), "protocol", view.Session.NegotiatedVersion,
		"offers", strings.Join(view.Session.Offered, ", "), "cwd", view.Spec.Cwd,
		"env", strings.Join(view.Spec.EnvNames, ", "), "headers", strings.Join(view.Spec.HeaderNames, ", "), "log", view.Log.Problem)
	for _, warning := range view.Warnings {
		about += "\n" + facts("warning", warning.Text)
	}
	capabilities := ""
	if view.Session.Capabilities.Present() {
		capabilities = "Capabilities: " + view.Session.Capabilities.Indent()
	}
	d.title = display.Line(view.ID)
	d.readable = joined("\n\n", about, capabilities, view.Session.Instructions)
	return d
}

func (s *targetsScreen) panes(area rect) []pane {
	width, _ := area.inner()
	if s.adding != nil {
		return []pane{s.adding.pane(area, "Add a target", faint.wrap(targetForms, width), true)}
	}
	w := s.selected()
	if w == nil {
		return []pane{message(area, s.title(), "No targets yet. Press a to add one, or d to try the demo.\n\n"+targetForms, plain)}
	}
	longest := slices.MaxFunc(s.views, func(a, b service.View) int { return cmp.Compare(len(a.ID), len(b.ID)) })
	left, right := area.sidebar(len(longest.ID) + len(" * ◌ connecting"))
	targets := s.list.pane(left, "", true, func(index, width int) string {
		view := s.views[index]
		name := display.Line(view.ID)
		if view.ID == s.current.view.ID {
			name += " *"
		}
		return spread(name, stateLabel(view), width)
	})
	targets.title = s.title()
	s.about.update(describeTarget(w.view))
	return []pane{targets, s.about.pane(right, false)}
}
