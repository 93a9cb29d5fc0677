package schema

import (
	"cmp"
	"strconv"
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
// problem for each offending field, up to 100. It reports only what is certain; see Verify.
//
// jsonschema-go does not serve here, since it stops at the first failure,
// rounds numbers, and takes exponential time over shared references.
func Validate(schema, value wire.JSON) []Problem {
	problems, _ := Verify(schema, value)
	return problems
}

// Verify is Validate that also tells whether everything could be checked. What
// cannot is a redacted value, a reference that leads out of the schema, a broken
// or endless pattern, and more work than the sizes call for. Formats only annotate.
func Verify(schema, value wire.JSON) (problems []Problem, whole bool) {
	if value == "" {
		return nil, false
	}
	v := validator{
		document:        newDocument(schema),
		tracksEvaluated: strings.Contains(string(schema), `"unevaluated`),
		tracksScope:     strings.Contains(string(schema), `"$dynamicRef"`),
		scopes:          map[dynamicScope]*dynamicScope{},
		referenced:      map[reference]verdict{},
	}
	const stepsPerByte = 4
	v.mostSteps += stepsPerByte * len(value)
	r := v.check(v.root, newNode(value), "")
	return r.problems, !r.unsure
}

type validator struct {
	*document
	// Few schemas use unevaluated* or $dynamicRef, so only those pay for them.
	tracksEvaluated bool
	tracksScope     bool

	scope      *dynamicScope
	scopes     map[dynamicScope]*dynamicScope
	referenced map[reference]verdict
}

// reference is all that the verdict behind a reference depends on.
type reference struct {
	target, value *node
	scope         *dynamicScope
}

func (v *validator) check(schema, value *node, path string) verdict {
	var r verdict
	switch {
	case schema == nil || schema.raw == "true":
		return r
	case schema.raw == "false":
		r.fail(path, "is not allowed")
		return r
	case !v.spend(1 + len(value.raw)/4096), value.raw.IsString() && isRedacted(value.raw):
		return unknown
	}
	outer := v.scope
	if v.tracksScope {
		v.scope = v.enter(outer, schema)
	}
	v.checkKeywords(&r, schema, value, path)
	v.scope = outer
	return r
}

func (v *validator) checkKeywords(r *verdict, schema, value *node, path string) {
	if schema.value("$ref").IsString() {
		r.include(v.checkReference(v.resolve(schema, "$ref"), value, path))
		if v.draft7 {
			return
		}
	}
	if schema.value("$dynamicRef").IsString() && !v.draft7 {
		r.include(v.checkReference(v.resolveDynamic(schema), value, path))
	}
	if schema.get("$recursiveRef") != nil { // of 2019-09, which MCP does not use
		r.include(unknown)
	}
	types := declaredTypes(schema)
	if !types.has(typeOf(value.raw)) {
		r.fail(path, "must be %s, not %s", types, describe(value.raw))
		return
	}
	v.checkListed(r, schema, value.raw, path)
	switch {
	case value.raw.IsString():
		v.checkString(r, schema, value.raw.Str(), path)
	case value.raw.IsNumber():
		checkNumber(r, schema, value.raw, path)
	case value.raw.IsArray():
		v.checkArray(r, schema, value, path)
	case value.raw.IsObject():
		v.checkObject(r, schema, value, path)
	}
	v.checkCombined(r, schema, value, path)
	if v.tracksEvaluated && !v.draft7 {
		v.checkUnevaluated(r, schema, value, path)
	}
}

// checkReference judges each value against each target once, which ends
// cycles and keeps shared references from multiplying the work.
func (v *validator) checkReference(target, value *node, path string) verdict {
	if target == nil {
		return unknown
	}
	key := reference{target, value, v.scope}
	r, seen := v.referenced[key]
	if !seen {
		v.referenced[key] = unknown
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
	forbidden := schema.get("not")
	if forbidden != nil {
		match := v.check(forbidden, value, path)
		if match.passed() {
			r.fail(path, "has a form that the schema rules out")
		}
		r.unsure = r.unsure || match.unsure
	}
	condition := schema.get("if")
	if condition != nil {
		match := v.check(condition, value, path)
		switch {
		case match.passed():
			r.include(match)
			r.include(v.check(schema.get("then"), value, path))
		case match.failed():
			r.include(v.check(schema.get("else"), value, path))
		default:
			r.include(unknown)
		}
	}
}

// checkPart judges a member or an item, which then counts as evaluated. It does nothing without a schema.
func (v *validator) checkPart(r *verdict, schema, part *node, path string) {
	if schema == nil {
		return
	}
	r.includeProblems(v.check(schema, part, path))
	v.noteEvaluated(r, part)
}

func (v *validator) noteEvaluated(r *verdict, part *node) {
	if v.tracksEvaluated {
		r.markEvaluated(part)
	}
}

// checkUnevaluated judges the members and items that no other keyword has.
func (v *validator) checkUnevaluated(r *verdict, schema, value *node, path string) {
	if r.mayEvaluateMore {
		return
	}
	for _, name := range value.keys() {
		if !r.evaluated[value.get(name)] {
			v.checkPart(r, schema.get("unevaluatedProperties"), value.get(name), childPath(path, name))
		}
	}
	for i, item := range value.list() {
		if !r.evaluated[item] {
			v.checkPart(r, schema.get("unevaluatedItems"), item, childPath(path, strconv.Itoa(i)))
		}
	}
}

// describe names a value's type, or shows it where the type would not explain.
func describe(value wire.JSON) string {
	if value.IsNumber() {
		return shortJSON(value)
	}
	return typeOf(value).String()
}
