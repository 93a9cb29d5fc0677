package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpg/target/wire"
)

// Flow says who writes the values that a schema describes.
type Flow bool

// Callers break when an Input schema allows less, or an Output schema allows more.
const (
	Input  Flow = false
	Output Flow = true
)

// Difference is one change between two versions of a schema.
type Difference struct {
	Path     string // dotted, with [] for an array's items; empty for the root
	Detail   string
	Breaking bool
}

// Compare reports what changed between two schemas, through references and
// unions. Redacted values count as unchanged, and a change that cannot be
// understood counts as breaking.
func Compare(before, after wire.JSON, flow Flow) []Difference {
	c := comparer{old: newDocument(before), new: newDocument(after), flow: flow, known: map[string][]Difference{}}
	found := c.compare(c.old.rootShape(), c.new.rootShape())
	if !c.old.spend(0) || !c.new.spend(0) {
		return []Difference{{Detail: "changed, and is too large to compare", Breaking: true}}
	}
	return found
}

type comparer struct {
	old, new *document
	flow     Flow
	known    map[string][]Difference // by pair of shapes, which also ends recursion
}

// differences gathers what changed at one place and below it.
type differences struct {
	flow Flow
	list []Difference
}

func (d *differences) add(breaking bool, format string, args ...any) {
	d.below("", []Difference{{Detail: fmt.Sprintf(format, args...), Breaking: breaking}})
}

// moved notes a change that allows less, more, or some of each.
func (d *differences) moved(less, more bool, format string, args ...any) {
	if less || more {
		d.add(less && d.flow == Input || more && d.flow == Output, format, args...)
	}
}

func (d *differences) below(step string, found []Difference) {
	const most = 200
	for _, difference := range found {
		if step != "" && difference.Path != "" && difference.Path[0] != '[' {
			difference.Path = "." + difference.Path
		}
		difference.Path = step + difference.Path
		room := len(d.list) < most || difference.Breaking && len(d.list) < 2*most
		if room && !slices.Contains(d.list, difference) {
			d.list = append(d.list, difference)
		}
	}
}

func (c *comparer) compare(before, after shape) []Difference {
	var key strings.Builder
	for _, part := range slices.Concat(before, shape{nil}, after) {
		fmt.Fprintf(&key, "%p", part)
	}
	found, ok := c.known[key.String()]
	if ok || len(before)+len(after) == 0 || !c.old.spend(1) {
		return found
	}
	c.known[key.String()] = nil
	d := &differences{flow: c.flow}
	for _, keyword := range [...]string{"title", "description", "default", "examples", "deprecated"} {
		was, is := before.value(keyword), after.value(keyword)
		if differ(was, is) {
			d.add(false, "%s", wording(keyword, was, is))
		}
	}
	olds := c.old.alternatives(before)
	news := c.new.alternatives(after)
	was, is := typesOf(olds), typesOf(news)
	d.moved(was&^is != 0, is&^was != 0, "was %s, and is now %s", describeTypes(was), describeTypes(is))
	for _, kind := range [...]typeSet{typeString, typeNumber, typeBoolean, typeArray, typeObject} {
		other := func(s shape) bool { return !s.types().has(kind) }
		if was.has(kind) && is.has(kind) {
			c.variants(d, kind, slices.DeleteFunc(slices.Clone(olds), other), slices.DeleteFunc(slices.Clone(news), other))
		}
	}
	c.known[key.String()] = d.list
	return d.list
}

func differ(was, is wire.JSON) bool { return !was.Equal(is) && !isRedacted(was) && !isRedacted(is) }

func describeTypes(set typeSet) string {
	if set == typeAny {
		return "of any type"
	}
	return cmp.Or(set.String(), "not allowed")
}

func wording(keyword string, was, is wire.JSON) string {
	switch {
	case was == "":
		return fmt.Sprintf("gained %s %s", keyword, shortJSON(is))
	case is == "":
		return fmt.Sprintf("lost %s %s", keyword, shortJSON(was))
	}
	return fmt.Sprintf("%s changed from %s to %s", keyword, shortJSON(was), shortJSON(is))
}

// variants compares the alternatives of one type. Each that a writer may use
// is held against the reader's that suits it best.
func (c *comparer) variants(d *differences, kind typeSet, olds, news []shape) {
	compareValues(d, kind, olds, news)
	writers, readers := olds, news
	if c.flow == Output {
		writers, readers = news, olds
	}
	cost := func(list []Difference) (sum int) {
		for _, difference := range list {
			sum++
			if difference.Breaking {
				sum += 1000
			}
		}
		return sum
	}
	for _, written := range writers {
		var best []Difference
		for i, read := range readers {
			if !c.old.spend(1) {
				return
			}
			before, after := written, read
			if c.flow == Output {
				before, after = read, written
			}
			found := c.variant(kind, before, after)
			if i == 0 || cost(found) < cost(best) {
				best = found
			}
		}
		d.below("", best)
	}
	if kind == typeObject && len(olds) != len(news) {
		d.add(false, "has %d variants, not %d", len(news), len(olds))
	}
}

// listed returns the only values of a type that the alternatives allow, if they list them.
func listed(kind typeSet, alternatives []shape) (values []*node, closed bool) {
	for _, s := range alternatives {
		if s.values() == nil {
			return nil, false
		}
		values = append(values, slices.DeleteFunc(slices.Clone(s.values()), func(value *node) bool { return !typeOf(value.raw).has(kind) })...)
	}
	return values, true
}

