package fuzz

import (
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
