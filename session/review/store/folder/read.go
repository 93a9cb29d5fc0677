package folder

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"mcpg/session/review/digest"
	"mcpg/session/review/search"
	"mcpg/session/review/store"
	"mcpg/target/log/recording"
)

// reading is a file on its way into the index.
type reading struct {
	*file
	words search.Parts
}

// readStale reads some files, or leaves the large ones to the background.
func (s *Store) readStale(ctx context.Context, names []string, seen map[string]listing) error {
	names = slices.DeleteFunc(names, func(name string) bool { return s.readAside(name, seen[name]) })
	slices.Sort(names)

	const batchFiles, batchBytes = 250, 8 << 20
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var batch []reading
	var bytes int
	var err error
	progress := store.Progress{Total: len(names)}
	for r := range s.readOnEveryCore(ctx, names, seen) {
		batch = append(batch, r)
		bytes += r.words.Bytes()
		progress.Done++
		full := len(batch) == batchFiles || bytes >= batchBytes || progress.Done == progress.Total
		if err != nil || !full {
			continue
		}
		err = s.keep(batch)
		if err != nil {
			cancel() // the loop goes on, until the readers have stopped
			continue
		}
		batch = nil
		bytes = 0
		s.report(progress)
	}
	return cmp.Or(err, ctx.Err())
}

func (s *Store) readOnEveryCore(ctx context.Context, names []string, seen map[string]listing) <-chan reading {
	// The readers run ahead while a batch is being stored.
	const mostWorkers, mostWaiting = 8, 250
	queue := make(chan string, len(names))
	for _, name := range names {
		queue <- name
	}
	close(queue)
	readings := make(chan reading, min(len(names), mostWaiting))
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), mostWorkers, len(names)) {
		workers.Go(func() {
			for name := range queue {
				r := s.read(ctx, name, seen[name])
				if ctx.Err() != nil {
					return
				}
				readings <- r
			}
		})
	}
	go func() {
		workers.Wait()
		close(readings)
	}()
	return readings
}

// keep takes readings into the files and the index.
func (s *Store) keep(batch []reading) error {
	var changed []reading
	for _, r := range batch {
		before := s.files[r.name]
		// The index has nothing of a live file but a row, so its growth is not written there.
		if before != nil && before.liveWords != nil && r.Live {
			r.row = before.row
		} else {
			changed = append(changed, r)
		}
	}
	if err := s.index.store(changed); err != nil {
		return err
	}
	for _, r := range batch {
		r.keepSharingOf(s.files[r.name])
		s.files[r.name] = r.file
	}
	s.unpublished = true
	return nil
}

func (s *Store) report(progress store.Progress) {
	s.update(func() { s.state.Progress = progress })
	if s.options.OnProgress != nil {
		s.options.OnProgress(progress)
	}
}

func (s *Store) read(ctx context.Context, name string, listed listing) reading {
	start := time.Now()
	r := reading{file: &file{name: name, stamp: listed.stamp}}
	if listed.problem != nil {
		r.fail(listed.problem, s.path(name))
		return r
	}
	var words *search.Bag
	var err error
	r.Facts, words, err = s.digest(ctx, name)
	if err == nil {
		r.Push, err = s.pushOf(name)
	}
	switch {
	case err != nil && listed.stamp.size == 0 && recording.IsBeingWritten(s.path(name)):
		r.Live = true
		r.headerless = true
		return r
	case err != nil:
		r.fail(err, s.path(name))
		return r
	}
	if r.StartedMs <= 0 {
		r.StartedMs = time.Unix(0, r.stamp.modified).UnixMilli()
	}
	if !r.Live {
		r.words = words.ForIndex()
		return r
	}
	r.liveWords = words
	cost := time.Since(start)
	if cost > 250*time.Millisecond && s.followed.readSoFar(name) == 0 {
		r.retryAfter = time.Now().Add(2 * cost)
	}
	return r
}

// fail makes a file unreadable.
func (f *file) fail(err error, path string) {
	_, f.transient = errors.AsType[syscall.Errno](err)
	f.retryAfter = time.Now().Add(5 * time.Second)
	f.cached = cached{Problem: digest.Problem(err, path)}
}
