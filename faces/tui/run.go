// Package tui is the terminal face. One goroutine owns all of its state: what
// may wait runs as a job, which hands back a function to apply its result.
// Each screen is a file, and is listed in newWorkspace.
package tui

import (
	"context"
	"errors"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"

	"mcpg/session/review/library"
	"mcpg/session/service"
)

// Run shows a service's targets, and a library unless that is nil, until the person quits
// or ctx ends. It returns a line for each file written, to leave on the screen.
func Run(ctx context.Context, targets service.Client, reviewed library.Client, in, out *os.File) (written []string, err error) {
	a := newApp(ctx, targets, reviewed)
	// Signals end ctx; a second handler would race with that one.
	program := tea.NewProgram(a, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out), tea.WithoutSignalHandler(), tea.WithFPS(120))
	a.send = program.Send
	_, err = program.Run()
	a.close()
	if ctx.Err() != nil && !errors.Is(err, tea.ErrProgramPanic) {
		err = ctx.Err()
	}
	return a.written.all(), err
}

// finished carries the result of a job to the goroutine that owns the state.
type finished func()

// due carries what a timer, or the end of the person's editor, sets off.
type due func()

// changed says that the service has something new.
type changed struct{}

// spawn runs work in the background, and then the function that it returns in the foreground.
func (a *app) spawn(work func(ctx context.Context) func()) {
	a.busy++
	a.jobs.Go(func() { a.send(finished(work(a.ctx))) })
}

// watch sends a message after each change to the service or the library, at most one every 30 ms.
func (a *app) watch() {
	const pause = 30 * time.Millisecond
	for {
		var nextInLibrary <-chan struct{}
		if a.review != nil {
			nextInLibrary = a.review.library.Changed()
		}
		next := a.service.Changed()
		a.send(changed{})
		select {
		case <-next:
		case <-nextInLibrary:
		case <-a.ctx.Done():
			return
		}
		time.Sleep(pause)
	}
}

// close ends the jobs and waits for them, so that no file is left half written.
func (a *app) close() {
	a.stop()
	a.jobs.Wait()
}
