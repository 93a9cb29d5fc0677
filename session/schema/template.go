package schema

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"mcpg/target/wire"
)

// TemplateSchema returns the variables of an RFC 6570 template as an object
// schema. They are strings, or arrays where exploded ({/path*}), and required
// unless the URI reads well without them ({?query}). An invalid template has
// none, and [ExpandTemplate] says why.
func TemplateSchema(uriTemplate string) wire.JSON {
	properties := wire.EmptyObject
	if _, err := uritemplate.New(uriTemplate); err != nil {
		return objectSchema(properties, nil)
	}
	var required []wire.JSON
	// The library gives the variables' names but not their operators.
	for _, rest := range strings.Split(uriTemplate, "{")[1:] {
		expression, _, _ := strings.Cut(rest, "}")
		optional := strings.IndexAny(expression, "#./;?&") == 0
		for variable := range strings.SplitSeq(strings.TrimLeft(expression, "+#./;?&"), ",") {
			variable, exploded := strings.CutSuffix(variable, "*")
			name, _, _ := strings.Cut(variable, ":")
			if properties.Get(name) != "" {
				continue
			}
			schema := stringSchema
			if exploded {
				schema = `{"type":"array","items":` + stringSchema + `}`
			}
			properties = properties.With(name, schema)
			if !optional {
				required = append(required, wire.Quote(name))
			}
		}
	}
	return objectSchema(properties, required)
}

// ExpandTemplate fills an RFC 6570 template from an object of arguments. An
// absent or null variable expands to nothing, as the RFC says.
func ExpandTemplate(uriTemplate string, arguments wire.JSON) (string, error) {
	template, err := uritemplate.New(prefixesInOctets(uriTemplate, arguments))
	if err != nil {
		return "", fmt.Errorf("invalid URI template %q: %w", uriTemplate, err)
	}
	values := uritemplate.Values{}
	for name, value := range arguments.Members() {
		var texts []string
		switch {
		case value.IsArray():
			for item := range value.Elements() {
				texts = append(texts, octets(item.Text()))
			}
			values.Set(name, uritemplate.List(texts...))
		case value.IsObject():
			for key, member := range value.Members() {
				texts = append(texts, octets(key), octets(member.Text()))
			}
			values.Set(name, uritemplate.KV(texts...))
		case value.Present():
			values.Set(name, uritemplate.String(octets(value.Text())))
		}
	}
	return template.Expand(values)
}

// MatchTemplate is the inverse of [ExpandTemplate]. It is false unless the arguments give the very same URI.
func MatchTemplate(uriTemplate, uri string) (wire.JSON, bool) {
	template, err := uritemplate.New(uriTemplate)
	if err != nil {
		return "", false
	}
	values := template.Match(uri)
	var arguments wire.Object
	for name, variable := range TemplateSchema(uriTemplate).Get("properties").Members() {
		var items []wire.JSON
		for _, text := range values.Get(name).V {
			items = append(items, wire.Quote(text))
		}
		switch {
		case len(items) == 0:
		case variable.Get("items").Present():
			arguments.Add(name, wire.Array(items))
		default:
			arguments.Add(name, items[0])
		}
	}
	expanded, err := ExpandTemplate(uriTemplate, arguments.JSON())
	return arguments.JSON(), err == nil && expanded == uri
}

// octets spells each byte of text as a character of its own. The library
// percent-encodes code points, where the RFC asks for UTF-8 bytes.
func octets(text string) string {
	characters := make([]rune, len(text))
	for i := range len(text) {
		characters[i] = rune(text[i])
	}
	return string(characters)
}

// prefixesInOctets restates each {name:3}: the RFC counts characters, and the library the bytes that [octets] gives it.
func prefixesInOctets(uriTemplate string, arguments wire.JSON) string {
	prefix := regexp.MustCompile(`[\w.%]+:[1-9]\d{0,3}\b`)
	return regexp.MustCompile(`\{[^{}]*\}`).ReplaceAllStringFunc(uriTemplate, func(expression string) string {
		return prefix.ReplaceAllStringFunc(expression, func(variable string) string {
			name, length, _ := strings.Cut(variable, ":")
			characters := []rune(arguments.Get(strings.TrimPrefix(name, ".")).Text())
			most := int(wire.JSON(length).Int())
			return fmt.Sprintf("%s:%d", name, max(1, len(octets(string(characters[:min(most, len(characters))])))))
		})
	})
}
