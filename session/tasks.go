package session

import (
	"cmp"
	"context"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// How long to wait between polls of a task: what the server asks for, within these bounds.
const (
	usualPollInterval    = 500 * time.Millisecond
	shortestPollInterval = 10 * time.Millisecond
	longestPollInterval  = 24 * time.Hour
)

// awaitTask follows a task to its result, and cancels it if the caller leaves first.
func (c *conn) awaitTask(ctx context.Context, op *operation, task wire.JSON) (wire.JSON, error) {
	op.headers = nil
	ref := wire.EmptyObject.With("taskId", task.Get("taskId"))
	result, err := c.pollTask(ctx, op, ref, task)
	if ctx.Err() != nil || fault.Is(err, fault.Timeout) {
		brief, stop := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
		defer stop()
		_, _ = c.request(brief, &operation{}, "tasks/cancel", ref) // the caller is leaving either way
	}
	return result, err
}

// pollTask waits for as long as the server says that the task is working: each
// such answer is a sign of life. A change in its status is reported as progress.
func (c *conn) pollTask(ctx context.Context, op *operation, ref, task wire.JSON) (wire.JSON, error) {
	answered := map[string]bool{}
	interval := usualPollInterval
	lastMoved := time.Now()
	var reported wire.JSON
	for polled := false; ; polled = true {
		status := task.Get("status").Str()
		state := task.Get("status") + task.Get("statusMessage") + task.Get("lastUpdatedAt")
		if state != reported {
			op.report(Progress{Message: cmp.Or(task.Get("statusMessage").Str(), "task "+status)})
			reported = state
			lastMoved = time.Now()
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
			gave, err := c.giveInput(ctx, op, ref, task, answered)
			if err != nil {
				return "", err
			}
			if gave {
				lastMoved = time.Now()
			}
			if time.Since(lastMoved) > c.session.Timeout() {
				return "", fault.New(fault.Timeout, "task %s still waits for input %v after all of its questions were answered; allow longer with --timeout-ms",
					task.Get("taskId"), c.session.Timeout())
			}
		case polled:
			return "", fault.New(fault.Protocol, "the task ended as %q, with no result: %s", status, task.Get("statusMessage").Str())
		}

		interval = cmp.Or(pollIntervalOf(task), interval)
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-c.life.Done():
			return "", context.Cause(c.life)
		case <-time.After(interval):
		}
		var err error
		task, err = c.request(ctx, &operation{}, "tasks/get", ref)
		if err != nil {
			return "", err
		}
	}
}

// giveInput answers those of a task's questions that are not yet in answered, and reports whether there were any.
func (c *conn) giveInput(ctx context.Context, op *operation, ref, task wire.JSON, answered map[string]bool) (bool, error) {
	responses, err := c.answerAll(ctx, task.Get("inputRequests"), answered)
	if err != nil || responses == "" {
		return false, err
	}
	_, err = c.request(ctx, op, "tasks/update", ref.With("inputResponses", responses))
	return true, err
}

// pollIntervalOf returns the interval that a task asks for in either era's words, or 0 if it names none.
func pollIntervalOf(task wire.JSON) time.Duration {
	ms := cmp.Or(task.Get("pollIntervalMs").Float(), task.Get("pollInterval").Float())
	if ms <= 0 {
		return 0
	}
	ms = min(ms, float64(longestPollInterval.Milliseconds()))
	return max(time.Duration(ms*float64(time.Millisecond)), shortestPollInterval)
}
