package postgres

import (
	"strings"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/search"
	"mcpg/session/review/store"
)

// A filter's text is found through indexes alone. So it matches an id only from the id's
// start, and a resource only by its words, where a folder finds any part of them.

// hasText is the condition that any of some queries selects a session.
func hasText(queries []string) string {
	return "EXISTS (SELECT FROM (" + strings.Join(queries, " UNION ALL ") + ") found WHERE found.id = s.id)"
}

// sessionsWithText returns queries for the ids of the sessions that have a term's text.
func (q *query) sessionsWithText(term filter.Term, payloads bool) []string {
	anywhereIn := func(fields ...filter.Field) string {
		var patterns []string
		for _, field := range fields {
			patterns = append(patterns, likePattern(facet(field, "*"+term.Text+"*")))
		}
		return "facet LIKE ANY (" + q.value(byteas(patterns), "bytea[]") + ")"
	}
	queries := []string{
		"SELECT id FROM sessions WHERE cohort = ANY (ARRAY (SELECT id FROM cohorts, unnest(facets) facet WHERE " + anywhereIn(filter.Agent, filter.Server, filter.Owner) + "))",
		"SELECT id FROM sessions WHERE facets && ARRAY (SELECT facet FROM subjects WHERE " + anywhereIn(filter.Tool, reasonField) + ")",
	}
	id := strings.TrimSuffix(strings.TrimPrefix(strings.TrimRight(term.Text, "*"), "pushed/"), ".jsonl")
	if store.PlainID(id) {
		queries = append(queries,
			"SELECT id FROM recordings WHERE session BETWEEN "+q.value(id, "text")+" AND "+q.value(id+"~", "text"),
			q.sessionsWithFacet(filter.ID, id))
	}
	words := search.FilterTerms(term.Text)
	if payloads && words != nil {
		queries = append(queries, q.sessionsWithWords(words))
	}
	return queries
}

// sessionsOfRunsNamed returns queries for the sessions of the runs whose ids start with a term's text.
func (q *query) sessionsOfRunsNamed(term filter.Term) []string {
	start := strings.TrimRight(term.Text, "*")
	return []string{
		"SELECT id FROM sessions WHERE run BETWEEN " + q.value([]byte(start), "bytea") + " AND " + q.value([]byte(start+"\xff"), "bytea"),
		q.sessionsWithFacet(filter.Run, start),
	}
}

// sessionsWithFacet finds a whole value in any letter case.
func (q *query) sessionsWithFacet(field filter.Field, value string) string {
	return "SELECT id FROM sessions WHERE facets && " + q.value(byteas([]string{facet(field, value)}), "bytea[]")
}

// sessionsWithWords selects those that have every word.
func (q *query) sessionsWithWords(words []string) string {
	var holders []string
	for _, word := range words {
		first, last := search.TermRange(word)
		start := q.value([]byte(first), "bytea")
		condition := "term = " + start
		if first != last {
			condition = "term BETWEEN " + start + " AND " + q.value([]byte(last), "bytea")
		}
		holders = append(holders, "SELECT id FROM words WHERE "+condition)
	}
	return "(" + strings.Join(holders, " INTERSECT ") + ")"
}
