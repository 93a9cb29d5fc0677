package schema

import (
	"cmp"
	"slices"

	"mcpg/target/wire"
)

// maxShapeParts bounds how many schemas are merged into one shape.
const maxShapeParts = 64

// shape is a list of schemas that all apply to one value, outermost first,
// with $ref and allOf unfolded. The empty shape allows anything. Typing,
// signatures and forms work from shapes; validation needs the schema itself.
type shape []*node

// merge returns s with the given schemas unfolded into it.
func (d *document) merge(s shape, schemas ...*node) shape {
	for _, schema := range schemas {
		if schema == nil || len(s) == maxShapeParts || !d.spend(1+len(s)) || slices.Contains(s, schema) {
			continue
		}
		s = append(slices.Clip(s), schema)
		if schema.value("$ref").IsString() {
			s = d.merge(s, d.resolve(schema, "$ref"))
		}
		s = d.merge(s, schema.get("allOf").list()...)
	}
	return s
}

// alternatives returns a shape for each way through the anyOf and oneOf lists
// of s, each beginning with s itself. If they are too many, s stands for all.
func (d *document) alternatives(s shape) []shape {
	const maxWays = 2000
	keywords := [...]string{"oneOf", "anyOf"}
	var found []shape
	ways := 0
	var walk func(s shape, next int) bool
	walk = func(s shape, next int) bool {
		for ; next < len(s)*len(keywords); next++ {
			branches := s[next/len(keywords)].get(keywords[next%len(keywords)]).list()
			if len(branches) > 0 {
				return !slices.ContainsFunc(branches, func(branch *node) bool { return !walk(d.merge(s, branch), next+1) })
			}
		}
		if s.types() != 0 {
			found = append(found, s)
		}
		ways++
		return ways <= maxWays && d.spend(len(s)+len(s.values()))
	}
	if !walk(s, 0) || found == nil {
		return []shape{s}
	}
	return found
}

func (d *document) rootShape() shape { return d.merge(nil, d.root) }

// member returns the shape of an object's member, listed or not.
func (d *document) member(s shape, name string) shape {
	var member shape
	for _, schema := range s {
		found, _ := d.memberSchemas(schema, name)
		member = d.merge(member, found...)
	}
	return member
}

// item returns the shape of an array's items; a tuple's have none in common.
func (d *document) item(s shape) shape {
	var item shape
	for _, schema := range s {
		leading, rest := itemSchemas(schema)
		if len(leading) > 0 {
			return nil
		}
		item = d.merge(item, rest)
	}
	return item
}

// memberAlternatives returns every shape that a member may have. Objects that
// list it speak for those that do not.
func (d *document) memberAlternatives(objects []shape, name string) []shape {
	listed := anyLists(objects, name)
	var found []shape
	for _, s := range objects {
		if s.types().has(typeObject) && s.lists(name) == listed {
			found = append(found, d.alternatives(d.member(s, name))...)
		}
	}
	return found
}

// itemAlternatives returns every shape that an item may have.
func (d *document) itemAlternatives(arrays []shape) []shape {
	var found []shape
	for _, s := range arrays {
		if s.types().has(typeArray) {
			found = append(found, d.alternatives(d.item(s))...)
		}
	}
	return found
}

// get returns the outermost use of a keyword.
func (s shape) get(keyword string) *node {
	for _, schema := range s {
		found := schema.get(keyword)
		if found != nil {
			return found
		}
	}
	return nil
}

func (s shape) value(keyword string) wire.JSON { return s.get(keyword).json() }

// types returns the types that s allows, or that its other keywords imply.
func (s shape) types() typeSet {
	set := typeAny
	for _, schema := range s {
		if schema.allowsNothing() {
			return 0
		}
		set &= declaredTypes(schema)
	}
	values := s.values()
	if values != nil {
		var used typeSet
		for _, value := range values {
			used |= typeOf(value.raw)
		}
		if used.has(typeNumber) {
			used |= typeNumber
		}
		return cmp.Or(set&used, used)
	}
	switch {
	case set == typeAny && s.get("properties") != nil:
		return typeObject
	case set == typeAny && (s.get("items") != nil || s.get("prefixItems") != nil):
		return typeArray
	}
	return set
}

// allowsNothing reports whether a schema is false, or {"not":{}}, which is how zod writes undefined.
func (n *node) allowsNothing() bool {
	negated := n.get("not")
	allowsAll := negated.json() == "true" || negated.json().IsObject() && len(negated.keys()) == 0
	return n.raw == "false" || allowsAll
}

// values returns the only values that s allows, if it lists them.
func (s shape) values() []*node {
	constant := s.get("const")
	if constant != nil {
		return []*node{constant}
	}
	return s.get("enum").list()
}

// names returns the listed properties in order, then any that are only required.
func (s shape) names() []string {
	var names []string
	for _, schema := range s {
		names = append(names, schema.get("properties").keys()...)
	}
	for _, schema := range s {
		names = append(names, schema.get("required").strings()...)
	}
	return distinct(names)
}

func (s shape) required() map[string]bool {
	required := map[string]bool{}
	for _, schema := range s {
		for _, name := range schema.get("required").strings() {
			required[name] = true
		}
	}
	return required
}

// invitesOthers reports whether an object says that it takes members which it does not list.
func (s shape) invitesOthers() bool {
	others := s.get("additionalProperties")
	isWelcome := others != nil && !others.allowsNothing() && !others.value("deprecated").Bool()
	return isWelcome || s.get("patternProperties") != nil
}

func (s shape) lists(name string) bool {
	return slices.ContainsFunc(s, func(schema *node) bool { return schema.get("properties").get(name) != nil })
}

func anyLists(shapes []shape, name string) bool {
	return slices.ContainsFunc(shapes, func(s shape) bool { return s.lists(name) })
}

func typesOf(shapes []shape) typeSet {
	var set typeSet
	for _, s := range shapes {
		set |= s.types()
	}
	return set
}

// distinct drops repeats, keeping the order.
func distinct(words []string) []string {
	seen := make(map[string]bool, len(words))
	return slices.DeleteFunc(words, func(word string) bool {
		repeat := seen[word]
		seen[word] = true
		return repeat
	})
}
