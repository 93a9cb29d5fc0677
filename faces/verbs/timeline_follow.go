package verbs

import (
	"context"
	"io"

	"mcpg/faces/display"
	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/session/review/store/folder"
	"mcpg/target/wire"
)

// followTimeline prints steps as they end: with --json, one to a line.
func (a *app) followTimeline(ctx context.Context, args []string, f runFlags, options timeline.Options, terms filter.Filter) error {
	screen := screenOf(a.Out)
	inFolder := isFolder(args)
	lastRun := ""
	printStep := func(step *timeline.Step) error {
		if !terms.Match(step) {
			return nil
		}
		text := describeStep(screen, step, inFolder || len(args) > 1)
		if a.json {
			text = display.JSONLine(step.JSON().With("runId", wire.Quote(step.Run)))
		} else if inFolder && step.Run != lastRun {
			text = screen.paint(bold, "Run "+display.Line(step.Run)) + "\n" + text
		}
		lastRun = step.Run
		_, err := io.WriteString(a.Out, text+"\n")
		return err
	}

	var err error
	if inFolder {
		err = a.followFolder(ctx, args[0], f, options, printStep)
	} else {
		err = a.followFiles(ctx, args, f, options, printStep)
	}
	if ctx.Err() != nil {
		return nil // Ctrl-C is how it is meant to end
	}
	return err
}

func (a *app) followFolder(ctx context.Context, dir string, f runFlags, options timeline.Options, visit func(*timeline.Step) error) error {
	finder, err := folder.NewFinder(dir)
	if err != nil {
		return err
	}
	a.console.note("Following %s; Ctrl-C stops.", display.Line(dir))
	return finder.Tail(ctx, folder.Tailing{
		RunID: f.runID, Open: f.redaction.OpenMasked, Options: options, OnStep: visit,
		OnProblem: func(err error) { a.console.warn(err.Error()) },
	})
}

func (a *app) followFiles(ctx context.Context, args []string, f runFlags, options timeline.Options, visit func(*timeline.Step) error) error {
	files, err := a.filesOfRun(args, f.runID)
	if err != nil {
		return err
	}
	return timeline.NewTail(f.redaction.OpenMasked, options).Follow(ctx, files, visit)
}
