package search

import (
	"context"
	"errors"
	"math/bits"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"mcpg/session/analysis/timeline"
	"mcpg/target/log/recording"
)

// Match is a step that has some of the question's words.
type Match struct {
	Step int    `json:"step"`
	Tool string `json:"tool"`
	// In is the part of the step that Snippet comes from, and Words are those in it that matched.
	In      string   `json:"in"`
	Snippet string   `json:"snippet"`
	Words   []string `json:"words"`

	terms int // how many of the question's the step has
}

// Matches reads a recording for the steps with the most of the question's terms, as far as it can be read.
func (q Question) Matches(ctx context.Context, log *recording.Log) []Match {
	const most = 3
	const longestSearch = 500 * time.Millisecond // for better matches, once there is one
	best := []Match{}
	start := time.Now()
	enough := errors.New("enough")
	_, _ = timeline.Walk(ctx, log, timeline.Options{}, func(step *timeline.Step) error {
		match := matchOf(step, q)
		repeats := func(m Match) bool {
			return m.Tool == match.Tool && m.Snippet == match.Snippet && m.terms >= match.terms
		}
		if match.terms > 0 && !slices.ContainsFunc(best, repeats) {
			best = append(best, match)
			slices.SortStableFunc(best, func(a, b Match) int { return b.terms - a.terms })
			best = best[:min(len(best), most)]
		}
		if len(best) == most && best[most-1].terms == len(q.Terms) || len(best) > 0 && time.Since(start) > longestSearch {
			return enough
		}
		return nil
	})
	return best
}

func (s termSet) size() int { return bits.OnesCount64(uint64(s)) }

// matchOf takes its snippet from the step's text that has the most of the terms.
// Among equals, a payload comes before the tool's name, and prose before JSON.
func matchOf(step *timeline.Step, asked Question) Match {
	var all, best termSet
	var bestText string
	match := Match{Step: step.Step, Words: []string{}}
	eachText(step, func(text, place string) {
		var found termSet
		for w := range wordsOf(text) {
			found |= asked.setOf(w)
		}
		all |= found
		found = asked.answered(found)
		if found == 0 || !asked.mayQuote(text) {
			return
		}
		readsBetter := place != "keys" && (match.In == "tool" || found.size() == best.size() && isJSON(bestText) && !isJSON(text))
		if found.size() > best.size() || readsBetter {
			best = found
			bestText = text
			match.In = place
		}
	})
	if best == 0 {
		return match
	}
	match.terms = asked.answered(all).size()
	match.Tool = strings.Clone(step.Tool)
	bestText = oneLine(bestText)
	match.Snippet = snippet(bestText, asked.placeIn(bestText))
	for w := range wordsOf(match.Snippet) {
		spelt := match.Snippet[w.start:w.end]
		if asked.setOf(w)&best != 0 && !slices.Contains(match.Words, spelt) {
			match.Words = append(match.Words, spelt)
		}
	}
	return match
}

func isJSON(text string) bool { return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") }

// placeIn returns where a text has one of the question's Exacts, or else where it first completes one of its phrases.
func (q Question) placeIn(text string) int {
	for _, exact := range q.Exacts {
		at := strings.Index(strings.ToLower(text), string(exact))
		if at >= 0 {
			return min(at, len(text)-1) // a letter's two cases can differ in length
		}
	}
	var found termSet
	for w := range wordsOf(text) {
		found |= q.setOf(w)
		if q.answered(found) != 0 {
			return w.start
		}
	}
	return 0
}

// snippet returns the text around a place, where it can from the start of a word.
func snippet(text string, at int) string {
	const before, after = 40, 160
	start, end := max(at-before, 0), min(at+after, len(text))
	gap := strings.IndexAny(text[start:at], " ,")
	if start > 0 && gap >= 0 {
		start += gap + 1
	}
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	cut := strings.TrimSpace(text[start:end])
	if start > 0 {
		cut = "…" + cut
	}
	if end < len(text) {
		cut += "…"
	}
	return strings.Clone(cut)
}
