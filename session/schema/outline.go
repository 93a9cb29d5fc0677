package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpg/target/wire"
)

// Parameter describes one value within a schema, for a person to read. Its text is the server's own.
type Parameter struct {
	// Path is such as address.zip, items[].sku or labels.*. It is empty for one of a value's several forms.
	Path        string
	Type        string
	Required    bool
	Description string
	Notes       []string // its default, format and limits
	Parts       []Parameter
}

// Past these limits an outline is incomplete.
const (
	maxOutlineDepth      = 32
	maxOutlineParameters = 10_000
)

// Outline describes every property of an object's schema, with those nested in it.
// complete is false if the schema is too large or too deep for that.
func Outline(schema wire.JSON) (parameters []Parameter, complete bool) {
	o := outliner{document: newDocument(schema)}
	parameters = o.parts("", o.rootShape())
	return parameters, !o.cutShort && o.spend(0)
}

type outliner struct {
	*document
	count     int
	cutShort  bool
	enclosing []enclosingValue
}

// enclosingValue is an object or array that is being outlined.
type enclosingValue struct {
	path      string
	structure shape
}

func (o *outliner) parameter(path string, s shape) Parameter {
	o.count++
	p := Parameter{Path: path, Notes: o.notes(s)}
	descriptions := []string{o.description(s)}
	var types []string
	for _, alternative := range o.alternatives(s) {
		branch := alternative[len(s):]
		text := o.fullType(alternative)
		description := o.description(branch)
		if description != "" {
			descriptions = append(descriptions, text+": "+description)
		}
		notes := o.notes(branch)
		if len(notes) > 0 {
			text += " (" + strings.Join(notes, ", ") + ")"
		}
		types = append(types, text)
	}
	p.Type = strings.Join(distinct(types), " | ")
	p.Description = strings.TrimSpace(strings.Join(descriptions, "\n"))
	p.Parts = o.parts(path, s)
	return p
}

func (o *outliner) description(s shape) string {
	// A long text that many properties refer to would multiply the size of the outline.
	if !o.spend(len(s.value("description")) / 64) {
		return ""
	}
	return s.value("description").Str()
}

func (o *outliner) notes(s shape) []string {
	if !o.spend((len(s.value("default")) + len(s.value("pattern")) + len(s.value("examples"))) / 64) {
		return nil
	}
	var notes []string
	fallback := s.value("default")
	if fallback != "" {
		notes = append(notes, "default "+string(fallback.Compact()))
	}
	for _, keyword := range []string{"format", "contentEncoding", "contentMediaType"} {
		name := s.value(keyword).Str()
		if name != "" {
			notes = append(notes, shorten(name))
		}
	}
	notes = append(notes, hints(s)...)
	examples := s.value("examples")
	if examples != "" {
		notes = append(notes, "examples "+string(examples.Compact()))
	}
	return distinct(notes)
}

// fullType names a shape's types, or lists every value that it allows.
func (o *outliner) fullType(s shape) string {
	var texts []string
	for _, value := range s.values() {
		if !o.spend(1 + len(value.raw)/64) {
			break
		}
		texts = append(texts, string(value.raw.Compact()))
	}
	types := s.types()
	switch {
	case texts != nil:
	case types == typeAny:
		return "any"
	case types == 0:
		return "never"
	default:
		for _, single := range types.each() {
			name, _ := single.name()
			texts = append(texts, name)
		}
	}
	return strings.Join(texts, " | ")
}

// structureOf returns those of a shape's schemas that say what is inside a value.
func structureOf(s shape) shape {
	var structure shape
	for _, schema := range s {
		listsParts := schema.get("properties") != nil || schema.get("patternProperties") != nil || schema.get("prefixItems") != nil
		if listsParts || schema.get("items") != nil || schema.value("additionalProperties").IsObject() {
			structure = append(structure, schema)
		}
	}
	return structure
}

// parts returns what is inside a value: its properties or items, or else each of its forms with its own.
func (o *outliner) parts(path string, s shape) []Parameter {
	var forms []shape
	for _, alternative := range o.alternatives(s) {
		branch := alternative[len(s):]
		if structureOf(branch) != nil || branch.get("required") != nil {
			forms = append(forms, alternative)
		}
	}
	switch len(forms) {
	case 0:
		return o.contents(path, s)
	case 1:
		return o.contents(path, forms[0])
	}
	var parts []Parameter
	for i, form := range forms {
		parts = append(parts, Parameter{Type: fmt.Sprintf("form %d of %d", i+1, len(forms)), Parts: o.contents(path, form)})
	}
	return parts
}

// contents returns the properties and items of one form of a value.
func (o *outliner) contents(path string, s shape) []Parameter {
	structure := structureOf(s)
	for _, outer := range o.enclosing {
		if structure != nil && slices.Equal(outer.structure, structure) {
			return []Parameter{{Type: "the same parts as " + cmp.Or(outer.path, "the whole")}}
		}
	}
	if len(o.enclosing) == maxOutlineDepth {
		o.cutShort = true
		return nil
	}
	o.enclosing = append(o.enclosing, enclosingValue{path, structure})
	defer func() { o.enclosing = o.enclosing[:len(o.enclosing)-1] }()

	var parts []Parameter
	add := func(partPath string, part shape, required bool) {
		if o.count >= maxOutlineParameters || !o.spend(1+len(partPath)/64) {
			o.cutShort = true
			return
		}
		p := o.parameter(partPath, part)
		p.Required = required
		parts = append(parts, p)
	}
	prefix := path
	if path != "" {
		prefix += "."
	}
	required := s.required()
	for _, name := range s.names() {
		add(prefix+name, o.member(s, name), required[name])
	}
	for _, schema := range structure {
		patterns := schema.get("patternProperties")
		for _, pattern := range patterns.keys() {
			add(prefix+"/"+pattern+"/", o.merge(nil, patterns.get(pattern)), false)
		}
		others := schema.get("additionalProperties")
		if len(others.keys()) > 0 {
			add(prefix+"*", o.merge(nil, others), false)
		}
		leading, rest := itemSchemas(schema)
		for i, item := range leading {
			add(fmt.Sprintf("%s[%d]", path, i), o.merge(nil, item), false)
		}
		if len(rest.keys()) > 0 {
			add(path+"[]", o.merge(nil, rest), false)
		}
	}
	return parts
}
