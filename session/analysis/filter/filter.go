// Package filter is the one filter language of every face. Terms are ANDed, a
// leading - negates one, * globs in a value, a,b is either value, and other words search the text.
package filter

import (
	"slices"
	"strings"
	"time"

	"mcpg/target/base/glob"
	"mcpg/target/log/calls"
)

// Field is what a term of the form FIELD:VALUE looks at.
type Field string

// The fields.
const (
	Tool       Field = "tool"
	Method     Field = "method"
	Outcome    Field = "outcome"
	Decision   Field = "decision"
	Dir        Field = "dir"
	ID         Field = "id"
	Slower     Field = "slower"
	Agent      Field = "agent"
	Server     Field = "server"
	Run        Field = "run"
	Owner      Field = "owner"
	Verdict    Field = "verdict"
	Visibility Field = "visibility"
	Address    Field = "address"
	Since      Field = "since"
	Until      Field = "until"
)

// The fields that apply within one session, and across a library of them.
var (
	SessionFields = []Field{Tool, Method, Outcome, Decision, Dir, ID, Slower, Server, Run, Owner}
	LibraryFields = slices.Concat(SessionFields, []Field{Agent, Verdict, Visibility, Address, Since, Until})
)

// choices lists the values of the fields that have few, so that a slip is an
// error and not an empty result.
var choices = map[Field][]string{
	Outcome:    calls.OutcomeNames,
	Decision:   {"allowed", "flagged", "blocked"},
	Dir:        {"sent", "received"},
	Verdict:    {"review", "watch", "stable"},
	Visibility: {"private", "shared", "public"},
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
	// Quoted says that Text was written in quotes.
	Quoted bool
	// Patterns are the values of a field, in lower case. Any of them may match.
	Patterns []string
	Length   time.Duration
	Moment   time.Time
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

// Of returns the filter that some terms make.
func Of(terms ...Term) Filter { return Filter{terms} }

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
