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
		source := `(SELECT cohort, ` + eachFigure(sumOf("#")+" AS #") + ` FROM (` + q.figuresOf(sc) + `) f GROUP BY cohort) f
			JOIN cohorts c ON c.id = f.cohort WHERE f.sessions > 0`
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
	counts := `SELECT c.verdict, s.started_ms, 1 AS sessions FROM sessions s JOIN cohorts c ON c.id = s.cohort WHERE ` + q.selects(sc)
	quarters, hasQuarters := sc.wholePeriods(quarterMs)
	splitsAQuarter := slices.ContainsFunc(starts, func(start int64) bool { return start%quarterMs != 0 })
	if sc.everyCohort && hasQuarters && !splitsAQuarter {
		counts = quarters.outside(counts) + ` UNION ALL SELECT verdict, start_ms, sessions FROM starts WHERE ` + quarters.startsIn()
	}
	sql := `SELECT verdict, width_bucket(started_ms, ` + q.value(starts, "bigint[]") + `), ` + sumOf("sessions") + ` FROM (` + counts + `) counts GROUP BY 1, 2`
	var verdict digest.Verdict
	var period, sessions int
	return eachRow(ctx, tx, sql, q.values, []any{&verdict, &period, &sessions}, func() error {
		// What is older than the first period counts in it.
		counted[max(period-1, 0)].Add(verdict, sessions)
		return nil
	})
}
