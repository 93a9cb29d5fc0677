package schema

import (
	"slices"
	"strings"

	"mcpg/target/wire"
)

// Signature sums up a tool's parameters on one line, the required ones first:
//
//	message: string, count?: integer = 3, tags?: number[], mode?: "a"|"b"
//
// Names are the server's own text, and may hold control characters.
func Signature(inputSchema wire.JSON) string {
	d := newDocument(inputSchema)
	var signatures []string
	for _, s := range d.alternatives(d.rootShape()) {
		signatures = append(signatures, d.parameters(s))
	}
	signatures = distinct(signatures)
	if len(signatures) == 1 {
		return signatures[0]
	}
	for i, signature := range signatures {
		signatures[i] = "(" + signature + ")"
	}
	return abbreviate(signatures, 3, " | ")
}

func (d *document) parameters(s shape) string {
	var first, last []string
	required := s.required()
	for _, name := range s.names() {
		if !d.spend(1) {
			break
		}
		member := d.member(s, name)
		text := abbreviate(d.typeTexts(d.alternatives(member), 0), maxSignatureWords, "|")
		fallback := member.value("default")
		if fallback != "" {
			text += " = " + shortJSON(fallback)
		}
		if required[name] {
			first = append(first, name+": "+text)
		} else {
			last = append(last, name+"?: "+text)
		}
	}
	return strings.Join(slices.Concat(first, last), ", ")
}

// maxSignatureWords is how many of a union's types, or an object's keys, are shown.
const maxSignatureWords = 4

func (d *document) typeTexts(shapes []shape, depth int) []string {
	var texts []string
	for _, s := range shapes {
		types := s.types()
		values := s.values()
		switch {
		case !d.spend(1+len(values)) || types == typeAny:
			return []string{"any"}
		case types == 0:
			texts = append(texts, "never")
		case values != nil:
			for _, value := range values {
				texts = append(texts, shortJSON(value.raw))
			}
		default:
			for _, single := range types.each() {
				texts = append(texts, d.typeText(s, single, depth))
			}
		}
	}
	return distinct(texts)
}

func (d *document) typeText(s shape, single typeSet, depth int) string {
	switch {
	case single == typeArray && depth < 2:
		items := d.typeTexts(d.alternatives(d.item(s)), depth+1)
		if len(items) == 1 {
			return items[0] + "[]"
		}
		return "(" + abbreviate(items, maxSignatureWords, "|") + ")[]"
	case single == typeObject && len(s.get("properties").keys()) > 0:
		names := s.names()
		d.spend(len(names))
		return "{" + abbreviate(names, maxSignatureWords, ", ") + "}"
	}
	name, _ := single.name()
	return name
}

// abbreviate joins at most limit words, and marks that there were more.
func abbreviate(words []string, limit int, separator string) string {
	if len(words) > limit {
		return strings.Join(words[:limit], separator) + separator + "…"
	}
	return strings.Join(words, separator)
}

func shorten(text string) string {
	const maxRunes = 40
	count := 0
	for at := range text {
		count++
		if count > maxRunes {
			return text[:at] + "…"
		}
	}
	return text
}

func shortJSON(value wire.JSON) string { return shorten(string(value.Compact())) }
