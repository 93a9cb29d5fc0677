package library

import (
	"context"
	"errors"
	"slices"
	"sync"

	"mcpg/session"
	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/session/review/access"
	"mcpg/session/review/digest"
	"mcpg/session/review/store"
	"mcpg/session/service"
	"mcpg/target"
)

// Steps hands a session's matching steps to visit. A viewer's have no payload,
// and are filtered as such, so that a filter cannot tell what was left out.
func (r Reader) Steps(ctx context.Context, id, query string, visit func(*timeline.Step) error) error {
	e, err := r.find(ctx, id, access.Viewer)
	if err != nil {
		return err
	}
	return r.walk(ctx, []*store.Entry{e}, query, visit)
}

func (r Reader) walk(ctx context.Context, entries []*store.Entry, query string, visit func(*timeline.Step) error) error {
	terms, err := filter.Parse(query, filter.SessionFields)
	if err != nil {
		return err
	}
	if err := r.noteSeen(ctx, Viewed, entries...); err != nil {
		return err
	}
	var visitErr error
	sessions, closeAll, err := store.OpenSessions(ctx, r.store, entries, r.library.redaction.OpenMasked)
	if err == nil {
		defer closeAll()
		_, err = timeline.WalkRun(ctx, sessions, timeline.Options{}, func(step *timeline.Step) error {
			step.Owner = entries[step.Session].Owner
			if !r.seesPayloads() {
				step = digest.BareStep(step)
			}
			if terms.Match(step) {
				visitErr = visit(step)
			}
			return visitErr
		})
	}
	harmless := visitErr != nil || errors.Is(err, service.ErrNotFound) || errors.Is(err, store.ErrUnavailable)
	if err != nil && !harmless && !r.seesPayloads() {
		return errors.New("the recording can no longer be read") // the cause may quote it
	}
	return err
}

// opened keeps the sessions that were last looked into open, each as a target in a hub of its own.
type opened struct {
	mu      sync.Mutex
	recent  []*openSession // the latest last
	closing sync.WaitGroup
}

type openSession struct {
	entry   *store.Entry
	release func()
	hub     *service.Hub
	target  *service.Target
	users   sync.WaitGroup

	masking      sync.Mutex
	masksApplied int // see maskKey
}

func (o *openSession) close() error {
	o.users.Wait()
	defer o.release()
	return o.hub.Close()
}

// WithTarget lends out a session as a replayed target, with its wire, catalog and timeline.
func (r Reader) WithTarget(ctx context.Context, id string, work func(*service.Target) error) error {
	e, err := r.find(ctx, id, access.Investigator)
	if err != nil {
		return err
	}
	if err := r.noteSeen(ctx, Viewed, e); err != nil {
		return err
	}
	open, err := r.library.open(context.WithoutCancel(ctx), e)
	if err != nil {
		return err
	}
	defer open.users.Done()
	if err := r.library.applyMasks(ctx, open); err != nil {
		return err
	}
	return work(open.target)
}

func (l *Library) open(ctx context.Context, e *store.Entry) (*openSession, error) {
	const kept = 8
	// This also brings the file of a session that is already open up to date.
	path, release, err := l.store.Lend(ctx, e)
	if err != nil {
		return nil, err
	}
	o := &l.opened
	o.mu.Lock()
	defer o.mu.Unlock()
	var open *openSession
	at := slices.IndexFunc(o.recent, func(open *openSession) bool { return open.entry.ContinuesAs(e) })
	if at >= 0 {
		release()
		open = o.recent[at]
		o.recent = slices.Delete(o.recent, at, at+1)
	} else {
		open = &openSession{entry: e, release: release, hub: service.NewHub(session.Options{Redaction: l.redaction})}
		if err := open.connect(ctx, path); err != nil {
			return nil, errors.Join(err, open.close())
		}
	}
	if len(o.recent) == kept {
		o.closeAt(0)
	}
	open.users.Add(1)
	o.recent = append(o.recent, open)
	return open, nil
}

func (o *openSession) connect(ctx context.Context, path string) (err error) {
	o.target, err = o.hub.Add(ctx, target.Spec{Name: o.entry.SessionID, Path: path})
	if err != nil {
		return err
	}
	if err := o.entry.Confirm(o.target.Log()); err != nil {
		return err
	}
	o.target.ConnectSoon(ctx)
	return nil
}

// closeAt closes a session once its users have finished. The caller holds o.mu.
func (o *opened) closeAt(at int) {
	open := o.recent[at]
	o.recent = slices.Delete(o.recent, at, at+1)
	o.closing.Go(func() { _ = open.close() }) // it was only read
}

// closeSoon does not wait for their users.
func (o *opened) closeSoon() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.recent) > 0 {
		o.closeAt(0)
	}
}

func (o *opened) close() {
	o.closeSoon()
	o.closing.Wait()
}
