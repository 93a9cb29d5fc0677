package wire

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// Kind is what a JSON-RPC message is.
type Kind uint8

// The kinds of message.
const (
	Malformed Kind = iota
	Request
	Notification
	Response
)

func (k Kind) String() string {
	return [...]string{"malformed", "request", "notification", "response"}[k]
}

// Message is a look into one JSON-RPC message. Its fields are slices of the frame.
type Message struct {
	Kind   Kind
	Raw    JSON
	ID     JSON // on a Malformed message, the id of the request that it seems to answer
	Method string
	Params JSON
	Result JSON
	Error  JSON
	// Problem says how the message breaks JSON-RPC. One that can be understood
	// all the same keeps its Kind.
	Problem string
}

// MaxBatch is how many messages a batch may hold. Each costs some hundreds of
// bytes to keep, however short it is.
const MaxBatch = 10_000

// BatchTooLarge is the Problem of the one message that a batch over MaxBatch reads as.
const BatchTooLarge = "a batch of more than 10,000 messages"

// Parse returns the messages in a frame's body: one, or each of a batch.
// Whatever is not JSON-RPC comes back as a Malformed message.
func Parse(body string) []Message {
	trimmed := strings.TrimLeft(body, " \t\r\n")
	if trimmed == "" {
		return []Message{{Problem: "a blank line"}}
	}
	if trimmed[0] != '[' {
		return []Message{parseOne(trimmed)}
	}
	var batch []Message
	_, err := Scan(trimmed, func(_ string, item JSON) {
		if len(batch) <= MaxBatch {
			batch = append(batch, parseOne(string(item)))
		}
	})
	switch {
	case err != nil:
		return []Message{{Problem: err.Error()}}
	case len(batch) == 0:
		return []Message{{Problem: "an empty batch"}}
	case len(batch) > MaxBatch:
		return []Message{{Problem: BatchTooLarge}}
	}
	return batch
}

func parseOne(text string) Message {
	if text[0] != '{' {
		return Message{Problem: "not a JSON-RPC message"}
	}
	var m Message
	var version, method JSON
	var err error
	m.Raw, err = Scan(text, func(key string, value JSON) {
		switch key {
		case "jsonrpc":
			version = value
		case "id":
			m.ID = value
		case "method":
			method = value
		case "params":
			m.Params = value
		case "result":
			m.Result = value
		case "error":
			m.Error = value
		}
	})
	if err != nil {
		return salvage(text, err.Error())
	}
	m.Method = method.Str()
	switch {
	case m.Method != "" && m.ID == "":
		m.Kind = Notification
	case m.Method != "":
		m.Kind = Request
	case method == "" && (m.ID != "" || version != "") && (m.Result != "" || m.Error.Present()):
		m.Kind = Response
	case version == "" || method != "":
		return Message{Raw: m.Raw, Problem: "not a JSON-RPC message"}
	default:
		return Message{Raw: m.Raw, ID: m.ID, Problem: `it has no "method", "result" or "error"`}
	}
	m.Problem = m.violation(version)
	if !m.Error.Present() {
		m.Error = ""
	}
	return m
}

func (m Message) violation(version JSON) string {
	switch {
	case version != `"2.0"`:
		return `"jsonrpc" is not "2.0"`
	case m.Kind == Request && !m.ID.IsString() && !m.ID.IsNumber():
		return "a request's id must be a string or a number"
	case m.Kind != Response:
		return ""
	case m.Result != "" && m.Error != "":
		return `it has both "result" and "error"`
	case m.Error != "" && (!m.Error.Get("code").IsNumber() || !m.Error.Get("message").IsString()):
		return `its error lacks a "code" or a "message"`
	}
	return ""
}

var trailingID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"id"\s*:\s*(\d+|"[^"\\]*")\s*(,\s*"jsonrpc"\s*:\s*"2.0"\s*)?}\s*$`)
})

