package folder

import (
	"context"

	"mcpg/session/review/search"
	"mcpg/session/review/store"
)

// Rank implements store.Catalog.
func (s *Store) Rank(ctx context.Context, selection store.Selection, question search.Question, page store.Page) (store.Ranking, error) {
	entries, err := s.selected(ctx, selection, true)
	if err != nil {
		return store.Ranking{}, err
	}
	found, err := s.lookUp(ctx, question.Terms)
	if err != nil {
		return store.Ranking{}, err
	}
	snapshot := s.latest()
	document := search.Document{Times: make([]int, len(found))}
	documentOf := func(e *store.Entry) search.Document {
		document.Words = e.Words
		clear(document.Times)
		if now, stillThere := snapshot.byID[e.SessionID]; stillThere {
			for i, rows := range found {
				document.Times[i] = rows[now.file.row]
			}
		}
		return document
	}
	all := search.Collection{Sessions: len(entries), Holders: make([]float64, len(found))}
	for _, e := range entries {
		all.Words += e.Words
		for i, times := range documentOf(e).Times {
			all.Holders[i] += float64(min(times, 1))
		}
	}
	ranked := search.Rank(question, all, entries, documentOf, store.NewestFirst)
	return store.Ranking{Entries: store.Window(ranked, page), Total: len(ranked)}, nil
}

// lookUp returns the postings of each term. One that ends in * is the start of any.
func (s *Store) lookUp(ctx context.Context, terms []string) ([]postings, error) {
	s.mu.Lock()
	current := s.index
	snapshot := s.snapshot
	s.mu.Unlock()
	found, err := current.lookUp(terms)
	if err != nil {
		return s.lookUpAfterRepair(ctx, terms)
	}
	snapshot.addLiveWords(terms, found)
	return found, nil
}

// lookUpAfterRepair rebuilds an index that has turned out to be damaged.
func (s *Store) lookUpAfterRepair(ctx context.Context, terms []string) (found []postings, err error) {
	s.refreshing.Lock()
	defer s.refreshing.Unlock()
	seen := map[string]listing{}
	if err := s.list("", seen); err != nil {
		return nil, err
	}
	err = s.withIndex(ctx, func() error {
		if err := s.catchUp(ctx, seen, true); err != nil {
			return err
		}
		found, err = s.index.lookUp(terms)
		return err
	})
	if err != nil {
		return nil, err
	}
	s.snapshot.addLiveWords(terms, found)
	return found, nil
}

// addLiveWords adds the postings of the sessions whose words are in memory, and not yet in the index.
func (s *snapshot) addLiveWords(terms []string, found []postings) {
	for _, e := range s.byID {
		if e.file.liveWords == nil {
			continue
		}
		for i, term := range terms {
			found[i][e.file.row] = e.file.liveWords.Times(term)
		}
	}
}
