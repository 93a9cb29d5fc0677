package service

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"time"

	"mcpg/session"
	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// The limits on the outcomes that Await can still return. The log keeps the frames of older ones.
const (
	mostKeptOutcomes = 200
	mostKeptBytes    = 32 << 20
)

// Running is an operation in flight. It belongs to the target, so any face can see it and cancel it.
type Running struct {
	ID       string            `json:"id"`
	Op       string            `json:"op"`
	Subject  string            `json:"subject"` // the tool, prompt or URI
	TimeMs   int64             `json:"ts_ms"`   // of its start
	Progress *session.Progress `json:"progress,omitempty"`
}

// run is an operation's state. Target.mu guards its Progress and token.
type run struct {
	Running
	cancel context.CancelFunc
	// token is the progress token of its requests in the log. It stays empty on a replay, which logs nothing.
	token   wire.JSON
	done    chan struct{}
	outcome *Outcome // set before done is closed, for a call
}

// Start begins a tool call, resource read or prompt get that outlasts ctx, and
// returns the id that Await and Cancel take. The View has the call by then.
func (t *Target) Start(ctx context.Context, op string, params wire.JSON) (string, error) {
	if _, ok := surfaceOf(op); !ok {
		return "", notACall(op)
	}
	if err := checkParams(op, params); err != nil {
		return "", err
	}
	ctx, started := t.beginRun(context.WithoutCancel(ctx), "", op, params)
	go t.invoke(ctx, started, params)
	return started.ID, nil
}

// beginRun lists an operation as running, under id unless that is empty. The caller must call endRun.
func (t *Target) beginRun(ctx context.Context, id, op string, params wire.JSON) (context.Context, *run) {
	ctx, cancel := context.WithCancel(ctx)
	started := &run{cancel: cancel, done: make(chan struct{})}
	started.Running = Running{
		ID: cmp.Or(id, rand.Text()), Op: op, Subject: wire.Subject(MethodOf(op), params), TimeMs: time.Now().UnixMilli(),
	}
	t.change(func() { t.running = append(t.running, started) })
	return ctx, started
}

// invoke carries out a run that is a call, and ends it.
func (t *Target) invoke(ctx context.Context, r *run, params wire.JSON) Outcome {
	if !t.replays {
		ctx = session.WithTokenHook(ctx, func(token wire.JSON) {
			t.change(func() { r.token = token })
		})
	}
	outcome := Invoke(ctx, t.Session, Request{
		Op: r.Op, Subject: r.Subject, Arguments: params.Get("arguments"), WithStderr: true,
		OnProgress: func(progress session.Progress) {
			t.change(func() { r.Progress = &progress })
		},
	})
	t.noteRefusal(r.Op+" "+r.Subject, outcome.Err())
	// Other faces can ask for the outcome. They get the arguments from the log, where credentials are masked.
	outcome.Arguments = ""
	r.outcome = &outcome
	t.endRun(r)
	return outcome
}

// endRun waits until the log has the run's frames, and then takes it off the list.
func (t *Target) endRun(r *run) {
	r.cancel()
	t.Flush()
	t.change(func() {
		t.running = slices.DeleteFunc(t.running, func(other *run) bool { return other == r })
		if r.outcome != nil {
			t.keep(r)
		}
	})
	close(r.done)
}

// keep stores a finished call's outcome, and drops the oldest beyond the limits. The caller holds t.mu.
func (t *Target) keep(r *run) {
	failure := r.outcome.Error
	if r.token != "" && failure != nil && failure.Code != fault.JSONRPC {
		t.unloggedEndings[r.token] = ending{r.outcome.Status, failure, r.outcome.DurationMs}
	}
	t.finished = append(t.finished, r)
	t.finishedBytes += r.outcome.Bytes
	for len(t.finished) > mostKeptOutcomes || t.finishedBytes-r.outcome.Bytes > mostKeptBytes {
		t.finishedBytes -= t.finished[0].outcome.Bytes
		t.finished = slices.Delete(t.finished, 0, 1)
	}
}

// Await waits for the outcome of a call that is running or has lately finished. If ctx ends first, the call goes on.
func (t *Target) Await(ctx context.Context, id string) (Outcome, error) {
	found := t.findRun(id)
	if found == nil {
		return Outcome{}, NotFound("this result is no longer kept; look for it in the history")
	}
	select {
	case <-found.done:
	case <-ctx.Done():
		return Outcome{}, ctx.Err()
	}
	if found.outcome == nil {
		return Outcome{}, notACall(found.Op)
	}
	return t.masking.apply(*found.outcome), nil
}

// findRun returns the latest run with an id, or nil. A caller of Run may use one id many times.
func (t *Target) findRun(id string) *run {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, runs := range [][]*run{t.running, t.finished} {
		for _, r := range slices.Backward(runs) {
			if r.ID == id {
				return r
			}
		}
	}
	return nil
}

// Cancel stops the running operation with an id, if there still is one.
func (t *Target) Cancel(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, r := range t.running {
		if r.ID == id {
			r.cancel()
		}
	}
}

// cancelAll stops every running operation and waits for them, so that the server is told before it is closed.
func (t *Target) cancelAll() {
	t.mu.Lock()
	running := slices.Clone(t.running)
	t.mu.Unlock()
	for _, r := range running {
		r.cancel()
	}
	for _, r := range running {
		<-r.done
	}
}
