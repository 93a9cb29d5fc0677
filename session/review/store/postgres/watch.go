package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// changeChannel carries the key of each audience whose views have changed.
	changeChannel = "mcpg_changes"

	reconnectInterval = 250 * time.Millisecond
	// pingInterval is how long the listening connection may be silent before it is tested.
	pingInterval = 2 * time.Second
	// sweepInterval is how often the work that other processes left undone is looked for.
	sweepInterval = time.Second
	// abandonedAfter is how long a recording is left to the process that took its last piece.
	abandonedAfter = 2 * time.Second
	mirrorInterval = 100 * time.Millisecond
	tidyInterval   = time.Hour
)

// Watch implements store.Store.
func (s *Store) Watch(ctx context.Context) {
	for ctx.Err() == nil {
		err := s.watchUntilLost(ctx)
		if ctx.Err() == nil {
			s.status.set(fmt.Errorf("cannot use the database, and will keep trying: %w", err))
			// Whatever ended that connection has most likely ended the others.
			s.readers.Reset()
			s.writers.Reset()
			pause(ctx, reconnectInterval)
		}
	}
}

// watchUntilLost returns why the connection to the database was lost, or could not be made.
func (s *Store) watchUntilLost(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, s.writers.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }() // it only listened
	if _, err := conn.Exec(ctx, "LISTEN "+changeChannel); err != nil {
		return err
	}
	if err := s.migrate(ctx); err != nil {
		return err
	}
	s.status.set(nil)

	connected := time.Now()
	var chores sync.WaitGroup
	defer chores.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	chores.Go(func() { s.repeat(ctx, sweepInterval, func() error { return s.sweep(ctx, connected) }) })
	chores.Go(func() { s.repeat(ctx, sweepInterval, func() error { return s.linkDueRuns(ctx) }) })
	chores.Go(func() { s.repeat(ctx, tidyInterval, func() error { return s.tidy(ctx) }) })
	chores.Go(func() {
		s.repeat(ctx, mirrorInterval, func() error {
			changed := s.Changed()
			err := s.followLent(ctx)
			if err == nil {
				await(ctx, changed)
			}
			return err
		})
	})
	return s.listen(ctx, conn)
}

func (s *Store) listen(ctx context.Context, conn *pgx.Conn) error {
	for {
		waiting, cancel := context.WithTimeout(ctx, pingInterval)
		notification, err := conn.WaitForNotification(waiting)
		cancel()
		if err == nil {
			s.status.noteChange(notification.Payload)
			continue
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		pinging, cancel := context.WithTimeout(ctx, 2*connectTimeout)
		err = conn.Ping(pinging)
		cancel()
		if err != nil {
			return err
		}
	}
}

// repeat does a chore until ctx ends, with a pause after each time.
func (s *Store) repeat(ctx context.Context, interval time.Duration, chore func() error) {
	for ctx.Err() == nil {
		err := chore()
		if err != nil && ctx.Err() == nil {
			s.status.report(err)
		}
		pause(ctx, interval)
	}
}

func pause(ctx context.Context, length time.Duration) { await(ctx, time.After(length)) }

func await[Value any](ctx context.Context, event <-chan Value) {
	select {
	case <-event:
	case <-ctx.Done():
	}
}

// sweep ends the sessions whose recorders have fallen silent, and reads the recordings that were left unread.
func (s *Store) sweep(ctx context.Context, connected time.Time) error {
	var err error
	// While the database was away, no recorder could be heard.
	if time.Since(connected) > s.options.LiveFor {
		err = s.endSilent(ctx)
	}
	_, unreadErr := s.readUnread(ctx, abandonedAfter)
	return cmp.Or(err, unreadErr, s.dropEndedFollowers(ctx))
}

func (s *Store) endSilent(ctx context.Context) error {
	_, err := s.writers.Exec(ctx, `UPDATE recordings SET live = false, version = `+nextVersion+`
		WHERE id IN (SELECT id FROM recordings WHERE NOT settled AND live AND heard_at < now() - $1::interval FOR UPDATE SKIP LOCKED)`,
		s.options.LiveFor)
	return err
}

// readUnread asks for some of the recordings that the catalog has lagged behind for a time.
func (s *Store) readUnread(ctx context.Context, lag time.Duration) (readings []*request, err error) {
	var session string
	var size int64
	// By chance, so that processes seldom do the same work.
	err = eachRow(ctx, s.writers, `SELECT session, size FROM recordings
		WHERE NOT settled AND read_version < version AND version <= `+nowInMicroseconds+` - $1 ORDER BY random() LIMIT 500`,
		[]any{lag.Microseconds()}, []any{&session, &size}, func() error {
			readings = append(readings, s.intake.ask(session, size, false))
			return nil
		})
	return readings, err
}

// tidy deletes the rows that no longer mean anything.
func (s *Store) tidy(ctx context.Context) error {
	if _, err := s.writers.Exec(ctx, `DELETE FROM keys WHERE until <= $1`, time.Now()); err != nil {
		return err
	}
	return s.editCatalog(ctx, func(edit *catalogEdit) error {
		edit.deleteEmptySums()
		return nil
	})
}

// Refresh implements store.Store.
func (s *Store) Refresh(ctx context.Context) error {
	if !s.status.isReady() {
		s.status.set(s.migrate(ctx))
	}
	return s.ask(ctx, func(ctx context.Context) error {
		readings, err := s.readUnread(ctx, 0)
		for _, reading := range readings {
			err = cmp.Or(err, reading.wait(ctx))
		}
		if err != nil {
			return err
		}
		_, err = s.linkRuns(ctx, true)
		return err
	})
}

// Glance implements store.Store. Append has done that work.
func (*Store) Glance(context.Context) {}
