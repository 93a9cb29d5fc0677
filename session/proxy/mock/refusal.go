package mock

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"mcpg/target/replay"
	"mcpg/target/wire"
)

// A refusal is an error that the mock gives in place of a recorded answer.
type refusal struct {
	wire.RPCError
	status int // over HTTP; 0 for 200
	// asToolError gives it as a result with isError, which a model can read.
	asToolError bool
}

// refuse returns the refusal of a message that is wrong in itself.
func refuse(code int64, format string, args ...any) *refusal {
	return &refusal{RPCError: wire.RPCError{Code: code, Message: fmt.Sprintf(format, args...)}, status: http.StatusBadRequest}
}

func (r *refusal) withStatus(status int) *refusal {
	r.status = status
	return r
}

func (r *refusal) output(id wire.JSON) output {
	return output{replies: []replay.Reply{{Message: wire.NewError(id, &r.RPCError)}}, status: r.status}
}

// refuseMessage reports a refusal, and answers with it where the transport has a way to.
func (c *client) refuseMessage(in input, refused *refusal) output {
	name := strings.TrimSpace(in.Method + " " + wire.Subject(in.Method, in.Params))
	if in.Kind == wire.Response {
		name = "a response"
	}
	c.server.Report("refused " + name + ": " + refused.Message)
	switch {
	case in.Kind != wire.Request && (!c.overHTTP || in.inBatch):
		return output{}
	case in.Kind != wire.Request:
		return refused.output(wire.Null)
	case refused.asToolError:
		text := wire.JSON(`{"type":"text"}`).With("text", wire.Quote(refused.Message))
		result := wire.EmptyObject.With("content", wire.Array([]wire.JSON{text})).With("isError", "true")
		if c.isStateless(in.Message) {
			result = result.With("resultType", `"complete"`)
		}
		return output{replies: []replay.Reply{{Message: wire.NewResult(in.ID, result)}}}
	}
	return refused.output(in.ID)
}

// failure words an error of the player for the client.
func (c *client) failure(request wire.Message, err error) *refusal {
	failed := &refusal{RPCError: wire.RPCError{Code: wire.CodeInternalError, Message: err.Error()}}
	if recorded, ok := errors.AsType[*wire.StatusError](err); ok {
		return failed.withStatus(recorded.Status)
	}
	miss, ok := errors.AsType[*replay.Miss](err)
	if !ok {
		return failed
	}
	failed.Data = wire.Marshal(miss)
	switch {
	case miss.Subject == "" && miss.Nearest == "":
		// Clients take "method not found" to mean that an optional feature is absent, and carry on.
		failed.Code = wire.CodeMethodNotFound
	case c.server.Strict && request.Method == "resources/read" && !c.isStateless(request):
		failed.Code = replay.CodeResourceNotFound
	default:
		failed.Code = wire.CodeInvalidParams
	}
	if c.isStateless(request) {
		failed.status = statelessStatus(failed.Code)
	}
	return failed
}

// statelessStatus returns the HTTP status that the stateless era gives an error code, or 0 if it names none.
func statelessStatus(code int64) int {
	switch code {
	case wire.CodeMethodNotFound:
		return http.StatusNotFound
	case wire.CodeHeaderMismatch, wire.CodeMissingCapability, wire.CodeUnsupportedVersion:
		return http.StatusBadRequest
	}
	return 0
}
