// Package library reviews recordings. Every view is made here, from what a
// store's catalog answers and from who is asking. docs/review.md defines the figures.
package library

import (
	"context"
	"errors"

	"mcpg/session/review/access"
	"mcpg/session/review/digest"
	"mcpg/session/review/search"
	"mcpg/session/review/store"
	"mcpg/session/review/store/folder"
	"mcpg/session/review/store/postgres"
	"mcpg/target/log/recording"
)

// The types of the packages below that a face meets in a view.
type (
	Options    = store.Options
	Progress   = store.Progress
	State      = store.State
	Unreadable = store.Unreadable
	Sharing    = store.Sharing
	Visibility = store.Visibility
	Verdict    = digest.Verdict
	Risk       = digest.Risk
	Match      = search.Match
)

// Their values.
const (
	Private, Shared, Public = store.Private, store.Shared, store.Public
	Review, Watch, Stable   = digest.Review, digest.Watch, digest.Stable
)

// Library is the recordings in a store. It is safe for concurrent use.
type Library struct {
	store.Pushes
	store.Keys
	store.Upkeep

	store     store.Store
	redaction recording.Redaction
	opened    opened
	openRuns  openRuns
	noted     recentEvents
	quoted    quotedCache
	// replicated says that other processes may serve the same store.
	replicated bool
}

// newLibrary returns the library in a store, which was opened with the same redaction.
func newLibrary(s store.Store, redaction recording.Redaction) *Library {
	return &Library{Pushes: s, Keys: s, Upkeep: s, store: s, redaction: redaction}
}

// Open returns the library in a folder. It is empty until Refresh or Watch.
func Open(dir string, options Options) (*Library, error) {
	if IsDatabase(dir) {
		return nil, errors.New("only serve reads a library's database; name a folder, or the URL that serve printed")
	}
	s, err := folder.Open(dir, options)
	if err != nil {
		return nil, err
	}
	return newLibrary(s, options.Redaction), nil
}

// IsDatabase reports whether a library's name is a database's URL, and not a folder's path.
func IsDatabase(name string) bool { return postgres.IsURL(name) }

// Connect is Open for a process that takes pushes. The name may also be a database's URL.
func Connect(ctx context.Context, name string, options Options) (*Library, error) {
	if !IsDatabase(name) {
		s, err := folder.Open(name, options)
		if err != nil {
			return nil, err
		}
		s.ResumePushes()
		return newLibrary(s, options.Redaction), nil
	}
	s, err := postgres.Open(ctx, name, options)
	if err != nil {
		return nil, err
	}
	l := newLibrary(s, options.Redaction)
	l.replicated = true
	return l, nil
}

// Close releases the store and any open session. Watch must have returned.
func (l *Library) Close() error {
	l.openRuns.close()
	l.opened.close()
	return l.store.Close()
}

// State returns where the whole library stands.
func (l *Library) State() State { return l.store.State(access.User{Role: access.Admin}) }

// Await waits until the library has been read once, and fails if it cannot be.
func (l *Library) Await(ctx context.Context) error {
	_, err := l.store.Unreadable(ctx)
	return err
}
