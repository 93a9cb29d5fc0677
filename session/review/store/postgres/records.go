package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"mcpg/session/review/digest"
	"mcpg/session/review/store"
)

// record is what the tables hold of one recording.
type record struct {
	session, owner string
	sharing        store.Sharing
	createdAt      time.Time
	deleted        bool
	readVersion    int64

	// facts is nil unless the session is in the catalog. Of its marks, it has only the evidence.
	facts  *digest.Facts
	size   int64
	linked int
}

// entry returns nil for a recording that is not in the catalog.
func (r *record) entry() *store.Entry {
	if r == nil || r.facts == nil {
		return nil
	}
	e := &store.Entry{
		SessionID: r.session, RunID: cmp.Or(r.facts.HeaderRun, r.session), File: store.PushedFile(r.session), Owner: r.owner,
		Pushed: true, Stamp: store.Stamp{Size: r.size}, Sharing: r.sharing, Facts: r.facts, Linked: r.linked,
	}
	e.Assess()
	return e
}

func (r *record) evidence() []*digest.Mark {
	if r.facts == nil {
		return nil
	}
	return r.facts.Marks
}

// loadRecords returns some recordings by their ids.
func loadRecords(ctx context.Context, db querier, ids []int64) (map[int64]*record, error) {
	records := make(map[int64]*record, len(ids))
	if len(ids) == 0 {
		return records, nil
	}
	var id int64
	var r record
	var owner, facts []byte
	var sharedWith [][]byte
	places := []any{&id, &r.session, &owner, &r.sharing.Visibility, &sharedWith, &r.createdAt, &r.deleted, &r.readVersion, &facts, &r.size, &r.linked}
	err := eachRow(ctx, db, `SELECT id, r.session, owner, visibility, shared_with, created_at, deleted, read_version,
			(SELECT facts FROM facts WHERE id = r.id), coalesce((SELECT size FROM sessions WHERE id = r.id), 0),
			coalesce((SELECT linked FROM facts WHERE id = r.id), 0)
		FROM recordings r WHERE id = ANY ($1)`, []any{ids}, places, func() error {
		loaded := r
		loaded.owner = string(owner)
		loaded.sharing.SharedWith = texts(sharedWith)
		records[id] = &loaded
		if facts == nil {
			return nil
		}
		return json.Unmarshal(facts, &loaded.facts)
	})
	return records, err
}

// loadEntries returns the sessions with some ids, in that order. The ids must be from the same snapshot.
func loadEntries(ctx context.Context, db querier, ids []int64) ([]*store.Entry, error) {
	records, err := loadRecords(ctx, db, ids)
	if err != nil {
		return nil, err
	}
	entries := make([]*store.Entry, len(ids))
	for i, id := range ids {
		entries[i] = records[id].entry()
	}
	return entries, nil
}

// selectEntries returns the sessions whose ids a query selects.
func selectEntries(ctx context.Context, db querier, sql string, arguments ...any) ([]*store.Entry, error) {
	ids, err := column[int64](ctx, db, sql, arguments...)
	if err != nil {
		return nil, err
	}
	return loadEntries(ctx, db, ids)
}
