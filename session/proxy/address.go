package proxy

import (
	"net/url"
	"strings"

	"mcpg/redact"
)

// keyStandIn takes the place of a key in the path that clients are given.
const keyStandIn = "-"

// Path is where clients find the upstream on the proxy. It is the upstream's own path,
// with a stand-in for each segment that looks like a key, since it is printed.
func (h *Handler) Path() string {
	segments := strings.Split(h.upstream.URL.EscapedPath(), "/")
	for i, segment := range segments {
		if redact.IsKeyInPath(segment) {
			segments[i] = keyStandIn
		}
	}
	return strings.Join(segments, "/")
}

// destination is where a request to the proxy goes: the same path on the upstream's origin.
func (h *Handler) destination(asked *url.URL) *url.URL {
	base := h.upstream.URL
	to := &url.URL{Scheme: base.Scheme, Host: base.Host, Path: asked.Path, RawPath: asked.RawPath, RawQuery: asked.RawQuery}
	h.restoreKeys(to)
	// The upstream's query may hold a key, which is not in the URL that clients are given.
	if to.RawQuery == "" && (to.Path == base.Path || to.Path == "/" && base.Path == "") {
		to.RawQuery = base.RawQuery
	}
	return to
}

// restoreKeys puts the upstream's path back where an address has Path: at its start,
// or after /.well-known/NAME, where a client looks for OAuth metadata.
func (h *Handler) restoreKeys(address *url.URL) {
	if !strings.Contains(address.Path, "/"+keyStandIn) {
		return
	}
	before, after, found := strings.Cut(address.EscapedPath(), h.Path())
	isWellKnown := strings.HasPrefix(before, "/.well-known/") && strings.Count(before, "/") == 2
	if !found || before != "" && !isWellKnown || after != "" && after[0] != '/' {
		return
	}
	restored := before + h.upstream.URL.EscapedPath() + after
	if path, err := url.PathUnescape(restored); err == nil {
		address.Path = path
		address.RawPath = restored
	}
}
