package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"mcpg/session/review/access"
	"mcpg/session/review/store"
)

// Entry implements store.Catalog.
func (s *Store) Entry(ctx context.Context, user access.User, id string) (*store.Entry, error) {
	if !store.PlainID(id) {
		return nil, nil
	}
	entries, err := s.seenEntries(ctx, user, `SELECT id FROM recordings JOIN sessions USING (id) WHERE recordings.session = $1`, id)
	if len(entries) == 0 {
		return nil, err
	}
	return entries[0], err
}

// seenEntries returns those of the sessions that a query selects that a user sees.
func (s *Store) seenEntries(ctx context.Context, user access.User, sql string, arguments ...any) (seen []*store.Entry, err error) {
	err = s.view(ctx, func(ctx context.Context, tx pgx.Tx) error {
		entries, err := selectEntries(ctx, tx, sql, arguments...)
		for _, e := range entries {
			if e.SeenBy(user) {
				seen = append(seen, e)
			}
		}
		return err
	})
	return seen, err
}

// Entries implements store.Catalog.
func (s *Store) Entries(ctx context.Context, selection store.Selection, order store.Order, page store.Page) (entries []*store.Entry, total int, err error) {
	orderBy := " ORDER BY s.started_ms DESC, s.session"
	if order == store.Gravest {
		orderBy = " ORDER BY s.priority DESC, s.started_ms DESC, s.session"
	}
	err = s.viewOf(ctx, selection, func(ctx context.Context, tx pgx.Tx, sc *scope) error {
		total, err = sc.sum(ctx, tx, store.Sessions)
		if err != nil || page.Offset >= total {
			return err
		}
		var q query
		sql := `SELECT s.id FROM sessions s WHERE ` + q.selects(sc) + orderBy + limitTo(lastPage(page, total))
		entries, err = selectEntries(ctx, tx, sql, q.values...)
		return err
	})
	return entries, total, err
}

// lastPage cuts a page to what there is, so that the database does not search on for more.
func lastPage(page store.Page, total int) store.Page {
	left := total - max(page.Offset, 0)
	if page.Limit == 0 || page.Limit > left {
		page.Limit = left
	}
	return page
}

// Unreadable implements store.Catalog.
func (s *Store) Unreadable(ctx context.Context) (files []store.Unreadable, err error) {
	err = s.ask(ctx, func(ctx context.Context) error {
		var session string
		var problem []byte
		return eachRow(ctx, s.readers, `SELECT session, problem FROM recordings WHERE problem IS NOT NULL ORDER BY session`+limitTo(store.Page{}),
			nil, []any{&session, &problem}, func() error {
				files = append(files, store.Unreadable{File: store.PushedFile(session), Error: string(problem)})
				return nil
			})
	})
	return files, err
}
