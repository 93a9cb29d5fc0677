package library

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"mcpg/session/access"
	"mcpg/session/timeline"
	"mcpg/target/recording"
)

// Recollection is the answer to a question in plain words.
type Recollection struct {
	Prompt string `json:"prompt"`
	// TopSession is null if nothing matched.
	TopSession     *Ranked  `json:"topSession"`
	NextAction     string   `json:"nextAction"`
	RankedSessions []Ranked `json:"rankedSessions"`
	Total          int      `json:"total"`
}

// Ranked is a session with the steps that best match.
type Ranked struct {
	*Session
	Matches []Match `json:"matches"`
}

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

// DefaultRanked is how many sessions a recollection returns unless it is told.
const DefaultRanked = 10

// Recollect ranks the sessions that have any of a question's words, by BM25.
func (r Reader) Recollect(ctx context.Context, prompt string, query Query) (Recollection, error) {
	answer := Recollection{Prompt: prompt, NextAction: "No session has any of these words; try others", RankedSessions: []Ranked{}}
	if err := r.user.Need(access.Investigator); err != nil {
		return answer, err
	}
	if strings.TrimSpace(prompt) == "" {
		return answer, errors.New("the prompt is empty; give some words to look for")
	}
	terms := questionTerms(prompt)
	if err := r.library.Await(ctx); err != nil || terms == nil {
		return answer, err
	}
	scores, err := r.library.match(ctx, anyOf(terms))
	if err != nil {
		return answer, err
	}
	entries, err := r.sessions(ctx, query)
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return scores[e.file.row] == 0 })
	slices.SortStableFunc(entries, func(a, b *entry) int { return cmp.Compare(scores[a.file.row], scores[b.file.row]) })
	query.Limit = cmp.Or(query.Limit, DefaultRanked)
	answer.Total, answer.RankedSessions = len(entries), window(entries, query, func(e *entry) Ranked { return Ranked{rowOf(e), nil} })

	var readers sync.WaitGroup
	slots := make(chan struct{}, 8)
	for i := range answer.RankedSessions {
		slots <- struct{}{}
		readers.Go(func() {
			defer func() { <-slots }()
			answer.RankedSessions[i].Matches = r.library.matches(ctx, answer.RankedSessions[i].File, terms)
		})
	}
	if readers.Wait(); len(answer.RankedSessions) > 0 {
		top := &answer.RankedSessions[0]
		answer.TopSession, answer.NextAction = top, "Open the session of "+cmp.Or(top.Agent, top.File)
		if len(top.Matches) > 0 {
			answer.NextAction += fmt.Sprintf(" at step %d", top.Matches[0].Step)
		}
	}
	return answer, cmp.Or(err, ctx.Err())
}

// match asks the index, and rebuilds it if it turns out to be damaged.
func (l *Library) match(ctx context.Context, query string) (scores map[int64]float64, err error) {
	l.mu.Lock()
	current := l.index
	l.mu.Unlock()
	if scores, err = current.match(query); err == nil {
		return scores, nil
	}
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	seen := map[string]sighting{}
	if err := l.list("", seen); err != nil {
		return nil, err
	}
	err = l.withIndex(ctx, func() error {
		if err = l.catchUp(ctx, seen); err == nil {
			scores, err = l.index.match(query)
		}
		return err
	})
	return scores, err
}

// matches reads a recording for the steps with the most of the terms. A file
// that has just gone or changed has none.
func (l *Library) matches(ctx context.Context, name string, terms []string) []Match {
	const most, patience = 3, 500 * time.Millisecond
	best, start, enough := []Match{}, time.Now(), errors.New("enough")
	_ = l.withLog(ctx, name, func(log *recording.Log) error {
		_, err := timeline.Walk(ctx, log, timeline.Options{}, func(step *timeline.Step) error {
			if match := matchOf(step, terms); match.terms > 0 {
				best = append(best, match)
				slices.SortStableFunc(best, func(a, b Match) int { return b.terms - a.terms })
				best = best[:min(len(best), most)]
			}
			if len(best) == most && best[most-1].terms == len(terms) || len(best) > 0 && time.Since(start) > patience {
				return enough
			}
			return nil
		})
		return err
	})
	return best
}

// matchOf takes its snippet from the step's text that has the most of the terms, and from a payload before the tool's name.
func matchOf(step *timeline.Step, terms []string) Match {
	termOf := func(w word) int {
		return slices.IndexFunc(terms, func(term string) bool { return term == string(w.term) })
	}
	match, all, most, bestText, at := Match{Step: step.Step}, uint64(0), 0, "", 0
	for text, place := range textsOf(step) {
		found, first := uint64(0), 0
		for w := range wordsOf(text) {
			if term := termOf(w); term >= 0 {
				if found == 0 {
					first = w.start
				}
				found |= 1 << term
			}
		}
		all |= found
		if n := bits.OnesCount64(found); n > most || n > 0 && match.In == "tool" && place != "keys" {
			most, bestText, at, match.In = n, text, first, place
		}
	}
	if match.terms = bits.OnesCount64(all); match.terms == 0 {
		return match
	}
	match.Tool, match.Snippet = strings.Clone(step.Tool), snippet(bestText, at)
	for w := range wordsOf(match.Snippet) {
		if spelt := match.Snippet[w.start:w.end]; termOf(w) >= 0 && !slices.Contains(match.Words, spelt) {
			match.Words = append(match.Words, spelt)
		}
	}
	return match
}

// snippet returns the text around a place, on one line.
func snippet(text string, at int) string {
	const before, after = 60, 140
	start, end := max(at-before, 0), min(at+after, len(text))
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	cut := strings.Join(strings.Fields(text[start:end]), " ")
	if start > 0 {
		cut = "…" + cut
	}
	if end < len(text) {
		cut += "…"
	}
	return strings.Clone(cut)
}
