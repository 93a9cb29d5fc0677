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

// judge says whether an item matches, and whether that may change, as it does
// while a call is unanswered.
type judge func(item int) (matches, unsettled bool, err error)

// lens remembers which items, numbered from 1, of a growing list match a filter.
type lens struct {
	key string

	mu        sync.Mutex
	scanned   int
	matches   []int32
	unsettled []int32
}

// lenses keeps the few most recently used.
type lenses struct {
	mu     sync.Mutex
	recent []*lens
}

func (ls *lenses) get(key string) *lens {
	const kept = 8
	ls.mu.Lock()
	defer ls.mu.Unlock()
	found := &lens{key: key}
	at := slices.IndexFunc(ls.recent, func(l *lens) bool { return l.key == key })
	if at >= 0 {
		found = ls.recent[at]
		ls.recent = slices.Delete(ls.recent, at, at+1)
	}
	ls.recent = append(ls.recent[max(0, len(ls.recent)-kept+1):], found)
	return found
}

// refresh judges again what was unsettled, and scans on towards count. The caller holds l.mu.
func (l *lens) refresh(count int, judge judge) error {
	again := l.unsettled
	l.unsettled = nil
	visit := func(item int32) error {
		matches, unsettled, err := judge(int(item))
		if err != nil {
			return err
		}
		if unsettled {
			l.unsettled = append(l.unsettled, item)
		}
		at, listed := slices.BinarySearch(l.matches, item)
		if matches && !listed {
			l.matches = slices.Insert(l.matches, at, item)
		} else if listed && !matches {
			l.matches = slices.Delete(l.matches, at, at+1)
		}
		return nil
	}
	for i, item := range again {
		if err := visit(item); err != nil {
			l.unsettled = append(l.unsettled, again[i:]...) // for the next refresh
			return err
		}
	}
	deadline := time.Now().Add(scanBudget)
	for ; l.scanned < count && time.Now().Before(deadline); l.scanned++ {
		if err := visit(int32(l.scanned + 1)); err != nil {
			return err
		}
	}
	return nil
}

// window returns a page of the items that a lens lets through, or of all count items if it is nil.
func window[Row any](l *lens, count int, judge judge, query Query, row func(item int) (Row, error)) (Page[Row], error) {
	const mostRows = 1000
	page := Page[Row]{Total: count, Offset: query.Offset, Rows: []Row{}}
	itemAt := func(index int) int { return index + 1 }
	centre := query.Around - 1
	if l != nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		if err := l.refresh(count, judge); err != nil {
			return page, err
		}
		page.Total = len(l.matches)
		page.Scanning = l.scanned < count
		itemAt = func(index int) int { return int(l.matches[index]) }
		centre, _ = slices.BinarySearch(l.matches, int32(query.Around))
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