// salvage finds the id of a broken response, before the break or at the very
// end, so that its caller hears of it at once and does not wait for a timeout.
func salvage(text, problem string) Message {
	m := Message{Problem: problem}
	if !strings.Contains(text, `"jsonrpc"`) || JSON(text).Get("method") != "" {
		return m
	}
	m.ID = JSON(text).Get("id")
	if m.ID == "" {
		found := trailingID().FindStringSubmatch(text[max(0, len(text)-200):])
		if found != nil {
			m.ID = JSON(found[1])
		}
	}
	return m
}

// outline takes from the start of a request what it asks for, so that a call
// too large to keep is still known to have been made. It stays Malformed.
func (m *Message) outline(start JSON) {
	m.Method = start.Get("method").Str()
	if m.Method == "" {
		return
	}
	// Get passes over a member that the cut runs through, as it does through params.
	_, rest, _ := strings.Cut(string(start), `"params"`)
	params := JSON(strings.TrimLeft(rest, ": \t\r\n"))
	m.ID = start.Get("id")
	m.Params = EmptyObject.With("name", params.Get("name")).With("uri", params.Get("uri"))
	m.Raw = NewRequest(m.ID, m.Method, m.Params)
}

// IDKey gives ids that mean the same one spelling. 1 and "1" stay apart.
func IDKey(id JSON) string {
	switch {
	case id.IsNumber():
		return canonicalNumber(string(id))
	case id.IsString() && strings.Contains(string(id), `\`):
		return `"` + id.Str() + `"`
	}
	return string(id)
}

// Subject returns what a request is about: the tool, prompt, resource or task.
func Subject(method string, params JSON) string {
	switch method {
	case "tools/call", "prompts/get":
		return params.Get("name").Str()
	case "resources/read", "resources/subscribe", "resources/unsubscribe", "notifications/resources/updated":
		return params.Get("uri").Str()
	case "tasks/get", "tasks/result", "tasks/update", "tasks/cancel":
		return params.Get("taskId").Str()
	}
	return ""
}

const envelope JSON = `{"jsonrpc":"2.0"}`

// NewRequest builds a request, or a notification if id is absent.
func NewRequest(id JSON, method string, params JSON) JSON {
	return envelope.With("id", id).With("method", Quote(method)).With("params", params)
}

// NewResult builds a successful response.
func NewResult(id, result JSON) JSON { return envelope.With("id", id).With("result", result) }

// NewError builds an error response.
func NewError(id JSON, failure *RPCError) JSON {
	return envelope.With("id", id).With("error", Marshal(failure))
}

// Error codes of JSON-RPC and MCP.
const (
	CodeParseError         = -32700
	CodeInvalidRequest     = -32600
	CodeMethodNotFound     = -32601
	CodeInvalidParams      = -32602
	CodeInternalError      = -32603
	CodeHeaderMismatch     = -32020
	CodeMissingCapability  = -32021
	CodeUnsupportedVersion = -32022
)

// RPCError is the error member of a response.
type RPCError struct {
	Code    int64  `json:"code"`
	Message string `json:"message"`
	Data    JSON   `json:"data,omitempty"`
}

// ParseError reads an error member, however loosely the server wrote it.
func ParseError(member JSON) *RPCError {
	if !member.IsObject() {
		return &RPCError{Message: member.Text()}
	}
	return &RPCError{Code: member.Get("code").Int(), Message: member.Get("message").Text(), Data: member.Get("data")}
}

func (e *RPCError) Error() string { return fmt.Sprintf("%s (JSON-RPC error %d)", e.Message, e.Code) }

// Modern reports whether only a server of the stateless era gives this error.
func (e *RPCError) Modern() bool {
	return e.Code <= CodeHeaderMismatch && e.Code >= CodeUnsupportedVersion
}

// RPCCode returns the code of the JSON-RPC error that err wraps, or 0 if it wraps none.
func RPCCode(err error) int64 {
	if failure, ok := errors.AsType[*RPCError](err); ok {
		return failure.Code
	}
	return 0
}
