package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"mcpg/session/review/store"
	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
)

// refresh looks at the folder. Without growth it passes over live files that have only grown.
func (s *Store) refresh(ctx context.Context, growth bool) (err error) {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	start := time.Now()
	finished := s.finishedPushes.Load()
	defer s.listedPushes.Store(finished)
	seen := make(map[string]listing, len(s.files))
	if err := s.list("", seen); err != nil {
		err = fmt.Errorf("cannot read library %s: %w", s.dir, fault.Cause(err))
		// A folder that has gone must not pass for an empty one.
		state := s.current()
		if state.Ready || state.Problem != err.Error() {
			s.update(func() { s.state = store.State{Revision: s.state.Revision + 1, Problem: err.Error()} })
		}
		return err
	}
	s.listingTime.Store(int64(time.Since(start)))
	err = s.withIndex(ctx, func() error { return s.catchUp(ctx, seen, growth) })
	if err != nil && ctx.Err() == nil && s.current().Problem != err.Error() {
		s.update(func() { s.state.Problem = err.Error() })
	}
	return err
}

// withIndex does work with the cache as it is, or else with a new one, or else with a temporary one.
func (s *Store) withIndex(ctx context.Context, work func() error) (err error) {
	running := s.index != nil
	for _, open := range []func(dir string) (*index, error){openIndex, replaceIndex, temporaryIndex} {
		// Two users, or two versions, would go on replacing each other's. So would two sets of masks.
		if s.options.Redaction.AsksForMore() || errors.Is(err, fs.ErrPermission) || running && errors.Is(err, errOutdated) {
			open = temporaryIndex
		}
		if err != nil || s.files == nil || !s.index.inPlace() {
			err = s.load(open)
		}
		if err == nil {
			err = work()
		}
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return fmt.Errorf("cannot index library %s: %w", s.dir, err)
}

func (s *Store) load(open func(dir string) (*index, error)) error {
	_ = s.index.close() // it is being given up
	next, err := open(s.dir)
	s.files = nil
	if err == nil {
		s.files, err = next.files()
	}
	s.unpublished = true
	s.update(func() { s.index = next })
	return err
}

// catchUp brings the files, the index and the views up to what the folder lists.
func (s *Store) catchUp(ctx context.Context, seen map[string]listing, growth bool) error {
	if err := s.collectAside(); err != nil {
		return err
	}
	diverged, err := s.index.diverged(s.files)
	if err != nil {
		return err
	}
	for _, name := range diverged {
		if _, there := seen[name]; there {
			delete(s.files, name)
		}
	}
	var stale []string
	for name, listed := range seen {
		if !strings.HasSuffix(name, recording.ReviewSuffix) && s.isStale(s.files[name], listed, growth) {
			stale = append(stale, name)
		}
	}
	if err := s.forgetGone(seen); err != nil {
		return err
	}
	if err := s.readStale(ctx, stale, seen); err != nil {
		return err
	}
	for name, f := range s.files {
		review := seen[name+recording.ReviewSuffix].stamp
		if review != f.review {
			s.files[name] = s.withSharing(f, review)
			s.unpublished = true
		}
	}
	state := s.current()
	if s.unpublished || !state.Ready || state.Problem != "" {
		s.publish()
	}
	return nil
}

// forgetGone drops the files that are no longer there, or have been rewritten.
func (s *Store) forgetGone(seen map[string]listing) error {
	var gone []string
	for name, f := range s.files {
		now, there := seen[name]
		if !there || f.rewritten(now.stamp) {
			gone = append(gone, name)
			delete(s.files, name)
			s.unpublished = true
		}
	}
	s.followed.closeUnless(func(name string) bool {
		_, there := seen[name]
		return there
	})
	return s.index.remove(gone)
}

func (s *Store) isStale(f *file, now listing, growth bool) bool {
	switch {
	case f == nil:
		return true
	case f.Live && !recording.IsBeingWritten(s.path(f.name)):
		return true
	case f.transient && f.stamp == now.stamp:
		return now.problem == nil && time.Now().After(f.retryAfter) && canRead(s.path(f.name)) == nil
	}
	return f.stamp != now.stamp && (!f.Live || now.stamp.size < f.stamp.size || growth && time.Now().After(f.retryAfter))
}

// keepSharingOf gives a new reading of a live session the sharing of the last, until catchUp next looks at the review file.
func (f *file) keepSharingOf(last *file) {
	if last == nil || last.HeaderID != f.HeaderID || last.liveWords == nil {
		return
	}
	f.review = last.review
	f.sharing = last.sharing
	f.sharingProblem = last.sharingProblem
}

// withSharing reads a file's review file. If that fails, the session is private.
func (s *Store) withSharing(f *file, review stamp) *file {
	next := *f
	next.review = review
	next.sharingProblem = ""
	var err error
	next.sharing, err = ReadSharing(s.path(f.name), f.HeaderID)
	if err != nil {
		next.sharingProblem = "its review file cannot be read, so it is private: " + err.Error()
	}
	return &next
}
