package session

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"mcpg/session/apps"
	"mcpg/target/base/fault"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

// AppScheme starts the URI of the page that shows a tool's result in an MCP App.
const AppScheme = "ui://"

// RoundOut fetches what a replay needs and the log lacks: each offered list, and the
// ui:// resource of each tool that was called. The first sign of a stuck or lost server ends it.
func (s *Session) RoundOut(ctx context.Context) {
	stuck := func(err error) bool { return fault.Is(err, fault.Timeout) || ctx.Err() != nil }
	if s.options.Browse && s.writer != nil && s.Live() {
		defer s.writer.Note(wire.EmptyObject.With("note", wire.Quote(replay.ListsShownNote)).With("ts_ms", wire.Marshal(time.Now().UnixMilli())))
	}
	var tools []wire.JSON
	for _, surface := range s.Offered() {
		items, err := s.Known(ctx, surface)
		if stuck(err) {
			return
		}
		if surface == wire.Tools {
			tools = items
		}
	}
	for _, tool := range tools {
		uri := AppURI(tool)
		if uri == "" || !s.apps.lacks(tool.Get("name").Str(), uri, s.Status().Connection) {
			continue
		}
		_, err := s.Read(ctx, uri, nil)
		if err != nil && s.Live() {
			s.warn("the recording lacks %s, which the tool %s names as its page: %v", uri, tool.Get("name").Str(), err)
		}
		if stuck(err) {
			return
		}
	}
}

// AppURI returns the ui:// resource that a tool names, under any of the keys in use, or "".
func AppURI(tool wire.JSON) string {
	uri := cmp.Or(apps.URIOf(tool), tool.Get("_meta", "openai/outputTemplate").Str())
	if !strings.HasPrefix(uri, AppScheme) {
		return ""
	}
	return uri
}

// appUse remembers which tools were called, and which ui:// resources were asked for.
// The zero value is ready, and it is safe for concurrent use.
type appUse struct {
	mu     sync.Mutex
	called map[string]bool
	readOn map[string]int // the number of the connection, by URI
}

// note is told of each request of a connection.
func (a *appUse) note(method string, params wire.JSON, connection int) {
	subject := strings.Clone(wire.Subject(method, params))
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.called == nil {
		a.called = map[string]bool{}
		a.readOn = map[string]int{}
	}
	switch {
	case method == "tools/call":
		a.called[subject] = true
	case method == "resources/read" && strings.HasPrefix(subject, AppScheme):
		a.readOn[subject] = connection
	}
}

// lacks reports whether a tool was called, and its resource has not been asked for on a connection.
func (a *appUse) lacks(tool, uri string, connection int) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.called[tool] && a.readOn[uri] != connection
}
