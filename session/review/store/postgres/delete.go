package postgres

import (
	"context"
	"time"

	"mcpg/session/review/store"
)

// Delete implements store.Store.
func (s *Store) Delete(ctx context.Context, entries []*store.Entry) error {
	sessions := make([]string, len(entries))
	for i, e := range entries {
		sessions[i] = e.SessionID
	}
	return s.ask(ctx, func(ctx context.Context) error { return s.delete(ctx, sessions) })
}

// DeleteUnreadable implements store.Store.
func (s *Store) DeleteUnreadable(ctx context.Context, before time.Time) (sessions []string, err error) {
	err = s.ask(ctx, func(ctx context.Context) error {
		sessions, err = column[string](ctx, s.writers, `SELECT session FROM recordings WHERE problem IS NOT NULL AND heard_at < $1 LIMIT 100`, before)
		if err != nil || len(sessions) == 0 {
			return err
		}
		return s.delete(ctx, sessions)
	})
	if err != nil {
		return nil, err
	}
	return sessions, nil
}

func (s *Store) delete(ctx context.Context, sessions []string) error {
	return s.editCatalog(ctx, func(c *catalogEdit) error {
		records, err := c.load(ctx, sessions...)
		for id, r := range records {
			// This comes first, so that no piece is added after the others have gone.
			c.batch.Queue(`UPDATE recordings SET deleted = true, settled = true, live = false, owner = '', size = 0, sum = 0,
				visibility = DEFAULT, shared_with = DEFAULT, problem = NULL WHERE id = $1`, id)
			c.batch.Queue(`DELETE FROM pieces WHERE recording = $1`, id)
			c.batch.Queue(`DELETE FROM answers WHERE recording = $1`, id)
			c.remove(id, r.entry())
		}
		// An empty cohort still has its agent's name.
		c.last = func() { c.batch.Queue(`DELETE FROM cohorts WHERE sessions = 0`) }
		return err
	})
}
