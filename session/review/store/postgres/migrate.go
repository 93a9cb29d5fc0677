package postgres

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
)

// migrations holds a file for each version of the tables, in order. One that has been released never changes.
// A release that changes a figure, a weight or a facet adds one that has every recording read again:
//
//	UPDATE recordings SET version = version + 1, settled = false WHERE NOT deleted;
//
//go:embed migrations/*.sql
var migrations embed.FS

// schema holds every table, so that the database can serve others too.
const schema = "mcpg"

// The keys of advisory locks. Each starts with "mcpg" in ASCII.
const (
	migrationLock int64 = 0x6d637067_00000001
	catalogLock   int64 = 0x6d637067_00000002
)

var errNewerSchema = errors.New("a later mcpg has upgraded it")

// migrate brings the tables to the latest version, wholly or not at all. Processes that start together take turns.
func (s *Store) migrate(ctx context.Context) error {
	files, err := fs.Glob(migrations, "migrations/*.sql")
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, s.writers, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock($1)`, migrationLock); err != nil {
			return err
		}
		version, err := schemaVersion(ctx, tx)
		if err != nil {
			return err
		}
		if version > len(files) {
			return fmt.Errorf("%w to version %d, and this one knows up to version %d; upgrade mcpg", errNewerSchema, version, len(files))
		}
		for ; version < len(files); version++ {
			if err := apply(ctx, tx, files[version], version+1); err != nil {
				return fmt.Errorf("upgrading to version %d: %w", version+1, err)
			}
		}
		return nil
	})
}

// schemaVersion returns 0 for a database that is new. It creates only what is
// missing, as even CREATE IF NOT EXISTS needs a right that the user may lack.
func schemaVersion(ctx context.Context, tx pgx.Tx) (version int, err error) {
	var hasSchema, hasVersions bool
	err = tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = $1),
		EXISTS (SELECT FROM pg_tables WHERE schemaname = $1 AND tablename = 'versions')`, schema).Scan(&hasSchema, &hasVersions)
	if err == nil && !hasSchema {
		_, err = tx.Exec(ctx, `CREATE SCHEMA `+schema)
	}
	if err == nil && !hasVersions {
		_, err = tx.Exec(ctx, `CREATE TABLE `+schema+`.versions (version integer PRIMARY KEY, applied_at timestamptz NOT NULL DEFAULT now())`)
	}
	if err == nil {
		err = tx.QueryRow(ctx, `SELECT coalesce(max(version), 0) FROM `+schema+`.versions`).Scan(&version)
	}
	return version, err
}

func apply(ctx context.Context, tx pgx.Tx, file string, version int) error {
	statements, err := migrations.ReadFile(file)
	if err != nil {
		return err
	}
	if _, err := tx.Exec(ctx, string(statements)); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT INTO versions (version) VALUES ($1)`, version)
	return err
}
