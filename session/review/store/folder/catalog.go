package folder

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strings"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/access"
	"mcpg/session/review/store"
)

// Entry implements store.Catalog.
func (s *Store) Entry(ctx context.Context, user access.User, id string) (*store.Entry, error) {
	snapshot, err := s.view(ctx, user)
	if err != nil {
		return nil, err
	}
	e := snapshot.byID[id]
	if e == nil {
		s.awaitAside(ctx, store.PushedFile(id))
		e = s.latest().byID[id]
	}
	if e == nil || !e.SeenBy(user) {
		return nil, nil
	}
	return &e.Entry, nil
}

// Run implements store.Catalog.
func (s *Store) Run(ctx context.Context, user access.User, id string) (members []*store.Entry, err error) {
	snapshot, err := s.view(ctx, user)
	for _, e := range slices.Backward(snapshot.sessions) {
		if e.RunID == id && e.SeenBy(user) {
			members = append(members, e)
		}
	}
	return members, err
}

// WithLinks implements store.Catalog.
func (s *Store) WithLinks(ctx context.Context, run []*store.Entry) ([]*store.Entry, error) {
	run = slices.Clone(run)
	slices.Reverse(run)
	run, err := s.countLinks(ctx, s.latest(), run)
	slices.Reverse(run)
	return run, err
}

// seen returns the sessions that a selection's user sees, the newest first, and what judges them by its filter.
func (s *Store) seen(ctx context.Context, selection store.Selection, withLinks bool) ([]*store.Entry, *sessionSubject, error) {
	if _, err := s.view(ctx, selection.User); err != nil {
		return nil, nil, err
	}
	subject, err := s.newSubject(ctx, selection)
	if err != nil {
		return nil, nil, err
	}
	entries := subject.snapshot.seenBy(selection.User)
	if withLinks {
		entries, err = s.countLinks(ctx, subject.snapshot, entries)
	}
	return entries, subject, err
}

// selected returns those of seen that are in the selection.
func (s *Store) selected(ctx context.Context, selection store.Selection, withLinks bool) ([]*store.Entry, error) {
	entries, subject, err := s.seen(ctx, selection, withLinks)
	return slices.DeleteFunc(entries, func(e *store.Entry) bool {
		subject.entry = e
		return selection.Waiting && e.Open == 0 || !selection.Filter.Match(subject)
	}), err
}

// Entries implements store.Catalog.
func (s *Store) Entries(ctx context.Context, selection store.Selection, order store.Order, page store.Page) ([]*store.Entry, int, error) {
	entries, err := s.selected(ctx, selection, true)
	if order == store.Gravest {
		slices.SortStableFunc(entries, func(a, b *store.Entry) int { return b.Priority() - a.Priority() })
	}
	return store.Window(entries, page), len(entries), err
}

// Runs implements store.Catalog.
func (s *Store) Runs(ctx context.Context, selection store.Selection, page store.Page) ([][]*store.Entry, int, error) {
	entries, session, err := s.seen(ctx, selection, true)
	runs := slices.DeleteFunc(groupByRun(entries), func(members []*store.Entry) bool {
		return !selection.Filter.Match(runSubject{members, session})
	})
	slices.SortFunc(runs, func(a, b []*store.Entry) int {
		return cmp.Or(cmp.Compare(b[0].StartedMs, a[0].StartedMs), strings.Compare(a[0].RunID, b[0].RunID))
	})
	return store.Window(runs, page), len(runs), err
}

// Marks implements store.Catalog.
func (s *Store) Marks(ctx context.Context, selection store.MarkSelection, page store.Page) ([]store.Marked, int, error) {
	sessions := selection.Selection
	var onSteps filter.Filter
	if !selection.BySession {
		onSteps = sessions.Filter
		sessions.Filter = filter.Filter{}
	}
	// Links count only towards a verdict, and a held call should not wait for them.
	entries, err := s.selected(ctx, sessions, selection.Filter.Uses(filter.Verdict))
	var found []store.Marked
	for _, e := range entries {
		for _, m := range slices.Backward(e.Marks) {
			if !selection.Kind.Has(m) || selection.ApprovalID != "" && m.Approval.ID != selection.ApprovalID {
				continue
			}
			at := store.Marked{Entry: e, Mark: m}
			if onSteps.Empty() || onSteps.Match(newMarkSubject(at, selection.SeesPayloads())) {
				found = append(found, at)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b store.Marked) int { return cmp.Compare(b.TimeMs(), a.TimeMs()) })
	if selection.Kind == store.Approvals || selection.Kind == store.OpenApprovals {
		slices.SortStableFunc(found, func(a, b store.Marked) int { return cmp.Compare(a.BoardOrder(), b.BoardOrder()) })
	}
	return store.Window(found, page), len(found), err
}

// Groups implements store.Catalog.
func (s *Store) Groups(ctx context.Context, selection store.Selection) (groups []store.Group, err error) {
	entries, err := s.selected(ctx, selection, true)
	places := map[store.Traits]int{}
	for _, e := range entries {
		traits := e.Traits()
		at, known := places[traits]
		if !known {
			at = len(groups)
			places[traits] = at
			groups = append(groups, store.Group{Traits: traits})
		}
		groups[at].Figures.Add(e.Figures())
	}
	return groups, err
}

// Activity implements store.Catalog.
func (s *Store) Activity(ctx context.Context, selection store.Selection, periods func(firstMs, lastMs int64) []int64) ([]store.Period, error) {
	entries, err := s.selected(ctx, selection, true)
	if len(entries) == 0 {
		return nil, err
	}
	starts := periods(entries[len(entries)-1].StartedMs, entries[0].StartedMs)
	counted := store.PeriodsFrom(starts)
	for _, e := range entries {
		later := sort.Search(len(starts), func(i int) bool { return starts[i] > e.StartedMs })
		counted[max(later-1, 0)].Add(e.Verdict, 1)
	}
	return counted, err
}

// Unreadable implements store.Catalog.
func (s *Store) Unreadable(ctx context.Context) ([]store.Unreadable, error) {
	snapshot, err := s.view(ctx, access.User{Role: access.Admin})
	return snapshot.unreadable, err
}
