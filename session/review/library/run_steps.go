package library

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"mcpg/session/analysis/export"
	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/session/review/access"
	"mcpg/session/review/store"
	"mcpg/session/service"
)

// RunSteps is Steps for those sessions of a run that the user sees. The others leave no gap in the numbers, and no link.
func (r Reader) RunSteps(ctx context.Context, id, query string, visit func(*timeline.Step) error) error {
	members, err := r.findRun(ctx, id, access.Viewer)
	if err != nil {
		return err
	}
	return r.walk(ctx, members, query, visit)
}

// findRunToView is findRun for a user who is about to be shown payloads.
func (r Reader) findRunToView(ctx context.Context, id string) ([]*store.Entry, error) {
	members, err := r.findRun(ctx, id, access.Investigator)
	if err != nil {
		return nil, err
	}
	return members, r.noteSeen(ctx, Viewed, members...)
}

// ExportRun writes the steps of a run as JSON, with what was learnt in later frames masked in the earlier ones.
func (r Reader) ExportRun(ctx context.Context, id, query string, out io.Writer) (service.Exported, error) {
	members, err := r.findRunToView(ctx, id)
	if err != nil {
		return service.Exported{}, err
	}
	terms, err := filter.Parse(query, filter.SessionFields)
	if err != nil {
		return service.Exported{}, err
	}
	sessions, closeAll, err := store.OpenSessions(ctx, r.store, members, r.library.redaction.OpenForExport)
	if err != nil {
		return service.Exported{}, err
	}
	defer closeAll()
	secrets, err := export.Steps(ctx, sessions, export.Options{Filter: terms, WithoutSummary: true}, out)
	return service.Exported{File: service.ExportRequest{Steps: true}.FileName(id, time.Now()), Secrets: secrets}, err
}

// WithRun lends out the timeline of those sessions of a run that the user sees, as their files stand now.
func (r Reader) WithRun(ctx context.Context, id string, work func(*service.Timeline) error) error {
	members, err := r.findRunToView(ctx, id)
	if err != nil {
		return err
	}
	// This brings the files of a run that is already open up to date.
	_, release, err := store.LendAll(ctx, r.store, members[:min(len(members), timeline.MostSessions)])
	if err != nil {
		return err
	}
	defer release()
	run := r.library.openRuns.borrow(members)
	defer run.users.Done()
	run.opening.Do(func() {
		// Others may be waiting for it, so a caller that goes away does not end it.
		run.sessions, run.closeAll, run.err = store.OpenSessions(context.WithoutCancel(ctx), r.store, members, r.library.redaction.OpenMasked)
		run.timeline = service.NewTimeline(run.sessions)
	})
	if run.err != nil {
		r.library.openRuns.forget(run)
		return run.err
	}
	if err := run.sessions.Index(ctx); err != nil {
		return err
	}
	return work(run.timeline)
}

// openRuns keeps the runs that were last looked into open. Users who see the same sessions share one.
type openRuns struct {
	mu      sync.Mutex
	recent  []*openRun // the latest last
	closing sync.WaitGroup
}

type openRun struct {
	members []*store.Entry
	users   sync.WaitGroup

	opening  sync.Once
	sessions timeline.Run
	closeAll func()
	timeline *service.Timeline
	err      error
}

func (o *openRuns) borrow(members []*store.Entry) *openRun {
	const kept = 4
	o.mu.Lock()
	defer o.mu.Unlock()
	run := &openRun{members: members}
	at := slices.IndexFunc(o.recent, func(open *openRun) bool { return slices.EqualFunc(open.members, members, (*store.Entry).ContinuesAs) })
	if at >= 0 {
		run = o.recent[at]
		o.recent = slices.Delete(o.recent, at, at+1)
	} else if len(o.recent) == kept {
		o.closeAt(0)
	}
	run.users.Add(1)
	o.recent = append(o.recent, run)
	return run
}

func (o *openRuns) forget(run *openRun) {
	o.mu.Lock()
	defer o.mu.Unlock()
	at := slices.Index(o.recent, run)
	if at >= 0 {
		o.closeAt(at)
	}
}

// closeAt closes a run once its users have finished. The caller holds o.mu.
func (o *openRuns) closeAt(at int) {
	run := o.recent[at]
	o.recent = slices.Delete(o.recent, at, at+1)
	o.closing.Go(func() {
		run.users.Wait()
		if run.err == nil {
			run.closeAll()
		}
	})
}

// closeSoon does not wait for their users.
func (o *openRuns) closeSoon() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.recent) > 0 {
		o.closeAt(0)
	}
}

func (o *openRuns) close() {
	o.closeSoon()
	o.closing.Wait()
}
