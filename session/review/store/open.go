package store

import (
	"cmp"
	"context"

	"mcpg/session/analysis/timeline"
	"mcpg/session/service"
	"mcpg/target/log/recording"
)

// LendAll is Store.Lend for several sessions.
func LendAll(ctx context.Context, s Store, entries []*Entry) (files []timeline.File, release func(), err error) {
	var releases []func()
	release = func() {
		for _, each := range releases {
			each()
		}
	}
	for _, e := range entries {
		path, releaseOne, err := s.Lend(ctx, e)
		if err != nil {
			release()
			return nil, nil, err
		}
		releases = append(releases, releaseOne)
		files = append(files, timeline.File{Path: path, ID: e.SessionID})
	}
	return files, release, nil
}

// OpenSessions opens and indexes the logs of some sessions.
func OpenSessions(ctx context.Context, s Store, entries []*Entry, open timeline.Opener) (sessions timeline.Run, closeAll func(), err error) {
	if len(entries) > timeline.MostSessions {
		// Open words the refusal, and nothing need be fetched for that.
		_, err := timeline.Open(ctx, make([]timeline.File, len(entries)), open)
		return nil, nil, err
	}
	files, release, err := LendAll(ctx, s, entries)
	if err != nil {
		return nil, nil, err
	}
	opened, err := timeline.Open(ctx, files, open)
	closeAll = func() {
		opened.Close()
		release()
	}
	for i, session := range opened {
		err = cmp.Or(err, entries[i].Confirm(session.Log))
	}
	if err == nil {
		err = opened.Index(ctx)
	}
	if err != nil {
		closeAll()
		return nil, nil, err
	}
	return opened, closeAll, nil
}

// Confirm refuses a recording that has taken a session's file name since that
// was last read. Whoever may see the session has no right to that one.
func (e *Entry) Confirm(log *recording.Log) error {
	header := log.Header()
	if header.ID != e.HeaderID || !e.Pushed && header.Owner != e.HeaderOwner {
		return service.NotFound("there is no session %q, as its file has just been replaced", e.SessionID)
	}
	return nil
}
