package library

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"mcpg/session"
	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/session/service"
	"mcpg/target"
	"mcpg/target/log/recording"
)

// Steps hands a session's matching steps to visit. A viewer's have no payload,
// and are filtered as such, so that a filter cannot tell what was left out.
func (r Reader) Steps(ctx context.Context, id, query string, visit func(*timeline.Step) error) error {
	e, err := r.find(ctx, id, access.Viewer)
	if err != nil {
		return err
	}
	return r.walk(ctx, []*entry{e}, query, visit)
}

func (r Reader) walk(ctx context.Context, entries []*entry, query string, visit func(*timeline.Step) error) error {
	terms, err := filter.Parse(query, filter.SessionFields)
	if err != nil {
		return err
	}
	var visitErr error
	sessions, err := r.library.openSessions(ctx, entries, r.library.options.Redaction.OpenMasked)
	if err == nil {
		defer sessions.Close()
		_, err = timeline.WalkRun(ctx, sessions, timeline.Options{}, func(step *timeline.Step) error {
			if !r.seesPayloads() {
				step = bareStep(step)
			}
			if terms.Match(step) {
				visitErr = visit(step)
			}
			return visitErr
		})
	}
	if err != nil && visitErr == nil && !r.seesPayloads() && !errors.Is(err, service.ErrNotFound) {
		return errors.New("the recording can no longer be read") // the cause may quote it
	}
	return err
}

// withSession hands a session's log to work.
func (l *Library) withSession(ctx context.Context, e *entry, work func(*recording.Log) error) error {
	sessions, err := l.openSessions(ctx, []*entry{e}, l.options.Redaction.OpenMasked)
	if err != nil {
		return err
	}
	defer sessions.Close()
	return work(sessions[0].Log)
}

// openSessions opens and indexes the logs of some sessions.
func (l *Library) openSessions(ctx context.Context, entries []*entry, open timeline.Opener) (timeline.Run, error) {
	var files []timeline.File
	for _, e := range entries {
		files = append(files, timeline.File{Path: l.path(e.File), ID: e.SessionID})
	}
	sessions, err := timeline.Open(ctx, files, open)
	if err != nil {
		return nil, err
	}
	for i, e := range entries {
		err = cmp.Or(err, e.confirm(sessions[i].Log))
	}
	if err == nil {
		err = sessions.Index(ctx)
	}
	if err != nil {
		sessions.Close()
		return nil, err
	}
	return sessions, nil
}

// confirm refuses a recording that has taken a session's file name since the folder
// was last read. Whoever may see the session has no right to that one.
func (e *entry) confirm(log *recording.Log) error {
	header := log.Header()
	if header.ID != e.file.ID || header.Owner != e.Owner {
		return service.NotFound("there is no session %q, as its file has just been replaced", e.SessionID)
	}
	return nil
}

// bareStep names what is metadata, so that a field added to Step is held back until it is named here.
func bareStep(s *timeline.Step) *timeline.Step {
	bare := &timeline.Step{
		Step: s.Step, Method: s.Method, Tool: bareTool(s.Method, s.Tool), Effect: s.Effect, Decision: s.Decision, Enforced: s.Enforced,
		Reasons: s.Reasons, Why: []string{}, Approval: bareApproval(s.Approval), Outcome: s.Outcome, TimeMs: s.TimeMs,
		DurationMs: s.DurationMs, GapMs: s.GapMs, Uses: []timeline.Use{}, Frames: s.Frames, Bytes: s.Bytes, Whole: s.Whole,
		Server: s.Server, SessionID: s.SessionID, Run: s.Run, Owner: s.Owner,
	}
	if s.ServerExit != nil {
		bare.ServerExit = &timeline.ServerExit{Exit: s.ServerExit.Exit}
	}
	for _, use := range s.Uses {
		bare.Uses = append(bare.Uses, timeline.Use{Step: use.Step, Server: use.Server})
	}
	return bare
}

// bareTool holds back a resource's URI, which is that read's argument.
func bareTool(method, tool string) string {
	if method == readMethod {
		return ""
	}
	return tool
}

func bareApproval(a *approval.Approval) *approval.Approval {
	if a == nil {
		return nil
	}
	return &approval.Approval{
		ID: a.ID, Place: a.Place, Tool: a.Tool, Rule: a.Rule, Status: a.Status,
		AskedMs: a.AskedMs, ExpiresMs: a.ExpiresMs, DecidedMs: a.DecidedMs, By: a.By, Withdrawn: a.Withdrawn,
	}
}

// opened keeps the sessions that were last looked into open, each as a target in a hub of its own.
type opened struct {
	mu     sync.Mutex
	recent []*openSession // the latest last
}

type openSession struct {
	file   *file
	hub    *service.Hub
	target *service.Target
	users  sync.WaitGroup
}

func (o *openSession) close() error {
	o.users.Wait()
	return o.hub.Close()
}

// WithTarget lends out a session as a replayed target, with its wire, catalog and timeline.
func (r Reader) WithTarget(ctx context.Context, id string, work func(*service.Target) error) error {
	e, err := r.find(ctx, id, access.Investigator)
	if err != nil {
		return err
	}
	open, err := r.library.open(context.WithoutCancel(ctx), e)
	if err != nil {
		return err
	}
	defer open.users.Done()
	return work(open.target)
}

func (l *Library) open(ctx context.Context, e *entry) (open *openSession, err error) {
	const kept = 8
	l.opened.mu.Lock()
	defer l.opened.mu.Unlock()
	var others []*openSession
	for _, o := range l.opened.recent {
		if open == nil && o.file.continuesAs(e.file) {
			open = o
		} else {
			others = append(others, o)
		}
	}
	if open == nil {
		open = &openSession{file: e.file, hub: service.NewHub(session.Options{Redaction: l.options.Redaction})}
		open.target, err = open.hub.Add(ctx, target.Spec{Name: e.SessionID, Path: l.path(e.File)})
		if err != nil {
			return nil, err
		}
		if err := e.confirm(open.target.Log()); err != nil {
			return nil, errors.Join(err, open.close())
		}
		open.target.ConnectSoon(ctx)
	}
	if len(others) == kept {
		go func(oldest *openSession) { _ = oldest.close() }(others[0]) // it was only read
		others = others[1:]
	}
	open.users.Add(1)
	l.opened.recent = append(others, open)
	return open, nil
}

func (o *opened) close() (err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, open := range o.recent {
		err = errors.Join(err, open.close())
	}
	o.recent = nil
	return err
}
