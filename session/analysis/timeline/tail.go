package timeline

import (
	"context"
	"errors"
	"slices"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/target/log/calls"
)

// TailInterval is how often a tail should be advanced.
const TailInterval = 100 * time.Millisecond

// A Tail hands out the steps of a run as they end. A call that is held for approval comes when it is held, too.
type Tail struct {
	// SkipBefore, if set, leaves out the steps that ended before it.
	SkipBefore time.Time

	open    Opener
	options Options
	files   []File
	run     Run
	fold    *Fold
	// shown says of each step that was handed out whether it had ended. It outlasts a fold.
	shown map[shownStep]bool
}

type shownStep struct {
	session string
	call    calls.ID
}

// NewTail returns a tail that has read nothing yet.
func NewTail(open Opener, options Options) *Tail {
	return &Tail{open: open, options: options, shown: map[shownStep]bool{}}
}

// Advance reads what the run's files have gained, and reports whether any is still being written.
func (t *Tail) Advance(ctx context.Context, files []File, visit func(*Step) error) (live bool, err error) {
	if t.run == nil || !slices.Equal(files, t.files) {
		t.Close()
		t.files = files
		t.run, err = Open(ctx, files, t.open)
		if err != nil {
			return false, err
		}
	}
	if err := t.run.Index(ctx); err != nil {
		return false, err
	}
	visitIfDue := func(step *Step) error {
		if !t.due(step) {
			return nil
		}
		return visit(step)
	}
	err = ErrStartAgain
	if t.fold != nil {
		err = t.fold.Advance(ctx, visitIfDue)
	}
	if errors.Is(err, ErrStartAgain) {
		t.fold = NewFold(t.run, t.options)
		// A number that is printed cannot be taken back, so a step waits for those of other recorders that may come before it.
		t.fold.holdBack = 3 * TailInterval
		err = t.fold.Advance(ctx, visitIfDue)
	}
	live = t.run.Live()
	if !live {
		t.Close()
	}
	return live, err
}

// due reports whether to hand out a step, and notes that it was.
func (t *Tail) due(step *Step) bool {
	key := shownStep{step.SessionID, step.Call}
	ended, shown := t.shown[key]
	held := step.Approval != nil && step.Approval.Status == approval.Open
	if ended || step.Open && (shown || !held) {
		return false
	}
	t.shown[key] = !step.Open
	return step.Open || shown || !step.Time().Add(step.Duration()).Before(t.SkipBefore)
}

// Follow advances the tail until none of some files is being written.
func (t *Tail) Follow(ctx context.Context, files []File, visit func(*Step) error) error {
	defer t.Close()
	for {
		live, err := t.Advance(ctx, files, visit)
		if err != nil || !live {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(TailInterval):
		}
	}
}

// Close releases the files. Advance would open them again.
func (t *Tail) Close() {
	t.run.Close()
	t.run = nil
	t.fold = nil
}
