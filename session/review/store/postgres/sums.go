package postgres

import (
	"context"
	"fmt"
	"math"
	"sync"

	"github.com/jackc/pgx/v5"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/store"
)

// The tables cohorts, days and starts hold sums of sessions, so that most totals need no look at the sessions.

// The lengths of time that a row of days and a row of starts cover.
const (
	dayMs     = 24 * 60 * 60 * 1000
	quarterMs = 15 * 60 * 1000
)

// addToSums returns the statements that add the sessions $1, times $2, to each of those tables.
var addToSums = sync.OnceValue(func() []string {
	return []string{
		`UPDATE cohorts c SET ` + eachFigure("# = c.# + $2 * s.#") + `
			FROM (SELECT cohort, ` + eachFigure("sum(#) AS #") + ` FROM sessions WHERE id = ANY ($1) GROUP BY cohort) s WHERE c.id = s.cohort`,
		`INSERT INTO days (start_ms, cohort, ` + eachFigure("#") + `) SELECT ` + startOf(dayMs) + `, cohort, ` + eachFigure("$2 * sum(#)") + `
			FROM sessions WHERE id = ANY ($1) GROUP BY 1, 2
			ON CONFLICT (start_ms, cohort) DO UPDATE SET ` + eachFigure("# = days.# + excluded.#"),
		`INSERT INTO starts SELECT ` + startOf(quarterMs) + `, (SELECT verdict FROM cohorts WHERE id = cohort), $2 * count(*)
			FROM sessions WHERE id = ANY ($1) GROUP BY 1, 2
			ON CONFLICT (start_ms, verdict) DO UPDATE SET sessions = starts.sessions + excluded.sessions`,
	}
})

func startOf(periodMs int) string { return fmt.Sprintf("started_ms / %d * %[1]d", periodMs) }

// deleteEmptySums removes the rows whose sessions have all gone.
func (c *catalogEdit) deleteEmptySums() {
	for _, table := range []string{"cohorts", "days", "starts"} {
		c.batch.Queue(`DELETE FROM ` + table + ` WHERE sessions = 0`)
	}
}

// timeRange is the times from one up to another.
type timeRange struct{ fromMs, toMs int64 }

// wholePeriods returns the periods of some length in which the scope has every session of its cohorts, if there are any.
func (sc *scope) wholePeriods(lengthMs int64) (whole timeRange, ok bool) {
	whole.toMs = math.MaxInt64
	for _, term := range sc.terms {
		switch {
		case term.Negated || !isTime(term):
			return whole, false
		case term.Field == filter.Since:
			whole.fromMs = max(whole.fromMs, momentMs(term))
		default:
			whole.toMs = min(whole.toMs, momentMs(term))
		}
	}
	whole.fromMs = (whole.fromMs + lengthMs - 1) / lengthMs * lengthMs
	whole.toMs = whole.toMs / lengthMs * lengthMs
	return whole, !sc.Waiting && whole.fromMs < whole.toMs
}

// startsIn is the condition that a row of days or starts is in a range.
func (r timeRange) startsIn() string {
	return fmt.Sprintf("start_ms >= %d AND start_ms < %d", r.fromMs, r.toMs)
}

// outside narrows a query of sessions, which ends in a condition, to those before and after a range.
func (r timeRange) outside(sessions string) string {
	return fmt.Sprintf("%s AND s.started_ms < %d UNION ALL %[1]s AND s.started_ms >= %[3]d", sessions, r.fromMs, r.toMs)
}

// figuresOf selects rows with a cohort and figures, which add up to those of a scope's sessions.
func (q *query) figuresOf(sc *scope) string {
	figures := eachFigure("#")
	if sc.isWholeCohorts() {
		return `SELECT id AS cohort, ` + figures + ` FROM cohorts WHERE ` + q.inCohorts("id", sc)
	}
	sessions := `SELECT cohort, ` + figures + ` FROM sessions s WHERE ` + q.selects(sc)
	days, ok := sc.wholePeriods(dayMs)
	if !ok {
		return sessions
	}
	return `SELECT cohort, ` + figures + ` FROM days WHERE ` + allOf(days.startsIn(), q.inCohorts("cohort", sc)) + ` UNION ALL ` + days.outside(sessions)
}

// sumOf adds up a bigint column. As float8 that is exact up to 2^53, and several times as quick as numeric.
func sumOf(column string) string { return "coalesce(sum(" + column + "::float8), 0)::bigint" }

// sum returns a figure of the selected sessions.
func (sc *scope) sum(ctx context.Context, tx pgx.Tx, figure store.Figure) (sum int, err error) {
	if sc.isWholeCohorts() || sc.sums[figure] == 0 {
		return sc.sums[figure], nil
	}
	aggregate := sumOf(figureColumns[figure])
	_, hasDays := sc.wholePeriods(dayMs)
	if figure == store.Sessions && !hasDays {
		aggregate = "count(*)" // which an index can answer
	}
	var q query
	sql := `SELECT ` + aggregate + ` FROM (` + q.figuresOf(sc) + `) f`
	err = tx.QueryRow(ctx, sql, q.values...).Scan(&sum)
	return sum, err
}
