package tui

import (
	"context"
	"slices"

	"mcpg/faces/display"
	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/target/wire"
)

func newResourcesScreen(w *workspace) screen {
	return newCatalog(w, catalogKind{
		name: "Resources", op: "resources.read", verb: "read", surfaces: []session.Surface{session.Resources, session.Templates},
		params: resourceParams, badge: w.resourceBadge, extraActions: resourceActions,
	})
}

func uriParams(uri string) wire.JSON { return wire.EmptyObject.With("uri", wire.Quote(uri)) }

func resourceParams(it item, arguments wire.JSON) (wire.JSON, error) {
	if it.surface == session.Resources {
		return uriParams(it.name), nil
	}
	uri, err := schema.ExpandTemplate(it.name, arguments)
	return uriParams(uri), err
}

func (w *workspace) resourceBadge(it item) (short, long string) {
	long = faint.paint(display.Line(joined(" · ", it.definition.Get("name").Str(), it.definition.Get("mimeType").Str())))
	if slices.Contains(w.view.Subscriptions, it.name) {
		return good.paint("●"), good.paint("● subscribed ") + long
	}
	return "", long
}

func resourceActions(c *catalog) []action {
	b, does := c.bench(), "subscribe"
	if b != nil && slices.Contains(c.view.Subscriptions, b.item.name) {
		does = "unsubscribe"
	}
	open := prompt{label: "URI", done: func(uri string) {
		if uri != "" {
			c.reveal(uri).form.send()
		}
	}}
	return []action{
		on("s", does, func() {
			if params, ok := b.currentParams(); ok {
				c.toggleSubscription(params.Get("uri").Str())
			}
		}).when(b != nil),
		on("o", "any URI", func() { c.ask(open, "") }).when(c.ready()),
	}
}

func (w *workspace) toggleSubscription(uri string) {
	op, done := "resources.subscribe", "Subscribed to "+uri+". Updates show under Logs."
	if slices.Contains(w.view.Subscriptions, uri) {
		op, done = "resources.unsubscribe", "Unsubscribed from "+uri+"."
	}
	w.spawn(func(ctx context.Context) func() {
		if _, err := w.target.Run(ctx, "", op, uriParams(uri)); err != nil {
			return func() { w.fail(err) }
		}
		return func() { w.tell(done) }
	})
}
