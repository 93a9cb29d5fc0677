package postgres

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"mcpg/session/review/digest"
	"mcpg/session/review/search"
	"mcpg/session/review/store"
)

// follower reads one recording into the catalog, and remembers what it has written there.
type follower struct {
	mirror   *mirror
	release  func()
	reader   digest.Follower
	lastRead time.Time
	// marks are those that it last wrote, by step. It is nil before the first time.
	marks map[int]*digest.Mark
}

func (s *Store) newFollower(session string) *follower {
	f := &follower{reader: digest.Follower{Redaction: s.options.Redaction}}
	f.mirror, f.release = s.mirrors.take(session, false)
	return f
}

// restart forgets what was read, after a failure to write it.
func (f *follower) restart() {
	f.reader.Close()
	f.marks = nil
}

func (f *follower) close() {
	f.reader.Close()
	f.release()
}

// reading is a recording at one version, on its way into the catalog.
type reading struct {
	*follower
	id, size, version int64
	facts             digest.Facts
	problem           string
	words             []search.Word // those that are new, or all of a session that has ended
	written           bool
}

func (f *follower) read(ctx context.Context) (*reading, error) {
	r := &reading{follower: f}
	// The file may grow meanwhile. The catalog then seems to lag, and so is written once more.
	r.id, r.size, r.version = f.mirror.position()
	if r.id == 0 {
		f.reader.Close()
		return nil, nil
	}
	f.lastRead = time.Now()
	facts, words, err := f.reader.Read(ctx, f.mirror.path)
	_, ofThisMachine := errors.AsType[syscall.Errno](err)
	switch {
	case ofThisMachine || ctx.Err() != nil:
		return nil, cmp.Or(ctx.Err(), err)
	case err != nil:
		r.problem = digest.Problem(err, f.mirror.path)
	case facts.Live:
		r.words = words.News()
	default:
		r.words = words.Counted()
	}
	r.facts = facts
	return r, nil
}

// readIntoCatalog reads what some recordings have gained, and writes that in one transaction.
func (s *Store) readIntoCatalog(ctx context.Context, jobs []job) error {
	var mirrors []*mirror
	for _, j := range jobs {
		mirrors = append(mirrors, j.mirror)
	}
	if err := s.fetch(ctx, mirrors); err != nil {
		return err
	}
	var readings []*reading
	for _, j := range jobs {
		r, err := j.read(ctx)
		if err != nil {
			return err
		}
		if r != nil {
			readings = append(readings, r)
		}
	}
	// Processes that write the same words do so in the same order, and so do not deadlock.
	slices.SortFunc(readings, func(a, b *reading) int { return cmp.Compare(a.id, b.id) })
	err := s.write(ctx, func(tx pgx.Tx) error {
		// Words are most of the work, and need no lock on the catalog.
		if err := writeWords(ctx, tx, readings); err != nil {
			return err
		}
		return editIn(ctx, tx, func(edit *catalogEdit) error { return edit.putReadings(ctx, readings) })
	})
	for _, r := range readings {
		if err == nil && r.written {
			r.rememberMarks()
		}
	}
	return err
}

func (r *reading) rememberMarks() {
	r.marks = make(map[int]*digest.Mark, len(r.facts.Marks))
	for _, m := range r.facts.Marks {
		r.marks[m.Step] = m
	}
}

func writeWords(ctx context.Context, tx pgx.Tx, readings []*reading) error {
	var ids []int64
	var terms [][]byte
	var levels []int16
	for _, r := range readings {
		for _, word := range r.words {
			ids = append(ids, r.id)
			terms = append(terms, word.Term)
			levels = append(levels, int16(word.Level))
		}
	}
	if ids == nil {
		return nil
	}
	_, err := tx.Exec(ctx, `INSERT INTO words (id, term, level) SELECT * FROM unnest($1::bigint[], $2::bytea[], $3::smallint[]) ORDER BY 2, 1
		ON CONFLICT (term, id) DO UPDATE SET level = excluded.level WHERE words.level < excluded.level`, ids, terms, levels)
	return err
}

// putReadings writes those of some readings that are later than what the catalog has.
func (c *catalogEdit) putReadings(ctx context.Context, readings []*reading) error {
	ids := make([]int64, len(readings))
	for i, r := range readings {
		ids[i] = r.id
	}
	stored, err := loadRecords(ctx, c.tx, ids)
	if err != nil {
		return err
	}
	for _, r := range readings {
		before := stored[r.id]
		r.written = before != nil && !before.deleted && before.readVersion < r.version
		switch {
		case before == nil || before.deleted:
			c.remove(r.id, nil)
		case !r.written:
		case r.problem != "":
			c.remove(r.id, before.entry())
		default:
			c.putReading(r, before)
		}
	}
	// This comes last, as a recorder's next piece waits from here until the commit.
	c.last = func() {
		for _, r := range readings {
			if r.written {
				c.batch.Queue(`UPDATE recordings SET read_version = $2, settled = version = $2 AND NOT live, problem = nullif($3::bytea, '') WHERE id = $1`,
					r.id, r.version, []byte(r.problem))
			}
		}
	}
	return nil
}

func (c *catalogEdit) putReading(r *reading, before *record) {
	next := *before
	next.facts = &r.facts
	next.size = r.size
	if r.facts.StartedMs <= 0 {
		r.facts.StartedMs = before.createdAt.UnixMilli()
	}
	entry := next.entry()
	cohort := c.put(r.id, before.entry(), entry)

	wasRead := before.readVersion > 0
	if wasRead && !r.facts.Live {
		// Steps that were open may have had words that they lost.
		terms := make([][]byte, len(r.words))
		for i, word := range r.words {
			terms[i] = word.Term
		}
		c.batch.Queue(`DELETE FROM words WHERE id = $1 AND term IN (SELECT term FROM words WHERE id = $1 EXCEPT SELECT unnest($2::bytea[]))`, r.id, terms)
	}
	steps := make([]int, 0, len(r.facts.Marks))
	for _, m := range r.facts.Marks {
		steps = append(steps, m.Step)
		if !r.facts.Live || r.marks[m.Step] != m {
			c.putMark(r.id, cohort, store.Marked{Entry: entry, Mark: m})
		}
	}
	if wasRead && len(before.evidence()) > 0 {
		c.batch.Queue(`DELETE FROM marks WHERE id = $1 AND step <> ALL ($2)`, r.id, steps)
	}
}
