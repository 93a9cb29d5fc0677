package library

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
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
	if err := r.store.Delete(ctx, entries); err != nil {
		return err
	}
	for _, e := range entries {
		if err := r.library.forgetMasks(ctx, e.SessionID); err != nil {
			return err
		}
	}
	return nil
}

// ParseAge reads a retention period, such as 90d, 12w or 36h.
func ParseAge(text string) (time.Duration, error) {
	const day, longest = 24 * time.Hour, 100 * 365
	for suffix, days := range map[string]int{"d": 1, "w": 7} {
		digits, hasSuffix := strings.CutSuffix(text, suffix)
		count, err := strconv.Atoi(digits)
		if hasSuffix && err == nil && count > 0 && count <= longest/days {
			return time.Duration(count*days) * day, nil
		}
	}
	// Whoever writes 6m may mean months, and would lose every session.
	if strings.HasSuffix(text, "m") {
		return 0, fmt.Errorf("%q could be months or minutes; write days, hours or seconds, such as 180d, 2h or 360s", text)
	}
	age, err := time.ParseDuration(text)
	if err != nil || age < time.Second {
		return 0, fmt.Errorf("%q is no age from a second to 100 years; write one such as 90d, 12w or 36h", text)
	}
	return age, nil
}

// retention is who deletes old sessions in the audit log.
var retention = access.User{Name: "(retention)", Role: access.Admin}

// Retain deletes what is older than an age, now and from time to time, until ctx ends.
func (l *Library) Retain(ctx context.Context, age time.Duration, onProblem func(error)) {
	interval := min(max(age/20, time.Second), time.Hour)
	for {
		wait := interval
		err := l.retainInTurn(ctx, age, interval)
		if err != nil {
			wait = min(interval, time.Minute)
		}
		// A store tells of its own outages.
		if err != nil && ctx.Err() == nil && !errors.Is(err, store.ErrUnavailable) {
			onProblem(fmt.Errorf("cannot delete old sessions: %w", err))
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
			if e.Live || e.EndedMs >= cutoff.UnixMilli() {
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
