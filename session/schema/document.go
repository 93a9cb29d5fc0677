// Package schema puts JSON Schemas to use: it types command-line arguments,
// validates values, and models the forms that the faces render.
//
// Schemas come from servers and are not trusted. Only references within a
// schema are followed, work is bounded, and whatever cannot be understood is
// taken to allow any value.
package schema

import (
	"strings"

	"github.com/dlclark/regexp2/v2"

	"mcpg/target/wire"
)

// node is a JSON value that is split into its parts on first use. Its address
// identifies a place in a document, which is how cycles are noticed. A nil
// node is an absent value.
type node struct {
	raw      wire.JSON
	parent   *node
	isSplit  bool
	names    []string
	members  map[string]*node
	elements []*node
}

func newNode(value wire.JSON) *node {
	return &node{raw: wire.JSON(strings.TrimSpace(string(value)))}
}

func (n *node) split() *node {
	if n == nil {
		return &node{}
	}
	if n.isSplit {
		return n
	}
	n.isSplit = true
	if n.raw.IsObject() {
		n.members = map[string]*node{}
	}
	for name, value := range n.raw.Members() {
		if n.members[name] == nil {
			n.names = append(n.names, name)
			n.members[name] = &node{raw: value, parent: n}
		}
	}
	for value := range n.raw.Elements() {
		n.elements = append(n.elements, &node{raw: value, parent: n})
	}
	return n
}

func (n *node) json() wire.JSON {
	if n == nil {
		return ""
	}
	return n.raw
}

func (n *node) get(name string) *node       { return n.split().members[name] }
func (n *node) value(name string) wire.JSON { return n.get(name).json() }
func (n *node) keys() []string              { return n.split().names }
func (n *node) list() []*node               { return n.split().elements }

// strings returns the strings of an array, or a lone string as a list of one.
func (n *node) strings() []string {
	if n.json().IsString() {
		return []string{n.raw.Str()}
	}
	var texts []string
	for _, element := range n.list() {
		if element.raw.IsString() {
			texts = append(texts, element.raw.Str())
		}
	}
	return texts
}

// maxSteps bounds the work done on one schema, however its references multiply.
const maxSteps = 250_000

// document is a whole schema, for the length of one call.
type document struct {
	root *node
	// draft7 is set for the dialects up to draft-07, where the siblings of $ref are ignored.
	draft7    bool
	steps     int
	mostSteps int
	patterns  map[string]*regexp2.Regexp // nil for one that cannot be tried
	listed    *resources                 // nil until resources is called
}

func newDocument(schema wire.JSON) *document {
	root := newNode(schema)
	return &document{
		root: root, draft7: strings.Contains(root.value("$schema").Str(), "/draft-0"),
		mostSteps: maxSteps, patterns: map[string]*regexp2.Regexp{},
	}
}

// spend counts work, and reports whether it is still within bounds.
func (d *document) spend(steps int) bool {
	d.steps += steps
	return d.steps <= d.mostSteps
}

// memberSchemas returns what one schema asks of an object's member. Known is
// false if that depends on a pattern which cannot be tried.
func (d *document) memberSchemas(schema *node, name string) (found []*node, known bool) {
	known = true
	listed := schema.get("properties").get(name)
	if listed != nil {
		found = append(found, listed)
	}
	patterns := schema.get("patternProperties")
	for _, pattern := range patterns.keys() {
		matched, tried := d.matches(pattern, name)
		known = known && tried
		if matched {
			found = append(found, patterns.get(pattern))
		}
	}
	additional := schema.get("additionalProperties")
	if additional != nil && known && found == nil {
		found = append(found, additional)
	}
	return found, known
}

// itemSchemas returns the schemas of an array's leading items and of the
// rest, which draft-07 and 2020-12 spell differently.
func itemSchemas(schema *node) (leading []*node, rest *node) {
	items := schema.get("items")
	if items.json().IsArray() {
		return items.list(), schema.get("additionalItems")
	}
	return schema.get("prefixItems").list(), schema.get("items")
}
