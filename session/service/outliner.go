package service

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"mcpg/session/analysis/timeline"
)

// outliner keeps an outline, and brings it up to date when it is asked for after a log has grown.
type outliner struct {
	mu      sync.Mutex
	latest  outlineState
	working chan struct{} // closed when the advance under way is done
}

type outlineState struct {
	*timeline.Outline
	// generation goes up when the outline is replaced by one read from the start.
	generation int
	of         logState // how far the log had come when the outline last began to advance
	err        error
}

// logState tells whether any of a timeline's logs has changed.
type logState struct {
	bytes   int64
	indexed bool
	growing int // how many are
}

func (t *Timeline) logState() logState {
	state := logState{indexed: true}
	for _, session := range t.sessions {
		status := session.Log.Status()
		state.bytes += status.Bytes
		state.indexed = state.indexed && status.Indexed
		if status.Growing {
			state.growing++
		}
	}
	return state
}

// covers reports whether a state is as late as another. A log gains bytes, becomes indexed, and stops growing.
func (s logState) covers(other logState) bool {
	if s.bytes != other.bytes {
		return s.bytes > other.bytes
	}
	return s == other || s.indexed && (!other.indexed || s.growing <= other.growing)
}

// forever is the wait of a caller that cannot do with a stale timeline.
const forever = time.Duration(math.MaxInt64)

// outline returns the timeline of the log as it is now. If that takes longer than wait, it returns as much as has been read.
func (t *Timeline) outline(wait time.Duration) (_ outlineState, stale bool) {
	o := &t.outliner
	timeout := time.After(wait)
	now := t.logState()
	for {
		o.mu.Lock()
		if o.latest.Outline == nil {
			o.latest = outlineState{Outline: timeline.NewOutline(t.sessions), of: logState{bytes: -1}}
		}
		latest := o.latest
		if latest.of.covers(now) {
			o.mu.Unlock()
			return latest, !latest.of.indexed
		}
		if o.working == nil {
			o.working = make(chan struct{})
			go t.advanceOutline(latest)
		}
		working := o.working
		o.mu.Unlock()
		select {
		case <-working:
		case <-timeout:
			return latest, true
		}
	}
}

func (t *Timeline) advanceOutline(state outlineState) {
	state.of = t.logState()
	// Closing the logs ends an advance with an error.
	state.err = state.Advance(context.Background())
	if errors.Is(state.err, timeline.ErrStartAgain) {
		state.Outline = timeline.NewOutline(t.sessions)
		state.generation++
		state.err = state.Advance(context.Background())
	}
	o := &t.outliner
	o.mu.Lock()
	defer o.mu.Unlock()
	o.latest = state
	close(o.working)
	o.working = nil
}

// forget has the timeline read again from its start, once any reading that is under way has ended.
func (o *outliner) forget() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.working != nil {
		working := o.working
		o.mu.Unlock()
		<-working
		o.mu.Lock()
	}
	o.latest = outlineState{}
}
