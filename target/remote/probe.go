package remote

import (
	"cmp"
	"context"
	"errors"
	"net/http"

	"mcpg/target/wire"
)

// Probe is a request that departs from the ordinary, to see how a server takes it.
type Probe struct {
	Method string // POST if empty
	// Address is another place at the server's origin, absolute or relative.
	Address string
	Body    string
	// Headers replace those that would be sent; an empty value removes one.
	Headers map[string]string
}

// deviations is the context key of a probe's headers.
type deviations struct{}

func deviate(ctx context.Context, header http.Header) {
	headers, _ := ctx.Value(deviations{}).(map[string]string)
	for name, value := range headers {
		if header.Del(name); value != "" {
			header.Set(name, value)
		}
	}
}

// Probe sends a request, with no fallback and no change to the session, and
// returns the frame that has the head of its response. The event stream of a
// POST is read until it ends or ctx does.
func (t *Target) Probe(ctx context.Context, probe Probe) (wire.Frame, error) {
	session, header := t.current(), http.Header{}
	to, method := t.endpoint.URL, cmp.Or(probe.Method, http.MethodPost)
	if method == http.MethodPost {
		to, header = cmp.Or(session.postTo, to), mirrorHeaders(wire.Parse(probe.Body)[0], nil)
		header.Set("Content-Type", "application/json")
	}
	header.Set("Accept", "application/json, text/event-stream")
	if probe.Address != "" {
		var err error
		if to, err = to.Parse(probe.Address); err != nil || !SameOrigin(to, t.endpoint.URL) {
			return wire.Frame{}, errors.New("a probe goes only to the server's own origin")
		}
	}
	x, err := t.start(context.WithValue(session.within(ctx, header), deviations{}, probe.Headers), method, to, header, probe.Body)
	if err != nil {
		return wire.Frame{}, err
	}
	head := x.frame(wire.HTTPResponse, "", false)
	x.headSent = false
	switch {
	case !IsEventStream(x.response.Header):
		if head, err = x.readBody(); err == nil {
			x.put(head)
		}
	case method == http.MethodPost:
		x.readEvents(&wire.EventSplitter{}, func(wire.Frame) bool { return false })
	default:
		x.putHead()
		x.close()
	}
	return head, err
}

// SpeaksSSE reports whether the server has turned out to use the HTTP+SSE transport.
func (t *Target) SpeaksSSE() bool { return t.current().postTo != nil }

// HasSession reports whether the server has issued a session id.
func (t *Target) HasSession() bool { return t.current().id != "" }
