package tui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"mcpg/session/schema"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// form edits the object that a schema describes, by fields or as raw JSON.
type form struct {
	app    *app
	schema wire.JSON
	model  schema.Field
	state  schema.State
	// verb names what submit does.
	verb   string
	submit func(arguments wire.JSON)
	// complete, if set, asks for the values that a field may take.
	complete func(name, typed string, found func(values []string))

	// brief leaves out the descriptions and the button, to make room for a result.
	brief bool

	// fromLog says that the arguments were loaded from the log, where credentials are masked.
	fromLog bool

	cursor, top int
	input       input // the text of the row at the cursor
	problems    []schema.Problem
	// warnedArguments is what the schema refused last; it is sent if submitted again,
	// since seeing a server handle bad input is a reason to be here.
	warnedArguments wire.JSON
	suggestions     []string
}

func newForm(a *app, inputSchema wire.JSON, verb string, submit func(wire.JSON)) *form {
	return &form{app: a, schema: inputSchema, model: schema.Form(inputSchema), verb: verb, submit: submit}
}

func (f *form) load(arguments wire.JSON) {
	f.state = schema.LoadState(f.model, cmp.Or(arguments, wire.EmptyObject))
	f.cursor = 0
	f.problems = nil
}

func (f *form) loadFromLog(arguments wire.JSON) {
	f.load(arguments)
	f.fromLog = true
	f.showProblems(schema.MaskedValues(arguments))
}

func (f *form) isRaw() bool { return f.state.Mode == schema.ModeJSON }

func (f *form) rows() []formRow {
	root := formRow{depth: -1, field: f.model, state: f.state.Present(), mandatory: true, set: func(state schema.State) {
		if f.isRaw() {
			state.Mode = schema.ModeJSON
		}
		f.state = state
		f.problems = nil
		f.warnedArguments = ""
		f.suggestions = nil
	}}
	if f.model.Control == schema.ControlVariant && !f.isRaw() {
		root.label = "kind"
		root.depth = 0
	}
	return append(root.flatten(), formRow{kind: submitRow, label: f.verb})
}

// current returns the row at the cursor, and puts its text in the input.
func (f *form) current() formRow {
	rows := f.rows()
	f.cursor = clamp(f.cursor, 0, len(rows)-1)
	row := rows[f.cursor]
	if row.state.Text != f.input.text {
		f.input.set(row.state.Text)
	}
	return row
}

func (f *form) move(by int) { f.cursor = clamp(f.cursor+by, 0, len(f.rows())-1) }

func (f *form) setText(row formRow, text string) {
	state := schema.State{Mode: schema.ModeValue, Text: text}
	if text == "" {
		state.Mode = schema.ModeUnset
	} else if row.state.Mode == schema.ModeJSON {
		state.Mode = schema.ModeJSON
	}
	row.set(state)
}

func (f *form) take(msg tea.Msg) {
	row := f.current()
	if row.kind == textRow && f.input.edit(msg, true) {
		f.setText(row, f.input.text)
	}
}

// typing keeps letters from acting as commands anywhere in a form, so that
// text meant for the field beside this one cannot quit the program.
func (f *form) typing() func(tea.Msg) { return f.take }

func (f *form) arguments() (wire.JSON, bool) {
	arguments, problems := schema.BuildArguments(f.model, f.state)
	f.showProblems(problems)
	return arguments, len(problems) == 0
}

// showProblems also moves the cursor to the first field that has one.
func (f *form) showProblems(problems []schema.Problem) {
	f.problems = problems
	if len(problems) == 0 {
		return
	}
	at := slices.IndexFunc(f.rows(), func(row formRow) bool { return row.set != nil && row.path == problems[0].Path })
	if at >= 0 {
		f.cursor = at
	}
}

