package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/store"
)

// In the conditions below, s is a row of sessions, c of cohorts, m of marks and r of runs.

// always is the condition that leaves nothing out.
const always = "true"

// query gathers the values of a statement. Nothing that a user wrote is ever in its text.
type query struct{ values []any }

// value returns the placeholder for a value of an SQL type.
func (q *query) value(value any, sqlType string) string {
	q.values = append(q.values, value)
	return fmt.Sprintf("$%d::%s", len(q.values), sqlType)
}

func allOf(conditions ...string) string {
	conditions = slices.DeleteFunc(conditions, func(condition string) bool { return condition == always })
	if len(conditions) == 0 {
		return always
	}
	return strings.Join(conditions, " AND ")
}

// each returns the condition that every term holds, given the one for each when it is not negated.
func each(terms []filter.Term, condition func(filter.Term) string) string {
	conditions := make([]string, len(terms))
	for i, term := range terms {
		conditions[i] = "(" + condition(term) + ")"
		if term.Negated {
			conditions[i] = "NOT " + conditions[i]
		}
	}
	return allOf(conditions...)
}

// mostRows bounds a page, and with it a process's memory.
const mostRows = 10_000

func limitTo(page store.Page) string {
	limit := mostRows
	if page.Limit > 0 {
		limit = min(page.Limit, mostRows)
	}
	return fmt.Sprintf(" LIMIT %d OFFSET %d", limit, max(page.Offset, 0))
}

// scope is a selection in the parts that different tables can answer.
type scope struct {
	store.Selection
	// cohorts are those that the user and the filter leave, unless that is every one.
	cohorts     []int64
	everyCohort bool
	// sums are of the sessions in those cohorts.
	sums store.Figures
	// terms are the rest of the filter.
	terms []filter.Term
}

// scopeOf applies to the cohorts those of a selection's terms that are on some of their fields.
func scopeOf(ctx context.Context, tx pgx.Tx, selection store.Selection, fields []filter.Field) (*scope, error) {
	sc := &scope{Selection: selection}
	var onCohorts []filter.Term
	for _, term := range selection.Filter.Terms() {
		if slices.Contains(fields, term.Field) {
			onCohorts = append(onCohorts, term)
		} else {
			sc.terms = append(sc.terms, term)
		}
	}
	var q query
	condition := allOf(q.seenBy("c.facets", selection.User), each(onCohorts, func(term filter.Term) string { return q.hasFacet("c.facets", term, false) }))
	sc.everyCohort = condition == always
	places := []any{&sc.cohorts}
	for i := range sc.sums {
		places = append(places, &sc.sums[i])
	}
	err := tx.QueryRow(ctx, `SELECT coalesce(array_agg(id), '{}'), `+eachFigure(sumOf("#"))+
		` FROM cohorts c WHERE sessions > 0 AND `+condition, q.values...).Scan(places...)
	return sc, err
}

// viewOf is view for work on the sessions of a selection.
func (s *Store) viewOf(ctx context.Context, selection store.Selection, work func(context.Context, pgx.Tx, *scope) error) error {
	return s.view(ctx, func(ctx context.Context, tx pgx.Tx) error {
		sc, err := scopeOf(ctx, tx, selection, cohortFields)
		if err != nil {
			return err
		}
		return work(ctx, tx, sc)
	})
}

// isWholeCohorts reports whether sc.sums are those of the selected sessions.
func (sc *scope) isWholeCohorts() bool { return len(sc.terms) == 0 && !sc.Waiting }

// inCohorts is the condition that a column has one of the scope's cohorts.
func (q *query) inCohorts(column string, sc *scope) string {
	if sc.everyCohort {
		return always
	}
	return column + " = ANY (" + q.value(sc.cohorts, "bigint[]") + ")"
}

// selects is the condition that a session is in a scope.
func (q *query) selects(sc *scope) string {
	return allOf(q.inCohorts("s.cohort", sc), q.matchesRest(sc))
}

// matchesRest is selects for a session that is known to be in one of the cohorts.
func (q *query) matchesRest(sc *scope) string {
	condition := each(sc.terms, func(term filter.Term) string { return q.sessionTerm(term, sc.SeesPayloads()) })
	if sc.Waiting {
		return allOf(condition, "s.waiting = 1")
	}
	return condition
}

// sessionTerm is the condition that a term holds for a session.
func (q *query) sessionTerm(term filter.Term, payloads bool) string {
	switch {
	case term.Field == "":
		return hasText(q.sessionsWithText(term, payloads))
	case term.Field == filter.Slower:
		return q.isSlower("s.slowest_ms", term)
	case isTime(term):
		return q.isInTime("s.started_ms", term)
	case slices.Contains(cohortFields, term.Field):
		return "s.cohort IN (SELECT id FROM cohorts c WHERE " + q.hasFacet("c.facets", term, false) + ")"
	}
	return q.hasFacet("s.facets", term, payloads)
}

func (q *query) isSlower(column string, term filter.Term) string {
	return column + " > " + q.value(float64(term.Length)/float64(time.Millisecond), "float8")
}

func isTime(term filter.Term) bool { return term.Field == filter.Since || term.Field == filter.Until }

// momentMs rounds up, as the columns are in whole milliseconds.
func momentMs(term filter.Term) int64 { return term.Moment.Add(time.Millisecond - 1).UnixMilli() }

func (q *query) isInTime(column string, term filter.Term) string {
	moment := q.value(momentMs(term), "bigint")
	if term.Field == filter.Since {
		return column + " >= " + moment
	}
	return column + " < " + moment
}
