package library

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"mcpg/session/review/access"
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
	asked := newQuestion(prompt)
	if err := r.await(ctx); err != nil || asked.terms == nil {
		return answer, err
	}
	found, err := r.library.lookUp(ctx, asked.terms)
	if err != nil {
		return answer, err
	}
	entries, err := r.sessions(ctx, query)
	entries = asked.rank(entries, found)
	query.Limit = cmp.Or(query.Limit, DefaultRanked)
	best := window(entries, query, func(e *entry) *entry { return e })
	answer.Total = len(entries)
	answer.RankedSessions = make([]Ranked, len(best))

	var readers sync.WaitGroup
	slots := make(chan struct{}, 8)
	for i, e := range best {
		slots <- struct{}{}
		readers.Go(func() {
			defer func() { <-slots }()
			answer.RankedSessions[i] = Ranked{rowOf(e), r.library.matches(ctx, e, asked)}
		})
	}
	readers.Wait()
	if len(answer.RankedSessions) > 0 {
		top := &answer.RankedSessions[0]
		answer.TopSession = top
		answer.NextAction = "Open the session of " + cmp.Or(top.Agent, top.File)
		if len(top.Matches) > 0 {
			answer.NextAction += fmt.Sprintf(" at step %d", top.Matches[0].Step)
		}
	}
	return answer, cmp.Or(err, ctx.Err())
}

// lookUp returns the postings of each term. One that ends in * is the start of any.
func (l *Library) lookUp(ctx context.Context, terms []string) ([]postings, error) {
	l.mu.Lock()
	current := l.index
	snapshot := l.snapshot
	l.mu.Unlock()
	found, err := current.lookUp(terms)
	if err != nil {
		return l.lookUpAfterRepair(ctx, terms)
	}
	snapshot.addLiveWords(terms, found)
	return found, nil
}

// lookUpAfterRepair rebuilds an index that has turned out to be damaged.
func (l *Library) lookUpAfterRepair(ctx context.Context, terms []string) (found []postings, err error) {
	l.refreshing.Lock()
	defer l.refreshing.Unlock()
	seen := map[string]listing{}
	if err := l.list("", seen); err != nil {
		return nil, err
	}
	err = l.withIndex(ctx, func() error {
		if err := l.catchUp(ctx, seen, true); err != nil {
			return err
		}
		found, err = l.index.lookUp(terms)
		return err
	})
	if err != nil {
		return nil, err
	}
	l.snapshot.addLiveWords(terms, found)
	return found, nil
}

// addLiveWords adds the postings of the sessions whose words are in memory, and not yet in the index.
func (s *snapshot) addLiveWords(terms []string, found []postings) {
	for _, e := range s.sessions {
		if e.file.liveWords == nil {
			continue
		}
		for i, term := range terms {
			found[i][e.file.row] = e.file.liveWords.times(term)
		}
	}
}
