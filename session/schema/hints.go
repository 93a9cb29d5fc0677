package schema

import (
	"slices"
	"strings"
)

// annotate gives a field the words that are shown around its control.
func (d *document) annotate(field *Field, s shape) {
	// A long text that many fields refer to would multiply the size of the form.
	for _, keyword := range [...]string{"title", "description", "default", "format", "pattern"} {
		if !d.spend(len(s.value(keyword)) / 16) {
			return
		}
	}
	field.Title = s.value("title").Str()
	field.Description = s.value("description").Str()
	field.Default = string(s.value("default").Compact())
	field.Format = s.value("format").Str()
	field.Hints = hints(s)
}

func hints(s shape) []string {
	var hints []string
	for _, rule := range numberRules {
		limit := s.value(rule.keyword)
		if limit.IsNumber() {
			hints = append(hints, rule.words+" "+shortJSON(limit))
		}
	}
	for _, count := range [...]struct{ keyword, words, unit string }{
		{"minLength", "at least ", "character"},
		{"maxLength", "at most ", "character"},
		{"minItems", "at least ", "item"},
		{"maxItems", "at most ", "item"},
	} {
		limit := s.value(count.keyword)
		if limit.IsNumber() {
			hints = append(hints, count.words+quantity(limit, count.unit))
		}
	}
	pattern := s.value("pattern").Str()
	if pattern != "" {
		hints = append(hints, "matches "+pattern)
	}
	if s.value("uniqueItems").Bool() {
		hints = append(hints, "no repeats")
	}
	if s.value("deprecated").Bool() {
		hints = append(hints, "deprecated")
	}
	return hints
}

// textField picks a string's control. Schemas rarely say that a text is long
// or secret, so its name counts as evidence too.
func textField(name string, s shape) Field {
	folded, format := fold(name), s.value("format").Str()
	named := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(folded, ending) })
	}
	switch {
	case format == "password", s.value("writeOnly").Bool(), folded == "token",
		named("password", "passphrase", "secret", "apikey", "apitoken", "accesstoken", "authtoken", "refreshtoken"):
		return Field{Control: ControlText, Secret: true}
	case format == "textarea", s.get("contentMediaType") != nil, folded == "code", folded == "text", folded == "script",
		strings.Contains(s.value("default").Str(), "\n"), named("body", "content", "markdown", "sql"):
		return Field{Control: ControlMultiline}
	}
	return Field{Control: ControlText}
}
