package postgres

import (
	"slices"
	"strings"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/access"
)

// The fields of a filter, by the table whose facets have them.
var (
	cohortFields  = []filter.Field{filter.Agent, filter.Server, filter.Owner, filter.Verdict, filter.Visibility, filter.Address, filter.Outcome, filter.Decision, filter.Dir}
	sessionFields = []filter.Field{filter.Tool, filter.Method, filter.ID, filter.Run}
	markFields    = []filter.Field{filter.Tool, filter.Method, filter.ID, filter.Outcome, filter.Decision}
)

// resourceField has what filter.Tool matches only for those who see payloads.
const resourceField filter.Field = "resource"

// reasonField has the reasons for which steps were marked. Only a filter's text looks at it.
const reasonField filter.Field = "reason"

// longestFacet fits an index entry. Values that agree up to there count as equal.
const longestFacet = 2000

func facet(field filter.Field, value string) string {
	text := string(field) + ":" + strings.ToLower(value)
	return text[:min(len(text), longestFacet)]
}

func valueFacets(field filter.Field, values []string) (facets []string) {
	for _, value := range values {
		facets = append(facets, facet(field, value))
	}
	return facets
}

func facetsOf(values func(filter.Field) []string, fields ...filter.Field) (facets []string) {
	for _, field := range fields {
		facets = append(facets, valueFacets(field, values(field))...)
	}
	return facets
}

// audienceFacets takes names of store.Entry.Audience. Unlike other values, they keep their case.
func audienceFacets(names ...string) (facets []string) {
	for _, name := range names {
		facets = append(facets, audiencePrefix+audienceKey(name))
	}
	return facets
}

const audiencePrefix = "user:"

// seenBy is the condition that a column of facets has a user in its audience.
func (q *query) seenBy(column string, user access.User) string {
	switch {
	case user.Is(access.Admin):
		return always
	case !user.Is(access.Viewer):
		return "false"
	}
	return column + " && " + q.value(byteas(audienceFacets(user.Name, "")), "bytea[]")
}

// hasFacet is the condition that a column of facets matches any of a term's patterns. It ignores negation.
func (q *query) hasFacet(column string, term filter.Term, payloads bool) string {
	facets := valueFacets(term.Field, term.Patterns)
	if term.Field == filter.Tool && payloads {
		facets = append(facets, valueFacets(resourceField, term.Patterns)...)
	}
	if !slices.ContainsFunc(term.Patterns, func(pattern string) bool { return strings.Contains(pattern, "*") }) {
		return column + " && " + q.value(byteas(facets), "bytea[]")
	}
	for i, glob := range facets {
		facets[i] = likePattern(glob)
	}
	return "EXISTS (SELECT FROM unnest(" + column + ") facet WHERE facet LIKE ANY (" + q.value(byteas(facets), "bytea[]") + "))"
}

// likePattern rewrites a glob for LIKE.
func likePattern(glob string) string {
	return strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`, `*`, `%`).Replace(glob)
}
