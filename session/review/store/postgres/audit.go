package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"mcpg/session/review/store"
)

// Record implements store.AuditLog.
func (s *Store) Record(ctx context.Context, events []store.Event) error {
	var batch pgx.Batch
	for _, event := range events {
		batch.Queue(`INSERT INTO audit (at, actor, action, session, detail) VALUES ($1, $2, $3, $4, $5)`,
			event.At, []byte(event.User), []byte(event.Action), []byte(event.SessionID), []byte(event.Detail))
	}
	return s.ask(ctx, func(ctx context.Context) error { return s.writers.SendBatch(ctx, &batch).Close() })
}

// Events implements store.AuditLog.
func (s *Store) Events(ctx context.Context, match store.EventMatch, page store.Page) (events []store.Event, total int, err error) {
	const matching = ` FROM audit WHERE ($1::bytea = '' OR actor = $1) AND ($2::bytea = '' OR action = $2) AND ($3::bytea = '' OR session = $3)`
	arguments := []any{[]byte(match.User), []byte(match.Action), []byte(match.SessionID)}
	err = s.view(ctx, func(ctx context.Context, tx pgx.Tx) error {
		if err := tx.QueryRow(ctx, `SELECT count(*)`+matching, arguments...).Scan(&total); err != nil {
			return err
		}
		var at time.Time
		var user, action, session, detail []byte
		return eachRow(ctx, tx, `SELECT at, actor, action, session, detail`+matching+` ORDER BY id DESC`+limitTo(page),
			arguments, []any{&at, &user, &action, &session, &detail}, func() error {
				events = append(events, store.Event{At: at, User: string(user), Action: string(action), SessionID: string(session), Detail: string(detail)})
				return nil
			})
	})
	return events, total, err
}
