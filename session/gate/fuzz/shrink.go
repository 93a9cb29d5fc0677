package fuzz

import (
	"context"
	"slices"
	"time"

	"mcpg/target/wire"
)

const (
	// mostTrials is how many smaller arguments are tried for one finding, and mostHangTrials how many of them may hang.
	mostTrials, mostHangTrials = 200, 16
	// shortestHang is the least that a trial must last to count as a hang, until the full timeout confirms the result.
	shortestHang = time.Second
)

// shrink finds the fewest earlier calls and the simplest arguments that bring a failure on a fresh server.
// history has the calls that came before it.
func (t *toolRun) shrink(ctx context.Context, p *problem, history []wire.JSON) error {
	s := shrinker{toolRun: t, ctx: ctx, wanted: p.symptom, mustBeSound: t.root.isSound(p.arguments), tried: map[wire.JSON]bool{}}
	if p.kind == Hang {
		s.limit = min(t.caller.client.Timeout(), max(shortestHang, 10*t.slowest))
	}
	p.recurred = s.failsAfresh(nil, p.arguments)
	if !p.recurred {
		p.before = history
		p.recurred = len(history) > 0 && s.failsAfresh(history, p.arguments)
	}
	if !p.recurred {
		return s.err
	}
	before := fewest(p.before, func(calls []wire.JSON) bool { return s.failsAfresh(calls, p.arguments) }, s.spent)
	arguments := s.simplify(p.arguments, func(arguments wire.JSON) bool { return s.failsAfter(before, arguments) })
	for i := range before {
		clear(s.tried)
		s.mustBeSound = false
		before = slices.Clone(before)
		before[i] = s.simplify(before[i], func(earlier wire.JSON) bool {
			return s.failsAfresh(slices.Concat(before[:i], []wire.JSON{earlier}, before[i+1:]), arguments)
		})
	}
	isSmaller := arguments != p.arguments || !slices.Equal(before, p.before)
	// Trials share a server and wait less, so their result stands only if it fails as the first call did.
	s.limit = 0
	if isSmaller && s.failsAfresh(before, arguments) {
		p.before = before
		p.symptom = s.last
	} else if p.kind == Hang {
		p.recurred = s.failsAfresh(p.before, p.arguments)
	}
	return s.err
}

// shrinker makes the trials for one finding. After an error, none fails.
type shrinker struct {
	*toolRun
	ctx    context.Context
	wanted symptom
	// mustBeSound keeps a failure on sound arguments from being shown with unsound ones, which would seem less grave.
	mustBeSound bool
	limit       time.Duration
	tried       map[wire.JSON]bool

	trials, hungTrials int
	last               symptom
	err                error
}

func (s *shrinker) spent() bool {
	return s.err != nil || s.trials >= mostTrials || s.hungTrials >= mostHangTrials
}

// simplify reduces arguments until nothing more can go.
func (s *shrinker) simplify(arguments wire.JSON, fails func(wire.JSON) bool) wire.JSON {
	r := reducer{spent: s.spent, fails: func(candidate wire.JSON) bool {
		failed, seen := s.tried[candidate]
		if !seen && !s.spent() && s.root.mayBeSent(candidate) && (!s.mustBeSound || s.root.isSound(candidate)) {
			failed = fails(candidate)
		}
		s.tried[candidate] = failed
		return failed
	}}
	// A second pass takes what the first has made needless.
	return r.reduce(s.root, r.reduce(s.root, arguments))
}

// failsAfter spares the restart if no call needs to come first.
func (s *shrinker) failsAfter(before []wire.JSON, arguments wire.JSON) bool {
	if len(before) > 0 {
		return s.failsAfresh(before, arguments)
	}
	s.trials++
	return s.send(arguments) && s.wanted.resembles(s.last)
}

func (s *shrinker) failsAfresh(before []wire.JSON, arguments wire.JSON) bool {
	s.trials++
	if s.err == nil {
		s.err = s.caller.refresh(s.ctx)
	}
	for _, earlier := range before {
		if !s.send(earlier) || s.caller.broken {
			return false
		}
	}
	return s.send(arguments) && s.wanted.resembles(s.last)
}

// send reports whether the call could be made.
func (s *shrinker) send(arguments wire.JSON) bool {
	if s.err != nil {
		return false
	}
	end, err := s.caller.call(s.ctx, s.tool, arguments, s.root.isSound(arguments), s.limit)
	s.report.ShrinkCalls++
	s.last = end.symptom
	s.asks = s.asks || end.asked
	s.err = err
	if end.kind == Hang {
		s.hungTrials++
	}
	return err == nil
}
