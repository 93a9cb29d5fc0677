package proxy

import (
	"math"
	"net/http"

	"mcpg/target/remote"
	"mcpg/target/wire"
)

// respond arranges for a response to be recorded as it is forwarded.
func (x *exchange) respond(response *http.Response) error {
	status := response.StatusCode
	header := response.Header
	succeeded := status/100 == 2
	x.head = &wire.HTTP{Status: status, Headers: wire.FlattenHeaders(header), Exchange: x.number}
	to, err := response.Location()
	if err == nil && remote.SameOrigin(to, x.handler.upstream.URL) {
		header.Set("Location", localAddress(to)) // or the client would follow it around the proxy
	}
	stream := succeeded && remote.IsEventStream(header)
	opensEventServer := stream && x.request.Method == http.MethodGet && !x.inSession && x.request.Header.Get("Last-Event-Id") == ""
	id := header.Get(remote.SessionHeader)
	switch {
	case x.inSession:
		gone := status == http.StatusNotFound || x.request.Method == http.MethodDelete && succeeded
		x.endsSession = gone && x.request.Header.Get(remote.SessionHeader) != ""
	case id != "" && succeeded && !opensEventServer && (x.file == nil || x.handler.conversations.single != nil):
		x.joinSession(sessionKey(id))
	}
	switch {
	case status == http.StatusSwitchingProtocols:
		x.recordHead()
	case opensEventServer:
		return x.relayEvents(response, true)
	case stream:
		if x.request.Method == http.MethodGet {
			x.recordHead()
		}
		if x.mayListTools() {
			return x.relayEvents(response, false)
		}
		x.tapEvents(response)
	default:
		x.tapBody(response)
		if x.mayListTools() || x.request.Method == http.MethodPost && x.handler.proxy.roster.isWatched() {
			x.holdBackBody(response)
		}
	}
	return nil
}

func (x *exchange) tapEvents(response *http.Response) {
	events := &wire.EventSplitter{Max: x.handler.proxy.options.MaxFrameBytes, Emit: func(event wire.Event) {
		x.received(wire.Frame{Channel: wire.HTTPEvent, Body: event.Data, Truncated: event.Truncated}, event)
	}}
	tap(response, events, math.MaxInt64, func(_, _ error) { x.streamEnded() })
}

func (x *exchange) streamEnded() {
	x.recordHead()
	if !x.answered && x.request.Method != http.MethodGet {
		x.brokeOff("the server closed the stream before answering")
	}
}

func (x *exchange) tapBody(response *http.Response) {
	body := &wire.BodyCollector{Max: x.handler.proxy.options.MaxFrameBytes}
	ended := func(broken, undecoded error) {
		if broken != nil {
			x.brokeOff("the server broke off its answer: " + broken.Error())
			return
		}
		text, truncated := body.Body()
		x.received(wire.Frame{Channel: wire.HTTPResponse, Body: text, Truncated: truncated || undecoded != nil && x.request.Method != http.MethodHead}, wire.Event{})
	}
	// An empty response is complete, for the client, with its head.
	if response.ContentLength == 0 {
		ended(nil, nil)
		return
	}
	tap(response, body, int64(body.Max)+1, ended)
}
