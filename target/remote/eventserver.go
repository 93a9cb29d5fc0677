package remote

import (
	"context"
	"errors"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

var errNoEndpoint = errors.New("not an HTTP+SSE server")

// mayBeEventServer reports whether a refused initialize leaves open that the
// server speaks the HTTP+SSE transport of 2024-11-05.
func mayBeEventServer(err error) bool {
	refusal, refused := errors.AsType[*wire.RPCError](err)
	if refused && refusal.Modern() {
		return false
	}
	status, ok := errors.AsType[*wire.StatusError](err)
	return ok && status.Status/100 == 4 && !fault.Is(err, fault.AuthRequired)
}

// openEventServer opens an HTTP+SSE connection: one stream that first names
// where to post, and then carries everything that the server sends.
func (t *Target) openEventServer(caller context.Context) error {
	const endpointTimeout = 5 * time.Second
	ctx, stop := t.newStreamContext()
	found := make(chan error, 2)
	go func() { found <- t.readEventServer(ctx, found) }()
	err := errNoEndpoint
	select {
	case err = <-found:
	case <-caller.Done():
		err = caller.Err()
	case <-time.After(endpointTimeout):
	}
	if err != nil {
		stop()
	}
	return err
}

// readEventServer sends nil on found once it knows where to post, and returns
// why it could not, or nil when the stream is over.
func (t *Target) readEventServer(ctx context.Context, found chan<- error) error {
	x, err := t.get(ctx, "")
	if fault.Is(err, fault.AuthRequired) {
		return err
	}
	if err != nil {
		return errNoEndpoint
	}
	err = errNoEndpoint // until the first event has named one
	x.readEvents(&wire.EventSplitter{}, func(frame wire.Frame) (stop bool) {
		if err == nil {
			return false
		}
		if frame.HTTP.Event != "endpoint" {
			return true
		}
		err = t.adoptEndpoint(x, frame.Body)
		if err != nil {
			return true
		}
		found <- nil
		return false
	})
	if err == nil && ctx.Err() == nil {
		t.queue.End(fault.New(fault.Unreachable, "the server closed its event stream, which ends an HTTP+SSE session"))
	}
	return err
}

func (t *Target) adoptEndpoint(stream *exchange, address string) error {
	to, err := stream.response.Request.URL.Parse(address)
	if err != nil {
		return fault.New(fault.Protocol, "the server's endpoint event holds no URL: %w", err)
	}
	if !SameOrigin(to, t.endpoint.URL) {
		return fault.New(fault.Protocol, "the server asks for messages at another origin, %s://%s, where they will not be sent; if you trust it, make that the target", to.Scheme, to.Host)
	}
	to.User = t.endpoint.URL.User
	t.change(func(s *sessionState) { s.postTo = to })
	return nil
}
