package library

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// question is what to look for. Any of its phrases may match. A phrase is one word,
// or the parts of a name such as ord_7f3a91c2, of which "ord" alone would find every order.
type question struct {
	terms   []string
	phrases []termSet
}

// termSet has a bit for each of a question's terms.
type termSet uint64

const mostTerms = 64

// newQuestion leaves out words such as "the", unless there are no others.
func newQuestion(text string) question {
	q := parseQuestion(text, isFiller)
	if q.terms != nil {
		return q
	}
	return parseQuestion(text, keepAll)
}

func parseQuestion(text string, skip func(word string) bool) (q question) {
	end := -1 // of the last word kept
	for w := range wordsOf(text) {
		if skip(text[w.start:w.end]) {
			continue
		}
		if q.setOf(w) == 0 && len(q.terms) < mostTerms {
			q.terms = append(q.terms, string(w.term))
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
func (q question) setOf(w word) termSet {
	at := slices.IndexFunc(q.terms, func(term string) bool { return term == string(w.term) })
	if at >= 0 {
		return 1 << at
	}
	return 0
}

// answered keeps those of some terms that make up whole phrases.
func (q question) answered(found termSet) (kept termSet) {
	for _, phrase := range q.phrases {
		if found&phrase == phrase {
			kept |= phrase
		}
	}
	return kept
}

// rank returns the sessions that have any of the phrases, by BM25, the best first. The
// statistics are of the given sessions alone, so those that a user may not see change nothing.
func (q question) rank(entries []*entry, found []postings) []*entry {
	const saturation, lengthWeight = 1.2, 0.75
	var words float64
	rarity := make([]float64, len(found))
	for i, rows := range found {
		var holders float64
		for _, e := range entries {
			holders += float64(min(rows[e.file.row], 1))
		}
		rarity[i] = math.Log(1 + (float64(len(entries))-holders+0.5)/(holders+0.5))
	}
	for _, e := range entries {
		words += float64(e.file.Words)
	}
	type scored struct {
		*entry
		score float64
	}
	var ranked []scored
	for _, e := range entries {
		var has termSet
		for i, rows := range found {
			has |= termSet(min(rows[e.file.row], 1)) << i
		}
		var score float64
		length := float64(e.file.Words*len(entries)) / max(words, 1)
		for has = q.answered(has); has != 0; has &= has - 1 {
			i := bits.TrailingZeros64(uint64(has))
			times := float64(found[i][e.file.row])
			score += rarity[i] * times * (saturation + 1) / (times + saturation*(1-lengthWeight+lengthWeight*length))
		}
		if score > 0 {
			ranked = append(ranked, scored{e, score})
		}
	}
	slices.SortFunc(ranked, func(a, b scored) int {
		if a.score == b.score {
			return newestFirst(a.entry, b.entry)
		}
		return cmp.Compare(b.score, a.score)
	})
	return window(ranked, Query{}, func(s scored) *entry { return s.entry })
}

// filterTerms returns the terms of a filter's text, all of which a session must have.
func filterTerms(text string) []string {
	terms := parseQuestion(text, keepAll).terms
	if terms != nil && strings.HasSuffix(text, "*") {
		terms[len(terms)-1] += "*"
	}
	return terms
}
