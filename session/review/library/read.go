package library

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
)

// reading is a file on its way into the index.
type reading struct {
	*file
	words wordParts
}

// readStale reads some files, or leaves the large ones to the background.
func (l *Library) readStale(ctx context.Context, names []string, seen map[string]listing) error {
	names = slices.DeleteFunc(names, func(name string) bool { return l.readAside(name, seen[name]) })
	slices.Sort(names)

	const batchFiles, batchBytes = 250, 8 << 20
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var batch []reading
	var bytes int
	var err error
	progress := Progress{Total: len(names)}
	for r := range l.readOnEveryCore(ctx, names, seen) {
		batch = append(batch, r)
		bytes += r.words.bytes()
		progress.Done++
		full := len(batch) == batchFiles || bytes >= batchBytes || progress.Done == progress.Total
		if err != nil || !full {
			continue
		}
		err = l.keep(batch)
		if err != nil {
			cancel() // the loop goes on, until the readers have stopped
			continue
		}
		batch = nil
		bytes = 0
		l.report(progress)
	}
	return cmp.Or(err, ctx.Err())
}

func (l *Library) readOnEveryCore(ctx context.Context, names []string, seen map[string]listing) <-chan reading {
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
				r := l.read(ctx, name, seen[name])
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
func (l *Library) keep(batch []reading) error {
	var changed []reading
	for _, r := range batch {
		before := l.files[r.name]
		// The index has nothing of a live file but a row, so its growth is not written there.
		if before != nil && before.liveWords != nil && r.Live {
			r.row = before.row
		} else {
			changed = append(changed, r)
		}
	}
	if err := l.index.store(changed); err != nil {
		return err
	}
	for _, r := range batch {
		r.keepSharingOf(l.files[r.name])
		l.files[r.name] = r.file
	}
	l.unpublished = true
	return nil
}

func (l *Library) report(progress Progress) {
	l.update(func() { l.state.Progress = progress })
	if l.options.OnProgress != nil {
		l.options.OnProgress(progress)
	}
}

func (l *Library) read(ctx context.Context, name string, listed listing) reading {
	start := time.Now()
	r := reading{file: &file{name: name, stamp: listed.stamp}}
	if listed.problem != nil {
		r.fail(listed.problem, l.path(name))
		return r
	}
	var words *bag
	var err error
	r.facts, words, err = l.digest(ctx, name)
	switch {
	case err != nil && listed.stamp.size == 0 && recording.IsBeingWritten(l.path(name)):
		r.facts = facts{Live: true}
		r.headerless = true
		return r
	case err != nil:
		r.fail(err, l.path(name))
		return r
	}
	if r.StartedMs <= 0 {
		r.StartedMs = time.Unix(0, r.stamp.modified).UnixMilli()
	}
	if !r.Live {
		r.words = words.forIndex()
		return r
	}
	r.liveWords = words
	cost := time.Since(start)
	if cost > 250*time.Millisecond && l.followed.readSoFar(name) == 0 {
		r.retryAfter = time.Now().Add(2 * cost)
	}
	return r
}

// fail makes a file unreadable.
func (f *file) fail(err error, path string) {
	_, f.transient = errors.AsType[syscall.Errno](err)
	f.retryAfter = time.Now().Add(5 * time.Second)
	f.facts = facts{Problem: strings.TrimPrefix(fault.Cause(err).Error(), "cannot read recording "+path+": ")}
}

// openLog opens a file, and indexes what it holds now.
func (l *Library) openLog(ctx context.Context, name string) (*recording.Log, error) {
	log, err := l.options.Redaction.OpenMasked(ctx, l.path(name))
	if err != nil {
		return nil, err
	}
	if err := log.Index(ctx); err != nil {
		_ = log.Close() // it was only read
		return nil, err
	}
	return log, nil
}
