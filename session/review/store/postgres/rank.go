package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"mcpg/session/review/search"
	"mcpg/session/review/store"
)

// A search looks at a bounded number of sessions, however many there are: for each word, those that arrived last
// among its holders. Where that leaves some out, it adds the last that have every word.
const (
	candidateBudget  = 6000
	fewestCandidates = 200
)

// ranker gathers the candidates for a question.
type ranker struct {
	tx       pgx.Tx
	scope    *scope
	question search.Question
	// limit is how many holders are taken for each word.
	limit      int
	candidates map[int64]*candidate
	// common are the terms with more holders than limit.
	common []int
}

type candidate struct {
	search.Document
	id, startedMs int64
	session       string
}

// Rank implements store.Catalog.
func (s *Store) Rank(ctx context.Context, selection store.Selection, question search.Question, page store.Page) (ranking store.Ranking, err error) {
	err = s.viewOf(ctx, selection, func(ctx context.Context, tx pgx.Tx, sc *scope) error {
		r := &ranker{tx: tx, scope: sc, question: question, candidates: map[int64]*candidate{}}
		r.limit = max(candidateBudget/len(question.Terms), fewestCandidates)
		collection, err := r.gather(ctx)
		if err != nil {
			return err
		}
		ranked := search.Rank(question, collection, slices.Collect(maps.Values(r.candidates)),
			func(c *candidate) search.Document { return c.Document }, newestCandidateFirst)
		if page.Limit == 0 || page.Limit > mostRows {
			page.Limit = mostRows
		}
		var ids []int64
		for _, c := range store.Window(ranked, page) {
			ids = append(ids, c.id)
		}
		ranking = store.Ranking{Total: len(ranked), Partial: question.IsAnsweredBy(r.common)}
		ranking.Entries, err = loadEntries(ctx, tx, ids)
		return err
	})
	return ranking, err
}

func newestCandidateFirst(a, b *candidate) int {
	return cmp.Or(cmp.Compare(b.startedMs, a.startedMs), strings.Compare(a.session, b.session))
}

func (r *ranker) gather(ctx context.Context) (collection search.Collection, err error) {
	collection.Sessions, err = r.scope.sum(ctx, r.tx, store.Sessions)
	if err != nil || collection.Sessions == 0 {
		return collection, err
	}
	collection.Words, err = r.scope.sum(ctx, r.tx, store.Words)
	if err != nil {
		return collection, err
	}
	var newest int64
	if err := r.tx.QueryRow(ctx, `SELECT max(id) FROM sessions`).Scan(&newest); err != nil {
		return collection, err
	}
	for term := range r.question.Terms {
		found, oldest, err := r.addHolders(ctx, term)
		if err != nil {
			return collection, err
		}
		holders := float64(found)
		if found > r.limit {
			r.common = append(r.common, term)
			// The sessions that arrived before those are taken to have it as often.
			holders = min(holders*float64(newest)/float64(newest-oldest+1), float64(collection.Sessions))
		}
		collection.Holders = append(collection.Holders, holders)
	}
	if len(r.common) > 1 && len(r.common) <= mostJoinedTerms {
		if _, _, err := r.addHolders(ctx, r.common...); err != nil {
			return collection, err
		}
	}
	return collection, r.addCommonTerms(ctx)
}

// mostJoinedTerms keeps a query within what the planner orders well.
const mostJoinedTerms = 6

// addHolders adds the last sessions that have all of some terms: up to one more than the limit.
func (r *ranker) addHolders(ctx context.Context, terms ...int) (found int, oldest int64, err error) {
	var q query
	tables := "words w"
	conditions := []string{"w.term = " + q.value([]byte(r.question.Terms[terms[0]]), "bytea")}
	for _, term := range terms[1:] {
		tables += fmt.Sprintf(" JOIN words w%[1]d ON w%[1]d.id = w.id AND w%[1]d.term = %s", term, q.value([]byte(r.question.Terms[term]), "bytea"))
	}
	holders := `SELECT w.id, w.level FROM ` + tables + ` JOIN sessions s ON s.id = w.id
		WHERE ` + allOf(append(conditions, q.selects(r.scope))...) + ` ORDER BY w.id DESC LIMIT ` + fmt.Sprint(r.limit+1)
	sql := `SELECT id, session, started_ms, words, level FROM (` + holders + `) holders JOIN sessions USING (id) ORDER BY id DESC`
	var row candidate
	var level int
	err = eachRow(ctx, r.tx, sql, q.values, []any{&row.id, &row.session, &row.startedMs, &row.Words, &level}, func() error {
		found++
		oldest = row.id
		if r.candidates[row.id] == nil {
			added := row
			added.Times = make([]int, len(r.question.Terms))
			r.candidates[row.id] = &added
		}
		r.candidates[row.id].Times[terms[0]] = search.TimesAt(level)
		return nil
	})
	return found, oldest, err
}

// addCommonTerms finds out how often the candidates have those terms of which not every holder was taken.
func (r *ranker) addCommonTerms(ctx context.Context) error {
	for _, term := range r.common {
		var unknown []int64
		for id, c := range r.candidates {
			if c.Times[term] == 0 {
				unknown = append(unknown, id)
			}
		}
		if unknown == nil {
			continue
		}
		slices.Sort(unknown)
		var id int64
		var level int
		err := eachRow(ctx, r.tx, `SELECT c.id, level FROM unnest($2::bigint[]) c (id), LATERAL (SELECT level FROM words WHERE term = $1 AND id = c.id OFFSET 0) w`,
			[]any{[]byte(r.question.Terms[term]), unknown}, []any{&id, &level}, func() error {
				r.candidates[id].Times[term] = search.TimesAt(level)
				return nil
			})
		if err != nil {
			return err
		}
	}
	return nil
}
