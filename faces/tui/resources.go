package tui

import (
	"context"
	"slices"

	"mcpg/faces/display"
	"mcpg/session/service"
	"mcpg/target/wire"
)

func newResourcesScreen(w *workspace) screen {
	return newCatalog(w, catalogKind{
		name: "Resources", op: service.OpReadResource, verb: "read", surfaces: []wire.Surface{wire.Resources, wire.Templates},
		badge: w.resourceBadge, extraActions: resourceActions,
	})
}

func (w *workspace) resourceBadge(it item) (short, long string) {
	long = faint.paint(display.Line(joined(" · ", it.definition().Get("name").Str(), it.definition().Get("mimeType").Str())))
	if slices.Contains(w.view.Subscriptions, it.Key) {
		return good.paint("●"), good.paint("● subscribed ") + long
	}
	return "", long
}

func resourceActions(c *catalog) []action {
	b := c.workbench()
	does := "subscribe"
	if b != nil && slices.Contains(c.view.Subscriptions, b.item.Key) {
		does = "unsubscribe"
	}
	open := prompt{label: "URI", done: func(uri string) {
		if uri != "" {
			c.reveal(uri).form.send()
		}
	}}
	return []action{
		on("s", does, func() {
			_, params, ok := b.operation()
			if ok {
				c.toggleSubscription(params.Get("uri").Str())
			}
		}).when(b != nil),
		on("o", "any URI", func() { c.ask(open, "") }).when(c.ready()),
	}
}

func (w *workspace) toggleSubscription(uri string) {
	op := service.OpSubscribe
	done := "Subscribed to " + uri + ". Updates show under Logs."
	if slices.Contains(w.view.Subscriptions, uri) {
		op = service.OpUnsubscribe
		done = "Unsubscribed from " + uri + "."
	}
	w.spawn(func(ctx context.Context) func() {
		if _, err := w.target.Run(ctx, op, service.Params(op, uri, "")); err != nil {
			return func() { w.fail(err) }
		}
		return func() { w.tell(done) }
	})
}
