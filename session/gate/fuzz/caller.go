package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"mcpg/session"
	"mcpg/session/gate/scenario"
	"mcpg/session/gate/shrink"
	"mcpg/session/schema"
	"mcpg/session/service"
	"mcpg/target/base/fault"
	"mcpg/target/stdio"
	"mcpg/target/wire"
)

// longestWork is how long a call may go on, by its own reports of progress, before it is cancelled.
const longestWork = 2 * time.Second

const errLongWork = session.CancelReason("it would take too long")

// errNoRestart wraps the error of a server that did not come back.
var errNoRestart = errors.New("the server could not be reached again")

// caller makes one call at a time, and restarts the server when that is needed.
type caller struct {
	client  *scenario.Client
	answers scenario.Answers
	// cancelsLongWork is not set if the user has given a limit of their own.
	cancelsLongWork bool
	// broken says that the server must be restarted before the next call.
	broken bool
	// history has the arguments of the calls since it was last started.
	history  []wire.JSON
	restarts int
}

// ending is what came of a call.
type ending struct {
	symptom
	status service.Status
	took   time.Duration
	// asked says that the server put a question during the call.
	asked bool
}

// refresh restarts the server, unless nothing has been sent to it.
func (c *caller) refresh(ctx context.Context) error {
	if !c.broken && len(c.history) == 0 {
		return nil
	}
	c.restarts++
	c.history = nil
	err := c.client.Reconnect(ctx)
	c.broken = err != nil
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w: %w", errNoRestart, err)
	}
	return ctx.Err()
}

// call sends arguments to a tool. A limit above zero takes a call that lasts longer for a hang.
// Its error ends the run.
func (c *caller) call(ctx context.Context, tool wire.JSON, arguments wire.JSON, sound bool, limit time.Duration) (ending, error) {
	if c.broken {
		if err := c.refresh(ctx); err != nil {
			return ending{}, err
		}
	}
	c.history = append(c.history, arguments)
	callCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	if limit > 0 {
		timer := time.AfterFunc(limit, func() { cancel(context.DeadlineExceeded) })
		defer timer.Stop()
	}
	request := service.Request{Op: service.OpCallTool, Subject: tool.Get("name").Str(), Arguments: arguments, Definition: &session.Definition{Item: tool}}
	if c.cancelsLongWork {
		request.OnProgress = whenTooLong(func() { cancel(errLongWork) })
	}
	revision := c.client.Status().Info.ProtocolVersion
	stderrMark := c.client.MarkStderr()
	start := time.Now()
	var outcome service.Outcome
	exchange := c.client.During(c.answers, true, func() { outcome = service.Invoke(callCtx, c.client.Session, request) })

	end := ending{status: outcome.Status, took: time.Since(start)}
	if err := cmp.Or(ctx.Err(), whyUntestable(outcome)); err != nil {
		return end, err
	}
	switch {
	case outcome.Status == service.StatusCancelled && errors.Is(context.Cause(callCtx), context.DeadlineExceeded):
		end.symptom = symptom{kind: Hang}
	case outcome.Status == service.StatusCancelled, fault.Is(outcome.Err(), fault.TooLarge):
		c.broken = true // it may still be at work
	case errors.Is(outcome.Err(), session.ErrNotAccepted):
		end.status = service.StatusInputRequired // a server may ask again after a form is declined
	case fault.Is(outcome.Err(), fault.Protocol) && cannotBeHeaders(tool, arguments):
		end.status = service.StatusNotSent
	default:
		end.symptom = symptomOf(outcome, exchange, revision, sound)
	}
	if death, ok := errors.AsType[*stdio.Death](outcome.Err()); ok {
		end.exit = death.Exit.String()
		for line := range strings.SplitSeq(c.client.StderrSince(stderrMark, arguments), "\n") {
			if shrink.NamesCause(line) {
				end.signature = line
			}
		}
	}
	end.arguments = arguments
	end.asked = exchange.Asked[wire.Elicitation]+exchange.Asked[wire.Sampling] > 0
	c.broken = c.broken || end.needsRestart()
	return end, nil
}

// whyUntestable returns the error of a call that never reached its tool, as the rest would not either.
func whyUntestable(outcome service.Outcome) error {
	status, isStatus := errors.AsType[*wire.StatusError](outcome.Err())
	isLimited := isStatus && status.Status == http.StatusTooManyRequests
	// A firewall may answer 403 to odd arguments alone, which is a refusal.
	isForbidden := isStatus && status.Status == http.StatusForbidden
	if isLimited || outcome.Status == service.StatusAuthRequired && !isForbidden {
		return outcome.Err()
	}
	return nil
}

// cannotBeHeaders reports whether arguments are such as a client must not send over stateless HTTP.
func cannotBeHeaders(tool, arguments wire.JSON) bool {
	_, err := schema.ParamHeaders(tool.Get("inputSchema"), arguments)
	return err != nil
}

// whenTooLong returns a progress hook that calls stop once a call is moving towards an end that is still far off.
// Such a tool was asked for much work, and does not hang.
func whenTooLong(stop func()) func(session.Progress) {
	start := time.Now()
	var mu sync.Mutex
	var last float64
	return func(progress session.Progress) {
		mu.Lock()
		defer mu.Unlock()
		advanced := last > 0 && progress.Progress > last
		last = progress.Progress
		if advanced && progress.Progress < progress.Total && time.Since(start) > longestWork {
			stop()
		}
	}
}
