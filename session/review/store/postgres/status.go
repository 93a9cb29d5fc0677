package postgres

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"sync"
	"time"

	"mcpg/session/review/access"
	"mcpg/session/review/store"
	"mcpg/target/base/change"
)

// status is what this process knows of the database: whether it answers, and whose views have changed.
type status struct {
	onProblem func(error)
	changed   change.Signal

	mu      sync.Mutex
	ready   bool
	problem string
	// reported is when onProblem was last told.
	reported time.Time
	// A revision is base plus a count of changes. The base comes from the clock,
	// so that a page that moves to another process does not take its views for current.
	base       int
	changes    int
	byAudience map[string]int
}

// set notes whether the database has been reached. Changes may have been missed until now.
func (s *status) set(err error) {
	problem := ""
	if err != nil {
		problem = err.Error()
		s.report(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if problem != "" && problem == s.problem {
		return
	}
	s.ready = err == nil
	s.problem = problem
	s.base = max(int(time.Now().UnixMilli()), s.base+s.changes+1)
	s.changes = 0
	s.byAudience = map[string]int{}
	s.changed.Raise()
}

// report tells of a failure, but not of each of the many that one outage brings.
func (s *status) report(err error) {
	const quietFor = 30 * time.Second
	s.mu.Lock()
	due := time.Since(s.reported) > quietFor
	if due {
		s.reported = time.Now()
	}
	s.mu.Unlock()
	if due && s.onProblem != nil {
		s.onProblem(err)
	}
}

func (s *status) isReady() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ready
}

// audienceKey stands for a name of store.Entry.Audience in a facet or a notification, which must be short.
func audienceKey(name string) string {
	sum := sha256.Sum256([]byte(name))
	return hex.EncodeToString(sum[:16])
}

// noteChange takes the key of an audience that has something new to see, or "" if only admins do.
func (s *status) noteChange(audience string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.changes++
	s.byAudience[audience]++
	s.changed.Raise()
}

// State implements store.Store.
func (s *Store) State(user access.User) store.State {
	s.status.mu.Lock()
	defer s.status.mu.Unlock()
	changes := s.status.changes
	if !user.Is(access.Admin) {
		changes = s.status.byAudience[audienceKey(user.Name)] + s.status.byAudience[audienceKey("")]
	}
	return store.State{Ready: s.status.ready, Revision: s.status.base + changes, Problem: store.ProblemFor(user, s.status.problem)}
}

// Changed implements store.Store.
func (s *Store) Changed() <-chan struct{} { return s.status.changed.Next() }

// Ping implements store.Store.
func (s *Store) Ping(ctx context.Context) error { return s.ask(ctx, s.writers.Ping) }
