package search

import (
	"context"
	"errors"
	"slices"
	"strings"

	"mcpg/session/analysis/timeline"
	"mcpg/target/base/glob"
	"mcpg/target/log/links"
	"mcpg/target/log/recording"
)

// Exact is text that was written in quotes. The index has words without their order, so it is looked for in the
// recordings. Letter case and the kind of white space are ignored, and * stands for anything.
type Exact string

// NewExact takes the text without its quotes.
func NewExact(text string) Exact { return Exact(strings.ToLower(oneLine(text))) }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// exactsIn returns the parts of a question that are in double quotes, and are more than one plain word.
func exactsIn(question string) (exacts []Exact) {
	parts := strings.Split(strings.NewReplacer("“", `"`, "”", `"`).Replace(question), `"`)
	for i := 1; i < len(parts)-1; i += 2 {
		quoted := strings.TrimSpace(parts[i])
		if strings.ContainsFunc(quoted, inWord) && strings.TrimFunc(quoted, inWord) != "" {
			exacts = append(exacts, NewExact(quoted))
		}
	}
	return exacts
}

// IsIn reports whether a text has it.
func (e Exact) IsIn(text string) bool {
	return glob.Match("*"+string(e)+"*", strings.ToLower(oneLine(text)))
}

// isInPayload is IsIn for a text that may be JSON, with escapes.
func (e Exact) isInPayload(text string) bool {
	found := e.IsIn(text)
	if !found && isJSON(text) {
		links.PlainTexts(text, func(plain string) { found = found || e.IsIn(plain) })
	}
	return found
}

// IsInLog reports whether any step of a recording has it.
func (e Exact) IsInLog(ctx context.Context, log *recording.Log) (found bool, err error) {
	enough := errors.New("enough")
	_, err = timeline.Walk(ctx, log, timeline.Options{}, func(step *timeline.Step) error {
		eachText(step, func(text, _ string) { found = found || e.isInPayload(text) })
		if found {
			return enough
		}
		return nil
	})
	if found {
		return true, nil
	}
	return false, err
}

// isQuoted reports whether a word of the question is in one of its Exacts.
func (q Question) isQuoted(word string) bool {
	return slices.ContainsFunc(q.Exacts, func(e Exact) bool {
		return slices.Contains(strings.FieldsFunc(string(e), func(r rune) bool { return !inWord(r) }), strings.ToLower(word))
	})
}

// mayQuote reports whether a text can be a snippet: with Exacts, it must have one.
func (q Question) mayQuote(text string) bool {
	return q.Exacts == nil || slices.ContainsFunc(q.Exacts, func(e Exact) bool { return e.isInPayload(text) })
}
