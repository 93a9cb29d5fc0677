// Package filter is the one filter language of every face. Terms are ANDed, a
// leading - negates one, * globs in a value, a,b is either value, and other words search the text.
package filter

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"mcpg/target/base/glob"
	"mcpg/target/log/calls"
)

// Field is what a term of the form FIELD:VALUE looks at.
type Field string

// The fields.
const (
	Tool     Field = "tool"
	Method   Field = "method"
	Outcome  Field = "outcome"
	Decision Field = "decision"
	Dir      Field = "dir"
	ID       Field = "id"
	Slower   Field = "slower"
	Agent    Field = "agent"
	Server   Field = "server"
	Run      Field = "run"
	Owner    Field = "owner"
	Verdict  Field = "verdict"
	Since    Field = "since"
	Until    Field = "until"
)

// The fields that apply within one session, and across a library of them.
var (
	SessionFields = []Field{Tool, Method, Outcome, Decision, Dir, ID, Slower, Server, Run, Owner}
	LibraryFields = slices.Concat(SessionFields, []Field{Agent, Verdict, Since, Until})
)

// choices lists the values of the fields that have few, so that a slip is an
// error and not an empty result.
var choices = map[Field][]string{
	Outcome:  calls.OutcomeNames,
	Decision: {"allowed", "flagged", "blocked"},
	Dir:      {"sent", "received"},
	Verdict:  {"review", "watch", "stable"},
}

// Subject is a frame, step or session that a filter judges. Text is asked for
// last and only if needed, so it may be costly.
type Subject interface {
	// Values returns what the subject has for a field; a term matches if any does.
	Values(Field) []string
	Duration() time.Duration
	Time() time.Time
	Text() string
}

// Filter is a parsed query. The zero value matches everything.
type Filter struct {
	terms []Term
}

// Term is one condition of a filter.
type Term struct {
	Field   Field // empty for a text search
	Negated bool
	Text    string // in lower case
	// Patterns are the values of a field, in lower case. Any of them may match.
	Patterns []string
	Length   time.Duration
	Moment   time.Time
}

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
	if day, err := time.ParseInLocation(time.DateOnly, value, zone); err == nil {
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

func (t Term) globs(value string) bool {
	value = strings.ToLower(value)
	return slices.ContainsFunc(t.Patterns, func(pattern string) bool { return glob.Match(pattern, value) })
}

// Choices returns the values that a term matches, for a field that has few.
func (t Term) Choices() []string {
	return slices.DeleteFunc(slices.Clone(choices[t.Field]), func(choice string) bool { return !t.globs(choice) })
}

// Terms returns the conditions, for a caller that has a database apply them.
func (f Filter) Terms() []Term { return f.terms }

// Split returns the filter of the terms on a field, and that of the others.
func (f Filter) Split(field Field) (on, others Filter) {
	for _, t := range f.terms {
		if t.Field == field {
			on.terms = append(on.terms, t)
		} else {
			others.terms = append(others.terms, t)
		}
	}
	return on, others
}

// Empty reports whether the filter matches everything.
func (f Filter) Empty() bool { return len(f.terms) == 0 }

// Uses reports whether a term looks at a field. The empty Field is the text.
func (f Filter) Uses(field Field) bool {
	return slices.ContainsFunc(f.terms, func(t Term) bool { return t.Field == field })
}

// Words returns what the filter looks for in the text, in lower case.
func (f Filter) Words() (words []string) {
	for _, t := range f.terms {
		if t.Field == "" {
			words = append(words, t.Text)
		}
	}
	return words
}

// Match reports whether every term holds for a subject. Letter case is ignored.
func (f Filter) Match(subject Subject) bool {
	var text *string
	for _, t := range f.terms {
		var holds bool
		switch t.Field {
		case "":
			if text == nil {
				text = new(strings.ToLower(subject.Text()))
			}
			holds = glob.Match("*"+t.Text+"*", *text)
		case Slower:
			holds = subject.Duration() > t.Length
		case Since:
			holds = !subject.Time().Before(t.Moment)
		case Until:
			holds = subject.Time().Before(t.Moment)
		default:
			holds = slices.ContainsFunc(subject.Values(t.Field), t.globs)
		}
		if holds == t.Negated {
			return false
		}
	}
	return true
}
