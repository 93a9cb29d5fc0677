package library

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/access"
	"mcpg/session/review/search"
	"mcpg/session/review/store"
)

// Recollection is the answer to a question in plain words.
type Recollection struct {
	Prompt string `json:"prompt"`
	// TopSession is null if nothing matched.
	TopSession     *Ranked  `json:"topSession"`
	NextAction     string   `json:"nextAction"`
	RankedSessions []Ranked `json:"rankedSessions"`
	Total          int      `json:"total"`
	// Partial says that more sessions have the words than were ranked, so that Total is the least that there are.
	Partial bool `json:"partial,omitempty"`
}

// Ranked is a session with the steps that best match.
type Ranked struct {
	*Session
	Matches []Match `json:"matches"`
}

// DefaultRanked is how many sessions a recollection returns unless it is told.
const DefaultRanked = 10

// Recollect ranks the sessions that have any of a question's words, by BM25. They must also have all that it has in quotes.
func (r Reader) Recollect(ctx context.Context, prompt string, query Query) (Recollection, error) {
	answer := Recollection{Prompt: prompt, NextAction: "No session has any of these words; try others", RankedSessions: []Ranked{}}
	if err := r.user.Need(access.Investigator); err != nil {
		return answer, err
	}
	if strings.TrimSpace(prompt) == "" {
		return answer, errors.New("the prompt is empty; give some words to look for")
	}
	asked := search.NewQuestion(prompt)
	var quoted []filter.Term
	for _, text := range asked.Exacts {
		quoted = append(quoted, filter.Term{Text: string(text), Quoted: true})
		answer.NextAction = "No session has exactly what is in quotes; try without them"
	}
	selection, err := r.selection(ctx, query, quoted...)
	if err != nil || asked.Terms == nil {
		return answer, err
	}
	query.Limit = cmp.Or(query.Limit, DefaultRanked)
	ranking, err := r.store.Rank(ctx, selection, asked, query.page())
	if err == nil {
		err = r.noteSeen(ctx, Searched, ranking.Entries...)
	}
	if err != nil {
		return answer, err
	}
	answer.Total = ranking.Total
	answer.Partial = ranking.Partial
	answer.RankedSessions = r.withMatches(ctx, ranking.Entries, asked)
	if len(answer.RankedSessions) > 0 {
		top := &answer.RankedSessions[0]
		answer.TopSession = top
		answer.NextAction = "Open the session of " + cmp.Or(top.Agent, top.File)
		if len(top.Matches) > 0 {
			answer.NextAction += fmt.Sprintf(" at step %d", top.Matches[0].Step)
		}
	}
	return answer, ctx.Err()
}

// withMatches reads each session for its best steps. One that has just gone or changed has none.
func (r Reader) withMatches(ctx context.Context, entries []*store.Entry, asked search.Question) []Ranked {
	ranked := make([]Ranked, len(entries))
	var readers sync.WaitGroup
	slots := make(chan struct{}, 8)
	for i, e := range entries {
		ranked[i] = Ranked{rowOf(e), []Match{}}
		slots <- struct{}{}
		readers.Go(func() {
			defer func() { <-slots }()
			sessions, closeAll, err := store.OpenSessions(ctx, r.store, []*store.Entry{e}, r.library.redaction.OpenMasked)
			if err == nil {
				defer closeAll()
				ranked[i].Matches = asked.Matches(ctx, sessions[0].Log)
			}
		})
	}
	readers.Wait()
	return ranked
}
