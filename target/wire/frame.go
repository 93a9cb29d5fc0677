// Package wire holds what crosses between an MCP client and server: frames,
// the JSON-RPC messages inside them, and the readers that cut streams into
// frames. JSON stays text throughout, so unknown fields and the digits of
// numbers survive.
package wire

import (
	"net/http"
	"strings"
	"time"
)

// DefaultMaxFrameBytes is the largest frame read whole, unless a flag says otherwise.
const DefaultMaxFrameBytes = 64 << 20

// Direction says which way a frame went, from the client's side.
type Direction string

// The directions.
const (
	Sent     Direction = "sent"
	Received Direction = "received"
)

// Channel says what carried a frame.
type Channel string

// The channels.
const (
	Stdio        Channel = "stdio"
	Stderr       Channel = "stdio-stderr"
	HTTPRequest  Channel = "http-request"
	HTTPResponse Channel = "http-response"
	HTTPEvent    Channel = "http-sse"
)

// OriginProxy marks an answer that the proxy made in the server's place.
const OriginProxy = "proxy"

// OriginProbe marks the frames of a check's probes, in both directions. Some
// are wrong on purpose, so none is part of a call or a replay.
const OriginProbe = "probe"

// Frame is one line, HTTP body or SSE event, well formed or not.
type Frame struct {
	Seq       int64 // from 1; given by the log
	Time      time.Time
	Direction Direction
	Channel   Channel
	Body      string
	Conn      string // the scope of request ids
	Client    string // who is calling, where a log has several
	Origin    string
	HTTP      *HTTP
	Truncated bool // Body is only the start of a frame over the size limit
	Lossy     bool // Body was not UTF-8
	// Rejected says why the receiver refused this response, where another tool's capture tells.
	Rejected string

	parsed *parsedBody // set by Parsed
}

// parsedBody is the messages of a frame, for as long as its body stays the same.
type parsedBody struct {
	body     string
	messages []Message
}

// HTTP describes the request or response that carried a frame.
type HTTP struct {
	Method  string            `json:"method,omitempty"`
	URL     string            `json:"url,omitempty"`
	Status  int               `json:"status,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	// Exchange is shared by a request and every frame of its response, which
	// ties a status or a notification to its call when several are in flight.
	Exchange int64 `json:"exchange,omitempty"`
	// Event is the SSE event's type, when that is not "message".
	Event string `json:"event,omitempty"`
	// EventID is the id that the SSE event itself gave, if any.
	EventID string `json:"event_id,omitempty"`
	// Error says why an exchange broke off: on a sent frame the client hung up,
	// on a received one the server did or was never reached.
	Error string `json:"error,omitempty"`
}

// HeaderValue returns the value of a header in a frame's headers, whatever the case of its name.
func HeaderValue(headers map[string]string, name string) string {
	for key, value := range headers {
		if strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}

// FlattenHeaders joins each header's values, as frames hold them.
func FlattenHeaders(header http.Header) map[string]string {
	flat := make(map[string]string, len(header))
	for name, values := range header {
		flat[name] = strings.Join(values, ", ")
	}
	return flat
}

// Failed reports whether the frame tells of an HTTP error status, a denial or a broken exchange.
func (f Frame) Failed() bool {
	return f.HTTP != nil && (f.HTTP.Status >= 400 || f.HTTP.Error != "" || f.Denied())
}

// Parsed returns the frame with its messages read, so that Messages costs
// nothing. Callers then share one slice, and must not change it.
func (f Frame) Parsed() Frame {
	f.parsed = &parsedBody{f.Body, f.Messages()}
	return f
}

// Messages returns the JSON-RPC messages in the frame. Frames that are not
// meant to hold any (stderr, an empty HTTP body, an error page, the word
// "Accepted" that the official SDKs send with a 202) give none.
func (f Frame) Messages() []Message {
	switch {
	case f.parsed != nil && f.parsed.body == f.Body:
		return f.parsed.messages
	case f.Channel == Stderr, f.Channel != Stdio && f.Body == "", f.HTTP != nil && f.HTTP.Event != "":
		return nil
	case f.Truncated:
		message := salvage(f.Body, "cut off at the frame size limit")
		if f.Direction == Sent {
			message.outline(JSON(f.Body))
		}
		return []Message{message}
	}
	body, marked := strings.CutPrefix(f.Body, "\uFEFF")
	messages := Parse(body)
	if marked && messages[0].Problem == "" {
		messages[0].Problem = "it starts with a byte-order mark"
	}
	if f.HTTP != nil && (f.HTTP.Status >= 300 || f.HTTP.Status == http.StatusAccepted) && messages[0].Kind == Malformed {
		return nil
	}
	if f.Channel == Stdio && strings.HasSuffix(f.Body, "\r") && messages[0].Problem == "" {
		messages[0].Problem = "the line ends in CRLF, not LF"
	}
	return messages
}
