package remote

import (
	"context"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"

	"mcpg/target/wire"
)

// exchange is one HTTP request and its response. Everything that crosses in it
// is put on the target's queue.
type exchange struct {
	target   *Target
	ctx      context.Context
	number   int64
	response *http.Response
	headSent bool
}

// startOnce sends a request as it is, and waits for the head of its response.
func (t *Target) startOnce(ctx context.Context, method string, to *url.URL, header http.Header, body string) (*exchange, error) {
	request, err := http.NewRequestWithContext(ctx, method, to.String(), strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", t.userAgent)
	maps.Copy(request.Header, header)
	maps.Copy(request.Header, t.endpoint.Headers)
	applyProbeHeaders(ctx, request.Header)
	host := request.Header.Get("Host")
	if host != "" {
		request.Host = host
	}

	x := &exchange{target: t, ctx: ctx, number: exchangeNumbers.Add(1)}
	sent := wire.Frame{Direction: wire.Sent, Channel: wire.HTTPRequest, Body: body, HTTP: &wire.HTTP{
		Method: method, URL: to.String(), Headers: wire.FlattenHeaders(request.Header), Exchange: x.number,
	}}
	if err := t.queue.Put(sent); err != nil {
		return nil, err
	}
	x.response, err = t.client.Do(request)
	if err != nil {
		return nil, &explainedError{explanation: x.fail(Explain(to, err)), cause: err}
	}
	return x, nil
}

func (x *exchange) ok() bool { return x.response.StatusCode/100 == 2 }

// frame returns a received frame. The first of an exchange carries the response's head.
func (x *exchange) frame(channel wire.Channel, body string, truncated bool) wire.Frame {
	info := &wire.HTTP{Exchange: x.number}
	if !x.headSent && x.response != nil {
		info.Status = x.response.StatusCode
		info.Headers = wire.FlattenHeaders(x.response.Header)
		x.headSent = true
	}
	return wire.Frame{Direction: wire.Received, Channel: channel, Body: body, Truncated: truncated, HTTP: info}
}

// put drops the frame if the target has closed, which its caller learns from its context.
func (x *exchange) put(frame wire.Frame) { _ = x.target.queue.Put(frame) }

// putHead puts the response's head on the queue if no frame has carried it yet.
func (x *exchange) putHead() {
	if !x.headSent && x.response != nil {
		x.put(x.frame(wire.HTTPResponse, "", false))
	}
}

// fail notes on the wire that the exchange ended early, and returns why.
func (x *exchange) fail(reason string) error {
	x.putHead()
	if err := x.ctx.Err(); err != nil {
		x.put(wire.Frame{Direction: wire.Sent, Channel: wire.HTTPRequest, HTTP: &wire.HTTP{Exchange: x.number, Error: "closed by the client"}})
		return err
	}
	frame := x.frame(wire.HTTPResponse, "", false)
	frame.HTTP.Error = reason
	x.put(frame)
	return frame.Err()
}

// readBody reads a response that is not a stream, as one frame. The caller puts it.
func (x *exchange) readBody() (wire.Frame, error) {
	defer x.close()
	body := wire.BodyCollector{Max: x.target.maxFrameBytes}
	if _, err := io.Copy(&body, io.LimitReader(x.response.Body, int64(body.Max)+1)); err != nil {
		return wire.Frame{}, x.fail("the server broke off its answer: " + err.Error())
	}
	text, truncated := body.Body()
	return x.frame(wire.HTTPResponse, strings.TrimPrefix(text, "\uFEFF"), truncated), nil
}

// refusal reads a response with a status that its request cannot use, and explains it.
func (x *exchange) refusal() error {
	frame, err := x.readBody()
	if err != nil {
		return err
	}
	x.put(frame)
	return frame.Err()
}

// readEvents shows each event to done and puts it on the queue, until done
// returns true or the stream ends. It reports which. position is kept up to date.
func (x *exchange) readEvents(position *wire.EventSplitter, done func(wire.Frame) bool) (finished bool) {
	defer x.close()
	*position = wire.EventSplitter{Max: x.target.maxFrameBytes, LastID: position.LastID, Retry: position.Retry}
	position.Emit = func(event wire.Event) {
		frame := x.frame(wire.HTTPEvent, event.Data, event.Truncated)
		frame.HTTP.Event, frame.HTTP.EventID = event.Type, event.ID
		// done runs before the frame is put, since it records session state that the frame's reader relies on.
		if !finished {
			finished = done(frame)
		}
		x.put(frame)
	}
	chunk := make([]byte, 32<<10)
	for !finished {
		n, err := x.response.Body.Read(chunk)
		_, _ = position.Write(chunk[:n]) // it cannot fail
		if err != nil {
			break
		}
	}
	x.putHead()
	return finished
}

func (x *exchange) close() { _ = x.response.Body.Close() }
