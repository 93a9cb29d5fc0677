package calls

import (
	"strings"

	"mcpg/redact"
	"mcpg/target/wire"
)

// Digest is what pairing needs to know of a frame. Making one is the costly
// part of pairing and needs no table, so many frames can be digested at once.
type Digest struct {
	frame    wire.Frame
	messages []digested
}

type digested struct {
	kind    wire.Kind
	id      string // of the message, or of the request that a notification is about
	method  string
	subject string
	version string
	token   string // progress token
	task    string // id of the task that a result starts
	key     uint64
	state   uint64 // fingerprint of requestState
	outcome Outcome
	retry   bool
	masked  bool
	// settled is the outcome of a task whose result this response holds inline.
	settled Outcome
	// taskCancelled says that this response gives a task's status as cancelled.
	taskCancelled bool
}

// NewDigest reads a frame.
func NewDigest(frame wire.Frame) Digest {
	if frame.Origin == wire.OriginProbe {
		return Digest{}
	}
	digest := Digest{frame: frame}
	for _, message := range frame.Messages() {
		d := digested{kind: message.Kind, id: wire.IDKey(message.ID), method: message.Method}
		switch message.Kind {
		case wire.Request:
			d.readRequest(message.Params)
		case wire.Notification:
			d.readNotification(message.Params)
		case wire.Response:
			d.readResponse(message)
			if frame.Rejected != "" {
				d.outcome = ProtocolError
			}
		case wire.Malformed:
			d.outcome = ProtocolError
			if frame.Truncated && message.Method != "" {
				d.readCutRequest(message, frame.Body)
			}
		}
		digest.messages = append(digest.messages, d)
	}
	return digest
}

// incidental reports whether a parameter says how a request travels, not what it asks.
func incidental(key string, value wire.JSON) bool {
	switch key {
	case "_meta", "inputResponses", "requestState", "task":
		return true
	case "arguments":
		return !value.Present() || value.IsObject() && strings.TrimSpace(string(value[1:])) == "}"
	case "cursor":
		return !value.Present()
	}
	return false
}

// Essence returns params without what is incidental to the request.
func Essence(params wire.JSON) wire.JSON {
	if !params.Present() {
		return wire.EmptyObject
	}
	essence := params
	for key, value := range params.Members() {
		if incidental(key, value) {
			essence = essence.With(key, "")
		}
	}
	return essence
}

// KeyOf identifies what a request asks: its method and the Essence of its params.
func KeyOf(method string, params wire.JSON) uint64 {
	d := digested{method: method}
	d.readRequest(params)
	return d.key
}

func (d *digested) readRequest(params wire.JSON) {
	d.subject = wire.Subject(d.method, params)
	d.masked = redact.IsMasked(string(params))
	d.key = wire.FingerprintMember(d.method, 0)
	if params.IsArray() {
		d.key += params.Fingerprint()
	}
	for key, value := range params.Members() {
		switch key {
		case "_meta":
			d.token = wire.IDKey(value.Get("progressToken"))
			d.version = value.Get(wire.MetaVersion).Str()
		case "requestState":
			d.retry, d.state = true, value.Fingerprint()
		case "inputResponses":
			d.retry = true
		}
		if !incidental(key, value) {
			d.key += wire.FingerprintMember(key, value.Fingerprint())
		}
	}
}

// readCutRequest reads the start of a request. Only a step is worth keeping, and it equals no whole request.
func (d *digested) readCutRequest(message wire.Message, start string) {
	if !IsStepMethod(message.Method) {
		*d = digested{kind: wire.Notification}
		return
	}
	d.kind = wire.Request
	d.subject = wire.Subject(message.Method, message.Params)
	d.key = wire.Quote(start).Fingerprint()
}

func (d *digested) readNotification(params wire.JSON) {
	switch d.method {
	case "notifications/progress":
		d.token = wire.IDKey(params.Get("progressToken"))
	case "notifications/cancelled":
		d.id = wire.IDKey(params.Get("requestId"))
	default:
		d.id = wire.IDKey(params.Get("_meta", wire.MetaSubscriptionID))
		d.subject = wire.Subject(d.method, params)
	}
}

func (d *digested) readResponse(message wire.Message) {
	if message.Error != "" {
		d.outcome = ProtocolError
		return
	}
	d.outcome = OK
	var resultType string
	for key, value := range message.Result.Members() {
		switch key {
		case "isError":
			if value.Bool() {
				d.outcome = ToolError
			}
		case "resultType":
			resultType = value.Str()
		case "status":
			d.taskCancelled = value == `"cancelled"`
		case "protocolVersion":
			d.version = value.Str()
		case "requestState":
			d.state = value.Fingerprint()
		case "task":
			d.task = value.Get("taskId").Str()
		case "result":
			if value.Get("isError").Bool() {
				d.settled = ToolError
			} else if value.IsObject() {
				d.settled = OK
			}
		case "error":
			if value.Present() && d.settled == Unanswered {
				d.settled = ProtocolError
			}
		}
	}
	switch {
	case resultType == "input_required":
		d.outcome = InputRequired
	case resultType == "task" && d.settled != Unanswered:
		d.outcome = d.settled
	case resultType == "task":
		d.outcome, d.task = TaskStarted, message.Result.Get("taskId").Str()
	case d.task != "":
		d.outcome = TaskStarted
	}
}

// Settlement returns the result or error that a final call's response carries.
// A finished task holds its own inside the answer to tasks/get, or inside its handle.
func Settlement(final Call, response wire.Message) (result, failure wire.JSON) {
	polled := final.Method == "tasks/get" && final.Parent != 0 && response.Error == ""
	if polled || final.Outcome != TaskStarted && response.Result.Get("resultType") == `"task"` {
		result = response.Result.Get("result")
		if result.IsObject() {
			return result, ""
		}
		failure = response.Result.Get("error")
		if failure.Present() {
			return "", failure
		}
	}
	return response.Result, response.Error
}
