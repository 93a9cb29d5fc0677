package session

import (
	"context"
	"errors"

	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// mostRounds bounds how often a server may answer one call with input_required.
const mostRounds = 100

// ErrNotAccepted is wrapped by the error of a call whose server keeps asking for input.
var ErrNotAccepted = errors.New("it may not accept the answers given")

// perform runs a request to its final result: it asks for progress, answers
// input_required rounds, and waits for a task.
func (c *conn) perform(ctx context.Context, op *operation, method string, params wire.JSON) (wire.JSON, error) {
	defer c.session.stderr.noteCallEnded()
	return withinMaxTime(ctx, c, method, func(ctx context.Context) (wire.JSON, error) { return c.followRounds(ctx, op, method, params) })
}

func (c *conn) followRounds(ctx context.Context, op *operation, method string, params wire.JSON) (wire.JSON, error) {
	defer c.begin(op)()
	reportToken(ctx, c.session.loggedToken(op.token))
	meta := params.Get("_meta")
	if meta.Get("progressToken") == "" {
		params = params.With("_meta", meta.With("progressToken", op.token))
	}
	for range mostRounds {
		result, err := c.request(ctx, op, method, params)
		if err != nil {
			return "", err
		}
		kind := result.Get("resultType").Str()
		switch {
		case !result.IsObject():
			return "", fault.New(fault.Protocol, "the result of %s is not an object: %s", method, c.session.excerpt(string(result), 200))
		case kind == "task":
			return c.awaitTask(ctx, op, result)
		case params.Get("task") != "" && result.Get("task", "taskId") != "":
			return c.awaitTask(ctx, op, result.Get("task"))
		case c.modern() && kind != "" && kind != "complete" && kind != "input_required":
			return "", fault.New(fault.Protocol, "the result of %s has the unknown resultType %q; the send verb shows it", method, wire.Clip(kind, 80))
		case kind != "input_required":
			return result, nil
		}
		requests, state := result.Get("inputRequests"), result.Get("requestState")
		if !requests.Present() && !state.Present() {
			return "", fault.New(fault.Protocol, "the server answered %s with input_required, but neither inputRequests nor requestState", method)
		}
		responses, err := c.answerAll(ctx, requests, map[string]bool{})
		if err != nil {
			return "", err
		}
		params = params.With("inputResponses", responses).With("requestState", state)
	}
	return "", fault.New(fault.Protocol, "the server answered %s with input_required %d times over; %w", method, mostRounds, ErrNotAccepted)
}

// answerAll answers the input requests whose keys are not yet in done, and adds them to it.
func (c *conn) answerAll(ctx context.Context, requests wire.JSON, done map[string]bool) (responses wire.JSON, err error) {
	for key, request := range requests.Members() {
		if done[key] {
			continue
		}
		question := wire.Question{Method: request.Get("method").Str(), Params: request.Get("params")}
		result, err := c.answer(ctx, question)
		if _, refused := errors.AsType[*wire.RPCError](err); refused {
			// A round has no way to carry a refusal, so the call ends here.
			return "", fault.New(fault.Protocol, "the server's request for %s went unanswered: %w", question.Method, err)
		}
		if err != nil {
			return "", err
		}
		responses = responses.With(key, result)
		done[key] = true
	}
	return responses, nil
}
