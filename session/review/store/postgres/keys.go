package postgres

import (
	"context"
	"time"
)

// Keys are kept as hashes, as one may be a secret. Their times are by the callers' clocks, and not the database's.
const setKey = `INSERT INTO keys VALUES (sha256($1), coalesce($2::bytea, ''), $3)
	ON CONFLICT (hash) DO UPDATE SET value = excluded.value, until = excluded.until`

// exec runs one statement for a request, and returns how many rows it changed.
func (s *Store) exec(ctx context.Context, sql string, arguments ...any) (changed int64, err error) {
	err = s.ask(ctx, func(ctx context.Context) error {
		tag, err := s.writers.Exec(ctx, sql, arguments...)
		changed = tag.RowsAffected()
		return err
	})
	return changed, err
}

// Claim implements store.Keys.
func (s *Store) Claim(ctx context.Context, key string, value []byte, until time.Time) (bool, error) {
	changed, err := s.exec(ctx, setKey+` WHERE keys.until <= $4`, []byte(key), value, until, time.Now())
	return changed == 1, err
}

// Set implements store.Keys.
func (s *Store) Set(ctx context.Context, key string, value []byte, until time.Time) error {
	_, err := s.exec(ctx, setKey, []byte(key), value, until)
	return err
}

// Get implements store.Keys.
func (s *Store) Get(ctx context.Context, key string) (value []byte, err error) {
	err = s.ask(ctx, func(ctx context.Context) error {
		return s.writers.QueryRow(ctx, `SELECT (SELECT value FROM keys WHERE hash = sha256($1) AND until > $2)`, []byte(key), time.Now()).Scan(&value)
	})
	return value, err
}

// Unset implements store.Keys.
func (s *Store) Unset(ctx context.Context, key string) error {
	_, err := s.exec(ctx, `DELETE FROM keys WHERE hash = sha256($1)`, []byte(key))
	return err
}
