package postgres

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/access"
	"mcpg/session/review/digest"
	"mcpg/session/review/store"
)

// runsOf selects rows like those of runs, from the sessions for which a condition holds.
func runsOf(condition string) string {
	return `SELECT run, started_ms, sessions, live, verdict, contents,
			ARRAY (SELECT DISTINCT unnest(facets) FROM cohorts WHERE id = ANY (cohorts) ORDER BY 1) AS facets,
			(SELECT count(DISTINCT ARRAY (SELECT f FROM unnest(facets) f WHERE f LIKE '` + audiencePrefix + `%')) > 1
				FROM cohorts WHERE id = ANY (cohorts)) AS mixed
		FROM (SELECT run, min(started_ms) AS started_ms, count(*) AS sessions, sum(live) > 0 AS live, ` + runVerdict() + ` AS verdict,
				CASE WHEN count(*) > 1 AND sum(changing) > 0 THEN sum(size) + sum(live) ELSE 0 END AS contents,
				array_agg(DISTINCT cohort) AS cohorts
			FROM sessions s WHERE ` + condition + ` GROUP BY run) run`
}

// runVerdict is digest.Tallies.Risk for the sums over a group of sessions.
func runVerdict() string {
	var points []string
	signs := map[digest.Verdict][]string{}
	for i, weight := range digest.Weights() {
		count := fmt.Sprintf("sum(risk_counts[%d])", i+1)
		points = append(points, fmt.Sprintf("least(%s * %d, %d)", count, weight.Each, weight.Most))
		signs[weight.Verdict] = append(signs[weight.Verdict], count+" > 0")
	}
	return fmt.Sprintf(`CASE WHEN %s >= %d OR %s THEN '%s' WHEN %s THEN '%s' ELSE '%s' END`,
		strings.Join(points, " + "), digest.ReviewScore, strings.Join(signs[digest.Review], " OR "), digest.Review,
		strings.Join(signs[digest.Watch], " OR "), digest.Watch, digest.Stable)
}

// updateRuns writes the rows of the runs $1. When a short run ends, its links are counted at once.
var updateRuns = sync.OnceValue(func() string {
	columns := strings.Fields("started_ms sessions live verdict contents facets mixed")
	return `INSERT INTO runs (run, ` + strings.Join(columns, ", ") + `) ` + runsOf("run = ANY ($1::bytea[])") + `
		ON CONFLICT (run) DO UPDATE SET ` + eachColumn("# = excluded.#", columns) + `,
			links_due = CASE WHEN excluded.live OR excluded.sessions > 20 THEN runs.links_due ELSE now() END`
})

const deleteEmptyRuns = `DELETE FROM runs r WHERE run = ANY ($1) AND NOT EXISTS (SELECT FROM sessions s WHERE s.run = r.run)`

const oldestFirst = " ORDER BY s.started_ms, s.session DESC"

// Run implements store.Catalog.
func (s *Store) Run(ctx context.Context, user access.User, id string) ([]*store.Entry, error) {
	return s.seenEntries(ctx, user, `SELECT id FROM sessions s WHERE run = $1`+oldestFirst, []byte(id))
}

// WithLinks implements store.Catalog. They are counted as sessions arrive.
func (*Store) WithLinks(_ context.Context, run []*store.Entry) ([]*store.Entry, error) {
	return run, nil
}

// Runs implements store.Catalog.
func (s *Store) Runs(ctx context.Context, selection store.Selection, page store.Page) (runs [][]*store.Entry, total int, err error) {
	err = s.view(ctx, func(ctx context.Context, tx pgx.Tx) error {
		var q query
		from := ` FROM ` + q.runsSeenBy(selection.User) + ` r WHERE ` +
			each(selection.Filter.Terms(), func(term filter.Term) string { return q.runTerm(term, selection) })
		err := tx.QueryRow(ctx, `SELECT count(*)`+from, q.values...).Scan(&total)
		if err != nil || page.Offset >= total {
			return err
		}
		ids, err := column[[]byte](ctx, tx, `SELECT run`+from+` ORDER BY started_ms DESC, run`+limitTo(lastPage(page, total)), q.values...)
		if err != nil {
			return err
		}
		runs, err = loadRuns(ctx, tx, selection.User, ids)
		return err
	})
	return runs, total, err
}

// sessionSeenBy is the condition that a user sees a session.
func (q *query) sessionSeenBy(user access.User) string {
	if user.Is(access.Admin) {
		return always
	}
	return "s.cohort IN (SELECT id FROM cohorts c WHERE " + q.seenBy("c.facets", user) + ")"
}

// runsSeenBy returns a table of the runs as they look to a user.
func (q *query) runsSeenBy(user access.User) string {
	if user.Is(access.Admin) {
		return "runs"
	}
	const columns = "SELECT run, started_ms, verdict, facets FROM "
	seen := q.seenBy("facets", user)
	inParts := runsOf("run = ANY (ARRAY (SELECT run FROM runs WHERE mixed AND " + seen + ")) AND " + q.sessionSeenBy(user))
	return "(" + columns + "runs WHERE NOT mixed AND " + seen + " UNION ALL " + columns + "(" + inParts + ") parts)"
}

// runTerm is the condition that a term holds for a run.
func (q *query) runTerm(term filter.Term, selection store.Selection) string {
	switch {
	case term.Field == filter.Verdict:
		return "r.verdict = ANY (" + q.value(term.Choices(), "text[]") + ")"
	case isTime(term):
		return q.isInTime("r.started_ms", term)
	case slices.Contains(cohortFields, term.Field):
		return q.hasFacet("r.facets", term, false)
	}
	var condition string
	if term.Field == "" {
		condition = hasText(slices.Concat(q.sessionsWithText(term, selection.SeesPayloads()), q.sessionsOfRunsNamed(term)))
	} else {
		condition = q.sessionTerm(term, selection.SeesPayloads())
	}
	condition = allOf(q.sessionSeenBy(selection.User), "("+condition+")")
	if term.Field == "" && !term.Negated {
		// The planner takes any text for a common one, and would go through every run.
		return "r.run = ANY (ARRAY (SELECT DISTINCT run FROM sessions s WHERE " + condition + "))"
	}
	return "EXISTS (SELECT FROM sessions s WHERE s.run = r.run AND " + condition + ")"
}

func loadRuns(ctx context.Context, tx pgx.Tx, user access.User, ids [][]byte) ([][]*store.Entry, error) {
	entries, err := selectEntries(ctx, tx, `SELECT id FROM sessions s WHERE run = ANY ($1)`+oldestFirst, ids)
	members := map[string][]*store.Entry{}
	for _, e := range entries {
		if e.SeenBy(user) {
			members[e.RunID] = append(members[e.RunID], e)
		}
	}
	runs := make([][]*store.Entry, len(ids))
	for i, id := range ids {
		runs[i] = members[string(id)]
	}
	return runs, err
}
