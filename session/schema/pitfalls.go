package schema

import (
	"fmt"
	"slices"
	"strings"

	"mcpg/target/wire"
)

// Pitfalls reports what in a tool's input schema is legal or tolerated in some
// places, but makes clients or the model APIs behind them drop or mangle the tool.
func Pitfalls(inputSchema wire.JSON) []Problem {
	p := pitfalls{document: newDocument(inputSchema)}
	for _, keyword := range [...]string{"anyOf", "oneOf", "allOf"} {
		if p.root.get(keyword) != nil {
			p.add("", "has %s at its root, which several model APIs refuse; move it under a property", keyword)
		}
	}
	p.walk(p.root, "")
	return p.found
}

type pitfalls struct {
	*document
	found []Problem
}

func (p *pitfalls) add(path, format string, args ...any) {
	name := "the schema"
	if path != "" {
		name = path
	}
	p.found = append(p.found, Problem{Path: path, Message: name + " " + fmt.Sprintf(format, args...)})
}

func (p *pitfalls) walk(schema *node, path string) {
	if !schema.json().IsObject() || len(p.found) >= 100 || !p.spend(1) {
		return
	}
	if p.hasBrokenRef(schema) && !isRedacted(schema.value("$ref")) {
		p.add(path, "refers to %s, which is no place in the schema; clients fetch nothing", shortJSON(schema.value("$ref")))
	}
	p.checkType(schema, path)
	required := schema.value("required")
	if required != "" && !required.IsArray() {
		p.add(path, `has "required": %s, where an array of names belongs`, shortJSON(required))
	} else if schema.get("properties") != nil {
		s := p.merge(nil, schema)
		for _, name := range schema.get("required").strings() {
			if !anyLists(p.alternatives(s), name) {
				p.add(path, "requires %q, which is not among its properties", name)
			}
		}
	}
	for _, keyword := range schema.keys() {
		for name, sub := range subschemas(keyword, schema.get(keyword)) {
			switch keyword {
			case "properties":
				p.checkProperty(sub, childPath(path, name))
				p.walk(sub, childPath(path, name))
			case "$defs", "definitions":
				p.walk(sub, childPath(path, keyword+"."+name))
			case "items":
				p.walk(sub, path+"[]")
			case "anyOf", "oneOf", "allOf", "additionalProperties":
				p.walk(sub, path)
			}
		}
	}
}

func (p *pitfalls) checkType(schema *node, path string) {
	names := schema.get("type").strings()
	for _, name := range names {
		if !slices.Contains(strings.Fields("string number integer boolean array object null"), name) {
			p.add(path, "has the type %q, which JSON Schema does not have", name)
		}
	}
	if schema.value("type").IsArray() {
		p.add(path, "lists its types in an array, which model APIs based on OpenAPI refuse; use one type, or anyOf")
	}
	if slices.Contains(names, "array") && schema.get("items") == nil && schema.get("prefixItems") == nil {
		p.add(path, `is an array without "items", which several model APIs refuse`)
	}
}

func (p *pitfalls) checkProperty(schema *node, path string) {
	typed := slices.ContainsFunc([]string{"type", "$ref", "enum", "const", "anyOf", "oneOf", "allOf"}, func(keyword string) bool {
		return schema.get(keyword) != nil
	})
	switch {
	case isRedacted(schema.json()) && schema.json().IsString():
	case !schema.json().IsObject():
		p.add(path, "is described by %s, where many clients accept only an object", shortJSON(schema.json()))
	case !typed:
		p.add(path, "has no type, so models tend to send it as a string")
	}
}
