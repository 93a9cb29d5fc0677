package folder

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"

	"mcpg/session/review/digest"
	"mcpg/session/review/store"
	"mcpg/target/log/recording"
)

// A change in one session may use a result from another of its run, so the
// sessions of a run are read once more, together. Which links there are depends
// on which of them a user sees, so each such set is counted when it is first asked for.

// citations holds a counter for each set of files. The zero value is ready.
type citations struct {
	mu       sync.Mutex
	counters map[string]*citationCounter // by files
	closing  sync.WaitGroup
}

// citationCounter counts the cited changes in each of some sessions of one run.
type citationCounter struct {
	files      string // a fingerprint of their names and ids
	run        string
	runMembers string // as snapshot.runs had them

	mu      sync.Mutex
	dropped bool
	stamps  string // a fingerprint of the files as they were last counted
	cited   []int  // by session; nil if they could not be read together

	// While a session is live, the logs stay open, and only their new lines are read.
	counter  *digest.CitationCounter
	closeAll func()
}

// countedRun is a row of the index.
type countedRun struct {
	files, stamps string
	cited         []int
}

func fingerprint(entries []*store.Entry, describe func(*store.Entry) string) string {
	hash := sha256.New()
	for _, e := range entries {
		_, _ = io.WriteString(hash, describe(e)+"\x00") // a hash takes everything
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// countLinks takes sessions, the newest first. Those that share a run are
// replaced by copies whose citation coverage and risk count the links between them.
func (s *Store) countLinks(ctx context.Context, snapshot *snapshot, entries []*store.Entry) ([]*store.Entry, error) {
	if len(snapshot.runs) == 0 {
		return entries, nil
	}
	runs := slices.DeleteFunc(groupByRun(entries), func(run []*store.Entry) bool {
		return len(run) == 1 || !slices.ContainsFunc(run, func(e *store.Entry) bool { return e.Changing > 0 })
	})
	s.mu.Lock()
	cache := s.index
	s.mu.Unlock()

	type outcome struct {
		countedRun
		members []*store.Entry
		isNew   bool
	}
	countRun := func(members []*store.Entry) outcome {
		counted, isNew := s.citations.counterOf(snapshot, members).count(ctx, s, cache, members)
		return outcome{counted, members, isNew}
	}
	linked := map[*store.Entry]*store.Entry{}
	var toStore []countedRun
	for run := range recording.Ahead(slices.Values(runs), countRun) {
		for i, cited := range run.cited {
			linked[run.members[i]] = withCited(run.members[i], cited)
		}
		if run.isNew {
			toStore = append(toStore, run.countedRun)
		}
	}
	_ = cache.storeCitations(toStore) // without them, the next process counts again
	for i, e := range entries {
		if replacement, ok := linked[e]; ok {
			entries[i] = replacement
		}
	}
	return entries, ctx.Err()
}

func (c *citations) counterOf(snapshot *snapshot, members []*store.Entry) *citationCounter {
	files := fingerprint(members, func(e *store.Entry) string { return e.File + "/" + e.SessionID })
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counters == nil {
		c.counters = map[string]*citationCounter{}
	}
	if c.counters[files] == nil {
		run := members[0].RunID
		c.counters[files] = &citationCounter{files: files, run: run, runMembers: snapshot.runs[run]}
	}
	return c.counters[files]
}

// keepOnly drops the counters of runs that a session has joined, left or ended in.
func (c *citations) keepOnly(runs map[string]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for files, counter := range c.counters {
		if runs[counter.run] == counter.runMembers {
			continue
		}
		delete(c.counters, files)
		c.closing.Go(func() {
			counter.mu.Lock()
			defer counter.mu.Unlock()
			counter.dropped = true
			counter.closeLogs()
		})
	}
}

// count returns the counts for the files as they stand, and whether the index should be given them.
func (c *citationCounter) count(ctx context.Context, s *Store, cache *index, members []*store.Entry) (_ countedRun, isNew bool) {
	stamps := fingerprint(members, func(e *store.Entry) string { return fmt.Sprint(e.Stamp, e.Live) })
	live := slices.ContainsFunc(members, func(e *store.Entry) bool { return e.Live })
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stamps == stamps {
		return countedRun{c.files, stamps, c.cited}, false
	}
	var cited []int
	if !live {
		cited = cache.citations(c.files, stamps)
	}
	if len(cited) != len(members) {
		var err error
		cited, err = c.read(ctx, s, members)
		isNew = err == nil && !live
		if err != nil || !live || c.dropped {
			c.closeLogs()
		}
	}
	if ctx.Err() == nil {
		c.stamps = stamps
		c.cited = cited
	}
	return countedRun{c.files, stamps, cited}, isNew
}

func (c *citationCounter) read(ctx context.Context, s *Store, members []*store.Entry) ([]int, error) {
	if c.counter == nil {
		sessions, closeAll, err := store.OpenSessions(ctx, s, members, s.options.Redaction.OpenMasked)
		if err != nil {
			return nil, err
		}
		c.counter = digest.NewCitationCounter(sessions)
		c.closeAll = closeAll
	}
	return c.counter.Count(ctx)
}

func (c *citationCounter) closeLogs() {
	if c.counter != nil {
		c.closeAll()
		c.counter = nil
	}
}

// withCited returns a session whose figures follow from another count of cited changes.
func withCited(e *store.Entry, cited int) *store.Entry {
	if cited <= e.Cited {
		return e
	}
	linked := *e
	linked.Linked = cited - e.Cited
	linked.Assess()
	return &linked
}

// citations returns nil if the index does not have the counts, or cannot be read.
func (x *index) citations(files, stamps string) (cited []int) {
	var text []byte
	err := x.db.QueryRow(`SELECT cited FROM citations WHERE files = ? AND stamps = ?`, files, stamps).Scan(&text)
	if err != nil || json.Unmarshal(text, &cited) != nil {
		return nil
	}
	return cited
}

func (x *index) storeCitations(runs []countedRun) error {
	if len(runs) == 0 {
		return nil
	}
	return x.transact(func(tx *sql.Tx) error {
		for _, run := range runs {
			cited, err := json.Marshal(run.cited)
			if err != nil {
				return err
			}
			if _, err := tx.Exec(`INSERT OR REPLACE INTO citations VALUES (?, ?, ?)`, run.files, run.stamps, cited); err != nil {
				return err
			}
		}
		return nil
	})
}