func compareValues(d *differences, kind typeSet, olds, news []shape) {
	was, wasClosed := listed(kind, olds)
	is, isClosed := listed(kind, news)
	lacking := func(values, from []*node) []*node {
		present := map[uint64]bool{}
		for _, value := range from {
			present[value.raw.Fingerprint()] = true
			if isRedacted(value.raw) {
				return nil
			}
		}
		return slices.DeleteFunc(slices.Clone(values), func(value *node) bool { return present[value.raw.Fingerprint()] || isRedacted(value.raw) })
	}
	words := func(values []*node) string { return strings.TrimPrefix(describeValues(values), "one of ") }
	if wasClosed != isClosed {
		if isClosed {
			d.moved(true, false, "is now limited to %s", words(is))
		} else {
			d.moved(false, true, "is no longer limited to %s", words(was))
		}
		return
	}
	lost := lacking(was, is)
	if len(lost) > 0 {
		d.moved(true, false, "can no longer be %s", words(lost))
	}
	gained := lacking(is, was)
	if len(gained) > 0 {
		d.moved(false, true, "can now also be %s", words(gained))
	}
}

func (c *comparer) variant(kind typeSet, before, after shape) []Difference {
	d := &differences{flow: c.flow}
	exact := []string{"not", "if", "then", "else"}
	switch kind {
	case typeString:
		compareBounds(d, before, after, "minLength", "maxLength")
		exact = append(exact, "pattern", "format")
	case typeNumber:
		compareBounds(d, before, after, "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum")
		exact = append(exact, "multipleOf")
	case typeArray:
		compareBounds(d, before, after, "minItems", "maxItems")
		exact = append(exact, "uniqueItems", "contains", "minContains", "maxContains", "unevaluatedItems")
		c.items(d, before, after)
	case typeObject:
		compareBounds(d, before, after, "minProperties", "maxProperties")
		exact = append(exact, "patternProperties", "propertyNames", "dependentRequired", "dependentSchemas", "dependencies", "unevaluatedProperties")
		c.members(d, before, after)
	}
	for _, keyword := range exact {
		was, is := before.value(keyword), after.value(keyword)
		if differ(was, is) && (keyword != "uniqueItems" || was.Bool() != is.Bool()) {
			asks := func(value wire.JSON) bool { return value != "" && (keyword != "uniqueItems" || value.Bool()) }
			d.moved(asks(is), asks(was), "%s", wording(keyword, was, is))
		}
	}
	was, is := c.old.foreignRef(before), c.new.foreignRef(after)
	if differ(was, is) {
		d.moved(is != "", was != "", "%s", wording("$ref", was, is))
	}
	return d.list
}

// foreignRef returns a reference of the shape's that cannot be followed.
func (d *document) foreignRef(s shape) wire.JSON {
	for _, schema := range s {
		if d.hasBrokenRef(schema) {
			return schema.value("$ref")
		}
	}
	return ""
}

func compareBounds(d *differences, before, after shape, keywords ...string) {
	for _, keyword := range keywords {
		tighter := func(a, b wire.JSON) bool {
			x, y := exactNumber(a), exactNumber(b)
			if strings.Contains(strings.ToLower(keyword), "min") {
				// A count is at least 0 whether or not that is said.
				return x != nil && (y == nil && (x.Sign() != 0 || strings.HasSuffix(keyword, "mum")) || y != nil && x.Cmp(y) > 0)
			}
			return x != nil && (y == nil || x.Cmp(y) < 0)
		}
		tightest := func(s shape) (limit wire.JSON) {
			for _, schema := range s {
				value := schema.value(keyword)
				if tighter(value, limit) {
					limit = value
				}
			}
			return limit
		}
		was, is := tightest(before), tightest(after)
		d.moved(tighter(is, was), tighter(was, is), "%s", wording(keyword, was, is))
	}
}

func (c *comparer) items(d *differences, before, after shape) {
	at := func(doc *document, s shape, index int) (item shape, leading bool) {
		for _, schema := range s {
			tuple, rest := itemSchemas(schema)
			if index < len(tuple) {
				rest, leading = tuple[index], true
			}
			item = doc.merge(item, rest)
		}
		return item, leading
	}
	for index := 0; ; index++ {
		was, wasLeading := at(c.old, before, index)
		is, isLeading := at(c.new, after, index)
		if !wasLeading && !isLeading {
			d.below("[]", c.compare(was, is))
			return
		}
		d.below(fmt.Sprintf("[%d]", index), c.compare(was, is))
	}
}

func (c *comparer) members(d *differences, before, after shape) {
	wasRequired := before.required()
	isRequired := after.required()
	for _, name := range distinct(append(before.names(), after.names()...)) {
		member := &differences{flow: c.flow}
		was := before.lists(name) || wasRequired[name]
		is := after.lists(name) || isRequired[name]
		switch {
		case !is:
			member.add(true, "was removed")
		case !was && isRequired[name] && c.flow == Input:
			member.add(true, "is new, and required")
		case !was:
			member.add(false, "is new")
		default:
			member.moved(isRequired[name] && !wasRequired[name], false, "is now required")
			member.moved(false, wasRequired[name] && !isRequired[name], "is no longer required")
			member.below("", c.compare(c.old.member(before, name), c.new.member(after, name)))
		}
		d.below(name, member.list)
	}
	was := before.get("additionalProperties")
	is := after.get("additionalProperties")
	wasClosed := was.json() == "false"
	isClosed := is.json() == "false"
	switch {
	case isClosed && !wasClosed:
		d.moved(true, false, "no longer allows other properties")
	case wasClosed && !isClosed:
		d.add(false, "now allows other properties")
	case !isClosed:
		d.below("*", c.compare(c.old.merge(nil, was), c.new.merge(nil, is)))
	}
}
