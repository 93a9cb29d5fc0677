package postgres

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

const (
	// batchPause is the least time between readings of live sessions, so that many share a transaction.
	batchPause = 100 * time.Millisecond
	// A recording with this many unread bytes is read by itself, so that it holds up no other.
	largeUnread = 256 << 10
	// mostBatchBytes bounds the unread bytes of those that are read together.
	mostBatchBytes = 2 << 20
	largeReaders   = 2
	// idleFollower is how long a live session that brings nothing new is kept open.
	idleFollower = 5 * time.Minute
)

// intake is the recordings that wait to be read into the catalog, and the live ones that are kept open.
type intake struct {
	wake, urgent chan struct{}

	mu      sync.Mutex
	waiting map[string]*request // by session, as are the next two
	busy    map[string]bool
	// followers has none that is busy.
	followers map[string]*follower
}

// request asks that a recording be read as far as it has come.
type request struct {
	session string
	size    int64
	done    chan struct{}
	err     error
}

func (r *request) wait(ctx context.Context) error {
	await(ctx, r.done)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return r.err
}

func (in *intake) init() {
	in.wake = make(chan struct{}, 1)
	in.urgent = make(chan struct{}, 1)
	in.waiting = map[string]*request{}
	in.busy = map[string]bool{}
	in.followers = map[string]*follower{}
}

func nudge(signal chan struct{}) {
	select {
	case signal <- struct{}{}:
	default:
	}
}

// ask has a recording of a size read soon, or without a pause if that is urgent.
func (in *intake) ask(session string, size int64, urgent bool) *request {
	in.mu.Lock()
	defer in.mu.Unlock()
	r := in.waiting[session]
	if r == nil {
		r = &request{session: session, done: make(chan struct{})}
		in.waiting[session] = r
	}
	r.size = max(r.size, size)
	nudge(in.wake)
	if urgent {
		nudge(in.urgent)
	}
	return r
}

// job is a request that is being served.
type job struct {
	*request
	*follower
}

// nextJobs takes the requests that can start now.
func (s *Store) nextJobs() (batch, large []job) {
	in := &s.intake
	in.mu.Lock()
	defer in.mu.Unlock()
	var batchBytes int64
	for session, r := range in.waiting {
		if in.busy[session] {
			continue
		}
		f := in.followers[session]
		unread := r.size
		if f != nil {
			unread -= f.reader.ReadSoFar()
		}
		if unread < largeUnread && batchBytes >= mostBatchBytes {
			nudge(in.wake)
			nudge(in.urgent)
			continue
		}
		if f == nil {
			f = s.newFollower(session)
		}
		delete(in.waiting, session)
		delete(in.followers, session)
		in.busy[session] = true
		if unread >= largeUnread {
			large = append(large, job{r, f})
		} else {
			batch = append(batch, job{r, f})
			batchBytes += unread
		}
	}
	return batch, large
}

// finish ends some jobs. After a failure, their recordings are left to the sweep.
func (in *intake) finish(jobs []job, err error) {
	for _, j := range jobs {
		keep := err == nil && j.reader.IsFollowing()
		if !keep {
			j.close()
		}
		in.mu.Lock()
		if keep {
			in.followers[j.session] = j.follower
		}
		delete(in.busy, j.session)
		if in.waiting[j.session] != nil {
			nudge(in.wake)
		}
		in.mu.Unlock()
		j.err = err
		close(j.done)
	}
}

// readRecordings serves the intake until ctx ends.
func (s *Store) readRecordings(ctx context.Context) {
	turns := make(chan struct{}, largeReaders)
	for ctx.Err() == nil {
		await(ctx, s.intake.wake)
		batch, large := s.nextJobs()
		for _, j := range large {
			s.background.Go(func() {
				turns <- struct{}{}
				defer func() { <-turns }()
				s.serve(ctx, []job{j})
			})
		}
		s.serve(ctx, batch)
		select {
		case <-ctx.Done():
		case <-s.intake.urgent:
		case <-time.After(batchPause):
		}
	}
}

func (s *Store) serve(ctx context.Context, jobs []job) {
	if len(jobs) == 0 {
		return
	}
	err := s.readIntoCatalog(ctx, jobs)
	if err != nil && len(jobs) > 1 && !isOutage(err) {
		// One recording that the database refuses must not keep the others out.
		for _, j := range jobs {
			j.restart()
			s.serve(ctx, []job{j})
		}
		return
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		s.status.report(err)
	}
	s.intake.finish(jobs, err)
}

// dropEndedFollowers closes the recordings that are idle, or that another process has seen the end of.
func (s *Store) dropEndedFollowers(ctx context.Context) error {
	in := &s.intake
	in.mu.Lock()
	sessions := slices.Collect(maps.Keys(in.followers))
	in.mu.Unlock()
	if len(sessions) == 0 {
		return nil
	}
	ended, err := column[string](ctx, s.writers, `SELECT session FROM recordings WHERE session = ANY ($1) AND settled`, sessions)
	in.mu.Lock()
	defer in.mu.Unlock()
	for session, f := range in.followers {
		if time.Since(f.lastRead) > idleFollower || slices.Contains(ended, session) {
			f.close()
			delete(in.followers, session)
		}
	}
	return err
}

func (in *intake) closeFollowers() {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, f := range in.followers {
		f.close()
	}
	clear(in.followers)
}
