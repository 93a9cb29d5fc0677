package recording

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mcpg/target/wire"
)

const (
	// A handshake or a request for a list is shorter than this, so longer frames are not searched.
	longestContextRequest = 32 << 10
	// Past these limits, the oldest handshakes and lists are forgotten.
	mostContextExchanges = 256
	mostContextBytes     = 16 << 20
)

// sessionContext keeps the redacted frames that a file must repeat to be usable
// when the one before it is lost: handshakes, tool lists, and pinned requests.
type sessionContext struct {
	exchanges []*contextExchange // oldest first
	waiting   int                // how many of them lack their response
	bytes     int
	pinned    map[int64]keptFrame // by seq
}

type keptFrame struct {
	frame wire.Frame
	notes []wire.JSON
}

// contextExchange is a request with its response, or a notification.
type contextExchange struct {
	method, cursor    string
	awaitedID         string // set until the response has come
	request, response wire.Frame
}

// observe keeps a frame if a later file would need it.
func (c *sessionContext) observe(frame *wire.Frame) {
	mayAnswer := c.waiting > 0 && frame.Direction == wire.Received
	if !mayAnswer && !mayStartContext(frame.Body) {
		return
	}
	messages := frame.Messages()
	if len(messages) != 1 {
		return
	}
	message := messages[0]
	switch message.Method {
	case "initialize", "notifications/initialized", "server/discover", "tools/list", "notifications/tools/list_changed":
		c.addRequest(frame, message)
	case "":
		if mayAnswer {
			c.addResponse(frame, wire.IDKey(message.ID))
		}
	}
	for len(c.exchanges) > mostContextExchanges || c.bytes > mostContextBytes {
		c.forget(func(e *contextExchange) bool { return e == c.exchanges[0] })
	}
}

// mayStartContext spares most frames from being parsed.
func mayStartContext(body string) bool {
	if len(body) > longestContextRequest {
		return false
	}
	return strings.Contains(body, "/list") || strings.Contains(body, "/discover") || strings.Contains(body, "initialize")
}

func (c *sessionContext) addRequest(frame *wire.Frame, message wire.Message) {
	added := &contextExchange{method: message.Method, cursor: message.Params.Get("cursor").Str(), request: *frame}
	c.forget(func(e *contextExchange) bool {
		return e.method == added.method && e.cursor == added.cursor && e.request.Conn == frame.Conn
	})
	if message.Kind == wire.Request && frame.Direction == wire.Sent {
		added.awaitedID = wire.IDKey(message.ID)
		c.waiting++
	}
	c.exchanges = append(c.exchanges, added)
	c.bytes += len(frame.Body)
}

func (c *sessionContext) addResponse(frame *wire.Frame, id string) {
	for _, e := range slices.Backward(c.exchanges) {
		if e.awaitedID != "" && e.awaitedID == id && e.request.Conn == frame.Conn {
			e.awaitedID = ""
			e.response = *frame
			c.waiting--
			c.bytes += len(frame.Body)
			if e.method == "initialize" {
				// An older server may never answer server/discover, and every later frame would be parsed in vain.
				c.forget(func(e *contextExchange) bool { return e.method == "server/discover" && e.awaitedID != "" })
			}
			return
		}
	}
}

func (c *sessionContext) forget(unwanted func(*contextExchange) bool) {
	var kept []*contextExchange
	for _, e := range c.exchanges {
		if !unwanted(e) {
			kept = append(kept, e)
			continue
		}
		c.bytes -= len(e.request.Body) + len(e.response.Body)
		if e.awaitedID != "" {
			c.waiting--
		}
	}
	c.exchanges = kept
}

// inOrder returns the kept frames by their seq.
func (c *sessionContext) inOrder() []keptFrame {
	kept := slices.Collect(maps.Values(c.pinned))
	for _, e := range c.exchanges {
		kept = append(kept, keptFrame{frame: e.request})
		if e.response.Seq != 0 {
			kept = append(kept, keptFrame{frame: e.response})
		}
	}
	slices.SortFunc(kept, func(a, b keptFrame) int { return cmp.Compare(a.frame.Seq, b.frame.Seq) })
	return kept
}
