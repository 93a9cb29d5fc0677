package library

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
)

// stamp tells whether a file has changed.
type stamp struct {
	size, modified int64
	mode           fs.FileMode
}

// file is what is known of one file. Once published, it is replaced and never changed.
type file struct {
	name  string // below the folder, with slashes
	stamp stamp
	row   int64 // in the index
	facts
	// unborn marks a file whose recorder has yet to write its header.
	unborn bool
	// passing marks a problem of the moment or of this user, which is not cached.
	passing bool
	// restUntil keeps a large file that grows, or one that fails, from being read over and over.
	restUntil time.Time

	// Who may see a session is never taken from the cache.
	review         stamp
	sharing        Sharing
	sharingProblem string
}

// cachedSize is a size that no file has, where the next process must read the file for itself.
func (f *file) cachedSize() int64 {
	if f.Live || f.passing {
		return -1
	}
	return f.stamp.size
}

// rewritten reports whether a file has changed other than by growing, so that words may have left it.
func (f *file) rewritten(now stamp) bool {
	finished := f.Integrity == recording.Whole || f.Integrity == recording.Edited
	return f.cachedSize() >= 0 && f.stamp != now && (finished || now.size <= f.stamp.size)
}

// sighting is a file as the folder lists it.
type sighting struct {
	stamp   stamp
	problem error
}

// refresh looks at the folder. Without growth it passes over live files that have only grown.
func (l *Library) refresh(ctx context.Context, growth bool) (err error) {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	start, seen := time.Now(), make(map[string]sighting, len(l.files))
	if err = l.list("", seen); err != nil {
		err = fmt.Errorf("cannot read library %s: %w", l.dir, fault.Cause(err))
		// A folder that has gone must not pass for an empty one.
		if state := l.State(); state.Ready || state.Problem != err.Error() {
			l.update(func() { l.state = State{Revision: l.state.Revision + 1, Problem: err.Error()} })
		}
		return err
	}
	l.listing.Store(int64(time.Since(start)))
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
	l.update(func() { l.index = next })
	return err
}

// list adds what is below a folder, apart from what is hidden. Links to files are followed.
func (l *Library) list(folder string, seen map[string]sighting) error {
	entries, err := os.ReadDir(l.path(folder))
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			if err := l.list(name, seen); err != nil {
				seen[name] = sighting{problem: err}
			}
		default:
			if info, err := os.Stat(l.path(name)); err == nil && info.Mode().IsRegular() {
				seen[name] = sighting{stamp: stamp{info.Size(), info.ModTime().UnixNano(), info.Mode()}}
			} else if err == nil && info.IsDir() {
				seen[name] = sighting{problem: errors.New("it is a link to a folder, which is not followed")}
			} else if err == nil {
				seen[name] = sighting{problem: errors.New("it is not a regular file")}
			} else if entry.Type()&fs.ModeSymlink != 0 {
				seen[name] = sighting{problem: err}
			}
		}
	}
	return err
}

func (l *Library) catchUp(ctx context.Context, seen map[string]sighting, growth bool) error {
	if err := l.collectAside(); err != nil {
		return err
	}
	diverged, err := l.index.diverged(l.files)
	if err != nil {
		return err
	}
	var stale, gone []string
	for _, name := range diverged {
		if _, there := seen[name]; there {
			delete(l.files, name)
		}
	}
	for name, sighted := range seen {
		if !strings.HasSuffix(name, recording.ReviewSuffix) && l.isStale(l.files[name], sighted, growth) {
			stale = append(stale, name)
		}
	}
	for name, f := range l.files {
		if now, there := seen[name]; !there || f.rewritten(now.stamp) {
			gone = append(gone, name)
			delete(l.files, name)
			l.index.unpublished = true
		}
	}
	stale = slices.DeleteFunc(stale, func(name string) bool { return l.readAside(name, seen[name]) })
	slices.Sort(stale)
	if err := errors.Join(l.index.remove(gone), l.readAll(ctx, stale, seen)); err != nil {
		return err
	}
	state := l.State()
	changed := len(stale) > 0 || !state.Ready || state.Problem != "" || l.index.unpublished
	for name, f := range l.files {
		if review := seen[name+recording.ReviewSuffix].stamp; review != f.review {
			l.files[name], changed = l.withSharing(f, review), true
		}
	}
	if l.index.unpublished = false; changed {
		l.publish()
	}
	return nil
}

