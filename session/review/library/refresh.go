package library

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
)

// refresh looks at the folder. Without growth it passes over live files that have only grown.
func (l *Library) refresh(ctx context.Context, growth bool) (err error) {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	start := time.Now()
	seen := make(map[string]listing, len(l.files))
	if err := l.list("", seen); err != nil {
		err = fmt.Errorf("cannot read library %s: %w", l.dir, fault.Cause(err))
		// A folder that has gone must not pass for an empty one.
		state := l.State()
		if state.Ready || state.Problem != err.Error() {
			l.update(func() { l.state = State{Revision: l.state.Revision + 1, Problem: err.Error()} })
		}
		return err
	}
	l.listingTime.Store(int64(time.Since(start)))
	err = l.withIndex(ctx, func() error { return l.catchUp(ctx, seen, growth) })
	if err != nil && ctx.Err() == nil && l.State().Problem != err.Error() {
		l.update(func() { l.state.Problem = err.Error() })
	}
	return err
}

// withIndex does work with the cache as it is, or else with a new one, or else with a temporary one.
func (l *Library) withIndex(ctx context.Context, work func() error) (err error) {
	running := l.index != nil
	for _, open := range []func(dir string) (*index, error){openIndex, replaceIndex, temporaryIndex} {
		// Two users, or two versions, would go on replacing each other's. So would two sets of masks.
		if l.options.Redaction.AsksForMore() || errors.Is(err, fs.ErrPermission) || running && errors.Is(err, errOutdated) {
			open = temporaryIndex
		}
		if err != nil || l.files == nil || !l.index.inPlace() {
			err = l.load(open)
		}
		if err == nil {
			err = work()
		}
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
	}
	return fmt.Errorf("cannot index library %s: %w", l.dir, err)
}

func (l *Library) load(open func(dir string) (*index, error)) error {
	_ = l.index.close() // it is being given up
	next, err := open(l.dir)
	l.files = nil
	if err == nil {
		l.files, err = next.files()
	}
	l.unpublished = true
	l.update(func() { l.index = next })
	return err
}

// catchUp brings the files, the index and the views up to what the folder lists.
func (l *Library) catchUp(ctx context.Context, seen map[string]listing, growth bool) error {
	if err := l.collectAside(); err != nil {
		return err
	}
	diverged, err := l.index.diverged(l.files)
	if err != nil {
		return err
	}
	for _, name := range diverged {
		if _, there := seen[name]; there {
			delete(l.files, name)
		}
	}
	var stale []string
	for name, listed := range seen {
		if !strings.HasSuffix(name, recording.ReviewSuffix) && l.isStale(l.files[name], listed, growth) {
			stale = append(stale, name)
		}
	}
	if err := l.forgetGone(seen); err != nil {
		return err
	}
	if err := l.readStale(ctx, stale, seen); err != nil {
		return err
	}
	for name, f := range l.files {
		review := seen[name+recording.ReviewSuffix].stamp
		if review != f.review {
			l.files[name] = l.withSharing(f, review)
			l.unpublished = true
		}
	}
	state := l.State()
	if l.unpublished || !state.Ready || state.Problem != "" {
		l.publish()
	}
	return nil
}

// forgetGone drops the files that are no longer there, or have been rewritten.
func (l *Library) forgetGone(seen map[string]listing) error {
	var gone []string
	for name, f := range l.files {
		now, there := seen[name]
		if !there || f.rewritten(now.stamp) {
			gone = append(gone, name)
			delete(l.files, name)
			l.unpublished = true
		}
	}
	l.followed.closeUnless(func(name string) bool {
		_, there := seen[name]
		return there
	})
	return l.index.remove(gone)
}

func (l *Library) isStale(f *file, now listing, growth bool) bool {
	switch {
	case f == nil:
		return true
	case f.Live && !recording.IsBeingWritten(l.path(f.name)):
		return true
	case f.transient && f.stamp == now.stamp:
		return now.problem == nil && time.Now().After(f.retryAfter) && canRead(l.path(f.name)) == nil
	}
	return f.stamp != now.stamp && (!f.Live || now.stamp.size < f.stamp.size || growth && time.Now().After(f.retryAfter))
}

// keepSharingOf gives a new reading of a live session the sharing of the last, until catchUp next looks at the review file.
func (f *file) keepSharingOf(last *file) {
	if last == nil || last.ID != f.ID || last.liveWords == nil {
		return
	}
	f.review = last.review
	f.sharing = last.sharing
	f.sharingProblem = last.sharingProblem
}

// withSharing reads a file's review file. If that fails, the session is private.
func (l *Library) withSharing(f *file, review stamp) *file {
	next := *f
	next.review = review
	next.sharingProblem = ""
	var err error
	next.sharing, err = readSharing(l.path(f.name), f.ID)
	if err != nil {
		next.sharingProblem = "its review file cannot be read, so it is private: " + err.Error()
	}
	return &next
}
