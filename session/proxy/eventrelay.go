package proxy

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"sync"

	"mcpg/target/wire"
)

// eventRelay forwards what may be the stream of an HTTP+SSE session, or may list hidden
// tools. It goes event by event, so that one can be rewritten before the client
// sees it, and the proxy's own answers can go in between.
type eventRelay struct {
	x      *exchange
	base   *url.URL
	events wire.EventSplitter
	// mayStartSession says that an endpoint event starts an HTTP+SSE session.
	mayStartSession bool

	mu  sync.Mutex
	out *io.PipeWriter
	// raw is the event being read, as the server wrote it.
	raw       []byte
	midLine   bool
	afterCR   bool
	oversized bool // the event is too large to hold back, and passes as it comes
	inserts   []byte
}

func (x *exchange) relayEvents(response *http.Response, mayStartSession bool) error {
	upstream := response.Body
	encoding := encodingOf(response.Header)
	reader, writer := io.Pipe()
	relay := &eventRelay{x: x, base: response.Request.URL, out: writer, mayStartSession: mayStartSession}
	relay.events = wire.EventSplitter{Max: x.handler.proxy.options.MaxFrameBytes, Emit: relay.onEvent}
	done := make(chan struct{})
	response.Body = relayedBody{reader, upstream, done}
	response.ContentLength = -1
	response.Header.Del("Content-Length")
	response.Header.Del("Content-Encoding")
	go func() {
		defer close(done)
		plain, err := decoded(encoding, upstream)
		if err == nil {
			_, err = io.Copy(relay, plain)
		}
		x.streamEnded()
		_ = writer.CloseWithError(err) // it cannot fail
	}()
	return nil
}

type relayedBody struct {
	*io.PipeReader
	upstream io.Closer
	done     <-chan struct{}
}

func (b relayedBody) Close() error {
	_ = b.PipeReader.Close() // it cannot fail
	err := b.upstream.Close()
	<-b.done
	return err
}

// Write takes the server's bytes a line at a time, as only a blank line ends an event.
func (r *eventRelay) Write(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for rest := p; len(rest) > 0; {
		end := bytes.IndexAny(rest, "\r\n") + 1
		complete := end > 0
		if !complete {
			end = len(rest)
		}
		piece := rest[:end]
		rest = rest[end:]
		restOfCRLF := r.afterCR && piece[0] == '\n'
		blank := complete && len(piece) == 1 && !r.midLine && !restOfCRLF
		r.afterCR = piece[len(piece)-1] == '\r'
		r.midLine = !complete
		r.raw = append(r.raw, piece...)
		_, _ = r.events.Write(piece) // it cannot fail

		// Between events, a comment or the rest of a line end has nothing to wait for.
		idle := complete && (r.raw[0] == ':' || len(r.raw) == 1) && !r.oversized
		r.oversized = (r.oversized || len(r.raw) > 2*r.events.Max) && !blank
		if blank || idle {
			r.raw = append(r.raw, r.inserts...)
			r.inserts = nil
		} else if !r.oversized {
			continue
		}
		_, err := r.out.Write(r.raw)
		r.raw = r.raw[:0]
		if err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (r *eventRelay) onEvent(event wire.Event) {
	x := r.x
	if event.Type == "endpoint" && r.mayStartSession {
		to, err := r.base.Parse(event.Data)
		if err != nil {
			to = r.base
		}
		address := localAddress(to)
		if address != event.Data {
			r.raw = []byte("event: endpoint\ndata: " + address + "\n\n")
		}
		r.startSession(to)
	}
	x.received(wire.Frame{Channel: wire.HTTPEvent, Body: event.Data, Truncated: event.Truncated}, event)
	if event.Type != "" || event.Truncated || r.oversized || !x.policed.hidesTools() {
		return
	}
	shown := x.policed.withoutHiddenTools(x.file, event.Data)
	if shown == event.Data {
		return
	}
	r.raw = []byte(wire.EventText(wire.JSON(shown)))
	if event.ID != "" {
		r.raw = append([]byte("id: "+event.ID+"\n"), r.raw...)
	}
}

func (r *eventRelay) startSession(endpoint *url.URL) {
	x := r.x
	if !x.inSession {
		x.joinSession("stream " + x.conn)
		x.policed = x.conversation.policed
		x.endsSession = true
		x.conversation.events = r
	}
	local, err := url.Parse(localAddress(endpoint))
	if err == nil {
		x.handler.conversations.alias(x.conversation, endpointKey(local))
	}
}

// insert sends the client a message of the proxy's own.
func (r *eventRelay) insert(message wire.JSON) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.inserts = append(r.inserts, wire.EventText(message)...)
	if !r.oversized {
		_, _ = r.out.Write(r.inserts) // a closed stream has nobody to tell
		r.inserts = nil
	}
}
