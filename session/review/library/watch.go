package library

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// liveInterval is how often the files that are being written are looked at.
	liveInterval = 100 * time.Millisecond
	// largeFile is how many unread bytes in a file would noticeably hold up the others.
	largeFile = 2 << 20
	// quickListing is the most that a request may spend on looking for news itself.
	quickListing = 10 * time.Millisecond
)

// aside reads large files in the background. Library.refreshing guards pending.
type aside struct {
	ctx     context.Context
	pending map[string]chan reading
	turns   chan struct{} // bounds the memory in use
	workers sync.WaitGroup
}

// Watch keeps the library up to date with its folder until ctx ends.
func (l *Library) Watch(ctx context.Context) {
	const readers = 2
	background := &aside{ctx: ctx, pending: map[string]chan reading{}, turns: make(chan struct{}, readers)}
	l.setAside(background)
	defer background.workers.Wait()
	defer l.setAside(nil)
	var nextListing time.Time
	for {
		if time.Now().After(nextListing) {
			_ = l.Refresh(ctx) // State has the error
			// A large folder is listed less often, so that watching it stays cheap.
			nextListing = time.Now().Add(min(max(20*time.Duration(l.listingTime.Load()), 2*liveInterval), 2*time.Second))
		} else {
			l.refreshLive(ctx)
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
func (l *Library) refreshLive(ctx context.Context) {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	if !l.State().Ready || l.collectAside() != nil {
		return
	}
	var grown []string
	seen := map[string]listing{}
	for _, name := range l.followed.names() {
		seen[name] = l.stat(name)
		if f := l.files[name]; f != nil && seen[name].stamp.size > f.stamp.size {
			grown = append(grown, name)
		}
	}
	if l.readStale(ctx, grown, seen) == nil && l.unpublished {
		l.publish()
	}
}

// Glance takes in the files that have just come, gone or been finished, so that a script
// sees what it has only now recorded. In a large folder it leaves that to Watch.
func (l *Library) Glance(ctx context.Context) {
	if l.State().Ready && time.Duration(l.listingTime.Load()) <= quickListing {
		_ = l.refresh(ctx, false) // State has the error
	}
}

func (l *Library) setAside(background *aside) {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	l.aside = background
}

// readAside reports whether a stale file is left to the background, and starts on it if need be.
// The first reading waits for every file, and so does one that would drop a session from view meanwhile.
func (l *Library) readAside(name string, listed listing) bool {
	a := l.aside
	if a == nil {
		return false
	}
	if a.pending[name] != nil {
		return true
	}
	unread := listed.stamp.size - l.followed.readSoFar(name)
	if unread < largeFile || !l.State().Ready {
		return false
	}
	if l.files[name] == nil && slices.ContainsFunc(l.snapshot.sessions, func(e *entry) bool { return e.File == name }) {
		return false
	}
	done := make(chan reading, 1)
	a.pending[name] = done
	a.workers.Go(func() {
		a.turns <- struct{}{}
		defer func() { <-a.turns }()
		r := l.read(a.ctx, name, listed)
		if a.ctx.Err() == nil {
			done <- r
		}
	})
	return true
}

// collectAside stores what the background has finished.
func (l *Library) collectAside() error {
	if l.aside == nil {
		return nil
	}
	for name, done := range l.aside.pending {
		select {
		case r := <-done:
			delete(l.aside.pending, name)
			if err := l.keep([]reading{r}); err != nil {
				return err
			}
		default:
		}
	}
	return nil
}
