// Package replay answers requests from a recording. It serves both the
// recording: target and the mock server, and invents no answer but the handshake.
package replay

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Match says which recorded requests count as the same as a new one.
type Match string

// The ways to match.
const (
	MatchExact Match = "exact"
	MatchName  Match = "name" // arguments are ignored
)

// Validate accepts the ways to match, and the empty one, which is exact.
func (m Match) Validate() error {
	if m != "" && m != MatchExact && m != MatchName {
		return fmt.Errorf("--match must be exact or name, not %q", m)
	}
	return nil
}

// Tape is a recording made ready to answer. Its log may still be growing. It
// is safe for concurrent use, and is shared by all of its players.
type Tape struct {
	log   *recording.Log
	match Match

	mu     sync.Mutex
	seen   calls.ID
	groups map[uint64][]calls.ID // equal requests, in recorded order
	masked []calls.ID            // requests that hold a redaction marker
}

// NewTape returns a tape over a log that someone else indexes.
func NewTape(log *recording.Log, match Match) *Tape {
	return &Tape{log: log, match: match, groups: map[uint64][]calls.ID{}}
}

// byName reports whether requests of a method are matched without their arguments.
func (t *Tape) byName(method string) bool {
	return t.match == MatchName && (method == "tools/call" || method == "prompts/get")
}

func nameKey(method, subject string) uint64 {
	return wire.FingerprintMember(method+" "+subject, 0)
}

// opening reports whether a call is one that a client could ask afresh.
func opening(call calls.Call) bool {
	return !call.FromServer && (call.Parent == 0 || !calls.IsStepMethod(call.Method))
}

// catchUp groups the calls that the log has gained. The caller holds t.mu.
func (t *Tape) catchUp() {
	t.log.Calls(func(table *calls.Table) {
		for ; int(t.seen) < table.Len(); t.seen++ {
			id := t.seen + 1
			call := table.Call(id)
			if !opening(call) {
				continue
			}
			if t.byName(call.Method) {
				call.Key, call.Masked = nameKey(call.Method, call.Subject), false
			}
			t.groups[call.Key] = append(t.groups[call.Key], id)
			if call.Masked {
				t.masked = append(t.masked, id)
			}
		}
	})
}

// exact returns the recorded calls that ask the same as a request.
func (t *Tape) exact(request wire.Message) []calls.ID {
	key := calls.KeyOf(request.Method, request.Params)
	if t.byName(request.Method) {
		key = nameKey(request.Method, wire.Subject(request.Method, request.Params))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.catchUp()
	return slices.Clip(t.groups[key])
}

// throughMarkers returns the recorded calls that would ask the same as a
// request, were their redaction markers the right values.
func (t *Tape) throughMarkers(request wire.Message) ([]calls.ID, error) {
	t.mu.Lock()
	masked := slices.Clip(t.masked)
	t.mu.Unlock()
	asked := calls.Essence(request.Params)
	verdicts := map[uint64]bool{}
	var found []calls.ID
	for _, id := range masked {
		call := t.log.Call(id)
		if call.Method != request.Method {
			continue
		}
		fit, known := verdicts[call.Key]
		if !known {
			recorded, err := t.log.Message(call.Request)
			if err != nil {
				return nil, err
			}
			fit = Fits(calls.Essence(recorded.Params), asked)
			verdicts[call.Key] = fit
		}
		if fit {
			found = append(found, id)
		}
	}
	return found, nil
}

// await runs try until it succeeds or the whole file has been indexed, so that
// the start of a large recording answers while the rest is still being read.
func (t *Tape) await(ctx context.Context, try func() bool) error {
	for {
		changed, status := t.log.Changed(), t.log.Status()
		if status.Err != nil {
			return status.Err
		}
		if try() || status.Indexed {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
