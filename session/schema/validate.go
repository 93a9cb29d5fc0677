package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpg/target/wire"
)

// Problem is something wrong with one field.
type Problem struct {
	// Path is the keys and array indexes that lead to the field, joined by
	// dots: "items.0.id". It is empty for the value as a whole.
	Path string `json:"path"`
	// Message stands alone: it names the field.
	Message string `json:"message"`
}

const maxProblems = 100

func childPath(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func subject(path string) string { return cmp.Or(path, "the value") }

// Validate checks value against a draft-07 or 2020-12 schema, and returns a
// problem for each offending field, up to 100. It reports only what is
// certain: redacted values, formats, unevaluated* keywords, references that
// are not local JSON Pointers and patterns that Go cannot compile all pass.
//
// jsonschema-go does not serve here, since it stops at the first failure,
// rounds numbers, and takes exponential time over shared references.
func Validate(schema, value wire.JSON) []Problem {
	if value == "" {
		return nil
	}
	v := validator{document: newDocument(schema), referenced: map[[2]*node]verdict{}}
	v.refStandsAlone = strings.Contains(v.root.value("$schema").Str(), "/draft-0")
	return v.check(v.root, newNode(value), "").problems
}

// verdict has three outcomes. Without "unsure", a part that cannot be checked
// would count as a match, and turn into a false problem under not or oneOf.
type verdict struct {
	problems []Problem
	unsure   bool
}

func (r *verdict) failed() bool { return len(r.problems) > 0 }
func (r *verdict) passed() bool { return !r.failed() && !r.unsure }

// fail records a problem, worded to follow the field's name.
func (r *verdict) fail(path, format string, args ...any) {
	r.add(Problem{path, subject(path) + " " + fmt.Sprintf(format, args...)})
}

func (r *verdict) add(problem Problem) {
	if len(r.problems) < maxProblems && !slices.ContainsFunc(r.problems, func(p Problem) bool { return p.Path == problem.Path }) {
		r.problems = append(r.problems, problem)
	}
}

func (r *verdict) include(other verdict) {
	r.unsure = r.unsure || other.unsure
	for _, problem := range other.problems {
		r.add(problem)
	}
}

type validator struct {
	*document
	refStandsAlone bool                 // up to draft-07, the siblings of $ref are ignored
	referenced     map[[2]*node]verdict // by schema and value
}

func (v *validator) check(schema, value *node, path string) verdict {
	var r verdict
	switch {
	case schema == nil:
		return r
	case schema.raw == "false":
		r.fail(path, "is not allowed")
		return r
	case !v.spend(1 + len(value.raw)/4096), value.raw.IsString() && isRedacted(value.raw):
		return verdict{unsure: true}
	case schema != v.root && schema.value("$id").IsString() && strings.Contains(string(schema.raw), `"$ref"`):
		return verdict{unsure: true} // its references start from another base
	}
	if reference := schema.value("$ref"); reference.IsString() {
		if r.include(v.checkReference(v.resolve(reference.Str()), value, path)); v.refStandsAlone {
			return r
		}
	}
	if types := declaredTypes(schema); !types.has(typeOf(value.raw)) {
		r.fail(path, "must be %s, not %s", types, describe(value.raw))
		return r
	}
	for _, keyword := range [...]string{"unevaluatedProperties", "unevaluatedItems", "$dynamicRef", "$recursiveRef"} {
		r.unsure = r.unsure || schema.get(keyword) != nil
	}
	v.checkListed(&r, schema, value.raw, path)
	switch {
	case value.raw.IsString():
		v.checkString(&r, schema, value.raw.Str(), path)
	case value.raw.IsNumber():
		checkNumber(&r, schema, value.raw, path)
	case value.raw.IsArray():
		v.checkArray(&r, schema, value, path)
	case value.raw.IsObject():
		v.checkObject(&r, schema, value, path)
	}
	v.checkCombined(&r, schema, value, path)
	return r
}

// checkReference judges each value against each target once, which ends
// cycles and keeps shared references from multiplying the work.
func (v *validator) checkReference(target, value *node, path string) verdict {
	if target == nil {
		return verdict{unsure: true}
	}
	key := [2]*node{target, value}
	r, seen := v.referenced[key]
	if !seen {
		v.referenced[key] = verdict{unsure: true}
		r = v.check(target, value, path)
		v.referenced[key] = r
	}
	return r
}

func (v *validator) checkCombined(r *verdict, schema, value *node, path string) {
	for _, part := range schema.get("allOf").list() {
		r.include(v.check(part, value, path))
	}
	v.checkUnion(r, schema.get("anyOf").list(), false, value, path)
	v.checkUnion(r, schema.get("oneOf").list(), true, value, path)
	if forbidden := schema.get("not"); forbidden != nil {
		match := v.check(forbidden, value, path)
		if match.passed() {
			r.fail(path, "has a form that the schema rules out")
		}
		r.unsure = r.unsure || match.unsure
	}
	if condition := schema.get("if"); condition != nil {
		switch match := v.check(condition, value, path); {
		case match.passed():
			r.include(v.check(schema.get("then"), value, path))
		case match.failed():
			r.include(v.check(schema.get("else"), value, path))
		default:
			r.unsure = true
		}
	}
}

func (v *validator) checkUnion(r *verdict, branches []*node, exclusive bool, value *node, path string) {
	var passed, unsure int
	var failures []verdict
	for _, branch := range branches {
		switch match := v.check(branch, value, path); {
		case match.failed():
			failures = append(failures, match)
		case match.unsure:
			unsure++
		case !exclusive:
			return
		default:
			passed++
		}
	}
	switch {
	case passed > 1:
		r.fail(path, "matches %d of the alternatives, and must match only one", passed)
	case unsure > 0:
		r.unsure = true
	case passed == 0 && len(branches) > 0:
		v.explainUnion(r, branches, failures, value, path)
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
	switch types, values := typesOf(all), onlyValues(all); {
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
		if values := d.member(s, name).values(); len(values) == 1 && !values[0].raw.Equal(value.value(name)) {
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

// describe names a value's type, or shows it where the type would not explain.
func describe(value wire.JSON) string {
	if value.IsNumber() {
		return shortJSON(value)
	}
	return typeOf(value).String()
}
