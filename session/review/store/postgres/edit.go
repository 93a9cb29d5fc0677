package postgres

import (
	"context"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"mcpg/session/review/store"
)

// catalogEdit gathers changes to sessions, and keeps the cohorts and runs true to them.
// One lock covers the catalog, so that its sums cannot go astray; pushes do not take it.
type catalogEdit struct {
	tx    pgx.Tx
	batch pgx.Batch
	// last, if set, queues statements after all others.
	last func()

	ids       []int64  // of the sessions that change
	subjects  []string // their rows in that table
	runs      map[string]bool
	audiences map[string]bool // by audienceKey
	cohorts   map[int64]bool  // those known to exist
}

// editCatalog makes an edit in a transaction of its own.
func (s *Store) editCatalog(ctx context.Context, work func(*catalogEdit) error) error {
	return s.write(ctx, func(tx pgx.Tx) error { return editIn(ctx, tx, work) })
}

func editIn(ctx context.Context, tx pgx.Tx, work func(*catalogEdit) error) error {
	if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, catalogLock); err != nil {
		return err
	}
	c := &catalogEdit{tx: tx, runs: map[string]bool{}, audiences: map[string]bool{}, cohorts: map[int64]bool{}}
	// Each session leaves the sums as it was, and joins them as it is now.
	var leaving []*pgx.QueuedQuery
	for _, statement := range addToSums() {
		leaving = append(leaving, c.batch.Queue(statement))
	}
	if err := work(c); err != nil {
		return err
	}
	for _, queued := range leaving {
		queued.Arguments = []any{c.ids, -1}
		c.batch.Queue(queued.SQL, c.ids, 1)
	}
	c.batch.Queue(`INSERT INTO subjects SELECT DISTINCT unnest($1::bytea[]) ON CONFLICT DO NOTHING`, byteas(c.subjects))
	runs := byteas(slices.Collect(maps.Keys(c.runs)))
	c.batch.Queue(updateRuns(), runs)
	c.batch.Queue(deleteEmptyRuns, runs)
	c.batch.Queue(`SELECT pg_notify($1, audience) FROM unnest($2::text[]) audience`, changeChannel, slices.Collect(maps.Keys(c.audiences)))
	if c.last != nil {
		c.last()
	}
	return tx.SendBatch(ctx, &c.batch).Close()
}

// touch notes that a session changes. Either state of it may be nil.
func (c *catalogEdit) touch(id int64, states ...*store.Entry) {
	c.ids = append(c.ids, id)
	c.audiences[""] = true
	for _, e := range states {
		if e == nil {
			continue
		}
		c.runs[e.RunID] = true
		for _, name := range e.Audience() {
			c.audiences[audienceKey(name)] = true
		}
	}
}

// remove takes a session out of the catalog.
func (c *catalogEdit) remove(id int64, before *store.Entry) {
	c.touch(id, before)
	for _, table := range []string{"sessions", "facts", "marks", "words"} {
		c.batch.Queue(`DELETE FROM `+table+` WHERE id = $1`, id)
	}
}

// load returns the recordings of some sessions, by id.
func (c *catalogEdit) load(ctx context.Context, sessions ...string) (map[int64]*record, error) {
	ids, err := column[int64](ctx, c.tx, `SELECT id FROM recordings WHERE session = ANY ($1) AND NOT deleted`, sessions)
	if err != nil {
		return nil, err
	}
	return loadRecords(ctx, c.tx, ids)
}

// Share implements store.Store.
func (s *Store) Share(ctx context.Context, e *store.Entry, sharing store.Sharing, _ string) error {
	return s.ask(ctx, func(ctx context.Context) error {
		return s.editCatalog(ctx, func(c *catalogEdit) error {
			records, err := c.load(ctx, e.SessionID)
			for id, r := range records {
				c.batch.Queue(`UPDATE recordings SET visibility = $2, shared_with = $3, shared_at = now() WHERE id = $1`, id, sharing.Visibility, byteas(sharing.SharedWith))
				before := r.entry()
				r.sharing = sharing
				if before != nil {
					c.put(id, before, r.entry())
				}
			}
			return err
		})
	})
}
