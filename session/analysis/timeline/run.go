package timeline

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"mcpg/session/analysis/filter"
	"mcpg/target/log/recording"
)

// Session is one log of a run.
type Session struct {
	Log *recording.Log
	ID  string
}

// Origin returns what a filter knows of the session.
func (s Session) Origin() (filter.Origin, error) {
	header := s.Log.Header()
	_, server, err := Parties(s.Log)
	return filter.Origin{Server: server, Run: cmp.Or(header.Run, s.ID), Owner: header.Owner}, err
}

// Run is the sessions of one agent, whose steps make one timeline.
type Run []Session

// Alone returns the run that has only one log.
func Alone(log *recording.Log) Run { return Run{{Log: log, ID: log.Header().ID}} }

// File is where a session is. Without an ID, the session has the one in its header.
type File struct{ Path, ID string }

// An Opener opens a recording, masked as its caller wants it.
type Opener func(ctx context.Context, path string) (*recording.Log, error)

// MostSessions bounds a run, as all of its files are open at once.
const MostSessions = 1000

// Open opens the files of a run. The caller indexes and closes it.
func Open(ctx context.Context, files []File, open Opener) (Run, error) {
	if len(files) > MostSessions {
		return nil, fmt.Errorf("a timeline merges at most %d sessions, and this one has %d; name some of their files", MostSessions, len(files))
	}
	var run Run
	for _, file := range files {
		log, err := open(ctx, file.Path)
		if err != nil {
			run.Close()
			return nil, err
		}
		session := Session{Log: log, ID: cmp.Or(file.ID, log.Header().ID)}
		if len(files) > 1 {
			session.ID = cmp.Or(session.ID, filepath.Base(file.Path))
			err = run.admits(session, file.Path)
		}
		run = append(run, session)
		if err != nil {
			run.Close()
			return nil, err
		}
	}
	return run, nil
}

// admits says why a session cannot be merged with others, if it cannot.
func (r Run) admits(session Session, path string) error {
	if !session.Log.Timed() {
		return fmt.Errorf("%s does not have the time of day, so its steps cannot be merged with others; read it alone", path)
	}
	if slices.ContainsFunc(r, func(other Session) bool { return other.ID == session.ID }) {
		return fmt.Errorf("%s is the same session as an earlier file, so its steps would count twice; leave one out", path)
	}
	return nil
}

// Index reads what each file holds now.
func (r Run) Index(ctx context.Context) error {
	for _, session := range r {
		if err := session.Log.Index(ctx); err != nil {
			return err
		}
	}
	return nil
}

// Live reports whether frames may still be added to any session.
func (r Run) Live() bool {
	return slices.ContainsFunc(r, func(session Session) bool { return session.Log.Live() })
}

func (r Run) masksAsItReads() bool {
	return slices.ContainsFunc(r, func(session Session) bool { return session.Log.MasksAsItReads() })
}

// Close releases the files.
func (r Run) Close() {
	for _, session := range r {
		_ = session.Log.Close() // it was only read
	}
}

// moment is where a frame stands in a run. The zero moment is none.
type moment struct {
	micros         int64
	session, frame int32
}

// notAfter orders the frames of one session by their places, which no change of the clock can upset.
func (m moment) notAfter(other moment) bool {
	if m.session == other.session {
		return m.frame <= other.frame
	}
	return m.micros <= other.micros
}
