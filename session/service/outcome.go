package service

import (
	"errors"
	"slices"

	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/target/base/fault"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

// Status says in one word how a call ended, or that it has not.
type Status string

// The statuses that Invoke gives.
const (
	StatusOK             Status = "ok"
	StatusToolError      Status = "tool_error"      // the result has isError set
	StatusProtocolError  Status = "protocol_error"  // a JSON-RPC error, or an answer that breaks the protocol
	StatusTransportError Status = "transport_error" // the server was lost, HTTP failed, or the answer was too large
	StatusAuthRequired   Status = "auth_required"
	StatusTimeout        Status = "timeout"
	StatusCancelled      Status = "cancelled"
	StatusNotRecorded    Status = "not_recorded"
	StatusNotSent        Status = "not_sent" // the request could not be built
)

// The statuses that only a call of the history has. With the last three, the log holds no final answer.
const (
	StatusRunning       Status = "running"
	StatusBlocked       Status = "blocked" // by a proxy's policy
	StatusUnanswered    Status = "unanswered"
	StatusInputRequired Status = "input_required"
	StatusTask          Status = "task"
)

// Outcome is all that is known of a tool call, resource read or prompt get. Faces only render it.
type Outcome struct {
	Op      string `json:"op"`
	Subject string `json:"subject"` // the tool, prompt or URI
	Status  Status `json:"status"`
	// Template is set by Recall for a URI that fits a listed template. Arguments then holds its variables.
	Template string `json:"template,omitempty"`
	// Run is the id that Await and Cancel take, while Status is running.
	Run    string `json:"run,omitempty"`
	TimeMs int64  `json:"ts_ms"`
	// DurationMs runs from the request to its final answer. It is absent if nothing was sent, or the call has not ended.
	DurationMs *float64 `json:"duration_ms,omitempty"`

	// Warnings say how the arguments depart from the schema. They were sent all the same.
	Warnings []schema.Problem `json:"warnings,omitempty"`
	// Doubt says that the server answered for a name that it does not list. After a refusal, Error says so.
	Doubt string `json:"doubt,omitempty"`
	// Caveats say why the server might have given another result than its replay did.
	Caveats []replay.Caveat `json:"caveats,omitempty"`

	Error     *Failure  `json:"error,omitempty"`
	ErrorData wire.JSON `json:"error_data,omitempty"` // of a JSON-RPC error
	// Stderr is the end of what a stdio server wrote there between the previous call and this one's failure, redacted.
	Stderr string `json:"stderr,omitempty"`
	// Nearest is the arguments of a similar call that the recording does have an answer to.
	Nearest wire.JSON `json:"nearest,omitempty"`

	// Checked says that the result was checked against the tool's outputSchema, and Problems how it breaks it.
	Checked  bool             `json:"checked,omitempty"`
	Problems []schema.Problem `json:"problems,omitempty"`

	Arguments wire.JSON `json:"arguments,omitempty"`
	Result    wire.JSON `json:"result,omitempty"`
	Bytes     int       `json:"bytes"` // of Result

	// Saved is set by a caller that has saved the result's attachments, to their paths.
	Saved []string `json:"-"`

	err error // Error with its chain of causes, which JSON does not carry
}

// Err returns Error as a Go error, or nil. A tool error is a result, so it gives nil.
func (o Outcome) Err() error {
	if o.err != nil || o.Error == nil {
		return o.err
	}
	return fault.New(o.Error.Code, "%s", o.Error.Message)
}

// Answer is what a verb prints with --json, and the API answers, when Err is nil.
// It leaves out the times, so that a replay prints what the live call did.
func (o Outcome) Answer() wire.JSON {
	answer := wire.EmptyObject
	if len(o.Warnings) > 0 {
		answer = answer.With("warnings", wire.Marshal(o.Warnings))
	}
	if o.Doubt != "" {
		answer = answer.With("doubt", wire.Quote(o.Doubt))
	}
	masked := maskCaveats(o.Caveats)
	if len(masked) > 0 {
		answer = answer.With("caveats", wire.Marshal(masked))
	}
	if len(o.Problems) > 0 {
		answer = answer.With("problems", wire.Marshal(o.Problems))
	}
	if o.Saved != nil {
		answer = answer.With("saved", wire.Marshal(o.Saved))
	}
	return answer.With("result", o.Result)
}

// maskCaveats returns the caveats that put in doubt whether the recorded call was this one at all.
func maskCaveats(caveats []replay.Caveat) []replay.Caveat {
	return slices.DeleteFunc(slices.Clone(caveats), func(c replay.Caveat) bool { return c.Kind != replay.MatchedThroughMask })
}

func (o *Outcome) setError(err error) {
	o.err = err
	o.Error = FailureOf(err)
	o.Status = statusOf(o.Error.Code)
	if refusal, ok := errors.AsType[*wire.RPCError](err); ok {
		o.ErrorData = refusal.Data
	}
	o.Nearest = NearestArguments(err)
}

// NearestArguments returns the arguments of the most similar recorded call, if err is a replay's miss that has one.
func NearestArguments(err error) wire.JSON {
	if miss, ok := errors.AsType[*replay.Miss](err); ok {
		return miss.Nearest.Get("arguments")
	}
	return ""
}

func statusOf(code fault.Code) Status {
	switch code {
	case fault.JSONRPC, fault.Protocol:
		return StatusProtocolError
	case fault.AuthRequired:
		return StatusAuthRequired
	case fault.Timeout:
		return StatusTimeout
	case fault.Cancelled:
		return StatusCancelled
	case fault.NotRecorded:
		return StatusNotRecorded
	case fault.Usage:
		return StatusNotSent
	default:
		return StatusTransportError
	}
}

// checkResult checks a tool's successful result against the outputSchema, if the tool declares one.
func (o *Outcome) checkResult(tool wire.JSON) {
	o.Checked = o.Op == OpCallTool && o.Status == StatusOK && tool.Get("outputSchema").IsObject()
	if o.Checked {
		o.Problems = session.OutputProblems(tool, o.Result)
	}
}
