package library

import (
	"cmp"
	"context"
	"slices"
	"time"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/access"
	"mcpg/session/review/digest"
	"mcpg/session/review/store"
	"mcpg/session/service"
)

// Reader is a library as one user may see it. Every view goes through it, so
// no face has to hold anything back.
type Reader struct {
	library *Library
	store   store.Store
	user    access.User
	audited bool
}

// As returns the library as a user may see it.
func (l *Library) As(user access.User) Reader { return Reader{library: l, store: l.store, user: user} }

// Query narrows a view. A Limit of 0 asks for as much as the store gives at once, which for a folder is everything.
type Query struct {
	Filter        string
	Offset, Limit int
	// Zone is that of the filter's dates and of a summary's periods. By default it is the local one.
	Zone *time.Location
	// BySession has a list of steps show all those of the sessions that the filter
	// matches, which are the ones that a summary counts. Otherwise the filter judges each step.
	BySession bool
}

func (q Query) page() store.Page { return store.Page{Offset: q.Offset, Limit: q.Limit} }

func (q Query) zone() *time.Location { return cmp.Or(q.Zone, time.Local) }

func (q Query) terms() (filter.Filter, error) {
	return filter.ParseIn(q.Filter, filter.LibraryFields, q.zone())
}

// rowsOf never returns nil, which JSON would have as null.
func rowsOf[Item, Row any](items []Item, row func(Item) Row) []Row {
	rows := make([]Row, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	return rows
}

func (r Reader) seesPayloads() bool { return r.user.Is(access.Investigator) }

// State is where the library stands, with nothing in it that tells of sessions that the user may not see.
func (r Reader) State() State { return r.store.State(r.user) }

// find returns a session for something that needs a role. One that the user may not see does not exist.
func (r Reader) find(ctx context.Context, id string, role access.Role) (*store.Entry, error) {
	if err := r.user.Need(role); err != nil {
		return nil, err
	}
	e, err := r.store.Entry(ctx, r.user, id)
	if err == nil && e == nil {
		err = service.NotFound("there is no session %q", id)
	}
	return e, err
}

// selection returns the sessions that match a query's filter, and any more terms.
func (r Reader) selection(ctx context.Context, query Query, more ...filter.Term) (store.Selection, error) {
	terms, err := query.terms()
	if err == nil {
		terms, err = r.resolveQuoted(ctx, slices.Concat(terms.Terms(), more))
	}
	return store.Selection{User: r.user, Filter: terms}, err
}

// markSelection returns the steps of a kind that match a query.
func (r Reader) markSelection(ctx context.Context, query Query, kind store.MarkKind) (_ store.MarkSelection, err error) {
	marks := store.MarkSelection{Selection: store.Selection{User: r.user}, Kind: kind, BySession: query.BySession}
	if query.BySession {
		marks.Selection, err = r.selection(ctx, query)
	} else {
		marks.Filter, err = query.terms()
	}
	return marks, err
}

func (r Reader) entries(ctx context.Context, query Query, order store.Order) (_ []*store.Entry, total int, err error) {
	selection, err := r.selection(ctx, query)
	if err != nil {
		return nil, 0, err
	}
	return r.store.Entries(ctx, selection, order, query.page())
}

// shown returns a mark as the user may see it.
func (r Reader) shown(m *digest.Mark) *digest.Mark {
	if r.seesPayloads() {
		return m
	}
	return m.Bare()
}

// marks returns a page of the steps of a kind, as the user may see them.
func (r Reader) marks(ctx context.Context, query Query, kind store.MarkKind) (_ []store.Marked, total int, err error) {
	selection, err := r.markSelection(ctx, query, kind)
	if err != nil {
		return nil, 0, err
	}
	found, total, err := r.store.Marks(ctx, selection, query.page())
	if err != nil {
		return nil, 0, err
	}
	var withArguments []*store.Entry
	for i, at := range found {
		found[i].Mark = r.shown(at.Mark)
		if at.Mark.Held() && kind != store.Alerts {
			withArguments = append(withArguments, at.Entry)
		}
	}
	return found, total, r.noteSeen(ctx, SawHeldCall, withArguments...)
}
