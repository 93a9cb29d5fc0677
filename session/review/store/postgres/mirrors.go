package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/gofrs/flock"

	"mcpg/session/review/store"
	"mcpg/session/service"
	"mcpg/target/log/recording"
)

// mirrors holds temporary copies of the recordings that are being read, so that timelines, replay and
// export work as they do on any file. Each is removed when its last user has finished.
type mirrors struct {
	dir   string
	inUse *flock.Flock // on a file in dir

	mu        sync.Mutex
	bySession map[string]*mirror
	created   int
}

type mirror struct {
	session, path string
	// mirrors.mu guards these. lent counts the users that are views, and not the catalog's reader.
	users, lent int

	mu      sync.Mutex
	id      int64 // of the recording; 0 if there is none
	size    int64
	version int64    // of the recording, when the file last had all of it
	held    *os.File // set while the session is live, so that readers follow it
	removed bool
}

const mirrorsPrefix, inUseName = "mcpg-library-", "in-use"

func (m *mirrors) open() (err error) {
	removeAbandonedMirrors()
	m.dir, err = os.MkdirTemp("", mirrorsPrefix)
	if err != nil {
		return fmt.Errorf("cannot make a temporary folder for the library: %w", err)
	}
	m.bySession = map[string]*mirror{}
	// The file gets its name once it is locked, so that no process takes this folder for an abandoned one.
	m.inUse = flock.New(filepath.Join(m.dir, "starting"))
	if m.inUse.Lock() == nil {
		_ = os.Rename(m.inUse.Path(), filepath.Join(m.dir, inUseName)) // without it, the folder outlives a crash
	}
	return nil
}

// removeAbandonedMirrors removes the copies of processes that were killed.
func removeAbandonedMirrors() {
	markers, _ := filepath.Glob(filepath.Join(os.TempDir(), mirrorsPrefix+"*", inUseName))
	for _, marker := range markers {
		lock := flock.New(marker, flock.SetFlag(os.O_RDONLY))
		free, _ := lock.TryLock()
		_ = lock.Close() // it was only probed
		if free {
			_ = os.RemoveAll(filepath.Dir(marker)) // the next start tries again
		}
	}
}

func (m *mirrors) close() error { return errors.Join(m.inUse.Close(), os.RemoveAll(m.dir)) }

// take returns a session's mirror, which is empty if it is new. Call release when done with it.
func (m *mirrors) take(session string, forView bool) (_ *mirror, release func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	taken := m.bySession[session]
	if taken == nil {
		m.created++
		taken = &mirror{session: session, path: filepath.Join(m.dir, strconv.Itoa(m.created)+".jsonl")}
		m.bySession[session] = taken
	}
	taken.users++
	if forView {
		taken.lent++
	}
	return taken, func() { m.release(taken, forView) }
}

func (m *mirrors) release(taken *mirror, forView bool) {
	m.mu.Lock()
	taken.users--
	if forView {
		taken.lent--
	}
	unused := taken.users == 0
	if unused {
		delete(m.bySession, taken.session)
	}
	m.mu.Unlock()
	if unused {
		taken.remove()
	}
}

func (m *mirror) remove() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.finish()
	m.id = 0
	m.removed = true
	_ = os.Remove(m.path) // at the latest, it goes with its folder
}

func (m *mirror) finish() {
	if m.held != nil {
		_ = m.held.Close() // it is only a copy
		m.held = nil
	}
}

// position returns the recording's id, which is 0 if it has been deleted, and what the file has of it.
func (m *mirror) position() (id, size, version int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.id, m.size, m.version
}

// fetched is a recording as the database has it, with one of its pieces or none.
type fetched struct {
	id, size, version int64
	live, deleted     bool
	stop              int64
	data              []byte
}

// add writes what is new in a piece. Several fetches may bring the same one.
func (m *mirror) add(row fetched) (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.removed || row.version <= m.version {
		return nil
	}
	m.id = row.id
	if m.held == nil {
		// The folder may have been cleaned away while it was empty.
		if err := os.MkdirAll(filepath.Dir(m.path), 0o700); err != nil {
			return err
		}
		m.held, err = recording.Hold(m.path)
	}
	missing := row.stop - m.size
	if err == nil && missing > int64(len(row.data)) {
		err = fmt.Errorf("the database lacks a piece of session %s", m.session)
	}
	if err == nil && missing > 0 {
		var written int
		written, err = m.held.Write(row.data[int64(len(row.data))-missing:])
		m.size += int64(written)
	}
	if err != nil || m.size != row.size {
		return err
	}
	m.version = row.version
	if !row.live {
		m.finish()
	}
	return nil
}

// fetch brings some mirrors up to date, in one query.
func (s *Store) fetch(ctx context.Context, mirrors []*mirror) error {
	if len(mirrors) == 0 {
		return nil
	}
	sessions := make([]string, len(mirrors))
	sizes := make([]int64, len(mirrors))
	for i, m := range mirrors {
		sessions[i] = m.session
		_, sizes[i], _ = m.position()
	}
	var number int
	var row fetched
	return eachRow(ctx, s.writers, `SELECT m.number, r.id, r.size, r.version, r.live, r.deleted, coalesce(p.stop, 0), p.data
		FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY m (session, size, number)
		CROSS JOIN LATERAL (SELECT * FROM recordings WHERE session = m.session OFFSET 0) r
		LEFT JOIN LATERAL (SELECT * FROM pieces WHERE recording = r.id AND stop > m.size OFFSET 0) p ON true
		ORDER BY m.number, p.stop`,
		[]any{sessions, sizes}, []any{&number, &row.id, &row.size, &row.version, &row.live, &row.deleted, &row.stop, &row.data}, func() error {
			if row.deleted {
				mirrors[number-1].remove()
				return nil
			}
			return mirrors[number-1].add(row)
		})
}

// followLent brings up to date the mirrors that views hold. One that is still being fetched is left to its Lend.
func (s *Store) followLent(ctx context.Context) error {
	var lent []*mirror
	s.mirrors.mu.Lock()
	for _, m := range s.mirrors.bySession {
		id, _, version := m.position()
		if m.lent > 0 && id != 0 && version > 0 {
			lent = append(lent, m)
		}
	}
	s.mirrors.mu.Unlock()
	return s.fetch(ctx, lent)
}

// Lend implements store.Store.
func (s *Store) Lend(ctx context.Context, e *store.Entry) (path string, release func(), err error) {
	if !s.status.isReady() {
		return "", nil, store.ErrUnavailable
	}
	m, release := s.mirrors.take(e.SessionID, true)
	// A recording may be too long to arrive within queryTimeout.
	err = s.failure(ctx, s.fetch(ctx, []*mirror{m}))
	id, _, _ := m.position()
	if err == nil && id == 0 {
		err = service.NotFound("there is no session %q, as it has just been deleted", e.SessionID)
	}
	if err != nil {
		release()
		return "", nil, err
	}
	return m.path, release, nil
}
