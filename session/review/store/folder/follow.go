package folder

import (
	"context"
	"maps"
	"slices"
	"sync"

	"mcpg/session/review/digest"
	"mcpg/session/review/search"
)

// followedFiles holds, by name, the recordings that stay open while they are being
// written. A file is taken out while it is being read. The zero value is ready.
type followedFiles struct {
	mu    sync.Mutex
	files map[string]*digest.Follower
}

// take returns nil for a file that is not being followed.
func (f *followedFiles) take(name string) *digest.Follower {
	f.mu.Lock()
	defer f.mu.Unlock()
	follower := f.files[name]
	delete(f.files, name)
	return follower
}

func (f *followedFiles) put(name string, follower *digest.Follower) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.files == nil {
		f.files = map[string]*digest.Follower{}
	}
	f.files[name] = follower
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
	if follower, ok := f.files[name]; ok {
		return follower.ReadSoFar()
	}
	return 0
}

func (f *followedFiles) closeUnless(wanted func(name string) bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for name, follower := range f.files {
		if !wanted(name) {
			follower.Close()
			delete(f.files, name)
		}
	}
}

// digest returns a file's facts and words. Of a file that it has been following, it reads only the new lines.
func (s *Store) digest(ctx context.Context, name string) (digest.Facts, *search.Bag, error) {
	follower := s.followed.take(name)
	if follower == nil {
		follower = &digest.Follower{Redaction: s.options.Redaction}
	}
	facts, words, err := follower.Read(ctx, s.path(name))
	if follower.IsFollowing() {
		s.followed.put(name, follower)
	}
	return facts, words, err
}
