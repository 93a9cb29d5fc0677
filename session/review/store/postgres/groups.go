package postgres

import (
	"context"
	"slices"

	"github.com/jackc/pgx/v5"

	"mcpg/session/review/digest"
	"mcpg/session/review/store"
)

// Groups implements store.Catalog.
func (s *Store) Groups(ctx context.Context, selection store.Selection) (groups []store.Group, err error) {
	err = s.viewOf(ctx, selection, func(ctx context.Context, tx pgx.Tx, sc *scope) error {
		var q query
		var source string
		if sc.isWholeCohorts() {
			source = `cohorts f WHERE f.sessions > 0 AND ` + q.inCohorts("f.id", sc)
		} else {
			source = `(SELECT cohort, ` + eachFigure("sum(s.#) AS #") + ` FROM sessions s WHERE ` + q.selects(sc) + ` GROUP BY cohort) f
				JOIN cohorts c ON c.id = f.cohort`
		}
		var g store.Group
		var agent, server, transport, address, credentials []byte
		places := []any{&agent, &server, &g.Unnamed, &g.Verdict, &g.Visibility, &transport, &address, &credentials}
		for i := range g.Figures {
			places = append(places, &g.Figures[i])
		}
		sql := `SELECT ` + traitColumns + `, ` + eachFigure(sumOf("f.#")) + ` FROM ` + source + ` GROUP BY ` + traitColumns
		return eachRow(ctx, tx, sql, q.values, places, func() error {
			g.Agent = string(agent)
			g.Server = string(server)
			g.Transport = string(transport)
			g.Address = string(address)
			g.Credentials = string(credentials)
			groups = append(groups, g)
			return nil
		})
	})
	return groups, err
}

// sumOf adds up a bigint column. As float8 that is exact up to 2^53, and several times as quick as numeric.
func sumOf(column string) string { return "coalesce(sum(" + column + "::float8), 0)::bigint" }

// Activity implements store.Catalog.
func (s *Store) Activity(ctx context.Context, selection store.Selection, periods func(firstMs, lastMs int64) []int64) (counted []store.Period, err error) {
	err = s.viewOf(ctx, selection, func(ctx context.Context, tx pgx.Tx, sc *scope) error {
		first, last, err := sc.span(ctx, tx)
		if err != nil || first == nil {
			return err
		}
		starts := periods(*first, *last)
		counted = store.PeriodsFrom(starts)
		return sc.countByPeriod(ctx, tx, starts, counted)
	})
	return counted, err
}

// isIndexed reports whether the index on cohort and start can tell which sessions are selected.
func (sc *scope) isIndexed() bool {
	for _, term := range sc.terms {
		if !isTime(term) {
			return false
		}
	}
	return !sc.Waiting
}

// span returns when the first and the last of the sessions started, or nil if there is none.
func (sc *scope) span(ctx context.Context, tx pgx.Tx) (first, last *int64, err error) {
	var q query
	var sql string
	switch {
	case !sc.isIndexed():
		// OFFSET keeps the planner from walking the whole index of starts in the hope of an early match.
		sql = `SELECT min(started_ms), max(started_ms) FROM (SELECT started_ms FROM sessions s WHERE ` + q.selects(sc) + ` OFFSET 0) s`
	case sc.everyCohort:
		sql = `SELECT min(started_ms), max(started_ms) FROM sessions s WHERE ` + q.selects(sc)
	default:
		sql = `SELECT min(first), max(last) FROM unnest(` + q.value(sc.cohorts, "bigint[]") + `) c (id), LATERAL (
			SELECT min(started_ms) AS first, max(started_ms) AS last FROM sessions s WHERE s.cohort = c.id AND ` + q.matchesRest(sc) + `) s`
	}
	err = tx.QueryRow(ctx, sql, q.values...).Scan(&first, &last)
	return first, last, err
}

func (sc *scope) countByPeriod(ctx context.Context, tx pgx.Tx, starts []int64, counted []store.Period) error {
	var q query
	bounds := q.value(starts, "bigint[]")
	splitsAStep := slices.ContainsFunc(starts, func(start int64) bool { return start%startsStepMs != 0 })
	var sql string
	if sc.everyCohort && sc.isWholeCohorts() && !splitsAStep {
		sql = `SELECT verdict, width_bucket(start_ms, ` + bounds + `), sum(sessions)::bigint FROM starts GROUP BY 1, 2`
	} else {
		sql = `SELECT c.verdict, width_bucket(s.started_ms, ` + bounds + `), count(*)
			FROM sessions s JOIN cohorts c ON c.id = s.cohort WHERE ` + q.selects(sc) + ` GROUP BY 1, 2`
	}
	var verdict digest.Verdict
	var period, sessions int
	return eachRow(ctx, tx, sql, q.values, []any{&verdict, &period, &sessions}, func() error {
		// What is older than the first period counts in it.
		counted[max(period-1, 0)].Add(verdict, sessions)
		return nil
	})
}
