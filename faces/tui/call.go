package tui

import (
	"context"
	"fmt"
	"strings"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// shownCall is the call in a workbench's result pane. The call itself belongs to the service.
type shownCall struct {
	id        string // empty until the service has taken the call
	own       bool   // it was started here
	ended     bool
	cancelled bool // x was pressed, perhaps before there was an id
}

func (b *workbench) running() bool { return b.call != nil && !b.call.ended }

// start makes a call with the form's arguments.
func (b *workbench) start(arguments wire.JSON) {
	c := b.catalog
	op, params, err := service.Operation(b.item.surface.Name, b.item.Key, arguments)
	if err != nil {
		c.fail(err)
		return
	}
	c.focus = onText
	if b.running() && b.call.own {
		c.warn("It is still running; x cancels it.")
		return
	}
	call := &shownCall{own: true}
	b.call = call
	c.calls++
	c.spawn(func(ctx context.Context) func() {
		id, err := c.target.Start(ctx, op, params)
		return func() {
			if err != nil {
				c.calls--
				b.end(call, failureDocument(err))
				return
			}
			call.id = id
			b.await(call, &c.calls)
			if call.cancelled {
				c.cancelCall(id)
			}
		}
	})
}

// follow shows a call that was started elsewhere, or from another pane.
func (b *workbench) follow(id string) {
	if b.running() && b.call.id == id {
		return
	}
	b.call = &shownCall{id: id}
	b.catalog.followed++
	b.await(b.call, &b.catalog.followed)
}

// await shows a call's outcome when it comes, and then takes the call off the count that it is in.
func (b *workbench) await(call *shownCall, waiting *int) {
	c := b.catalog
	id := call.id
	c.spawn(func(ctx context.Context) func() {
		outcome, err := c.target.Await(ctx, id)
		result := outcomeDocument(outcome)
		if err != nil {
			result = failureDocument(err)
		}
		return func() {
			*waiting--
			b.end(call, result)
		}
	})
}

func (b *workbench) end(call *shownCall, result document) {
	call.ended = true
	if b.call != call {
		return
	}
	if !call.own {
		result.title += faint.paint(" · started elsewhere")
	}
	b.result.show(result)
	c := b.catalog
	inView := c.screen() == screen(c) && c.workbench() == b
	if call.own && !inView {
		c.tell(b.item.Key + " has finished.")
	}
}

func (b *workbench) cancel() {
	b.call.cancelled = true
	if b.call.id != "" {
		b.catalog.cancelCall(b.call.id)
	}
}

func (w *workspace) cancelCall(id string) {
	w.attempt(func(ctx context.Context) error { return w.target.Cancel(ctx, id) })
}

// runningCall returns the oldest call of an item that is in flight, whoever started it.
func (c *catalog) runningCall(it item) (service.Running, bool) {
	for _, running := range c.view.Running {
		if running.Op == c.op && running.Subject == it.Key {
			return running, true
		}
	}
	return service.Running{}, false
}

// followRunningCall shows a call of the selected item that was started elsewhere, unless that would hide a result of ours.
func (c *catalog) followRunningCall() {
	b := c.workbench()
	if b == nil || b.running() || b.call != nil && b.call.own {
		return
	}
	running, ok := c.runningCall(b.item)
	// The view may still list the call that has just ended.
	if ok && (b.call == nil || b.call.id != running.ID) {
		b.follow(running.ID)
	}
}

func failureDocument(err error) document {
	return document{title: bad.paint("✗ no outcome"), readable: err.Error()}
}

// outcomeDocument renders all of an outcome but its arguments.
func outcomeDocument(outcome service.Outcome) document {
	var d document
	if outcome.Result != "" {
		d = resultDocument(outcome.Op, outcome.Result)
	}
	d.title = statusTitle(outcome)
	for _, warning := range outcome.Warnings {
		d.problems = append(d.problems, warning.Message)
	}
	d.problems = append(d.problems, display.ResultWarnings(outcome)...)

	parts := []string{failureText(outcome)}
	if outcome.ErrorData.Present() {
		parts = append(parts, "Error data: "+outcome.ErrorData.Indent())
	}
	if outcome.Nearest.Present() {
		parts = append(parts, "Nearest recorded call: "+outcome.Nearest.Indent())
	}
	parts = append(parts, d.readable)
	if outcome.Stderr != "" {
		parts = append(parts, "The end of the server's stderr:\n"+outcome.Stderr)
	}
	d.readable = joined("\n\n", parts...)
	return d
}

func statusTitle(outcome service.Outcome) string {
	status := display.Status(outcome.Status)
	details := strings.TrimPrefix(display.StatusLine(outcome), status)
	t := statusTone(outcome.Status)
	switch t {
	case good:
		status = "✓ " + status
	case bad:
		status = "✗ " + status
	default:
	}
	return t.paint(status) + details
}

func statusTone(status service.Status) tone {
	switch status {
	case service.StatusOK:
		return good
	case service.StatusRunning, service.StatusCancelled, service.StatusUnanswered, service.StatusInputRequired, service.StatusTask:
		return notable
	default:
		return bad
	}
}

// failureText says why a call has no final result, or is empty.
func failureText(outcome service.Outcome) string {
	switch {
	case outcome.Status == service.StatusCancelled:
		return "Cancelled."
	case outcome.Status == service.StatusRunning:
		return "Still running."
	case outcome.Error != nil:
		return outcome.Error.Message
	case statusTone(outcome.Status) == notable:
		return "The log holds no final answer to this call."
	default:
		return ""
	}
}

func (b *workbench) resultPane(area rect) pane {
	c := b.catalog
	if !b.running() {
		return b.result.pane(area, c.focus == onText)
	}
	title := notable.paint("◌ running")
	if !b.call.own {
		title += faint.paint(" · started elsewhere")
	}
	waiting := "Waiting for the server…"
	if len(c.view.Pending) > 0 {
		waiting += "\n\nIt has asked something: see Questions. No call times out until that is answered."
	}
	p := message(area, title, waiting, faint)
	p.focused = c.focus == onText
	width, _ := area.inner()
	for _, running := range c.view.Running {
		if running.ID == b.call.id && running.Progress != nil {
			p.lines = progressLines(*running.Progress, width)
		}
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
