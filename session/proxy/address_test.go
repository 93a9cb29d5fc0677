package proxy

import (
	"net/url"
	"testing"

	"mcpg/target/remote"
)

func TestThePrintedPathHasNoKeyAndReachesTheServer(t *testing.T) {
	const key = "Zq4mXv81LpT0cRw7YbN2kJd9"
	upstream := &url.URL{Scheme: "https", Host: "a.example", Path: "/mcp/" + key + "/sse", RawQuery: "team=a"}
	h := &Handler{upstream: remote.Endpoint{URL: upstream}}
	if got := h.Path(); got != "/mcp/-/sse" {
		t.Errorf("the path is %s", got)
	}
	for asked, want := range map[string]string{
		"/mcp/-/sse":                 "/mcp/" + key + "/sse?team=a",
		"/mcp/" + key + "/sse":       "/mcp/" + key + "/sse?team=a",
		"/.well-known/doc/mcp/-/sse": "/.well-known/doc/mcp/" + key + "/sse",
		"/echo/mcp/-/sse":            "/echo/mcp/-/sse",
	} {
		if got := h.destination(&url.URL{Path: asked}).RequestURI(); got != want {
			t.Errorf("%s goes to %s, not %s", asked, got, want)
		}
	}
}
