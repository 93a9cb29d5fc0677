package verbs

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"mcpg/faces/display"
	"mcpg/session/review/library"
)

// storeFlags say how serve keeps its library.
type storeFlags struct {
	retain       string
	allowTargets bool
	// age is retain as validateStore has read it, or 0 to keep everything.
	age time.Duration
}

func (f *storeFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.retain, "retain", "", "delete the library's sessions, files too, once they ended more than `AGE` ago, such as 90d")
	cmd.Flags().BoolVar(&f.allowTargets, "allow-targets", false, "let admins add targets, which start programs here; on unless the library is a database")
}

func (f *serveFlags) validateStore() (err error) {
	if !f.set.Changed("allow-targets") {
		f.store.allowTargets = !library.IsDatabase(f.library)
	}
	if !f.store.allowTargets && (f.demo || len(f.targets) > 0) {
		return errors.New("targets are off here, as they start programs; add --allow-targets, or leave out --target and --demo")
	}
	if !f.set.Changed("retain") {
		return nil
	}
	if f.library == "" {
		return errors.New("--retain deletes a library's old sessions, so it needs --library")
	}
	f.store.age, err = library.ParseAge(f.store.retain)
	if err != nil {
		return fmt.Errorf("--retain: %w", err)
	}
	return nil
}

// serveLibrary opens the library that the flags name, and looks after it until stop.
func (a *app) serveLibrary(ctx context.Context, f *serveFlags) (lib *library.Library, stop func() error, err error) {
	warn := func(problem error) { a.console.warn("library: " + display.Line(problem.Error())) }
	lib, err = library.Connect(ctx, f.library, library.Options{Redaction: f.redaction, OnProgress: a.indexProgress(), OnProblem: warn})
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var background sync.WaitGroup
	background.Go(func() { lib.Watch(ctx) })
	if f.store.age > 0 {
		background.Go(func() { lib.Retain(ctx, f.store.age, warn) })
	}
	return lib, func() error {
		cancel()
		background.Wait()
		return lib.Close()
	}, nil
}
