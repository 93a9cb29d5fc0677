// Package store says what a library asks of the place that holds it. The folder
// and postgres packages are such places, and both pass one contract test.
package store

import (
	"context"
	"errors"
	"time"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/target/log/recording"
)

// ErrUnavailable means that the store cannot be reached at the moment. The same request may work later.
var ErrUnavailable = errors.New("the library's database is unavailable")

// Store holds recordings, and what has been learnt and decided about them. It is safe for concurrent use.
type Store interface {
	Catalog
	Pushes
	Keys
	AuditLog
	Upkeep

	// Lend returns the path of a session's recording. Until release, that file grows as the session does.
	Lend(ctx context.Context, e *Entry) (path string, release func(), err error)
	// Share sets who may see a session. The views have that on return.
	Share(ctx context.Context, e *Entry, sharing Sharing, by string) error
	// SharedUntil returns the sessions that are shared with a name, and whose sharing was last set no later than a time.
	SharedUntil(ctx context.Context, name string, until time.Time) ([]string, error)
	// SaveAnswer keeps an answer to a held call of a pushed session, for its recorder to fetch.
	// If the call has one already, that stays, and the error is approval.ErrAnswered.
	SaveAnswer(ctx context.Context, e *Entry, answer approval.Answer) error
	// Delete removes sessions with their words, sharing and answers. Their ids cannot be pushed again.
	Delete(ctx context.Context, entries []*Entry) error
	// DeleteUnreadable removes the pushed recordings that cannot be read, and last grew before a time. It returns their ids.
	DeleteUnreadable(ctx context.Context, before time.Time) ([]string, error)
}

// Upkeep keeps a store's catalog up with its recordings.
type Upkeep interface {
	// Refresh takes in all that has changed.
	Refresh(ctx context.Context) error
	// Glance takes in what a caller may just have written, if that is quick.
	Glance(ctx context.Context)
	// Watch takes in changes as they come, until ctx ends.
	Watch(ctx context.Context)
	// State tells nothing of the sessions that the user may not see.
	State(user access.User) State
	// Changed returns a channel that is closed when State may have changed, or an answer has
	// been saved. Take it before reading, so that no change is missed.
	Changed() <-chan struct{}
	// Ping returns nil if the views can be answered now.
	Ping(ctx context.Context) error
	// Close releases the store. Watch must have returned.
	Close() error
}

// Options say how recordings are read.
type Options struct {
	Redaction recording.Redaction
	// OnProgress, if set, is told how far the reading of a folder's new and changed files has come.
	OnProgress func(Progress)
	// OnProblem, if set, is told when work in the background starts to fail, and why.
	OnProblem func(error)
	// LiveFor, if set, stands for the constant of that name.
	LiveFor time.Duration
}

// Progress counts the files that have to be read.
type Progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
}

// State says where a library stands.
type State struct {
	// Ready is set once the library has been read, and for as long as it can be reached.
	Ready    bool     `json:"ready"`
	Progress Progress `json:"progress"`
	// Revision changes whenever a view may have changed.
	Revision int `json:"revision"`
	// Problem is why the last look at the library failed.
	Problem string `json:"problem,omitempty"`
}

// ProblemFor returns a library's problem as a user may hear it.
func ProblemFor(user access.User, problem string) string {
	if problem == "" || user.Is(access.Admin) {
		return problem
	}
	return "the library cannot be read; an admin can see why"
}

// Keys holds small values until a given time, for every process that shares the store.
type Keys interface {
	// Claim sets a key unless it has a value. Of those who try together, one is told that it did.
	Claim(ctx context.Context, key string, value []byte, until time.Time) (bool, error)
	Set(ctx context.Context, key string, value []byte, until time.Time) error
	// Get returns nil for a key that has no value.
	Get(ctx context.Context, key string) ([]byte, error)
	Unset(ctx context.Context, key string) error
}

// AuditLog keeps what people did. Nothing is ever taken out of it.
type AuditLog interface {
	Record(ctx context.Context, events []Event) error
	// Events returns a page of those that match, the newest first, and how many do.
	Events(ctx context.Context, match EventMatch, page Page) ([]Event, int, error)
}

// Event is something that a user did with a session.
type Event struct {
	At        time.Time `json:"at"`
	User      string    `json:"user"`
	Action    string    `json:"action"`
	SessionID string    `json:"sessionId"`
	// Detail holds no payload.
	Detail string `json:"detail,omitempty"`
}

// EventMatch selects events. An empty field matches any.
type EventMatch struct{ User, Action, SessionID string }
