package schema

import (
	"slices"
	"strings"

	"mcpg/target/wire"
)

// checkUnion applies anyOf, or oneOf if exclusive is set.
func (v *validator) checkUnion(r *verdict, branches []*node, exclusive bool, value *node, path string) {
	var passed, unsure int
	var failures []verdict
	for _, branch := range branches {
		match := v.check(branch, value, path)
		if match.failed() {
			failures = append(failures, match)
			continue
		}
		r.includeEvaluated(match)
		switch {
		case match.unsure:
			unsure++
		case !exclusive && !v.tracksEvaluated:
			return
		default:
			passed++
		}
	}
	switch {
	case exclusive && passed > 1:
		r.fail(path, "matches %d of the alternatives, and must match only one", passed)
	case unsure > 0:
		r.unsure = true
	case passed == 0 && len(branches) > 0:
		v.explainUnion(r, branches, failures, value, path)
		r.mayEvaluateMore = true // the parts are not to blame as well
	}
}

// explainUnion says why no branch matched, in the terms of the branch that
// was most likely meant.
func (v *validator) explainUnion(r *verdict, branches []*node, failures []verdict, value *node, path string) {
	var all []shape
	var likely []verdict
	for i, branch := range branches {
		shapes := v.alternatives(v.merge(nil, branch))
		all = append(all, shapes...)
		if typesOf(shapes).has(typeOf(value.raw)) && slices.ContainsFunc(shapes, func(s shape) bool { return v.tagsAgree(s, value) }) {
			likely = append(likely, failures[i])
		}
	}
	types := typesOf(all)
	values := onlyValues(all)
	switch {
	case values != nil && !containsValue(values, value.raw):
		r.fail(path, "must be %s", describeValues(values))
	case types != 0 && !types.has(typeOf(value.raw)):
		r.fail(path, "must be %s, not %s", types, describe(value.raw))
	case len(likely) == 1:
		r.include(likely[0])
	default:
		if likely == nil {
			likely = failures
		}
		var reasons []string
		for _, failure := range likely {
			reason, _, _ := strings.Cut(failure.problems[0].Message, noAlternative)
			if reason != failure.problems[0].Message {
				reason += " fits none of its own" // quoting nested unions in full grows exponentially
			}
			reasons = append(reasons, reason)
		}
		r.add(Problem{path, subject(path) + noAlternative + abbreviate(distinct(reasons), 3, ", or ")})
	}
}

const noAlternative = " fits none of the alternatives: "

// tagsAgree reports whether value has the constants by which the objects of a
// union are told apart.
func (d *document) tagsAgree(s shape, value *node) bool {
	for _, name := range value.keys() {
		if !s.lists(name) {
			continue
		}
		values := d.member(s, name).values()
		if len(values) == 1 && !values[0].raw.Equal(value.value(name)) {
			return false
		}
	}
	return true
}

// onlyValues returns the values that the shapes allow, if each lists its own.
func onlyValues(shapes []shape) []*node {
	var values []*node
	for _, s := range shapes {
		switch {
		case s.values() != nil:
			values = append(values, s.values()...)
		case s.types() == typeNull:
			values = append(values, newNode(wire.Null))
		default:
			return nil
		}
	}
	return values
}
