package shrink

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"mcpg/session"
	"mcpg/session/analysis/timeline"
	"mcpg/session/gate/rerun"
	"mcpg/target/log/recording"
)

// trial is one run of some steps on a fresh server.
type trial struct {
	// path is its recording, until it is discarded.
	path   string
	player *rerun.Player
	sent   []int
	// skipped holds the steps that could not be sent, and may have had an effect when they were recorded.
	skipped []rerun.Call
	// endedServer holds the earlier steps during which the connection was lost.
	endedServer []rerun.Call
	// failure is how the last step failed, if it was sent and did.
	failure Failure
}

func (t *trial) discard() {
	if t != nil {
		_ = os.Remove(t.path) // its folder goes at the end in any case
	}
}

// try records a run of some steps, and reads the failure from that recording as it was read from the first.
func (s *shrinker) try(ctx context.Context, steps []int) (*trial, error) {
	s.trials++
	if s.options.OnProgress != nil {
		s.options.OnProgress(Progress{Trial: s.trials, Steps: len(steps), Fewest: s.fewest()})
	}
	t := &trial{path: filepath.Join(s.dir, fmt.Sprintf("%d.jsonl", s.trials)), player: rerun.NewPlayer(s.script, s.options.Sending)}
	opening := s.options.Session
	opening.Record = t.path
	if s.trials > 1 { // the others would say the same
		opening.OnWarning = nil
	}
	t.player.Configure(&opening)
	server, err := session.New(ctx, s.options.Target, opening)
	if err != nil {
		return nil, err
	}
	err = s.play(ctx, server, t, steps)
	if err := cmp.Or(err, server.Close()); err != nil {
		return nil, err
	}
	if slices.Contains(t.sent, s.failing.Step) {
		t.failure, err = lastFailureIn(ctx, t.path)
	}
	return t, err
}

func (s *shrinker) play(ctx context.Context, server *session.Session, t *trial, steps []int) error {
	if err := server.Connect(ctx); err != nil {
		return err
	}
	connections := 1
	defer func() { s.starts += connections }()
	// The lists come first, as the last step may end the server.
	server.RoundOut(ctx)
	allowed, err := t.player.Allows(ctx, server, s.failing)
	if err != nil {
		return err
	}
	if !allowed {
		return fmt.Errorf("step %d calls %s, which is not marked read-only; --include-writes sends it, many times", s.failing.Step, s.failing.Tool)
	}
	for _, number := range steps {
		step := s.steps[number-1]
		answer, err := t.player.Play(ctx, server, step)
		if err != nil {
			return err
		}
		call := rerun.Call{Step: number, Tool: step.Tool, Reason: answer.Skipped}
		switch {
		case answer.Skipped == "":
			t.sent = append(t.sent, number)
		case !answer.NeverRan || step == s.failing:
			t.skipped = append(t.skipped, call)
		}
		if answer.Lost != nil && step != s.failing && server.Status().State != session.Ready {
			t.endedServer = append(t.endedServer, call)
			connections++
		}
	}
	return nil
}

func lastFailureIn(ctx context.Context, path string) (Failure, error) {
	log, err := recording.Redaction{}.OpenRecording(path)
	if err != nil {
		return Failure{}, err
	}
	defer func() { _ = log.Close() }() // it was only read
	if err := log.Index(ctx); err != nil {
		return Failure{}, err
	}
	var last *timeline.Step
	_, err = timeline.Walk(ctx, log, timeline.Options{WithoutLinks: true}, func(step *timeline.Step) error {
		last = step
		return nil
	})
	if err != nil || last == nil {
		return Failure{}, err
	}
	return failureOf(log, last)
}
