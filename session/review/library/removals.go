package library

import (
	"context"
	"fmt"
	"slices"
	"time"

	"mcpg/session/review/access"
)

// EndSharesOf is called before a user is shown anything. If an earlier user of that name was
// removed, what had been shared with them must not pass on. removals has the time of each.
func (l *Library) EndSharesOf(ctx context.Context, name string, removals map[string]time.Time) error {
	const remembered = 100 * 365 * 24 * time.Hour
	removed, wasRemoved := removals[name]
	if !wasRemoved {
		return nil
	}
	key := fmt.Sprintf("ended-shares/%d/%s", removed.UnixMilli(), name)
	done, err := l.Get(ctx, key)
	if err != nil || done != nil {
		return err
	}
	// All removed names go at once, as a share that has been changed counts as a new one.
	namesBySession := map[string][]string{}
	for removedName, at := range removals {
		ids, err := l.store.SharedUntil(ctx, removedName, at)
		if err != nil {
			return err
		}
		for _, id := range ids {
			namesBySession[id] = append(namesBySession[id], removedName)
		}
	}
	for id, names := range namesBySession {
		if err := l.As(access.Local()).unshare(ctx, id, names); err != nil {
			return err
		}
	}
	_ = l.Set(ctx, key, []byte("done"), time.Now().Add(remembered)) // without it, the next request looks again
	return nil
}

func (r Reader) unshare(ctx context.Context, id string, names []string) error {
	e, err := r.store.Entry(ctx, r.user, id)
	if e == nil || e.Visibility != Shared {
		return err
	}
	rest := slices.DeleteFunc(slices.Clone(e.SharedWith), func(name string) bool { return slices.Contains(names, name) })
	sharing := Sharing{Visibility: Shared, SharedWith: rest}
	if len(rest) == 0 {
		sharing.Visibility = Private
	}
	_, err = r.Share(ctx, id, sharing)
	return err
}
