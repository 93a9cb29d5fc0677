package service

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/target/base/fault"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

// Outcome is what an operation came to, with what a face shows beside it.
type Outcome struct {
	TimeMs     int64     `json:"ts_ms"`
	DurationMs *float64  `json:"duration_ms,omitempty"`
	Error      *Failure  `json:"error,omitempty"`
	ErrorData  wire.JSON `json:"error_data,omitempty"` // of a JSON-RPC error
	// Nearest is the arguments of a similar call that would get an answer.
	Nearest wire.JSON `json:"nearest,omitempty"`
	// Checked says that the tool declares an outputSchema, and Problems how the result breaks it.
	Checked   bool             `json:"checked,omitempty"`
	Problems  []schema.Problem `json:"problems,omitempty"`
	Arguments wire.JSON        `json:"arguments,omitempty"`
	Result    wire.JSON        `json:"result,omitempty"`
	Bytes     int              `json:"bytes"` // of Result
}

// started is an operation that outlives its caller. outcome is set before done closes.
type started struct {
	id      string
	done    chan struct{}
	outcome Outcome
}

// Start is Run in the background, so that a page can be reloaded meanwhile. It
// returns the id that Cancel and Await take.
func (t *Target) Start(ctx context.Context, op string, params wire.JSON) string {
	run := &started{id: rand.Text(), done: make(chan struct{})}
	t.change(func() { t.started = append(t.started, run) })
	go func() {
		ctx, start := context.WithoutCancel(ctx), time.Now()
		answer, err := t.run(ctx, run.id, op, params)
		outcome := Outcome{TimeMs: start.UnixMilli(), DurationMs: new(milliseconds(time.Since(start))), Error: FailureOf(err), Result: answer.Get("result")}
		if refusal, ok := errors.AsType[*wire.RPCError](err); ok {
			outcome.ErrorData = refusal.Data
		}
		if miss, ok := errors.AsType[*replay.Miss](err); ok && miss.Nearest != "" {
			outcome.Nearest = miss.Nearest.Get("arguments")
		}
		t.appraise(ctx, op, params.Get("name").Str(), &outcome)
		t.Flush() // after the clock has stopped, as the log's work is not the server's
		run.outcome = outcome
		close(run.done)
		t.change(t.forgetOld)
	}()
	return run.id
}

// forgetOld bounds the memory of finished operations, whose frames the log still has. The caller holds t.mu.
func (t *Target) forgetOld() {
	const mostKept, mostBytes = 200, 32 << 20
	kept, bytes := 0, 0
	for i, run := range slices.Backward(t.started) {
		select {
		case <-run.done:
			if kept >= mostKept || bytes > mostBytes {
				t.started = slices.Delete(t.started, i, i+1)
			}
			kept, bytes = kept+1, bytes+len(run.outcome.Result)
		default:
		}
	}
}

// Await returns the outcome of a started operation, or nil if ctx ends first.
func (t *Target) Await(ctx context.Context, id string) (*Outcome, error) {
	t.mu.Lock()
	at := slices.IndexFunc(t.started, func(run *started) bool { return run.id == id })
	if at < 0 {
		t.mu.Unlock()
		return nil, NotFound("this result is no longer kept; look for it in the history")
	}
	run := t.started[at]
	t.mu.Unlock()
	select {
	case <-run.done:
		return &run.outcome, nil
	case <-ctx.Done():
		return nil, nil
	}
}

// Recall returns a call of the history as an Outcome.
func (t *Target) Recall(ctx context.Context, call int) (Outcome, error) {
	exchange, err := t.Exchange(call)
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{TimeMs: exchange.TimeMs, DurationMs: exchange.DurationMs, Arguments: exchange.Arguments, Result: exchange.Result}
	if exchange.Result == "" {
		outcome.Error = &Failure{Code: fault.Code(exchange.Outcome), Message: exchange.Error}
	}
	t.appraise(ctx, exchange.Op, exchange.Subject, &outcome)
	return outcome, nil
}

// appraise fills in what the result tells.
func (t *Target) appraise(ctx context.Context, op, tool string, outcome *Outcome) {
	outcome.Bytes = len(outcome.Result)
	if op != "tools.call" || outcome.Result == "" || outcome.Result.Get("isError").Bool() {
		return
	}
	definition, _ := t.Lookup(ctx, wire.Tools, tool) // without one there is nothing to check
	outcome.Checked = definition.Item.Get("outputSchema").IsObject()
	outcome.Problems = session.OutputProblems(definition.Item, outcome.Result)
}
