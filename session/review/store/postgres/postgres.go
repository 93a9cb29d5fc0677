// Package postgres keeps a library in PostgreSQL, which any number of processes may share.
//
// A pushed piece is committed as it is. The process that took it then reads the new lines into the
// catalog; should it die first, another finds the recording unread. migrations/ describes the tables.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"mcpg/session/review/store"
)

const (
	// poolSize is for each of the two pools, unless the URL has pool_max_conns.
	poolSize       = 8
	connectTimeout = 5 * time.Second
	// queryTimeout bounds what a request asks of a database that has stopped answering.
	queryTimeout = 30 * time.Second
)

// Store is a store.Store in a database.
type Store struct {
	options store.Options
	// Views have a pool of their own, so that slow ones never hold up a recorder.
	readers, writers *pgxpool.Pool

	status  status
	mirrors mirrors
	intake  intake

	stop       context.CancelFunc
	background sync.WaitGroup
}

var _ store.Store = (*Store)(nil)

// IsURL reports whether a library's name is that of a database, and not of a folder.
func IsURL(name string) bool {
	return strings.HasPrefix(name, "postgres://") || strings.HasPrefix(name, "postgresql://")
}

// Open connects to a database, and brings its tables up to date. One that is
// only down is no error: the store is then not ready until Watch has reached it.
func Open(ctx context.Context, url string, options store.Options) (*Store, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	options.LiveFor = cmp.Or(options.LiveFor, store.LiveFor)
	s := &Store{options: options}
	s.status.onProblem = options.OnProblem
	if err := s.mirrors.open(); err != nil {
		return nil, err
	}
	// A view's best plan depends on its values, so each is planned afresh.
	forViews := config.Copy()
	forViews.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stop = stop
	var readersErr, writersErr error
	s.readers, readersErr = pgxpool.NewWithConfig(life, forViews)
	s.writers, writersErr = pgxpool.NewWithConfig(life, config)
	if err := cmp.Or(readersErr, writersErr); err != nil {
		stop()
		return nil, errors.Join(err, s.mirrors.close())
	}
	s.intake.init()
	s.background.Go(func() { s.readRecordings(life) })

	err = s.migrate(ctx)
	if err != nil && !isOutage(err) {
		return nil, errors.Join(fmt.Errorf("cannot use the library's database: %w", err), s.Close())
	}
	s.status.set(err)
	return s, nil
}

func parseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The cause may quote the URL, and with it a password.
		return nil, errors.New("the library's URL cannot be used; write postgres://USER@HOST:PORT/DATABASE?sslmode=MODE, and check the files that it names")
	}
	if !strings.Contains(url, "pool_max_conns=") {
		config.MaxConns = poolSize
	}
	connection := config.ConnConfig
	connection.ConnectTimeout = cmp.Or(connection.ConnectTimeout, connectTimeout)
	connection.RuntimeParams["application_name"] = cmp.Or(connection.RuntimeParams["application_name"], "mcpg")
	connection.RuntimeParams["search_path"] = schema
	// Compiling a query takes longer than any of ours should.
	connection.RuntimeParams["jit"] = "off"
	// A process that hangs with the catalog's lock must not stop the others for long.
	connection.RuntimeParams["idle_in_transaction_session_timeout"] = "30s"
	return config, nil
}

// Close implements store.Store.
func (s *Store) Close() error {
	s.stop()
	s.background.Wait()
	s.intake.closeFollowers()
	s.readers.Close()
	s.writers.Close()
	return s.mirrors.close()
}

// isOutage reports whether an error may pass by itself, unlike a wrong password or a missing table.
func isOutage(err error) bool {
	if errors.Is(err, errNewerSchema) {
		return false
	}
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	if !answered {
		return true
	}
	const connection, resources, operator = "08", "53", "57"
	class := refusal.Code[:2]
	return class == connection || class == resources || class == operator
}

// failure turns a database's error into one that any user may hear. The cause names hosts, and may quote values.
func (s *Store) failure(ctx context.Context, err error) error {
	switch {
	case err == nil, errors.Is(err, store.ErrUnavailable):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Errorf("%w: it has not answered within %v", store.ErrUnavailable, queryTimeout)
	}
	s.status.report(err)
	if refusal, answered := errors.AsType[*pgconn.PgError](err); answered {
		return fmt.Errorf("%w: it answered with SQLSTATE %s", store.ErrUnavailable, refusal.Code)
	}
	return store.ErrUnavailable
}

// ask does a request's work on the database, unless that is known to be down.
func (s *Store) ask(ctx context.Context, work func(context.Context) error) error {
	if !s.status.isReady() {
		return store.ErrUnavailable
	}
	bounded, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	return s.failure(ctx, work(bounded))
}

// view is ask for work that reads, and sees the database as it was at one moment.
func (s *Store) view(ctx context.Context, work func(context.Context, pgx.Tx) error) error {
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	return s.ask(ctx, func(ctx context.Context) error {
		return pgx.BeginTxFunc(ctx, s.readers, snapshot, func(tx pgx.Tx) error { return work(ctx, tx) })
	})
}

// write does some work in a transaction, and again if that was ended to break a deadlock.
func (s *Store) write(ctx context.Context, work func(pgx.Tx) error) (err error) {
	const tries, deadlock = 3, "40P01"
	for range tries {
		err = pgx.BeginFunc(ctx, s.writers, work)
		refusal, answered := errors.AsType[*pgconn.PgError](err)
		if !answered || refusal.Code != deadlock {
			break
		}
	}
	return err
}

// querier is a pool or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, arguments ...any) (pgx.Rows, error)
}

// column returns the values of a query that has one column.
func column[Value any](ctx context.Context, db querier, sql string, arguments ...any) ([]Value, error) {
	rows, _ := db.Query(ctx, sql, arguments...) // the rows have its error
	return pgx.CollectRows(rows, pgx.RowTo[Value])
}

// eachRow scans each row of a query into some places, and then calls visit.
func eachRow(ctx context.Context, db querier, sql string, arguments, places []any, visit func() error) error {
	rows, _ := db.Query(ctx, sql, arguments...) // the rows have its error
	_, err := pgx.ForEachRow(rows, places, visit)
	return err
}

// byteas returns texts as a bytea[], which is never NULL.
func byteas(texts []string) [][]byte {
	list := make([][]byte, len(texts))
	for i, text := range texts {
		list[i] = []byte(text)
	}
	return list
}

func texts(list [][]byte) []string {
	texts := make([]string, len(list))
	for i, text := range list {
		texts[i] = string(text)
	}
	return texts
}
