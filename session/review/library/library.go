// Package library reviews a folder of recordings. Each file is read once into
// a few facts, which a cache beside the files keeps; every view is a function
// of those facts and of who is asking. docs/review.md defines the figures.
package library

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"mcpg/target/base/change"
	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
)

// Options say how a library is read.
type Options struct {
	Redaction recording.Redaction
	// OnProgress, if set, is told how far the reading of new and changed files has come.
	OnProgress func(Progress)
}

// Progress counts the files that have to be read.
type Progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
}

// State says where a library stands.
type State struct {
	// Ready is set once the folder has been read, and for as long as it can be listed.
	Ready    bool     `json:"ready"`
	Progress Progress `json:"progress"`
	// Revision changes whenever a view may have changed.
	Revision int `json:"revision"`
	// Problem is why the last look at the folder failed.
	Problem string `json:"problem,omitempty"`
}

// Library is a folder of recordings. It is safe for concurrent use.
type Library struct {
	dir       string
	options   Options
	opened    opened
	followed  followedFiles
	openRuns  openRuns
	citations citations

	refreshing sync.Mutex // held by Refresh; guards files, unpublished and aside
	files      map[string]*file
	// unpublished says that files holds something that the views have not been given.
	unpublished bool
	aside       *aside       // set while the library is watched
	listingTime atomic.Int64 // how long it last took to list the folder

	mu       sync.Mutex
	index    *index
	snapshot *snapshot
	state    State
	changed  change.Signal
}

// snapshot is the library at one moment. It never changes.
type snapshot struct {
	sessions   []*entry // the newest first
	byID       map[string]*entry
	unreadable []Unreadable
	// runs has a text for each run, which changes when a session joins it, leaves it or ends.
	runs map[string]string
}

// Unreadable is a file or folder that could not be read as a recording.
type Unreadable struct {
	File  string `json:"file"`
	Error string `json:"error"`
}

// Open returns the library in a folder. It is empty until Refresh or Watch.
func Open(dir string, options Options) (*Library, error) {
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		err = errors.New("it is a file; name the folder that holds the recordings")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read library %s: %w", dir, fault.Cause(err))
	}
	return &Library{dir: dir, options: options, snapshot: &snapshot{}}, nil
}

// Close releases the cache and any open session. Watch must have returned.
func (l *Library) Close() error {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	l.followed.closeUnless(func(string) bool { return false })
	l.openRuns.close()
	l.citations.keepOnly(nil)
	l.citations.closing.Wait()
	return errors.Join(l.opened.close(), l.index.close())
}

// Refresh reads the files that are new or have changed, and forgets those that are gone.
// While the library is watched, it does not wait for a large file.
func (l *Library) Refresh(ctx context.Context) error { return l.refresh(ctx, true) }

// showChange has the views take in what was just written. That stands even if
// they cannot, which State then tells.
func (l *Library) showChange(ctx context.Context) { _ = l.Refresh(ctx) }

// State returns where the library stands.
func (l *Library) State() State {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state
}

// Changed returns a channel that is closed at the next change of State. Take it
// before reading, so that no change is missed.
func (l *Library) Changed() <-chan struct{} { return l.changed.Next() }

// Await waits until the folder has been read once, so that no figure is of a part of it.
func (l *Library) Await(ctx context.Context) error {
	for {
		changed := l.Changed()
		state := l.State()
		if state.Ready {
			return nil
		}
		if state.Problem != "" {
			return errors.New(state.Problem)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (l *Library) update(edit func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	edit()
	l.changed.Raise()
}

func (l *Library) path(name string) string { return filepath.Join(l.dir, filepath.FromSlash(name)) }

// publish makes the files as they now stand what every view sees.
func (l *Library) publish() {
	l.unpublished = false
	next := &snapshot{byID: make(map[string]*entry, len(l.files))}
	for _, f := range l.files {
		problem := cmp.Or(f.Problem, f.sharingProblem)
		if problem != "" {
			next.unreadable = append(next.unreadable, Unreadable{f.name, problem})
		}
		if f.Problem == "" && !f.headerless {
			next.sessions = append(next.sessions, newEntry(f))
		}
	}
	// Of the files that share an id, the original keeps it: the one being written, or else the fullest, or else the oldest.
	slices.SortFunc(next.sessions, func(a, b *entry) int {
		return cmp.Or(count(b.Live)-count(a.Live), b.StepCount-a.StepCount, count(b.Integrity == recording.Whole)-count(a.Integrity == recording.Whole),
			cmp.Compare(a.file.stamp.modified, b.file.stamp.modified), strings.Compare(a.File, b.File))
	})
	for _, e := range next.sessions {
		e.SessionID, e.RunID = idsOf(e.File, e.file.ID, e.file.Run, func(id string) bool { return next.byID[id] != nil })
		next.byID[e.SessionID] = e
	}
	slices.SortFunc(next.sessions, newestFirst)
	next.runs = membersOfRuns(next.sessions)
	l.citations.keepOnly(next.runs)
	slices.SortFunc(next.unreadable, func(a, b Unreadable) int { return strings.Compare(a.File, b.File) })
	l.update(func() {
		l.snapshot = next
		l.state = State{Ready: true, Revision: l.state.Revision + 1}
	})
}

// idsOf returns the ids of a session and its run, from those in its header.
// A copy is a run of its own, or its steps would be in the run twice.
func idsOf(file, headerID, headerRun string, taken func(id string) bool) (session, run string) {
	session = headerID
	for !plainID(session) || taken(session) {
		sum := sha256.Sum256([]byte(session + "/" + file))
		session = hex.EncodeToString(sum[:8])
	}
	if headerRun == "" || taken(headerID) {
		return session, session
	}
	return session, headerRun
}

func newestFirst(a, b *entry) int {
	return cmp.Or(cmp.Compare(b.file.StartedMs, a.file.StartedMs), strings.Compare(a.File, b.File))
}

// plainID reports whether an id can stand in a URL or a command as it is.
func plainID(id string) bool {
	return id != "" && len(id) <= 64 && !strings.ContainsFunc(id, func(r rune) bool {
		return (r|0x20 < 'a' || r|0x20 > 'z') && (r < '0' || r > '9') && r != '-' && r != '_'
	})
}

func count(yes bool) int {
	if yes {
		return 1
	}
	return 0
}
