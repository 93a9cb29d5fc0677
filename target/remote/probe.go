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

// probeHeadersKey is the context key of a probe's Headers.
type probeHeadersKey struct{}

// applyProbeHeaders changes a request's headers as its probe asks, if it has one.
func applyProbeHeaders(ctx context.Context, header http.Header) {
	headers, _ := ctx.Value(probeHeadersKey{}).(map[string]string)
	for name, value := range headers {
		if value == "" {
			header.Del(name)
		} else {
			header.Set(name, value)
		}
	}
}

// Probe sends a request, with no fallback and no change to the session, and
// returns the frame that has the head of its response. The event stream of a
// POST is read until it ends or ctx does.
func (t *Target) Probe(ctx context.Context, probe Probe) (wire.Frame, error) {
	session := t.current()
	method := cmp.Or(probe.Method, http.MethodPost)
	to := t.endpoint.URL
	header := http.Header{}
	if method == http.MethodPost {
		to = cmp.Or(session.postTo, to)
		header = mirrorHeaders(wire.Parse(probe.Body)[0], nil)
		header.Set("Content-Type", "application/json")
	}
	header.Set("Accept", "application/json, text/event-stream")
	if probe.Address != "" {
		other, err := to.Parse(probe.Address)
		if err != nil || !SameOrigin(other, t.endpoint.URL) {
			return wire.Frame{}, errors.New("a probe goes only to the server's own origin")
		}
		to = other
	}
	ctx = session.addTo(ctx, header)
	ctx = context.WithValue(ctx, probeHeadersKey{}, probe.Headers)
	x, err := t.start(ctx, method, to, header, probe.Body)
	if err != nil {
		return wire.Frame{}, err
	}
	head := x.frame(wire.HTTPResponse, "", false)
	x.headSent = false // head is only returned, so the wire still needs one
	switch {
	case !IsEventStream(x.response.Header):
		head, err = x.readBody()
		if err == nil {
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
