package schema

import (
	"math/big"
	"slices"
	"strconv"
	"unicode/utf8"

	"mcpg/target/wire"
)

func (v *validator) checkListed(r *verdict, schema *node, value wire.JSON, path string) {
	values := shape{schema}.values()
	switch {
	case schema.value("enum").IsArray() && len(schema.get("enum").list()) == 0:
		r.fail(path, "is not allowed, as its enum is empty")
	case values == nil:
	case isRedacted(value) || !v.spend(len(values)/16):
		r.unsure = true
	case !containsValue(values, value):
		r.fail(path, "must be %s", describeValues(values))
	}
}

func containsValue(values []*node, value wire.JSON) bool {
	fingerprint := value.Fingerprint()
	return slices.ContainsFunc(values, func(listed *node) bool { return listed.raw.Fingerprint() == fingerprint })
}

func describeValues(values []*node) string {
	const shown = 8
	if len(values) == 1 {
		return shortJSON(values[0].raw)
	}
	var texts []string
	for _, value := range values[:min(len(values), shown+1)] {
		texts = append(texts, shortJSON(value.raw))
	}
	return "one of " + abbreviate(texts, shown, ", ")
}

func (v *validator) checkString(r *verdict, schema *node, text, path string) {
	checkCount(r, schema, "Length", utf8.RuneCountInString(text), "character", path)
	pattern := schema.value("pattern")
	if pattern.IsString() {
		matched, known := v.matches(pattern.Str(), text)
		if !known {
			r.unsure = true
		} else if !matched {
			r.fail(path, "must match the pattern %s", pattern.Str())
		}
	}
}

// checkCount applies a pair of keywords such as minItems and maxItems.
func checkCount(r *verdict, schema *node, suffix string, count int, unit, path string) {
	least := schema.value("min" + suffix)
	if least.IsNumber() && float64(count) < least.Float() {
		r.fail(path, "must have at least %s", quantity(least, unit))
	}
	most := schema.value("max" + suffix)
	if most.IsNumber() && float64(count) > most.Float() {
		r.fail(path, "must have at most %s", quantity(most, unit))
	}
}

func quantity(count wire.JSON, unit string) string {
	if count != "1" {
		unit += "s"
	}
	return string(count) + " " + unit
}

// numberRules are the keywords that limit a number, and how to word each.
var numberRules = [...]struct {
	keyword, words string
	holds          func(number, limit *big.Rat) bool
}{
	{"minimum", "at least", func(n, limit *big.Rat) bool { return n.Cmp(limit) >= 0 }},
	{"exclusiveMinimum", "more than", func(n, limit *big.Rat) bool { return n.Cmp(limit) > 0 }},
	{"maximum", "at most", func(n, limit *big.Rat) bool { return n.Cmp(limit) <= 0 }},
	{"exclusiveMaximum", "less than", func(n, limit *big.Rat) bool { return n.Cmp(limit) < 0 }},
	{"multipleOf", "a multiple of", func(n, limit *big.Rat) bool { return limit.Sign() == 0 || new(big.Rat).Quo(n, limit).IsInt() }},
}

func checkNumber(r *verdict, schema *node, value wire.JSON, path string) {
	for _, rule := range numberRules {
		written := schema.value(rule.keyword)
		if written == "" {
			continue
		}
		number := exactNumber(value)
		limit := exactNumber(written)
		if number == nil || limit == nil {
			r.unsure = true
		} else if !rule.holds(number, limit) {
			r.fail(path, "must be %s %s", rule.words, written)
		}
	}
}

func (v *validator) checkArray(r *verdict, schema, value *node, path string) {
	items := value.list()
	checkCount(r, schema, "Items", len(items), "item", path)
	if !v.spend(len(items)) {
		r.include(unknown)
		return
	}
	leading, rest := itemSchemas(schema)
	for i, item := range items {
		itemSchema := rest
		if i < len(leading) {
			itemSchema = leading[i]
		}
		v.checkPart(r, itemSchema, item, childPath(path, strconv.Itoa(i)))
	}
	if schema.value("uniqueItems").Bool() {
		checkUnique(r, items, path)
	}
	if schema.get("contains") != nil {
		v.checkContains(r, schema, items, path)
	}
}

func checkUnique(r *verdict, items []*node, path string) {
	seen := map[uint64]bool{}
	for _, item := range items {
		fingerprint := item.raw.Fingerprint()
		if isRedacted(item.raw) {
			r.unsure = true
		} else if seen[fingerprint] {
			r.fail(path, "must not repeat %s", shortJSON(item.raw))
			return
		}
		seen[fingerprint] = true
	}
}

func (v *validator) checkContains(r *verdict, schema *node, items []*node, path string) {
	count := 0
	for i, item := range items {
		match := v.check(schema.get("contains"), item, childPath(path, strconv.Itoa(i)))
		if match.passed() {
			count++
			v.noteEvaluated(r, item)
		} else if !match.failed() {
			r.include(unknown)
			return
		}
	}
	if count == 0 && schema.get("minContains") == nil {
		r.fail(path, "must have at least 1 matching item")
	}
	checkCount(r, schema, "Contains", count, "matching item", path)
}

func (v *validator) checkObject(r *verdict, schema, value *node, path string) {
	checkCount(r, schema, "Properties", len(value.keys()), "key", path)
	required := schema.get("required").list()
	if !v.spend(len(value.keys()) + len(required)) {
		r.include(unknown)
		return
	}
	for _, name := range required {
		if name.raw.IsString() && value.get(name.raw.Str()) == nil {
			r.fail(childPath(path, name.raw.Str()), "is required")
		}
	}
	for _, name := range value.keys() {
		at := childPath(path, name)
		schemas, known := v.memberSchemas(schema, name)
		if !known {
			r.include(unknown)
		}
		for _, memberSchema := range schemas {
			v.checkPart(r, memberSchema, value.get(name), at)
		}
		names := schema.get("propertyNames")
		if names != nil {
			match := v.check(names, newNode(wire.Quote(name)), at)
			r.unsure = r.unsure || match.unsure
			if match.failed() {
				r.fail(at, "is not an allowed name")
			}
		}
		v.checkDependents(r, schema, value, name, path)
	}
}

// checkDependents applies what the presence of one member asks of its object.
func (v *validator) checkDependents(r *verdict, schema, value *node, name, path string) {
	for _, keyword := range [...]string{"dependencies", "dependentRequired", "dependentSchemas"} {
		dependent := schema.get(keyword).get(name)
		if !dependent.json().IsArray() {
			r.include(v.check(dependent, value, path))
		}
		for _, other := range dependent.strings() {
			if value.get(other) == nil {
				r.fail(childPath(path, other), "is required when %s is given", name)
			}
		}
	}
}
