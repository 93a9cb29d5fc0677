package holder

import (
	"maps"
	"slices"

	"mcpg/target/shared"
	"mcpg/target/wire"
)

func (h *holder) everyone() []*caller {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Values(h.callers))
}

// tagged returns nil if the caller has left.
func (h *holder) tagged(tag shared.Tag) *caller {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.callers[tag]
}

// Stderr gives every caller a line, since nothing tells whose call it is about.
func (h *holder) Stderr(line string) {
	for _, c := range h.everyone() {
		c.show(wire.Received, wire.Stderr, line)
	}
}

// Notified gives a notification to the caller that it is for, or else to all.
func (h *holder) Notified(message wire.Message, owner shared.Tag) {
	params := message.Params
	meta := params.Get("_meta")
	switch {
	case message.Method == "notifications/progress":
		tag, token := shared.Unmark(params.Get("progressToken"))
		h.notify(tag, message, params.With("progressToken", token))
	case message.Method == "notifications/cancelled":
		// This ends a subscription. A question that is withdrawn ends its context in Asked.
		tag, id := shared.Unmark(params.Get("requestId"))
		h.notify(tag, message, params.With("requestId", id))
	case meta.Get(wire.MetaSubscriptionID) != "":
		tag, id := shared.Unmark(meta.Get(wire.MetaSubscriptionID))
		h.notify(tag, message, params.With("_meta", meta.With(wire.MetaSubscriptionID, id)))
	default:
		for _, c := range h.audience(message, owner) {
			c.deliver(message.Raw)
		}
	}
}

func (h *holder) notify(tag shared.Tag, message wire.Message, params wire.JSON) {
	c := h.tagged(tag)
	if c != nil {
		c.deliver(message.Raw.With("params", params))
	}
}

// audience returns the callers for a notification that names none.
func (h *holder) audience(message wire.Message, owner shared.Tag) []*caller {
	switch message.Method {
	case "notifications/message":
		return slices.DeleteFunc(h.everyone(), func(c *caller) bool {
			anothers := owner != "" && owner != c.tag
			return anothers || !c.wantsLog(message.Params.Get("level").Str())
		})
	case "notifications/resources/updated":
		// An update may also be to a part of what was subscribed to, under another URI.
		subscribers := h.subscribers(message.Params.Get("uri").Str())
		if len(subscribers) > 0 {
			return subscribers
		}
	}
	return h.everyone()
}

func (c *caller) wantsLog(level string) bool {
	severity := slices.Index(wire.LogLevels, level)
	return c.LogLevel != "" && (severity < 0 || severity >= slices.Index(wire.LogLevels, c.LogLevel))
}

func (h *holder) subscribers(uri string) []*caller {
	return slices.DeleteFunc(h.everyone(), func(c *caller) bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return !c.subscribed[uri]
	})
}

func (c *caller) setSubscribed(uri string, subscribed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.subscribed[uri] = subscribed
}
