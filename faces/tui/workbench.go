package tui

import (
	"cmp"
	"context"
	"strings"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// workbench is one item's form, with its latest run and result.
type workbench struct {
	catalog *catalog
	item    item
	form    *form
	result  pager
	// call is the latest call that the pane shows, and is nil before the first.
	call *shownCall
}

// workbench returns the selected item's workbench, or nil.
func (c *catalog) workbench() *workbench {
	it, ok := c.selected()
	if !ok {
		return nil
	}
	b := c.workbenches[it.Key]
	if b == nil {
		b = &workbench{catalog: c}
		c.workbenches[it.Key] = b
	}
	if b.item != it {
		b.define(it)
	}
	return b
}

// define builds the form, and carries over what was entered under an earlier definition.
func (b *workbench) define(it item) {
	c := b.catalog
	old := b.form
	inputSchema := schema.InputSchema(it.surface, it.definition())
	if it.surface == wire.Resources {
		inputSchema = noFieldsSchema
	}
	b.item = it
	b.form = newForm(c.app, inputSchema, c.verb, b.start)
	if it.surface == wire.Prompts || it.surface == wire.Templates {
		b.form.complete = b.complete
	}
	if old != nil {
		b.form.state = schema.Refit(old.model, b.form.model, old.state)
		b.form.fromLog = old.fromLog
	}
}

func (b *workbench) complete(name, typed string, found func([]string)) {
	c := b.catalog
	ref := "resource:" + b.item.Key
	if b.item.surface == wire.Prompts {
		ref = "prompt:" + b.item.Key
	}
	others, _ := b.form.arguments()
	params, err := session.CompletionParams(ref, name, typed, cmp.Or(others, wire.EmptyObject).With(name, ""))
	if err != nil {
		c.fail(err)
		return
	}
	c.spawn(func(ctx context.Context) func() {
		answer, err := c.target.Run(ctx, service.OpComplete, params)
		if err != nil {
			return func() { c.fail(err) }
		}
		var values []string
		for value := range answer.Get("result", "completion", "values").Elements() {
			values = append(values, value.Text())
		}
		return func() { found(values) }
	})
}

// operation returns what the form stands for, or shows why it stands for nothing.
func (b *workbench) operation() (op string, params wire.JSON, ok bool) {
	arguments, ok := b.form.arguments()
	if !ok {
		b.catalog.focus = onForm
		return "", "", false
	}
	op, params, err := service.Operation(b.item.surface.Name, b.item.Key, arguments)
	b.catalog.fail(err)
	return op, params, err == nil
}

func (w *workspace) copyCommand(op string, params wire.JSON) {
	w.spawn(func(ctx context.Context) func() {
		command, err := w.target.Command(ctx, op, params)
		if err != nil {
			return func() { w.fail(err) }
		}
		return func() {
			w.copy(command)
			w.tell("Copied: " + command)
		}
	})
}

func (b *workbench) showDefinition() {
	b.catalog.overlay = &pager{}
	b.catalog.overlay.show(document{
		title: display.Line(b.item.Key), raw: b.item.Definition,
		readable: joined("\n\n", b.item.Description, b.item.definition().Indent()),
	})
}

// actions are the keys for the list and the result; the form has its own.
func (b *workbench) actions() []action {
	c := b.catalog
	goTo := func(f focus) func() { return func() { c.focus = f } }
	again := func() {
		c.focus = onForm
		b.form.send()
	}
	reading := c.focus == onText
	formless := b.item.surface == wire.Resources
	elsewhere, runsElsewhere := c.runningCall(b.item)
	return []action{
		on("x", "cancel", b.cancel).when(b.running()),
		on("f", "follow the running call", func() { b.follow(elsewhere.ID) }).when(runsElsewhere && !b.running()),
		on("enter", c.verb, again).when(formless),
		on("enter", "open", goTo(onForm)).when(!formless && !reading),
		on("enter e", "edit", goTo(onForm)).when(!formless && reading),
		on("esc left h", "back", goTo(onList)).when(reading),
		on(".", "again", again).when(b.call != nil && !b.running() && !formless),
		on("right l", "result", goTo(onText)).when(!reading && b.call != nil),
		on("z", "zoom the result", func() { c.zoomed = !c.zoomed }).when(reading).helpOnly(),
		on("d", "definition", b.showDefinition).when(!reading),
		on("c", "copy as a command line", func() {
			op, params, ok := b.operation()
			if ok {
				c.copyCommand(op, params)
			}
		}).helpOnly(),
	}
}

func (b *workbench) intro(width, most int) []string {
	lines := plain.wrap(wire.Clip(strings.TrimSpace(b.item.Description), most*width*4), width)
	if len(lines) > most {
		lines = append(lines[:most-1], faint.paint("… d shows the rest"))
	}
	if b.catalog.badge != nil {
		_, long := b.catalog.badge(b.item)
		if long != "" {
			lines = append(lines, long)
		}
	}
	return lines
}

func (b *workbench) panes(area rect) []pane {
	c := b.catalog
	width, height := area.inner()
	title := display.Line(b.item.Key)
	if b.call == nil {
		return []pane{c.focusing(b.form.pane(area, title, b.intro(width, max(height/3, 2)), c.focus == onForm), onForm)}
	}
	// Whichever of the two is in use gets the room.
	intro := b.intro(width, max(height/8, 2))
	most := area.height * 3 / 4
	if c.focus != onForm {
		most = area.height * 2 / 5
	}
	b.form.brief = c.focus != onForm && height < 30
	top, bottom := area.splitTop(max(3, min(len(b.form.layOut(intro, width, c.focus == onForm).lines)+2, most)))
	return []pane{c.focusing(b.form.pane(top, title, intro, c.focus == onForm), onForm), c.focusing(b.resultPane(bottom), onText)}
}
