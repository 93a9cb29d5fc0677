package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"mcpg/session/proxy/approval"
	"mcpg/session/review/store"
)

// A version is a time, so it still rises after a standby that missed the last commits has taken over.
const (
	nowInMicroseconds = `(extract(epoch FROM clock_timestamp()) * 1000000)::bigint`
	nextVersion       = `greatest(version + 1, ` + nowInMicroseconds + `)`
)

// Each of these is one statement, so one round trip. They return no row for a piece that does not
// fit, and otherwise whether the catalog now lags.
const (
	startRecording = `WITH started AS (
			INSERT INTO recordings (session, owner, size, sum, live, version, visibility, shared_with)
			VALUES ($1, $2, $3, $4, $5, ` + nowInMicroseconds + `, $7, $8)
			ON CONFLICT DO NOTHING RETURNING id)
		INSERT INTO pieces SELECT id, $3, $6 FROM started RETURNING true`

	growRecording = `WITH grown AS (
			UPDATE recordings SET size = $3, sum = $4, live = $5, heard_at = now(),
				version = CASE WHEN size = $3 AND live = $5 THEN version ELSE ` + nextVersion + ` END,
				settled = settled AND size = $3 AND live = $5
			WHERE session = $1 AND owner = $2 AND size = $7 AND sum = $8 AND NOT deleted
			RETURNING id, read_version < version AS lags),
		added AS (INSERT INTO pieces SELECT id, $3, $6 FROM grown WHERE $3 > $7)
		SELECT lags FROM grown`
)

// Append implements store.Pushes.
func (s *Store) Append(ctx context.Context, piece store.Piece) (store.Position, error) {
	if err := piece.Validate(); err != nil {
		return store.Position{}, err
	}
	after := piece.At.After(piece.Data)
	statement := startRecording
	arguments := []any{piece.Session, []byte(piece.Owner), after.Size, int64(after.Sum), piece.Live, piece.Data}
	if piece.At != (store.Position{}) || len(piece.Data) == 0 {
		statement = growRecording
		arguments = append(arguments, piece.At.Size, int64(piece.At.Sum))
	} else {
		sharing := piece.Sharing.Tidied()
		arguments = append(arguments, sharing.Visibility, byteas(sharing.SharedWith))
	}
	var lags []bool
	err := s.ask(ctx, func(ctx context.Context) (err error) {
		lags, err = column[bool](ctx, s.writers, statement, arguments...)
		return err
	})
	switch {
	case err != nil:
		return store.Position{}, err
	case len(lags) == 0:
		return s.explainMisfit(ctx, piece)
	case !lags[0]:
		return after, nil
	}
	reading := s.intake.ask(piece.Session, after.Size, !piece.Live)
	if !piece.Live {
		// The piece is safe whatever comes of this, and a very long recording is read in its own time.
		waiting, cancel := context.WithTimeout(ctx, 15*time.Second)
		defer cancel()
		_ = reading.wait(waiting)
	}
	return after, nil
}

func (s *Store) explainMisfit(ctx context.Context, piece store.Piece) (store.Position, error) {
	position, err := s.Position(ctx, piece.Session, piece.Owner)
	nothingToAdd := position == piece.At && len(piece.Data) == 0
	if err != nil || nothingToAdd {
		return position, err
	}
	return position, store.ErrPosition
}

// Position implements store.Pushes.
func (s *Store) Position(ctx context.Context, session, owner string) (store.Position, error) {
	if err := (store.Piece{Session: session}).Validate(); err != nil {
		return store.Position{}, err
	}
	var position store.Position
	var deleted, taken bool
	err := s.ask(ctx, func(ctx context.Context) error {
		err := s.writers.QueryRow(ctx, `SELECT size, sum, deleted, owner <> $2 FROM recordings WHERE session = $1`,
			session, []byte(owner)).Scan(&position.Size, &position.Sum, &deleted, &taken)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil
		}
		return err
	})
	switch {
	case deleted:
		return store.Position{}, store.ErrDeleted
	case taken:
		return store.Position{}, store.ErrTaken
	}
	return position, err
}

// Answers implements store.Pushes.
func (s *Store) Answers(ctx context.Context, session, owner string) (answers []approval.Answer, err error) {
	if _, err := s.Position(ctx, session, owner); err != nil {
		return nil, err
	}
	err = s.ask(ctx, func(ctx context.Context) error {
		var text []byte
		return eachRow(ctx, s.writers, `SELECT answer FROM answers JOIN recordings ON id = recording WHERE session = $1 AND owner = $2 ORDER BY given_at`,
			[]any{session, []byte(owner)}, []any{&text}, func() error {
				answers = append(answers, approval.Answer{})
				return json.Unmarshal(text, &answers[len(answers)-1])
			})
	})
	return answers, err
}

// SaveAnswer implements store.Store.
func (s *Store) SaveAnswer(ctx context.Context, e *store.Entry, answer approval.Answer) error {
	text, err := json.Marshal(answer)
	if err != nil {
		return err
	}
	saved, err := s.exec(ctx, `WITH saved AS (
			INSERT INTO answers (recording, approval, answer) SELECT id, sha256($2), $3 FROM recordings WHERE session = $1 AND NOT deleted
			ON CONFLICT DO NOTHING RETURNING recording)
		SELECT pg_notify($4, '') FROM saved`, e.SessionID, []byte(answer.ID), text, changeChannel)
	if err != nil || saved == 1 {
		return err
	}
	if _, err := s.Position(ctx, e.SessionID, e.Owner); err != nil {
		return err // it has just been deleted
	}
	return approval.ErrAnswered
}
