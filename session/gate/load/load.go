// Package load calls one tool many times, and measures how long the calls take.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mcpg/session"
	"mcpg/session/schema"
	"mcpg/session/service"
	"mcpg/target/stdio"
	"mcpg/target/wire"
)

const (
	// MostCalls bounds a run, which keeps the time of every call so that its percentiles are exact.
	MostCalls = 10_000_000
	// MostConcurrent is how many calls may be in flight.
	MostConcurrent = 1000
	// The bounds of a rate, in calls a second.
	slowestRate, fastestRate = 0.01, 1_000_000

	progressInterval = 200 * time.Millisecond
)

// Options say what to call, and how often.
type Options struct {
	Tool string
	// Arguments, Words and Files are those of a service.Request.
	Arguments wire.JSON
	Words     []string
	Files     schema.Files

	Calls int
	// Concurrency is the most calls in flight. Zero is one, or with a Rate as many as that takes.
	Concurrency int
	// Rate is how many calls are due each second. With zero, a call is sent as soon as another has ended.
	Rate          float64
	IncludeWrites bool

	// The hooks may be nil.
	OnWarning  func(string)
	OnProgress func(done, failed int)
}

// Check returns what is wrong with the numbers.
func (o Options) Check() error {
	rateFits := o.Rate == 0 || o.Rate >= slowestRate && o.Rate <= fastestRate
	switch {
	case o.Calls < 1 || o.Calls > MostCalls:
		return fmt.Errorf("--calls must be from 1 to %d", MostCalls)
	case o.Concurrency < 0 || o.Concurrency > MostConcurrent:
		return fmt.Errorf("--concurrency must be from 1 to %d", MostConcurrent)
	case !rateFits:
		return fmt.Errorf("--rate must be from %v to %d calls a second", slowestRate, fastestRate)
	}
	return nil
}

func (o Options) workers() int {
	if o.Rate > 0 {
		return min(cmp.Or(o.Concurrency, MostConcurrent), o.Calls)
	}
	return min(cmp.Or(o.Concurrency, 1), o.Calls)
}

type runner struct {
	options Options
	session *session.Session
	call    session.Invocation
	start   time.Time
	taken   atomic.Int64 // calls that a worker has taken on
	// sending ends when no further call is to be sent. Those in flight go on.
	sending context.Context
	stop    context.CancelCauseFunc

	mu    sync.Mutex
	tally tally
}

// Run makes the calls on a connected session. If ctx ends, it returns the report so far with the error.
func Run(ctx context.Context, s *session.Session, options Options) (Report, error) {
	if err := options.Check(); err != nil {
		return Report{}, err
	}
	call, err := prepare(ctx, s, options)
	if err != nil {
		return Report{}, err
	}
	r := &runner{options: options, session: s, call: call}
	r.sending, r.stop = context.WithCancelCause(ctx)
	defer r.stop(nil)

	r.start = time.Now()
	var workers sync.WaitGroup
	for range options.workers() {
		workers.Go(func() { r.work(ctx) })
	}
	workers.Wait()

	report := r.tally.report(options, time.Since(r.start))
	for i, failure := range report.Failures {
		report.Failures[i].Message = wire.Clip(s.Redact(wire.Quote(failure.Message)).Str(), longestMessage)
	}
	cause := context.Cause(r.sending)
	if errors.Is(cause, errServerLost) {
		report.ServerLost = true
		return report, nil
	}
	return report, cmp.Or(ctx.Err(), cause)
}

var errServerLost = errors.New("the server was lost")

// prepare finds the tool and types the arguments, once for all the calls.
func prepare(ctx context.Context, s *session.Session, options Options) (session.Invocation, error) {
	definition, err := s.Lookup(ctx, wire.Tools, options.Tool)
	switch {
	case err != nil:
		return session.Invocation{}, err
	case options.IncludeWrites:
	case definition.Doubt != "":
		return session.Invocation{}, errors.New(definition.Doubt)
	case wire.EffectOf(definition.Item) != wire.ReadOnly:
		return session.Invocation{}, fmt.Errorf("%s is not marked read-only; --include-writes calls it, %d times", options.Tool, options.Calls)
	}
	call, warnings, err := service.Prepare(ctx, s, service.Request{
		Op: service.OpCallTool, Subject: options.Tool, Definition: &definition,
		Arguments: options.Arguments, Words: options.Words, Files: options.Files,
	})
	if options.OnWarning != nil {
		for _, warning := range warnings {
			options.OnWarning(warning.Message)
		}
	}
	return call, err
}

func (r *runner) work(ctx context.Context) {
	send := func(ctx context.Context) (wire.JSON, error) { return r.session.CallTool(ctx, r.call) }
	for {
		index := r.taken.Add(1) - 1
		if index >= int64(r.options.Calls) {
			return
		}
		due := r.awaitTurn(index)
		if r.sending.Err() != nil {
			return
		}
		outcome := service.InvokeRaw(ctx, send)
		latency := time.Since(due)
		switch {
		case outcome.Status == service.StatusCancelled:
			return
		case outcome.Status == service.StatusAuthRequired:
			r.stop(outcome.Err())
			return
		case r.hasLostServer(outcome):
			r.stop(errServerLost)
		}
		r.count(outcome, latency)
	}
}

func (r *runner) hasLostServer(outcome service.Outcome) bool {
	// A call hears of a server's death a moment before the session's state shows it.
	_, died := errors.AsType[*stdio.Death](outcome.Err())
	return died || outcome.Error != nil && r.session.Status().State != session.Ready
}

// awaitTurn returns when a call was due, once that time has come. Timing a call from then, and
// not from its sending, counts the time that it lost behind slow ones, as a real caller would.
func (r *runner) awaitTurn(index int64) time.Time {
	if r.options.Rate == 0 {
		return time.Now()
	}
	due := r.start.Add(time.Duration(float64(index) / r.options.Rate * float64(time.Second)))
	select {
	case <-time.After(time.Until(due)):
	case <-r.sending.Done():
	}
	return due
}

func (r *runner) count(outcome service.Outcome, latency time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.tally.latencies = append(r.tally.latencies, latency)
	if outcome.Status != service.StatusOK {
		r.tally.addFailure(outcome.Status, messageOf(outcome))
	}
	if r.options.OnProgress != nil && time.Since(r.tally.shownAt) >= progressInterval {
		r.tally.shownAt = time.Now()
		r.options.OnProgress(len(r.tally.latencies), r.tally.errors)
	}
}

func messageOf(outcome service.Outcome) string {
	if outcome.Error != nil {
		return outcome.Error.Message
	}
	blocks := slices.Collect(outcome.Result.Get("content").Elements())
	if len(blocks) == 0 {
		return ""
	}
	return blocks[0].Get("text").Str()
}
