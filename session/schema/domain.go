package schema

import (
	"slices"

	"mcpg/target/wire"
)

// Domain is the values of one type that a schema allows, along one way through its unions.
// It is for making values, and may be too wide: Verify has the last word. It is not safe for concurrent use.
type Domain struct {
	// Type is the name of a JSON Schema type.
	Type string

	document *document
	shape    shape
}

// Domains returns those of a whole schema. There are none if it allows nothing.
func Domains(schema wire.JSON) []Domain {
	d := newDocument(schema)
	return d.domains(d.rootShape())
}

func (d *document) domains(s shape) []Domain {
	var found []Domain
	for _, alternative := range d.alternatives(s) {
		for _, single := range alternative.types().each() {
			name, _ := single.name()
			found = append(found, Domain{Type: name, document: d, shape: alternative})
		}
	}
	d.steps = 0 // the bound is on each question, as a caller asks any number
	return found
}

// Keyword returns the outermost use of a keyword.
func (d Domain) Keyword(name string) wire.JSON { return d.shape.value(name) }

// Limits returns every number that is given for a keyword, as the parts of an allOf may each have one.
func (d Domain) Limits(name string) []wire.JSON {
	var limits []wire.JSON
	for _, schema := range d.shape {
		if schema.value(name).IsNumber() {
			limits = append(limits, schema.value(name))
		}
	}
	return limits
}

// Holds reports whether a value is of the domain's type.
func (d Domain) Holds(value wire.JSON) bool {
	name, _ := typeOf(value).name()
	return name == d.Type || d.Type == "number" && value.IsNumber()
}

// Values returns the only values that are allowed, if they are listed.
func (d Domain) Values() []wire.JSON {
	var values []wire.JSON
	for _, value := range d.shape.values() {
		if d.Holds(value.raw) {
			values = append(values, value.raw.Compact())
		}
	}
	return values
}

// Names returns an object's properties, in order.
func (d Domain) Names() []string { return d.shape.names() }

// Required returns the set of an object's required properties.
func (d Domain) Required() map[string]bool { return d.shape.required() }

// Member returns the domains of an object's member, listed or not.
func (d Domain) Member(name string) []Domain {
	return d.document.domains(d.document.member(d.shape, name))
}

// Item returns the domains of an array's item at an index.
func (d Domain) Item(index int) []Domain {
	var item shape
	for _, schema := range d.shape {
		leading, rest := itemSchemas(schema)
		if index < len(leading) {
			rest = leading[index]
		}
		item = d.document.merge(item, rest)
	}
	return d.document.domains(item)
}

// TupleLength returns how many of an array's first items have schemas of their own.
func (d Domain) TupleLength() int {
	length := 0
	for _, schema := range d.shape {
		leading, _ := itemSchemas(schema)
		length = max(length, len(leading))
	}
	return length
}

// Matches reports whether a text fits the domain's patterns, as far as they can be tried.
func (d Domain) Matches(text string) bool {
	d.document.steps = 0
	return !slices.ContainsFunc(d.shape, func(schema *node) bool {
		pattern := schema.value("pattern")
		if !pattern.IsString() {
			return false
		}
		matched, known := d.document.matches(pattern.Str(), text)
		return known && !matched
	})
}
