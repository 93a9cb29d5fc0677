package library

import (
	"context"
	"maps"
	"os"
	"slices"
	"sync"

	"mcpg/target/log/recording"
)

// followedFile is a recording that stays open while it is being written, so that only its new lines are read.
type followedFile struct {
	*digester
	identity os.FileInfo
}

// followedFiles holds them by name. A file is taken out while it is being read. The zero value is ready.
type followedFiles struct {
	mu    sync.Mutex
	files map[string]followedFile
}

func (f *followedFiles) take(name string) (followedFile, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	followed, ok := f.files[name]
	delete(f.files, name)
	return followed, ok
}

func (f *followedFiles) put(name string, followed followedFile) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.files == nil {
		f.files = map[string]followedFile{}
	}
	f.files[name] = followed
}

func (f *followedFiles) names() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Collect(maps.Keys(f.files))
}

// readSoFar returns how many of a file's bytes need not be read again.
func (f *followedFiles) readSoFar(name string) int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	if followed, ok := f.files[name]; ok {
		return followed.log.Status().Bytes
	}
	return 0
}

func (f *followedFiles) closeUnless(wanted func(name string) bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for name, followed := range f.files {
		if !wanted(name) {
			followed.close()
			delete(f.files, name)
		}
	}
}

func (f followedFile) close() { _ = f.log.Close() } // it was only read

// stillAt reports whether a path leads to this file, and that has lost nothing of what was read.
func (f followedFile) stillAt(path string) bool {
	now, err := os.Stat(path)
	return err == nil && os.SameFile(now, f.identity) && now.Size() >= f.log.Status().Size
}

func (f followedFile) readOn(ctx context.Context) (facts, error) {
	if err := f.log.Index(ctx); err != nil {
		return facts{}, err
	}
	return f.advance(ctx)
}

// digest returns a file's facts and words. Of a file that it has been following, it reads only the new lines.
func (l *Library) digest(ctx context.Context, name string) (facts, *bag, error) {
	path := l.path(name)
	if followed, ok := l.followed.take(name); ok {
		if followed.stillAt(path) {
			found, err := followed.readOn(ctx)
			// Lines that were read earlier may have been changed since. That shows as an error, or in the hash at the end.
			if err == nil && found.Integrity != recording.Edited {
				l.followOrClose(name, followed, found)
				return found, followed.words, nil
			}
		}
		followed.close()
	}

	// In this order, a file that is replaced in between is read again.
	identity, err := os.Stat(path)
	if err != nil {
		return facts{}, nil, err
	}
	log, err := l.openLog(ctx, name)
	if err != nil {
		return facts{}, nil, err
	}
	followed := followedFile{newDigester(log), identity}
	found, err := followed.advance(ctx)
	l.followOrClose(name, followed, found)
	return found, followed.words, err
}

func (l *Library) followOrClose(name string, followed followedFile, found facts) {
	// Where masking is done while reading, a later line can give away a value in an earlier one.
	if found.Live && followed.fold.Resumable() && !followed.log.MasksAsItReads() {
		l.followed.put(name, followed)
	} else {
		followed.close()
	}
}
