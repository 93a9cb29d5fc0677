package tui

import (
	"cmp"
	"slices"
	"strings"

	"mcpg/faces/display"
	"mcpg/session/service"
	"mcpg/target/wire"
)

// logsScreen is what the server says on the side, under the subscriptions that cause some of it.
type logsScreen struct {
	*feed[service.Row]
	of *workspace
}

func newLogsScreen(w *workspace) screen {
	return logsScreen{of: w, feed: newFeed(w.app, feedKind[service.Row]{
		name: "Logs", version: w.logVersion, fetch: w.target.Logs, identify: identifyFrame, detail: w.frameDetail, line: logLine,
		empty:   "Log messages, stderr and resource updates show here. Subscribe to a resource with s under Resources.",
		heading: func(width int) string { return fit("TIME", len(clock(0, width))) + " " + fit("SOURCE", 9) + " MESSAGE" },
	})}
}

func logLine(row service.Row, width int) string {
	source := cmp.Or(row.Level, row.Kind)
	text := row.Preview
	t := plain
	severity := slices.Index(wire.LogLevels, row.Level)
	switch {
	case severity >= slices.Index(wire.LogLevels, "error"):
		t = bad
	case row.Level == "warning":
		t = notable
	case row.Method == "notifications/resources/updated":
		source = "updated"
		t = accent
	case strings.HasSuffix(row.Method, "/list_changed"):
		source = "changed"
		text = strings.TrimPrefix(row.Method, "notifications/")
		t = accent
	}
	return faint.paint(clock(row.TimeMs, width)) + " " + t.paint(fit(display.Line(source), 9)) + " " + display.Line(text)
}

func (s logsScreen) actions() []action {
	return append(s.feed.actions(), on("u", "unsubscribe all", func() {
		for _, uri := range s.of.view.Subscriptions {
			s.of.toggleSubscription(uri)
		}
	}).when(len(s.of.view.Subscriptions) > 0))
}

func (s logsScreen) panes(area rect) []pane {
	uris := s.of.view.Subscriptions
	if len(uris) == 0 || area.height < 12 {
		return s.feed.panes(area)
	}
	top, rest := area.splitTop(min(len(uris)+2, area.height/4))
	subscribed := message(top, display.Count(len(uris), "subscription"), strings.Join(uris, "\n"), plain)
	subscribed.note = "u ends them"
	return append([]pane{subscribed}, s.feed.panes(rest)...)
}
