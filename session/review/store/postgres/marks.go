package postgres

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/jackc/pgx/v5"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/digest"
	"mcpg/session/review/store"
	"mcpg/target/wire"
)

// markList is how the tables give a kind of mark.
type markList struct {
	condition, order string
	// figure counts them in a session.
	figure store.Figure
}

func markListOf(kind store.MarkKind) markList {
	const newest = "m.time_ms DESC, s.started_ms DESC, s.session, m.step DESC"
	switch kind {
	case store.Alerts:
		return markList{"m.alert", newest, store.AlertSteps}
	case store.Approvals:
		return markList{"m.approval IS NOT NULL", "m.board_order, " + newest, store.HeldCalls}
	case store.OpenApprovals:
		return markList{"m.open", "m.board_order, " + newest, store.OpenCalls}
	default:
		return markList{"m.not_observed", newest, store.NotObservedCalls}
	}
}

// Marks implements store.Catalog.
func (s *Store) Marks(ctx context.Context, selection store.MarkSelection, page store.Page) (marks []store.Marked, total int, err error) {
	list := markListOf(selection.Kind)
	onCohorts := cohortFields
	if !selection.BySession {
		onCohorts = slices.DeleteFunc(slices.Clone(cohortFields), func(field filter.Field) bool { return slices.Contains(markFields, field) })
	}
	err = s.view(ctx, func(ctx context.Context, tx pgx.Tx) error {
		sc, err := scopeOf(ctx, tx, selection.Selection, onCohorts)
		if err != nil {
			return err
		}
		var q query
		// Every mark has its session. As an outer join, the planner leaves it out where nothing needs it.
		from := ` FROM marks m LEFT JOIN sessions s ON s.id = m.id WHERE ` + allOf(list.condition, q.selectsMark(sc, selection))
		wholeSessions := selection.ApprovalID == "" && (selection.BySession || len(sc.terms) == 0)
		if wholeSessions {
			total, err = sc.sum(ctx, tx, list.figure)
		} else {
			err = tx.QueryRow(ctx, `SELECT count(*)`+from, q.values...).Scan(&total)
		}
		if err != nil || page.Offset >= total {
			return err
		}
		marks, err = selectMarks(ctx, tx, `SELECT m.id, m.step`+from+` ORDER BY `+list.order+limitTo(lastPage(page, total)), q.values)
		return err
	})
	return marks, total, err
}

func (q *query) selectsMark(sc *scope, selection store.MarkSelection) string {
	condition := q.inCohorts("m.cohort", sc)
	if selection.BySession {
		condition = allOf(condition, q.matchesRest(sc))
	} else {
		condition = allOf(condition, each(sc.terms, func(term filter.Term) string { return q.markTerm(term, sc.SeesPayloads()) }))
	}
	if selection.ApprovalID != "" {
		return allOf(condition, "m.approval = "+q.value([]byte(selection.ApprovalID), "bytea"))
	}
	return condition
}

// markTerm is the condition that a term holds for a marked step.
func (q *query) markTerm(term filter.Term, payloads bool) string {
	switch {
	case term.Field == "" && payloads:
		return q.contains("s.names || m.text", term)
	case term.Field == "":
		return q.contains("s.names || m.bare_text", term)
	case term.Field == filter.Slower:
		return q.isSlower("m.duration_ms", term)
	case isTime(term):
		return q.isInTime("m.time_ms", term)
	case slices.Contains(markFields, term.Field):
		return q.hasFacet("m.facets", term, payloads)
	}
	return q.sessionTerm(term, payloads)
}

func (q *query) contains(text string, term filter.Term) string {
	return "(" + text + ") LIKE " + q.value([]byte(likePattern("*"+term.Text+"*")), "bytea")
}

// selectMarks returns the marks whose ids and steps a query selects.
func selectMarks(ctx context.Context, tx pgx.Tx, sql string, values []any) (marks []store.Marked, err error) {
	var ids []int64
	var id int64
	var text, arguments []byte
	err = eachRow(ctx, tx, `SELECT id, mark, arguments FROM (SELECT *, row_number() OVER () AS place FROM (`+sql+`) page) page
		JOIN marks USING (id, step) ORDER BY place`, values, []any{&id, &text, &arguments}, func() error {
		mark := &digest.Mark{Arguments: wire.JSON(arguments)}
		ids = append(ids, id)
		marks = append(marks, store.Marked{Mark: mark})
		return json.Unmarshal(text, mark)
	})
	if err != nil {
		return nil, err
	}
	entries, err := loadEntries(ctx, tx, ids)
	for i, e := range entries {
		marks[i].Entry = e
	}
	return marks, err
}