func (f *form) send() {
	arguments, ok := f.arguments()
	if !ok {
		return
	}
	problems := service.ArgumentWarnings(f.schema, arguments)
	reason := "This does not fit the schema."
	masked := schema.MaskedValues(arguments)
	if f.fromLog && len(masked) > 0 {
		problems = append(masked, problems...)
		reason = "This holds a masked value."
	}
	if len(problems) > 0 && arguments != f.warnedArguments {
		f.showProblems(problems)
		f.warnedArguments = arguments
		f.app.warn(reason + " Press enter again to send it anyway.")
		return
	}
	f.warnedArguments = ""
	f.submit(arguments)
}

// asText returns the whole value as JSON text to edit, unless a field cannot be read.
func (f *form) asText() (string, bool) {
	if f.isRaw() {
		return f.state.Text, true
	}
	arguments, ok := f.arguments()
	return arguments.Indent(), ok
}

// fromText goes back to fields, unless the text is broken, which is then kept as it is.
func (f *form) fromText(text string) {
	f.state = schema.State{Mode: schema.ModeJSON, Text: text}
	f.cursor = 0
	arguments, ok := f.arguments()
	if ok {
		f.load(arguments)
	}
}

func (f *form) toggleRaw() {
	if f.isRaw() {
		f.fromText(f.state.Text)
	} else if text, ok := f.asText(); ok {
		f.state = schema.State{Mode: schema.ModeJSON, Text: text}
		f.cursor = 0
		f.input = input{text: text, caret: 1}
	}
}

func (f *form) openEditor() {
	if text, ok := f.asText(); ok {
		f.app.openEditor(text, f.fromText)
	}
}

// suggest fills in the first completion, and the next one each time after.
func (f *form) suggest() {
	row := f.current()
	offer := func(values []string, at int) {
		f.setText(f.current(), values[at%len(values)])
		f.suggestions = values
		f.app.tell(joined("  ", values...))
	}
	shown := slices.Index(f.suggestions, row.state.Text)
	if shown >= 0 {
		offer(f.suggestions, shown+1)
		return
	}
	f.complete(row.argument(), row.state.Text, func(values []string) {
		now := f.current()
		if len(values) == 0 {
			f.app.warn("The server has no completions for this.")
		} else if now.path == row.path && now.state.Text == row.state.Text {
			offer(values, 0)
		}
	})
}

// actions takes the keys for leaving the form, which rank just below those for filling it in.
func (f *form) actions(leaving ...action) []action {
	row := f.current()
	text := row.kind == textRow
	picking := row.kind == choiceRow || row.kind == variantRow
	field := row.set != nil && !f.isRaw()
	moveLine := func(step int) func() {
		return func() {
			if !text || !f.input.moveLine(step) {
				f.move(step)
			}
		}
	}
	other := "JSON"
	if f.isRaw() {
		other = "fields"
	}
	return slices.Concat([]action{
		on("enter space", "add", row.toggle).when(row.kind == addRow),
		on("enter", f.verb, f.send).when(row.kind != addRow),
		on("space", "tick", row.toggle).when(row.kind == tickRow),
		on("space right l", "choose", func() { row.pick(1) }).when(picking),
		on("left h", "choose the one before", func() { row.pick(-1) }).when(picking).helpOnly(),
	}, leaving, []action{
		on("ctrl+t", "complete", f.suggest).when(text && field && f.complete != nil),
		on("ctrl+x", "remove", row.remove).when(row.remove != nil),
		on("ctrl+r", other, f.toggleRaw),
		on("ctrl+o", "$EDITOR", f.openEditor),
		on("ctrl+j alt+enter shift+enter", "new line", func() { f.take(tea.PasteMsg{Content: "\n"}) }).when(text),
		on("ctrl+n", "unset/null/empty", row.blank).when(field),
		on("tab", "next field", func() { f.move(1) }),
		on("shift+tab", "previous field", func() { f.move(-1) }).helpOnly(),
		on("down", "down", moveLine(1)).helpOnly(), on("up", "up", moveLine(-1)).helpOnly(),
		on("j", "down", moveLine(1)).when(!text).helpOnly(), on("k", "up", moveLine(-1)).when(!text).helpOnly(),
		on("ctrl+s", f.verb+" from any row", f.send).helpOnly(),
	})
}