func (l *Library) isStale(f *file, now sighting, growth bool) bool {
	switch {
	case f == nil:
		return true
	case f.Live && !recording.IsBeingWritten(l.path(f.name)):
		return true
	case f.passing && f.stamp == now.stamp:
		return now.problem == nil && time.Now().After(f.restUntil) && canRead(l.path(f.name)) == nil
	}
	return f.stamp != now.stamp && (!f.Live || now.stamp.size < f.stamp.size || growth && time.Now().After(f.restUntil))
}

func canRead(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return file.Close()
}

// withSharing reads a file's review file. If that fails, the session is private.
func (l *Library) withSharing(f *file, review stamp) *file {
	next := *f
	sharing, err := readSharing(l.path(f.name), f.ID)
	if next.review, next.sharing, next.sharingProblem = review, sharing, ""; err != nil {
		next.sharingProblem = "its review file cannot be read, so it is private: " + err.Error()
	}
	return &next
}

// reading is a file on its way into the index.
type reading struct {
	*file
	words string
}

// readAll reads files on every core, and stores them in batches.
func (l *Library) readAll(ctx context.Context, names []string, seen map[string]sighting) error {
	const mostWorkers, batchFiles, batchBytes = 8, 250, 8 << 20
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	queue, read := make(chan string, len(names)), make(chan reading, mostWorkers)
	for _, name := range names {
		queue <- name
	}
	close(queue)
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), mostWorkers, len(names)) {
		workers.Go(func() {
			for name := range queue {
				if r := l.read(ctx, name, seen[name]); ctx.Err() == nil {
					read <- r
				}
			}
		})
	}
	go func() {
		workers.Wait()
		close(read)
	}()

	var batch []reading
	var err error
	progress, bytes := Progress{Total: len(names)}, 0
	for r := range read {
		batch, bytes = append(batch, r), bytes+len(r.words)
		if progress.Done++; err != nil || len(batch) < batchFiles && bytes < batchBytes && progress.Done < progress.Total {
			continue
		}
		if err = l.keep(batch); err != nil {
			cancel()
			continue
		}
		batch, bytes = nil, 0
		l.report(progress)
	}
	if err == nil {
		err = ctx.Err()
	}
	return err
}

func (l *Library) keep(batch []reading) error {
	if err := l.index.store(batch); err != nil {
		return err
	}
	for _, stored := range batch {
		l.files[stored.name] = stored.file
	}
	l.index.unpublished = true
	return nil
}

func (l *Library) report(progress Progress) {
	l.update(func() { l.state.Progress = progress })
	if l.options.OnProgress != nil {
		l.options.OnProgress(progress)
	}
}

func (l *Library) read(ctx context.Context, name string, sighted sighting) reading {
	start, err := time.Now(), sighted.problem
	r := reading{file: &file{name: name, stamp: sighted.stamp}}
	if err == nil && ctx.Err() == nil {
		err = l.withLog(ctx, name, func(log *recording.Log) (err error) {
			r.facts, r.words, err = digest(ctx, log)
			return err
		})
	}
	switch {
	case err == nil:
		if r.StartedMs <= 0 {
			r.StartedMs = time.Unix(0, r.stamp.modified).UnixMilli()
		}
	case sighted.problem == nil && sighted.stamp.size == 0 && recording.IsBeingWritten(l.path(name)):
		r.facts, r.unborn = facts{Live: true}, true
	default:
		_, r.passing = errors.AsType[syscall.Errno](err)
		r.restUntil = start.Add(5 * time.Second)
		r.facts = facts{Problem: strings.TrimPrefix(fault.Cause(err).Error(), "cannot read recording "+l.path(name)+": ")}
	}
	if cost := time.Since(start); r.Live && cost > 250*time.Millisecond {
		r.restUntil = time.Now().Add(2 * cost)
	}
	return r
}

// withLog indexes what a file holds now, and hands it to work.
func (l *Library) withLog(ctx context.Context, name string, work func(*recording.Log) error) error {
	log, err := l.options.Redaction.OpenMasked(ctx, l.path(name))
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }() // it was only read
	if err := log.Index(ctx); err != nil {
		return err
	}
	return work(log)
}
