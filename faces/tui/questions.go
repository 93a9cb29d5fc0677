package tui

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"mcpg/faces/display"
	"mcpg/session/schema"
	"mcpg/session/service"
	"mcpg/target/wire"
)

const (
	samplingSchema = `{"type":"object","required":["text"],"properties":{"text":{"type":"string","description":"What the model says"}}}`
	rootsSchema    = `{"type":"object","properties":{"roots":{"type":"array","items":{"type":"object","required":["uri"],
		"properties":{"uri":{"type":"string","description":"A path, or a URI"},"name":{"type":"string"}}}}}}`
	noFieldsSchema = `{"type":"object","properties":{},"additionalProperties":false}`
)

// questionsScreen answers what the server asks: elicitation, sampling and roots.
type questionsScreen struct {
	*workspace
	list    list
	forms   map[int]*form
	filling bool
	// cameFrom is the screen that a question interrupted.
	cameFrom screen
}

func (s *questionsScreen) title() string { return "Questions" }
func (s *questionsScreen) waiting() int  { return len(s.view.Pending) }
func (s *questionsScreen) refresh()      {}

func indexOfQuestion(questions []service.Pending, id int) int {
	return slices.IndexFunc(questions, func(q service.Pending) bool { return q.ID == id })
}

// observe keeps the cursor on its question, and brings up a new one that a call made here is waiting for.
func (s *questionsScreen) observe(before []service.Pending) {
	pending := s.view.Pending
	inFront := s.current == s.workspace
	if s.list.cursor < len(before) {
		was := before[s.list.cursor].ID
		s.list.cursor = indexOfQuestion(pending, was)
		if s.list.cursor < 0 {
			delete(s.forms, was)
			if inFront && s.cameFrom != nil && s.screen() == screen(s) {
				s.show(s.cameFrom)
			}
			s.filling = false
			s.cameFrom = nil
		}
	}
	s.list.resize(len(pending))
	for i, question := range pending {
		switch {
		case indexOfQuestion(before, question.ID) >= 0:
		case inFront && s.calls > 0 && s.textHandler() == nil && s.overlay == nil:
			s.cameFrom = s.screen()
			s.list.cursor = i
			s.filling = true
			s.show(s)
		case !inFront:
			s.warn(s.view.ID + " has a question waiting.")
		}
	}
}

func (s *questionsScreen) selected() (service.Pending, *form) {
	if len(s.view.Pending) == 0 {
		return service.Pending{}, nil
	}
	question := s.view.Pending[s.list.cursor]
	if s.forms == nil {
		s.forms = map[int]*form{}
	}
	if s.forms[question.ID] == nil {
		s.forms[question.ID] = s.newForm(question)
	}
	return question, s.forms[question.ID]
}

func (s *questionsScreen) newForm(question service.Pending) *form {
	accept := func(entered wire.JSON) { s.choose(question, "accept", entered) }
	switch {
	case question.Method == wire.Sampling:
		return newForm(s.app, samplingSchema, "answer", accept)
	case question.Method == wire.Roots:
		return newForm(s.app, rootsSchema, "answer", accept)
	case question.Params.Get("mode").Str() == "url":
		return newForm(s.app, noFieldsSchema, "accept", func(wire.JSON) { accept("") })
	}
	requested := question.Params.Get("requestedSchema")
	f := newForm(s.app, requested, "accept", accept)
	f.load(schema.WithDefaults(requested, wire.EmptyObject))
	return f
}

func (s *questionsScreen) choose(question service.Pending, action string, content wire.JSON) {
	s.attempt(func(ctx context.Context) error {
		return s.target.Choose(ctx, question.ID, service.Choice{Action: action, Content: content})
	})
}

func (s *questionsScreen) typing() func(tea.Msg) {
	_, f := s.selected()
	if f != nil && s.filling {
		return f.typing()
	}
	return nil
}

func (s *questionsScreen) actions() []action {
	question, f := s.selected()
	if f == nil {
		return nil
	}
	if s.filling {
		return f.actions(on("esc", "back, to decline", func() { s.filling = false }))
	}
	link := question.Params.Get("url").Str()
	return append([]action{
		on("enter right l", "answer", func() { s.filling = true }),
		on("d", "decline", func() { s.choose(question, "decline", "") }),
		on("x", "cancel", func() { s.choose(question, "cancel", "") }).when(question.Method == wire.Elicitation),
		on("y", "copy link", func() { s.copy(link) }).when(link != ""),
		on("r", "read all", func() {
			s.overlay = &pager{}
			s.overlay.show(document{title: display.Line(question.Method), readable: questionText(question), raw: string(question.Params), rawIsJSON: true})
		}),
	}, s.list.actions()...)
}

func questionText(question service.Pending) string {
	params := question.Params
	switch question.Method {
	case wire.Roots:
		return "Which folders may the server work in? An empty list is an answer too."
	case wire.Sampling:
		parts := []string{"The server asks for a model's reply to this:"}
		system := params.Get("systemPrompt").Str()
		if system != "" {
			parts = append(parts, "system: "+system)
		}
		return strings.Join(append(parts, display.Result("prompts/get", params)), "\n")
	}
	return joined("\n\n", params.Get("message").Str(), params.Get("url").Str())
}

func (s *questionsScreen) panes(area rect) []pane {
	question, f := s.selected()
	if f == nil {
		return []pane{message(area, s.title(), "Nothing is waiting. The server's requests for input, sampling and roots show here.", faint)}
	}
	left, right := area.sidebar(len("elicitation"))
	questions := s.list.pane(left, "", !s.filling, func(index, _ int) string {
		kind, _, _ := strings.Cut(s.view.Pending[index].Method, "/")
		return display.Line(kind)
	})
	questions.title = s.title()
	width, _ := right.inner()
	return []pane{questions, f.pane(right, "The server asks", plain.wrap(wire.Clip(questionText(question), 16<<10), width), s.filling)}
}
