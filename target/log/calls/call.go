// Package calls pairs frames into calls. Live, proxied and recorded traffic all
// passes through it, and it keeps positions and small facts, never bodies.
package calls

import "time"

// ID numbers the calls of a table from 1, in request order. Zero is no call.
type ID int32

// Ref locates a message: its frame's position in the log, from 1, and its
// place in a batch. The zero Ref is no message.
type Ref struct {
	Frame int32
	Item  int32
}

// Outcome is how a call ended.
type Outcome uint8

// The outcomes. InputRequired and TaskStarted are interim: the call's Next has the rest.
const (
	Unanswered Outcome = iota
	OK
	ToolError
	ProtocolError
	TransportError
	Cancelled
	Blocked
	InputRequired
	TaskStarted
)

// OutcomeNames holds each outcome's public name, in the constants' order.
var OutcomeNames = []string{
	"unanswered", "ok", "tool_error", "protocol_error", "transport_error", "cancelled", "blocked",
	"input_required", "task",
}

func (o Outcome) String() string { return OutcomeNames[o] }

// Interim reports whether the answer only leads on to another request.
func (o Outcome) Interim() bool { return o == InputRequired || o == TaskStarted }

// Call is one request and what became of it.
type Call struct {
	Method  string
	Subject string // the tool, prompt, resource or task
	// Key is equal for requests that ask the same thing; see KeyOf.
	Key      uint64
	Request  Ref
	Response Ref // for a TransportError, the frame that tells of it
	// StartMicros and EndMicros are Unix times; EndMicros is 0 while the call is open.
	StartMicros, EndMicros int64
	// Parent is the call that this one serves: the first try of a retry, the
	// call that started a polled task, or the call during which the server asked.
	Parent ID
	// Next is the retry after input_required or a refusal, or the request that fetched a task's result.
	Next       ID
	Outcome    Outcome
	FromServer bool
	Resent     bool // it is the retry of a request that was refused before it ran
	Masked     bool // the request holds a redaction marker
}

// IsStep reports whether the call is the first try of a tool call, resource read or prompt get.
func (c Call) IsStep() bool { return !c.FromServer && c.Parent == 0 && IsStepMethod(c.Method) }

// IsStepMethod reports whether a method does an agent's work, as against finding out what is on offer.
func IsStepMethod(method string) bool {
	return method == "tools/call" || method == "resources/read" || method == "prompts/get"
}

// Duration is the time on the wire from request to response, or 0 while there is none.
func (c Call) Duration() time.Duration {
	return time.Duration(max(0, c.EndMicros-c.StartMicros)) * time.Microsecond
}
