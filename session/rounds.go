package session

import (
	"cmp"
	"context"
	"errors"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// mostRounds bounds how often a server may answer one call with input_required.
const mostRounds = 100

// perform runs a request to its final result: it asks for progress, answers
// input_required rounds, and waits for a task.
func (c *conn) perform(ctx context.Context, op *operation, method string, params wire.JSON) (wire.JSON, error) {
	defer c.begin(op)()
	reportToken(ctx, op.token)
	if meta := params.Get("_meta"); meta.Get("progressToken") == "" {
		params = params.With("_meta", meta.With("progressToken", op.token))
	}
	for range mostRounds {
		result, err := c.request(ctx, op, method, params)
		if err != nil {
			return "", err
		}
		switch kind := result.Get("resultType").Str(); {
		case !result.IsObject():
			return "", fault.New(fault.Protocol, "the result of %s is not an object: %s", method, wire.Clip(string(result), 200))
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
	return "", fault.New(fault.Protocol, "the server answered %s with input_required %d times over; it may not accept the answers given", method, mostRounds)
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
		responses, done[key] = responses.With(key, result), true
	}
	return responses, nil
}

// awaitTask polls a task until it has a result. A change in its status counts as progress.
func (c *conn) awaitTask(ctx context.Context, op *operation, task wire.JSON) (result wire.JSON, err error) {
	op.headers = nil
	ref := wire.EmptyObject.With("taskId", task.Get("taskId"))
	defer func() {
		if ctx.Err() != nil || fault.Is(err, fault.Timeout) {
			brief, stop := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			defer stop()
			_, _ = c.request(brief, &operation{}, "tasks/cancel", ref) // the caller is leaving either way
		}
	}()

	answered := map[string]bool{}
	var lastSeen wire.JSON
	var deadline time.Time
	for polled := false; ; polled = true {
		status := task.Get("status").Str()
		if seen := task.Get("status") + task.Get("statusMessage") + task.Get("lastUpdatedAt"); seen != lastSeen {
			op.report(Progress{Message: cmp.Or(task.Get("statusMessage").Str(), "task "+status)})
			lastSeen = seen
		}
		switch {
		case status == "working":
		case !c.modern():
			// tasks/result waits for the end, and carries the task's questions meanwhile.
			return c.request(ctx, op, "tasks/result", ref)
		case task.Get("result").IsObject():
			return task.Get("result"), nil
		case task.Get("error").Present():
			return "", fault.New(fault.JSONRPC, "%w", wire.ParseError(task.Get("error")))
		case status == "input_required":
			responses, err := c.answerAll(ctx, task.Get("inputRequests"), answered)
			if err == nil && responses != "" {
				_, err = c.request(ctx, op, "tasks/update", ref.With("inputResponses", responses))
				deadline = time.Now().Add(c.session.Timeout())
			}
			if err != nil {
				return "", err
			}
		case polled:
			return "", fault.New(fault.Protocol, "the task ended as %q, with no result: %s", status, task.Get("statusMessage").Str())
		}

		select {
		case <-op.alive:
			deadline = time.Now().Add(c.session.Timeout())
		default:
		}
		if time.Now().After(deadline) && c.patience() <= 0 {
			return "", fault.New(fault.Timeout, "task %s made no progress for %v; allow longer with --timeout-ms", task.Get("taskId"), c.session.Timeout())
		}
		interval := time.Duration(cmp.Or(task.Get("pollIntervalMs").Int(), task.Get("pollInterval").Int(), 500)) * time.Millisecond
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(min(max(interval, 10*time.Millisecond), c.session.Timeout())):
		}
		// The poll has an operation of its own, so that it does not use up the task's signs of life.
		if task, err = c.request(ctx, &operation{}, "tasks/get", ref); err != nil {
			return "", err
		}
	}
}
