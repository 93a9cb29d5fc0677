package tui

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/session/service"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// workbench is one item's form, with its latest run and result.
type workbench struct {
	catalog *catalog
	item    item
	form    *form
	result  pager
	runID   string             // of the latest run; empty before the first
	cancel  context.CancelFunc // set while that runs
}

// bench returns the selected item's workbench, or nil.
func (c *catalog) bench() *workbench {
	it, ok := c.selected()
	if !ok {
		return nil
	}
	b := c.benches[it.name]
	if b == nil {
		b = &workbench{catalog: c}
		c.benches[it.name] = b
	}
	if b.item != it {
		b.define(it)
	}
	return b
}

// define builds the form, and carries over what was entered under an earlier definition.
func (b *workbench) define(it item) {
	c, old := b.catalog, b.form
	inputSchema := schema.InputSchema(it.surface, it.definition)
	if it.surface == wire.Resources {
		inputSchema = noFieldsSchema
	}
	b.item, b.form = it, newForm(c.app, inputSchema, c.verb, b.start)
	if it.surface == wire.Prompts || it.surface == wire.Templates {
		b.form.complete = b.complete
	}
	if old != nil {
		if text, ok := old.asText(); ok {
			b.form.fromText(text)
		}
	}
}

func (b *workbench) start(arguments wire.JSON) {
	c, it := b.catalog, b.item
	op, params, err := service.Operation(it.surface.Name, it.name, arguments)
	if err != nil {
		c.fail(err)
		return
	}
	if c.focus = onText; b.cancel != nil {
		c.warn("It is still running; x cancels it.")
		return
	}
	ctx, cancel := context.WithCancel(c.ctx)
	id, began := rand.Text(), c.now()
	b.runID, b.cancel = id, cancel
	c.calls++
	c.spawn(func(context.Context) func() {
		defer cancel()
		answer, err := c.target.Run(ctx, id, op, params)
		took := display.Duration(c.now().Sub(began))
		result, outcome := judge(it, op, answer.Get("result"), err)
		result.title = outcome + " · " + took
		return func() {
			c.calls--
			b.cancel = nil
			if b.result.show(result); c.screen() != screen(c) || c.bench() != b {
				c.tell(it.name + " has finished.")
			}
		}
	})
}

// judge words how a run ended.
func judge(it item, op string, result wire.JSON, err error) (d document, outcome string) {
	if fault.Is(err, fault.Cancelled) {
		return document{readable: "Cancelled."}, notable.paint("cancelled")
	}
	if err != nil {
		return document{readable: err.Error()}, bad.paint("✗ " + display.Line(string(fault.CodeOf(err))))
	}
	d = resultDocument(op, result)
	for _, problem := range session.OutputProblems(it.definition, result) {
		d.problems = append(d.problems, "Against the outputSchema: "+problem.Message)
	}
	if result.Get("isError").Bool() {
		return d, bad.paint("✗ tool error")
	}
	return d, good.paint("✓ ok")
}

func (b *workbench) complete(name, typed string, found func([]string)) {
	c, ref := b.catalog, "resource:"+b.item.name
	if b.item.surface == wire.Prompts {
		ref = "prompt:" + b.item.name
	}
	others, _ := b.form.arguments()
	params, err := session.CompletionParams(ref, name, typed, cmp.Or(others, wire.EmptyObject).With(name, ""))
	if err != nil {
		c.fail(err)
		return
	}
	c.spawn(func(ctx context.Context) func() {
		answer, err := c.target.Run(ctx, "", "completion.complete", params)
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
	op, params, err := service.Operation(b.item.surface.Name, b.item.name, arguments)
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
		title: display.Line(b.item.name), raw: string(b.item.definition),
		readable: joined("\n\n", b.item.definition.Get("description").Str(), b.item.definition.Indent()),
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
	reading, formless := c.focus == onText, b.item.surface == wire.Resources
	return []action{
		on("x", "cancel", b.cancel).when(b.cancel != nil),
		on("enter", c.verb, again).when(formless),
		on("enter", "open", goTo(onForm)).when(!formless && !reading),
		on("enter e", "edit", goTo(onForm)).when(!formless && reading),
		on("esc left h", "back", goTo(onList)).when(reading),
		on(".", "again", again).when(b.runID != "" && b.cancel == nil && !formless),
		on("right l", "result", goTo(onText)).when(!reading && b.runID != ""),
		on("z", "zoom the result", func() { c.zoomed = !c.zoomed }).when(reading).quietly(),
		on("d", "definition", b.showDefinition).when(!reading),
		on("c", "copy as a command line", func() {
			if op, params, ok := b.operation(); ok {
				c.copyCommand(op, params)
			}
		}).quietly(),
	}
}

func (b *workbench) intro(width, most int) []string {
	definition := b.item.definition
	lines := plain.wrap(wire.Clip(strings.TrimSpace(definition.Get("description").Str()), most*width*4), width)
	if len(lines) > most {
		lines = append(lines[:most-1], faint.paint("… d shows the rest"))
	}
	if b.catalog.badge != nil {
		if _, long := b.catalog.badge(b.item); long != "" {
			lines = append(lines, long)
		}
	}
	return lines
}

func (b *workbench) panes(area rect) []pane {
	c := b.catalog
	width, height := area.inner()
	title := display.Line(b.item.name)
	if b.runID == "" {
		return []pane{c.focusing(b.form.pane(area, title, b.intro(width, max(height/3, 2)), c.focus == onForm), onForm)}
	}
	// Whichever of the two is in use gets the room.
	intro, most := b.intro(width, max(height/8, 2)), area.height*3/4
	if c.focus != onForm {
		most = area.height * 2 / 5
	}
	b.form.brief = c.focus != onForm && height < 30
	top, bottom := area.splitTop(max(3, min(len(b.form.layOut(intro, width, c.focus == onForm).lines)+2, most)))
	return []pane{c.focusing(b.form.pane(top, title, intro, c.focus == onForm), onForm), c.focusing(b.resultPane(bottom), onText)}
}

func (b *workbench) resultPane(area rect) pane {
	c := b.catalog
	if b.cancel == nil {
		return b.result.pane(area, c.focus == onText)
	}
	waiting := "Waiting for the server…"
	if len(c.view.Pending) > 0 {
		waiting += "\n\nIt has asked something: see Questions. No call times out until that is answered."
	}
	p := message(area, notable.paint("◌ running"), waiting, faint)
	p.focused = c.focus == onText
	at := slices.IndexFunc(c.view.Running, func(run service.Running) bool { return run.ID == b.runID })
	if width, _ := area.inner(); at >= 0 && c.view.Running[at].Progress != nil {
		p.lines = progressLines(*c.view.Running[at].Progress, width)
	}
	return p
}

func progressLines(progress session.Progress, width int) []string {
	line := fmt.Sprintf("%g so far", progress.Progress)
	if progress.Total > 0 {
		count := fmt.Sprintf(" %g of %g", progress.Progress, progress.Total)
		length := clamp(width-len(count), 0, 60)
		done := int(float64(length) * max(0, min(progress.Progress/progress.Total, 1)))
		line = accent.paint(strings.Repeat("█", done)) + faint.paint(strings.Repeat("░", length-done)) + count
	}
	return append([]string{line}, plain.wrap(progress.Message, width)...)
}
