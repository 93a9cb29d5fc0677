package library

import (
	"context"
	"time"

	"mcpg/session/review/access"
	"mcpg/session/review/store"
)

// Delete removes a session for good, and returns the row that it had.
func (r Reader) Delete(ctx context.Context, id string) (*Session, error) {
	e, err := r.find(ctx, id, access.Admin)
	if err != nil {
		return nil, err
	}
	if err := r.delete(ctx, "", []*store.Entry{e}); err != nil {
		return nil, err
	}
	return rowOf(e), nil
}

func (r Reader) delete(ctx context.Context, detail string, entries []*store.Entry) error {
	if len(entries) == 0 {
		return nil
	}
	if err := r.note(ctx, Deleted, detail, rowsOf(entries, func(e *store.Entry) string { return e.SessionID })...); err != nil {
		return err
	}
	// These may hold copies of what is being deleted.
	defer r.library.opened.closeSoon()
	defer r.library.openRuns.closeSoon()
	return r.store.Delete(ctx, entries)
}

// retention is who deletes old sessions in the audit log.
var retention = access.User{Name: "(retention)", Role: access.Admin}

// Retain deletes what is older than an age, now and from time to time, until ctx ends.
func (l *Library) Retain(ctx context.Context, age time.Duration, onProblem func(error)) {
	interval := min(max(age/20, time.Second), time.Hour)
	for {
		wait := interval
		err := l.retainInTurn(ctx, age, interval)
		if err != nil && ctx.Err() == nil {
			onProblem(err)
			wait = min(interval, time.Minute)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

// retainInTurn leaves the work to any other process that is at it, so that each deletion is logged once.
func (l *Library) retainInTurn(ctx context.Context, age, interval time.Duration) error {
	const key = "retention"
	turnEnds := time.Now().Add(max(interval, time.Minute))
	mine, err := l.Claim(ctx, key, nil, turnEnds)
	if err != nil || !mine {
		return err
	}
	defer func() { _ = l.Unset(context.WithoutCancel(ctx), key) }() // it also ends by itself
	return l.DeleteOlder(ctx, time.Now().Add(-age))
}

// DeleteOlder deletes the sessions that ended before a time.
func (l *Library) DeleteOlder(ctx context.Context, cutoff time.Time) error {
	const batchSize, detail = 200, "older than the retention period"
	r := l.As(retention).Audited()
	query := Query{Filter: "until:" + cutoff.Format(time.RFC3339Nano), Limit: batchSize}
	for {
		entries, _, err := r.entries(ctx, query, store.Newest)
		if err != nil {
			return err
		}
		var old []*store.Entry
		for _, e := range entries {
			if e.Live || float64(e.StartedMs)+e.DurationMs >= float64(cutoff.UnixMilli()) {
				query.Offset++
			} else {
				old = append(old, e)
			}
		}
		if err := r.delete(ctx, detail, old); err != nil {
			return err
		}
		if len(entries) < batchSize {
			break
		}
	}
	unreadable, err := l.store.DeleteUnreadable(ctx, cutoff)
	if err != nil {
		return err
	}
	return r.note(ctx, Deleted, detail, unreadable...)
}
