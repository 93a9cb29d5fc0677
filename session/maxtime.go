package session

import (
	"cmp"
	"context"
	"errors"

	"mcpg/target/base/fault"
)

// errMaxTime is why a call's context ends at Options.MaxTime.
var errMaxTime = errors.New("the time limit has passed")

// withinMaxTime runs a whole call, with its pages, rounds and polls, and ends it at Options.MaxTime.
func withinMaxTime[T any](ctx context.Context, c *conn, method string, call func(context.Context) (T, error)) (T, error) {
	limit := cmp.Or(c.session.options.MaxTime, c.session.holder().MaxTime)
	if limit == 0 {
		return call(ctx)
	}
	limited, stop := context.WithTimeoutCause(ctx, limit, errMaxTime)
	defer stop()
	result, err := call(limited)
	if err != nil && errors.Is(context.Cause(limited), errMaxTime) {
		err = fault.New(fault.Timeout, "the server did not finish %s within %v; allow longer with --max-time-ms%s", method, limit, c.clues())
	}
	return result, err
}
