package service

import (
	"slices"
	"sync"
	"time"
)

// scanBudget bounds how long one page request scans, so that a filter over a
// large log shows its first rows at once.
const scanBudget = 40 * time.Millisecond

// Query asks for a window onto a filtered list.
type Query struct {
	Filter string `json:"filter"`
	// Offset counts matching rows from 0. A negative one asks for the last Limit rows.
	Offset int `json:"offset"`
	Limit  int `json:"limit"`
	// Around, if not 0, centres the window on the row with this position or call id.
	Around int `json:"around"`
}

// Page is a window onto a filtered list.
type Page[Row any] struct {
	Total  int   `json:"total"` // rows that match so far
	Offset int   `json:"offset"`
	Rows   []Row `json:"rows"`
	// Scanning says that part of the log has not been looked at yet; ask again.
	Scanning bool `json:"scanning"`
}

// matcher says whether an item matches, and whether that may change, as it does
// while a call is unanswered.
type matcher func(item int) (matches, unsettled bool, err error)

// matchCache remembers which items, numbered from 1, of a growing list match a filter.
type matchCache struct {
	key string

	mu        sync.Mutex
	scanned   int
	matches   []int32
	unsettled []int32
}

// matchCaches keeps the caches of the few filters that were last used.
type matchCaches struct {
	mu     sync.Mutex
	recent []*matchCache
}

func (cs *matchCaches) get(key string) *matchCache {
	const kept = 8
	cs.mu.Lock()
	defer cs.mu.Unlock()
	found := &matchCache{key: key}
	at := slices.IndexFunc(cs.recent, func(c *matchCache) bool { return c.key == key })
	if at >= 0 {
		found = cs.recent[at]
		cs.recent = slices.Delete(cs.recent, at, at+1)
	}
	cs.recent = append(cs.recent[max(0, len(cs.recent)-kept+1):], found)
	return found
}

// forget drops what filters have matched, as the text that they searched has changed.
func (cs *matchCaches) forget() {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.recent = nil
}

// refresh tries again what was unsettled, and scans on towards count. The caller holds c.mu.
func (c *matchCache) refresh(count int, match matcher) error {
	again := c.unsettled
	c.unsettled = nil
	visit := func(item int32) error {
		matches, unsettled, err := match(int(item))
		if err != nil {
			return err
		}
		if unsettled {
			c.unsettled = append(c.unsettled, item)
		}
		at, listed := slices.BinarySearch(c.matches, item)
		if matches && !listed {
			c.matches = slices.Insert(c.matches, at, item)
		} else if listed && !matches {
			c.matches = slices.Delete(c.matches, at, at+1)
		}
		return nil
	}
	for i, item := range again {
		if err := visit(item); err != nil {
			c.unsettled = append(c.unsettled, again[i:]...) // for the next refresh
			return err
		}
	}
	deadline := time.Now().Add(scanBudget)
	for ; c.scanned < count && time.Now().Before(deadline); c.scanned++ {
		if err := visit(int32(c.scanned + 1)); err != nil {
			return err
		}
	}
	return nil
}

// window returns a page of the items that match a filter, or of all count items if its cache is nil.
func window[Row any](c *matchCache, count int, match matcher, query Query, row func(item int) (Row, error)) (Page[Row], error) {
	const mostRows = 1000
	page := Page[Row]{Total: count, Offset: query.Offset, Rows: []Row{}}
	itemAt := func(index int) int { return index + 1 }
	centre := query.Around - 1
	if c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if err := c.refresh(count, match); err != nil {
			return page, err
		}
		page.Total = len(c.matches)
		page.Scanning = c.scanned < count
		itemAt = func(index int) int { return int(c.matches[index]) }
		centre, _ = slices.BinarySearch(c.matches, int32(query.Around))
	}
	limit := min(max(query.Limit, 0), mostRows)
	if query.Around != 0 {
		page.Offset = max(0, min(centre-limit/2, page.Total-limit))
	} else if query.Offset < 0 {
		page.Offset = max(0, page.Total-limit)
	}
	for index := page.Offset; index < page.Total && len(page.Rows) < limit; index++ {
		next, err := row(itemAt(index))
		if err != nil {
			return page, err
		}
		page.Rows = append(page.Rows, next)
	}
	return page, nil
}
