package filter

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"mcpg/session/schema"
	"mcpg/target/base/glob"
)

// Parse reads a query that may use the given fields. Double quotes keep spaces
// in a value, and make a word plain text.
func Parse(query string, fields []Field) (Filter, error) { return ParseIn(query, fields, time.Local) }

// ParseIn is Parse for someone whose dates and times of day are those of a zone.
func ParseIn(query string, fields []Field, zone *time.Location) (Filter, error) {
	words, err := split(query)
	if err != nil {
		return Filter{}, err
	}
	var f Filter
	for _, word := range words {
		t, err := parseTerm(word, fields, zone)
		if err != nil {
			return Filter{}, fmt.Errorf("in the filter, %s: %w", word, err)
		}
		f.terms = append(f.terms, t)
	}
	// Text terms, whose field is empty, go last: they cost the most.
	slices.SortStableFunc(f.terms, func(a, b Term) int { return strings.Compare(string(b.Field), string(a.Field)) })
	return f, nil
}

// split cuts a query at the spaces that are outside double quotes.
func split(query string) (words []string, err error) {
	quoted := false
	var word strings.Builder
	for _, r := range query + " " {
		if r == '"' {
			quoted = !quoted
		}
		if quoted || !unicode.IsSpace(r) {
			word.WriteRune(r)
		} else if word.Len() > 0 {
			words = append(words, word.String())
			word.Reset()
		}
	}
	if quoted {
		return nil, errors.New("the filter has a quote that is never closed")
	}
	return words, nil
}

func unquote(text string) string {
	if len(text) >= 2 && strings.Count(text, `"`) == 2 && text[0] == '"' && text[len(text)-1] == '"' {
		return text[1 : len(text)-1]
	}
	return text
}

func parseTerm(word string, fields []Field, zone *time.Location) (t Term, err error) {
	if len(word) > 1 {
		word, t.Negated = strings.CutPrefix(word, "-")
	}
	name, value, found := strings.Cut(word, ":")
	field := Field(strings.ToLower(name))
	if !found || !slices.Contains(LibraryFields, field) {
		t.Text = strings.ToLower(unquote(word))
		t.Quoted = unquote(word) != word
		if found && looksLikeField(string(field), value) {
			return t, unknownField(name, value, fields)
		}
		return t, nil
	}
	t.Field = field
	t.Patterns = patternsOf(strings.ToLower(value))
	value = unquote(value)
	switch {
	case !slices.Contains(fields, field):
		err = errors.New("that applies only to a library of recordings")
	case value == "":
		err = errors.New("a value must follow the colon")
	case field == Slower:
		t.Length, err = time.ParseDuration(value)
		if err != nil {
			err = errors.New("write a duration, such as 200ms or 2s")
		}
	case field == Since, field == Until:
		t.Moment, err = parseMoment(value, field == Until, zone)
	case choices[field] != nil && !namesChoices(strings.ToLower(value), choices[field]):
		err = errors.New("choose from " + strings.Join(choices[field], ", "))
	}
	return t, err
}

// looksLikeField reports whether NAME:VALUE was meant as a term on a field: its value is one that a field takes,
// or its name is a slip for a field's. As text it would match nothing, and so seem to say that nothing happened.
// Anything else, such as user:ana or a URL, is text.
func looksLikeField(name, value string) bool {
	isName := len(name) > 1 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") == ""
	if !isName || value == "" || value[0] == '/' {
		return false
	}
	var names []string
	for _, field := range LibraryFields {
		if slices.Contains(choices[field], strings.ToLower(value)) {
			return true
		}
		names = append(names, string(field))
	}
	// Closest also takes a name that only contains a field's, such as runtime.
	closest := schema.Closest(name, names)
	return closest != "" && len(name) <= len(closest)+1
}

func unknownField(name, value string, fields []Field) error {
	var names, meant []string
	for _, field := range fields {
		names = append(names, string(field))
		if slices.Contains(choices[field], strings.ToLower(value)) {
			meant = append(meant, string(field)+":"+value)
		}
	}
	advice := "choose from " + strings.Join(names, ", ")
	if meant != nil {
		advice = "write " + strings.Join(meant, " or ")
	}
	return fmt.Errorf("there is no field %s; %s. To look for that text, put it in double quotes", name, advice)
}

// parseMoment reads an age, a date or a timestamp. As an upper
// bound, a date means that day's end.
func parseMoment(value string, upper bool, zone *time.Location) (time.Time, error) {
	for suffix, days := range map[string]int{"d": 1, "w": 7} {
		if count, ok := strings.CutSuffix(value, suffix); ok {
			n, err := strconv.Atoi(count)
			if err == nil {
				return time.Now().AddDate(0, 0, -n*days), nil
			}
		}
	}
	age, err := time.ParseDuration(value)
	if err == nil {
		return time.Now().Add(-age), nil
	}
	day, err := time.ParseInLocation(time.DateOnly, value, zone)
	if err == nil {
		if upper {
			day = day.AddDate(0, 0, 1)
		}
		return day, nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		moment, err := time.ParseInLocation(layout, value, zone)
		if err == nil {
			return moment, nil
		}
	}
	return time.Time{}, errors.New("write a date such as 2026-03-01, or an age such as 7d or 90m")
}

// patternsOf cuts a value at the commas that are outside double quotes. The value as a whole
// counts too, as a name may have a comma in it.
func patternsOf(value string) []string {
	patterns := []string{unquote(value)}
	quoted := false
	endsPattern := func(r rune) bool {
		if r == '"' {
			quoted = !quoted
		}
		return r == ',' && !quoted
	}
	start := 0
	for i, r := range value + "," {
		if endsPattern(r) {
			if start < i && i-start < len(value) {
				patterns = append(patterns, unquote(value[start:i]))
			}
			start = i + 1
		}
	}
	return patterns
}

// namesChoices reports whether each of the values a,b matches some choice.
func namesChoices(values string, choices []string) bool {
	for pattern := range strings.SplitSeq(values, ",") {
		if !slices.ContainsFunc(choices, func(choice string) bool { return glob.Match(pattern, choice) }) {
			return false
		}
	}
	return true
}
