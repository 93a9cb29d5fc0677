package postgres

import (
	"context"
	"errors"
	"time"

	"mcpg/session/analysis/timeline"
	"mcpg/session/review/access"
	"mcpg/session/review/digest"
	"mcpg/session/review/store"
)

// A change in one session may use a result from another of its run, so the sessions of a run are read once more,
// together. Only those of one owner are, as a recorder can give its session the id of anybody's run.

// linkDueRuns counts links for as long as some are due. It rests as long as it works, as recorders come first.
func (s *Store) linkDueRuns(ctx context.Context) error {
	for {
		start := time.Now()
		linked, err := s.linkRuns(ctx, false)
		if err != nil || linked == 0 {
			return err
		}
		pause(ctx, time.Since(start))
	}
}

// linkRuns counts the links in some runs that have changed, and returns how many it took on.
func (s *Store) linkRuns(ctx context.Context, evenIfNotDue bool) (int, error) {
	contents := map[string]int64{}
	var run []byte
	var size int64
	// The next turn of a run comes the later the longer it is. That also keeps other processes off it meanwhile.
	err := eachRow(ctx, s.writers, `UPDATE runs SET links_due = now() + (5 + contents / 200000) * interval '1 second'
		WHERE run = ANY (ARRAY (SELECT run FROM runs WHERE contents <> linked_contents AND links_due <= CASE WHEN $1 THEN 'infinity' ELSE now() END
			ORDER BY links_due LIMIT 50 FOR UPDATE SKIP LOCKED))
		RETURNING run, contents`, []any{evenIfNotDue}, []any{&run, &size}, func() error {
		contents[string(run)] = size
		return nil
	})
	if err != nil || len(contents) == 0 {
		return 0, err
	}
	linked := map[string]int{}
	for run := range contents {
		if err := s.countLinks(ctx, run, linked); err != nil {
			return 0, err
		}
	}
	return len(contents), s.editCatalog(ctx, func(c *catalogEdit) error { return c.putLinks(ctx, linked, contents) })
}

// countLinks adds to linked, by session, the counts of a run that differ from those in the catalog.
func (s *Store) countLinks(ctx context.Context, run string, linked map[string]int) error {
	members, err := s.Run(ctx, access.User{Role: access.Admin}, run)
	byOwner := map[string][]*store.Entry{}
	for _, e := range members {
		byOwner[e.Owner] = append(byOwner[e.Owner], e)
	}
	for _, owned := range byOwner {
		cited, err := s.countCited(ctx, owned)
		if err != nil {
			return err
		}
		for i, e := range owned {
			count := max(cited[i]-e.Cited, 0)
			if count != e.Linked {
				linked[e.SessionID] = count
			}
		}
	}
	return err
}

// countCited counts none in sessions that cannot be read together.
func (s *Store) countCited(ctx context.Context, entries []*store.Entry) ([]int, error) {
	none := make([]int, len(entries))
	if len(entries) == 1 || len(entries) > timeline.MostSessions {
		return none, nil
	}
	sessions, closeAll, err := store.OpenSessions(ctx, s, entries, s.options.Redaction.OpenMasked)
	if errors.Is(err, store.ErrUnavailable) || ctx.Err() != nil {
		return nil, errors.Join(err, ctx.Err())
	}
	if err != nil {
		return none, nil
	}
	defer closeAll()
	cited, err := digest.NewCitationCounter(sessions).Count(ctx)
	if err != nil {
		return none, ctx.Err()
	}
	return cited, nil
}

func (c *catalogEdit) putLinks(ctx context.Context, linked map[string]int, contents map[string]int64) error {
	var sessions []string
	for session := range linked {
		sessions = append(sessions, session)
	}
	records, err := c.load(ctx, sessions...)
	for id, r := range records {
		before := r.entry()
		r.linked = linked[r.session]
		if before != nil {
			c.put(id, before, r.entry())
		}
	}
	for run, size := range contents {
		c.batch.Queue(`UPDATE runs SET linked_contents = $2 WHERE run = $1`, []byte(run), size)
	}
	return err
}
