package folder

import (
	"context"
	"slices"
	"sync"
	"time"

	"mcpg/session/review/store"
)

const (
	// liveInterval is how often the files that are being written are looked at.
	liveInterval = 100 * time.Millisecond
	// largeFile is how many unread bytes in a file would noticeably hold up the others.
	largeFile = 2 << 20
	// quickListing is the most that a request may spend on looking for news itself.
	quickListing = 10 * time.Millisecond
)

// aside reads large files in the background. Store.refreshing guards pending.
type aside struct {
	ctx     context.Context
	pending map[string]chan reading
	turns   chan struct{} // bounds the memory in use
	workers sync.WaitGroup
}

// Watch implements store.Store.
func (s *Store) Watch(ctx context.Context) {
	const readers = 2
	background := &aside{ctx: ctx, pending: map[string]chan reading{}, turns: make(chan struct{}, readers)}
	s.setAside(background)
	defer background.workers.Wait()
	defer s.setAside(nil)
	var nextListing time.Time
	for {
		if time.Now().After(nextListing) {
			_ = s.Refresh(ctx) // State has the error
			// A large folder is listed less often, so that watching it stays cheap.
			nextListing = time.Now().Add(min(max(20*time.Duration(s.listingTime.Load()), 2*liveInterval), 2*time.Second))
		} else {
			s.refreshLive(ctx)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(liveInterval):
		}
	}
}

// refreshLive takes in what the followed files have gained, without listing the
// folder. Anything else about them, and any failure, is left to the next Refresh.
func (s *Store) refreshLive(ctx context.Context) {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	if !s.current().Ready || s.collectAside() != nil {
		return
	}
	var grown []string
	seen := map[string]listing{}
	for _, name := range s.followed.names() {
		seen[name] = s.stat(name)
		f := s.files[name]
		if f != nil && seen[name].stamp.size > f.stamp.size {
			grown = append(grown, name)
		}
	}
	if s.readStale(ctx, grown, seen) == nil && s.unpublished {
		s.publish()
	}
}

// Glance takes in the files that have just come, gone or been finished, so that a script
// sees what it has only now recorded. In a large folder it leaves that to Watch.
func (s *Store) Glance(ctx context.Context) {
	if s.current().Ready && time.Duration(s.listingTime.Load()) <= quickListing {
		_ = s.refresh(ctx, false) // State has the error
	}
}

func (s *Store) setAside(background *aside) {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	s.aside = background
}

// readAside reports whether a stale file is left to the background, and starts on it if need be.
// The first reading waits for every file, and so does one that would drop a session from view meanwhile.
func (s *Store) readAside(name string, listed listing) bool {
	a := s.aside
	if a == nil {
		return false
	}
	if a.pending[name] != nil {
		return true
	}
	unread := listed.stamp.size - s.followed.readSoFar(name)
	if unread < largeFile || !s.current().Ready {
		return false
	}
	if s.files[name] == nil && slices.ContainsFunc(s.snapshot.sessions, func(e *store.Entry) bool { return e.File == name }) {
		return false
	}
	done := make(chan reading, 1)
	a.pending[name] = done
	a.workers.Go(func() {
		a.turns <- struct{}{}
		defer func() { <-a.turns }()
		r := s.read(a.ctx, name, listed)
		if a.ctx.Err() == nil {
			done <- r
		}
	})
	return true
}

// collectAside stores what the background has finished.
func (s *Store) collectAside() error {
	if s.aside == nil {
		return nil
	}
	for name, done := range s.aside.pending {
		select {
		case r := <-done:
			delete(s.aside.pending, name)
			if err := s.keep([]reading{r}); err != nil {
				return err
			}
		default:
		}
	}
	return nil
}

// awaitAside returns once a file is no longer being read in the background, which Watch sees to.
func (s *Store) awaitAside(ctx context.Context, name string) {
	for ctx.Err() == nil {
		s.refreshing.Lock()
		pending := s.aside != nil && s.aside.pending[name] != nil
		s.refreshing.Unlock()
		if !pending {
			return
		}
		time.Sleep(liveInterval)
	}
}
