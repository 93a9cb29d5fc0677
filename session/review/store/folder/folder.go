// Package folder keeps a library in a folder of recordings. Each file is read once into
// a few facts, which a cache beside the files keeps, and which are selected from in memory.
package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/access"
	"mcpg/session/review/store"
	"mcpg/target/base/change"
	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// Store is a store.Store in a folder. Many processes may read one, but only one may take pushes.
type Store struct {
	pushes
	keys
	auditLog

	dir       string
	options   store.Options
	followed  followedFiles
	citations citations
	// These count the pushes that have ended, and those among them that a refresh has seen.
	finishedPushes, listedPushes atomic.Int64

	refreshing sync.Mutex // held by Refresh; guards files, unpublished and aside
	files      map[string]*file
	// unpublished says that files holds something that the views have not been given.
	unpublished bool
	aside       *aside       // set while the library is watched
	listingTime atomic.Int64 // how long it last took to list the folder

	mu       sync.Mutex
	index    *index
	snapshot *snapshot
	state    store.State
	changed  change.Signal
}

var _ store.Store = (*Store)(nil)

// Open returns the store in a folder. It is empty until Refresh or Watch.
func Open(dir string, options store.Options) (*Store, error) {
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		err = errors.New("it is a file; name the folder that holds the recordings")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read library %s: %w", dir, fault.Cause(err))
	}
	s := &Store{dir: dir, options: options, snapshot: &snapshot{}}
	s.pushes = pushes{dir: dir, liveFor: cmp.Or(options.LiveFor, store.LiveFor), taken: s.hasUnpushed, sessions: map[string]*pushedFile{}}
	s.keys.dir = filepath.Join(dir, stateFolder, "keys")
	s.auditLog.path = filepath.Join(dir, stateFolder, "audit.jsonl")
	s.onProblem = options.OnProblem
	return s, nil
}

// Close implements store.Store.
func (s *Store) Close() error {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	s.closePushes()
	s.followed.closeUnless(func(string) bool { return false })
	s.citations.keepOnly(nil)
	s.citations.closing.Wait()
	return s.index.close()
}

// Refresh reads the files that are new or have changed, and forgets those that are gone.
// While the folder is watched, it does not wait for a large file.
func (s *Store) Refresh(ctx context.Context) error { return s.refresh(ctx, true) }

// showChange has the views take in what was just written. That stands even if
// they cannot, which State then tells.
func (s *Store) showChange(ctx context.Context) { _ = s.Refresh(ctx) }

func (s *Store) current() store.State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.state
}

func (s *Store) latest() *snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.snapshot
}

// State implements store.Store.
func (s *Store) State(user access.User) store.State {
	state := s.current()
	if user.Is(access.Admin) {
		return state
	}
	snapshot := s.latest()
	seen := crc32.NewIEEE()
	for _, e := range snapshot.seenBy(user) {
		f := snapshot.byID[e.SessionID].file
		fmt.Fprint(seen, e.SessionID, e.File, e.Live, f.stamp, f.review)
	}
	return store.State{Ready: state.Ready, Revision: int(seen.Sum32() >> 1), Problem: store.ProblemFor(user, state.Problem)}
}

// Changed implements store.Store.
func (s *Store) Changed() <-chan struct{} { return s.changed.Next() }

// Ping implements store.Store.
func (s *Store) Ping(context.Context) error {
	if !s.current().Ready {
		return errors.New("the library's folder has not been read")
	}
	return nil
}

// await waits until the folder has been read once, so that no figure is of a part of it.
func (s *Store) await(ctx context.Context, user access.User) error {
	for {
		changed := s.Changed()
		state := s.current()
		if state.Ready {
			return nil
		}
		if state.Problem != "" {
			return errors.New(store.ProblemFor(user, state.Problem))
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// view returns the snapshot to answer from, which has every push that has ended.
func (s *Store) view(ctx context.Context, user access.User) (*snapshot, error) {
	if s.listedPushes.Load() < s.finishedPushes.Load() {
		// A caller that goes away must not cut short a reading that others wait for.
		s.showChange(context.WithoutCancel(ctx))
	}
	err := s.await(ctx, user)
	return s.latest(), err
}

func (s *Store) update(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	s.changed.Raise()
}

func (s *Store) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

// Lend implements store.Store.
func (s *Store) Lend(_ context.Context, e *store.Entry) (path string, release func(), err error) {
	return s.path(e.File), func() {}, nil
}

func (s *Store) hasUnpushed(id string) bool {
	e := s.latest().byID[id]
	return e != nil && !e.Pushed
}

// Append implements store.Pushes.
func (s *Store) Append(ctx context.Context, piece store.Piece) (store.Position, error) {
	// Until the folder has been read, nobody knows which ids are taken.
	if piece.At.Size == 0 {
		if err := s.await(ctx, access.User{}); err != nil {
			return store.Position{}, fmt.Errorf("%w: %w", store.ErrUnavailable, err)
		}
	}
	position, err := s.pushes.Append(ctx, piece)
	if err == nil && !piece.Live {
		s.finishedPushes.Add(1)
	}
	return position, err
}

// SaveAnswer implements store.Store.
func (s *Store) SaveAnswer(_ context.Context, e *store.Entry, answer approval.Answer) error {
	f := s.lock(e.SessionID)
	defer f.mu.Unlock()
	_, answered, err := approval.Find(s.path(e.File), answer.ID)
	if err != nil {
		return err
	}
	if answered {
		return approval.ErrAnswered
	}
	defer s.changed.Raise()
	return recording.AppendReview(s.path(e.File), approval.NoteKind, wire.Marshal(answer))
}
