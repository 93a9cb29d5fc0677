package search

import (
	"slices"
	"strings"
)

// Question is what to look for. Any of its phrases may match. A phrase is one word,
// or the parts of a name such as ord_7f3a91c2, of which "ord" alone would find every order.
type Question struct {
	Terms []string
	// Exacts are its parts in quotes. A session must have them all, which is for the caller to see to.
	Exacts  []Exact
	phrases []termSet
}

// termSet has a bit for each of a question's terms.
type termSet uint64

const mostTerms = 64

// NewQuestion leaves out words such as "the", unless there are no others.
func NewQuestion(text string) Question {
	quoted := Question{Exacts: exactsIn(text)}
	q := parseQuestion(text, func(word string) bool { return isFiller(word) && !quoted.isQuoted(word) })
	if q.Terms == nil {
		q = parseQuestion(text, keepAll)
	}
	q.Exacts = quoted.Exacts
	return q
}

func parseQuestion(text string, skip func(word string) bool) (q Question) {
	end := -1 // of the last word kept
	for w := range wordsOf(text) {
		if skip(text[w.start:w.end]) {
			continue
		}
		if q.setOf(w) == 0 && len(q.Terms) < mostTerms {
			q.Terms = append(q.Terms, string(w.term))
		}
		term := q.setOf(w)
		switch {
		case term == 0:
			return q
		case end >= 0 && w.start == end+1 && text[end] == '_':
			q.phrases[len(q.phrases)-1] |= term
		default:
			q.phrases = append(q.phrases, term)
			if len(q.phrases) > mostTerms {
				return q
			}
		}
		end = w.end
	}
	return q
}

func keepAll(string) bool { return false }

func isFiller(word string) bool {
	const fillers = " a about an and any are at be by did do does for from had has have how i in is it me my of on or s show that the their there this to was we were what when where which who why with "
	return strings.Contains(fillers, " "+strings.ToLower(word)+" ")
}

// setOf is empty for a word that is not asked for.
func (q Question) setOf(w word) termSet {
	at := slices.IndexFunc(q.Terms, func(term string) bool { return term == string(w.term) })
	if at >= 0 {
		return 1 << at
	}
	return 0
}

// answered keeps those of some terms that make up whole phrases.
func (q Question) answered(found termSet) (kept termSet) {
	for _, phrase := range q.phrases {
		if found&phrase == phrase {
			kept |= phrase
		}
	}
	return kept
}

// FilterTerms returns the terms of a filter's text, all of which a session must have.
func FilterTerms(text string) []string {
	terms := parseQuestion(text, keepAll).Terms
	if terms != nil && strings.HasSuffix(text, "*") {
		terms[len(terms)-1] += "*"
	}
	return terms
}

// TermRange returns the first and last terms that one of FilterTerms stands for. One that ends in * is the start of any.
func TermRange(term string) (first, last string) {
	start, isStart := strings.CutSuffix(term, "*")
	if isStart {
		return start, start + "\xff" // which no term has, as terms are UTF-8
	}
	return term, term
}

// IsAnsweredBy reports whether some terms, given by their places in Terms, make up one of the phrases.
func (q Question) IsAnsweredBy(terms []int) bool {
	var set termSet
	for _, term := range terms {
		set |= 1 << term
	}
	return q.answered(set) != 0
}
