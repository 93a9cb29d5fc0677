package folder

import (
	"context"
	"slices"
	"time"

	"mcpg/session/analysis/timeline"
)

// Tailing says what to follow in a folder.
type Tailing struct {
	// RunID, if empty, means the newest run from its start, and the later steps of every run.
	RunID   string
	Open    timeline.Opener
	Options timeline.Options
	OnStep  func(*timeline.Step) error
	// OnProblem is told of a run that cannot be read. It is tried again when a file joins it or leaves it.
	OnProblem func(error)
}

type tailedRun struct {
	*timeline.Tail
	files        []timeline.File
	live, failed bool
}

// Tail hands out the steps in the folder as they end, until ctx does.
func (f *Finder) Tail(ctx context.Context, tailing Tailing) error {
	tailed := map[string]*tailedRun{}
	defer func() {
		for _, run := range tailed {
			run.Close()
		}
	}()
	started := time.Now()
	for first := true; ; first = false {
		listing := time.Now()
		runs, err := f.Runs()
		if err != nil {
			return err
		}
		// A large folder is looked at less often, so that listing it does not take up a core.
		pause := min(max(timeline.TailInterval, 4*time.Since(listing)), 2*time.Second)
		for i, found := range runs {
			if tailing.RunID != "" && found.ID != tailing.RunID {
				continue
			}
			run := tailed[found.ID]
			if run == nil {
				run = &tailedRun{Tail: timeline.NewTail(tailing.Open, tailing.Options)}
				tailed[found.ID] = run
				if first && tailing.RunID == "" && i < len(runs)-1 {
					run.SkipBefore = started
					run.files = found.Files
				}
			}
			if err := run.advance(ctx, found, tailing); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// advance fails only if the steps can no longer be handed out.
func (r *tailedRun) advance(ctx context.Context, found FoundRun, tailing Tailing) error {
	mayGrow := (r.live || found.Live) && !r.failed
	if !mayGrow && slices.Equal(r.files, found.Files) {
		return nil
	}
	r.files = found.Files
	var stepErr, err error
	r.live, err = r.Advance(ctx, found.Files, func(step *timeline.Step) error {
		stepErr = tailing.OnStep(step)
		return stepErr
	})
	if stepErr != nil || ctx.Err() != nil {
		return err
	}
	r.failed = err != nil
	if r.failed {
		r.Close()
		tailing.OnProblem(err)
	}
	return nil
}
