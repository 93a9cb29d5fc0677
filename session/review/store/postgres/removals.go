package postgres

import (
	"context"
	"time"
)

// SharedUntil implements store.Store.
func (s *Store) SharedUntil(ctx context.Context, name string, until time.Time) (ids []string, err error) {
	err = s.ask(ctx, func(ctx context.Context) (err error) {
		ids, err = column[string](ctx, s.writers, `SELECT session FROM recordings
			WHERE $1 = ANY(shared_with) AND date_trunc('milliseconds', shared_at) <= $2 AND NOT deleted`, []byte(name), until)
		return err
	})
	return ids, err
}
