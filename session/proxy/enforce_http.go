package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"

	"mcpg/session/proxy/policy"
	"mcpg/target/remote"
	"mcpg/target/wire"
)

// unreadable reports why a request might mean one thing here and another to the server.
func (x *exchange) unreadable() error {
	header := x.request.Header
	if x.undecodable != nil {
		return x.undecodable
	}
	if header.Get("Upgrade") != "" && !strings.EqualFold(header.Get("Upgrade"), "h2c") {
		return errors.New("it asks to switch to a protocol that the proxy cannot read")
	}
	// A client may offer HTTP/2 in passing; the server must not take it up behind the proxy's back.
	header.Del("Upgrade")
	for _, contentType := range header.Values("Content-Type") {
		_, params, err := mime.ParseMediaType(contentType)
		if err != nil || !strings.EqualFold(cmp.Or(params["charset"], "utf-8"), "utf-8") {
			return fmt.Errorf("its Content-Type, %s, is not plainly UTF-8", contentType)
		}
	}
	if err := headerMismatch(header, x.sent.Messages()); err != nil {
		return err
	}
	return policy.Readable(x.sent)
}

// headerMismatch reports a header that repeats a part of the body, and differs from it.
func headerMismatch(header http.Header, messages []wire.Message) error {
	for _, message := range messages {
		for name, body := range map[string]string{"Mcp-Method": message.Method, "Mcp-Name": wire.Subject(message.Method, message.Params)} {
			for _, value := range header.Values(name) {
				if body != "" && remote.DecodeValue(value) != body {
					return fmt.Errorf("its %s header says %q, and its body %q", name, value, body)
				}
			}
		}
	}
	return nil
}

// enforce forwards a request only if the policy lets it through.
func (x *exchange) enforce(w http.ResponseWriter) {
	// A handshake that still waits for its file has been found readable, and holds no call.
	if x.file == nil {
		x.forward(w)
		return
	}
	v := x.policed.screen(x.file, x.sent, x.unreadable())
	events := x.conversation.events
	if events != nil && (v.refused || v.held != nil) {
		x.enforceOnStream(w, v, events)
		return
	}
	if v.held != nil {
		if v.held.wantsProgress() && strings.Contains(x.request.Header.Get("Accept"), "text/event-stream") {
			x.holdWithProgress(w, v.held)
			return
		}
		v = v.held.wait(x.request.Context(), nil)
	}
	switch {
	case !v.refused:
		x.forward(w)
	case v.answer == "":
		x.reply(w, http.StatusAccepted, "")
	case v.answer.Get("error") != "":
		x.reply(w, http.StatusBadRequest, v.answer)
	default:
		x.reply(w, http.StatusOK, v.answer)
	}
}

// reply answers in the server's place.
func (x *exchange) reply(w http.ResponseWriter, status int, answer wire.JSON) {
	if answer != "" {
		w.Header().Set("Content-Type", "application/json")
	}
	x.head = &wire.HTTP{Status: status, Headers: wire.FlattenHeaders(w.Header()), Exchange: x.number}
	x.received(wire.Frame{Channel: wire.HTTPResponse, Body: string(answer), Origin: wire.OriginProxy}, wire.Event{})
	w.WriteHeader(status)
	_, _ = io.WriteString(w, string(answer)) // a client that has gone needs no answer
}

func (x *exchange) recordOwnEvent(message wire.JSON) {
	x.received(wire.Frame{Channel: wire.HTTPEvent, Body: string(message), Origin: wire.OriginProxy}, wire.Event{})
}

// enforceOnStream stops or holds a message of an HTTP+SSE session, whose answers
// travel on the session's stream. A held call is accepted at once, as such a
// client may send nothing more until it is.
func (x *exchange) enforceOnStream(w http.ResponseWriter, v verdict, events *eventRelay) {
	tell := func(message wire.JSON) {
		x.recordOwnEvent(message)
		events.insert(message)
	}
	w.Header().Set("Content-Length", "0")
	x.reply(w, http.StatusAccepted, "")
	if v.held == nil {
		if v.answer != "" {
			tell(v.answer)
		}
		return
	}
	// The call lasts as long as the stream. Its context is a bare one, as ReverseProxy panics to abort under a server's.
	ctx, cancel := context.WithCancel(context.Background())
	stop := context.AfterFunc(events.x.request.Context(), cancel)
	x.request = x.request.Clone(ctx)
	x.afterResponse = func() {
		defer cancel()
		defer stop()
		v = v.held.wait(x.request.Context(), tell)
		if !v.refused {
			x.forward(&eventConverter{header: http.Header{}, out: io.Discard})
		} else if v.answer != "" {
			tell(v.answer)
		}
	}
}

// holdWithProgress starts the response as a stream, to carry progress while the
// call is held. The server's answer then goes on in that stream.
func (x *exchange) holdWithProgress(w http.ResponseWriter, held *heldCall) {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	x.head = &wire.HTTP{Status: http.StatusOK, Headers: wire.FlattenHeaders(w.Header()), Exchange: x.number}
	stream := remote.Flushing(w)
	tell := func(message wire.JSON) {
		x.recordOwnEvent(message)
		_, _ = io.WriteString(stream, wire.EventText(message)) // if the client has gone, its context ends the hold
	}
	v := held.wait(x.request.Context(), tell)
	if v.refused {
		if v.answer != "" {
			tell(v.answer)
		}
		return
	}
	x.request.Header.Del("Accept-Encoding")
	converter := &eventConverter{header: http.Header{}, out: stream}
	x.forward(converter)
	if !remote.IsEventStream(converter.header) {
		_, _ = io.WriteString(stream, wire.EventText(converter.answer(held.request.ID))) // as above
	}
}

// eventConverter takes a server's response for a client whose own response is already a stream.
type eventConverter struct {
	header http.Header
	out    io.Writer
	status int
	body   strings.Builder
}

func (c *eventConverter) Header() http.Header    { return c.header }
func (c *eventConverter) WriteHeader(status int) { c.status = status }
func (c *eventConverter) Flush()                 {}

func (c *eventConverter) Write(p []byte) (int, error) {
	if remote.IsEventStream(c.header) {
		return c.out.Write(p)
	}
	return c.body.Write(p)
}

// answer returns a response that was no stream as one message.
func (c *eventConverter) answer(id wire.JSON) wire.JSON {
	message := wire.Parse(c.body.String())[0]
	if message.Kind == wire.Response && message.ID.Present() {
		return message.Raw
	}
	failure := &wire.StatusError{Status: c.status, Body: c.body.String()}
	return wire.NewError(id, &wire.RPCError{Code: wire.CodeInternalError, Message: "the server answered " + failure.Error()})
}
