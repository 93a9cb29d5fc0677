package fuzz

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"mcpg/session/service"
	"mcpg/target/wire"
)

const (
	// A tool is left after mostRestarts crashes and hangs, or sooner once its hangs have taken mostHungTime.
	mostRestarts = 25
	mostHungTime = time.Minute
	// mostFindings is how many different findings of one tool are shrunk and reported.
	mostFindings = 10
)

// toolRun is the fuzzing of one tool.
type toolRun struct {
	*fuzzer
	tool     wire.JSON
	root     *place
	summary  ToolSummary
	problems []*problem
	// slowest is the longest that an answer has taken.
	slowest  time.Duration
	hungTime time.Duration
	restarts int
	// asks says that the tool has put a question.
	asks bool
}

// problem is a finding while it is worked on.
type problem struct {
	symptom
	// before has the calls that must come first on a fresh server.
	before []wire.JSON
	// causes names the arguments that differ from the simplest.
	causes []string
	count  int
	// recurred says that the failure came again on a fresh server.
	recurred bool
}

func (t *toolRun) run(ctx context.Context) error {
	if err := t.caller.refresh(ctx); err != nil {
		return err
	}
	skipped := 0
	for arguments := range cases(t.root, t.summary.Tool, t.options.Seed, t.options.Calls) {
		if t.summary.Calls == t.options.Calls || skipped > 10*t.options.Calls {
			return nil
		}
		if t.repeatsKnownRestart(arguments) {
			skipped++
			continue
		}
		if err := t.try(ctx, arguments); err != nil {
			return err
		}
		if t.hungTime >= mostHungTime || t.restarts >= mostRestarts || len(t.problems) >= mostFindings {
			return nil
		}
	}
	return nil
}

// repeatsKnownRestart reports whether arguments have the very values that are known to crash or hang
// the server. As a hang costs a whole timeout, a number beyond one that hangs counts too.
func (t *toolRun) repeatsKnownRestart(arguments wire.JSON) bool {
	return slices.ContainsFunc(t.problems, func(p *problem) bool {
		differs := func(name string) bool {
			value, known := arguments.Get(name), p.arguments.Get(name)
			return value != known && (p.kind != Hang || !isBeyond(value, known, t.root.simplest().Get(name)))
		}
		isAlone := p.recurred && len(p.before) == 0 && len(p.causes) > 0
		return p.needsRestart() && isAlone && !slices.ContainsFunc(p.causes, differs)
	})
}

// isBeyond reports whether a number lies past another, as seen from the simplest.
func isBeyond(value, known, simplest wire.JSON) bool {
	if !value.IsNumber() || !known.IsNumber() {
		return false
	}
	return cmp.Compare(value.Float(), known.Float()) == cmp.Compare(known.Float(), simplest.Float())
}

func (t *toolRun) try(ctx context.Context, arguments wire.JSON) error {
	t.showProgress(t.summary, "")
	sound := t.root.isSound(arguments)
	end, err := t.caller.call(ctx, t.tool, arguments, sound, 0)
	if err != nil {
		return err
	}
	t.summary.count(end, sound)
	t.asks = t.asks || end.asked
	switch end.kind {
	case "":
		if end.status != service.StatusCancelled {
			t.slowest = max(t.slowest, end.took)
		}
		return nil
	case Hang:
		t.hungTime += end.took
		t.restarts++
	case Crash:
		t.restarts++
	}
	found := &problem{symptom: end.symptom, count: 1, causes: t.differences(arguments)}
	if t.merge(found) {
		return nil
	}
	t.showProgress(t.summary, end.kind)
	err = t.shrink(ctx, found, slices.Clone(t.caller.history[:len(t.caller.history)-1]))
	found.causes = t.differences(found.arguments)
	if !t.merge(found) {
		t.problems = append(t.problems, found)
	}
	return err
}

// differences returns the names of the arguments that are not as in the simplest call.
func (t *toolRun) differences(arguments wire.JSON) []string {
	simplest := t.root.simplest()
	var names []string
	for _, object := range []wire.JSON{arguments, simplest} {
		for name := range object.Members() {
			if arguments.Get(name) != simplest.Get(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// merge counts a failure towards a known one that it equals, and reports whether there is one.
func (t *toolRun) merge(found *problem) bool {
	for _, known := range t.problems {
		if t.equal(known, found) {
			known.count++
			return true
		}
	}
	return false
}

func (t *toolRun) equal(known, found *problem) bool {
	switch {
	case known.kind != found.kind:
		return false
	case known.resembles(found.symptom) && known.signature != "":
		return true
	case known.resembles(found.symptom):
		// With no message to go by, two failures are one only if the same arguments were odd in both.
		return !slices.ContainsFunc(known.causes, func(name string) bool { return !slices.Contains(found.causes, name) })
	}
	// One missing check of an argument fails in other words for each wrong value.
	bothUnsound := !t.root.isSound(known.arguments) && !t.root.isSound(found.arguments)
	return known.arguments == found.arguments || bothUnsound && slices.Equal(known.causes, found.causes)
}

// warning says why a tool was tested less than its calls suggest, or is empty.
func (t *toolRun) warning() string {
	name := t.summary.Tool
	switch {
	case t.summary.Calls == 0:
		return fmt.Sprintf("%s was not called, as no arguments could be made for it", name)
	case t.summary.Calls < t.options.Calls:
		return fmt.Sprintf("%s was left after %d of %d calls; fix what was found, and run again", name, t.summary.Calls, t.options.Calls)
	case t.summary.Sound == 0:
		return fmt.Sprintf("no arguments that are sure to fit the schema of %s could be made, so only its refusals were tested", name)
	case !t.summary.wasReached():
		return fmt.Sprintf("no call of %s came to an end, so it was not tested; the call verb shows why", name)
	case t.summary.OK == 0 && len(t.problems) == 0:
		return fmt.Sprintf("%s refused every call, so little of it was tested; examples in its schema are sent as arguments", name)
	}
	return ""
}
