package library

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"mcpg/session/analysis/filter"
	"mcpg/session/review/search"
	"mcpg/session/review/store"
)

// A store finds the sessions that have the words of a quoted text. Those are then read, to see which have the text itself.

// The most that is read for one quoted text.
const (
	mostQuotedSessions = 1000
	mostQuotedBytes    = 1 << 30
)

// narrowingFields say the same of a session as of its run, so their terms can spare some reading in every view.
var narrowingFields = []filter.Field{filter.Agent, filter.Run, filter.Owner, filter.Since, filter.Until}

// resolveQuoted replaces each term in quotes by one on the ids of the sessions that have its text.
func (r Reader) resolveQuoted(ctx context.Context, terms []filter.Term) (filter.Filter, error) {
	narrowing := slices.DeleteFunc(slices.Clone(terms), func(term filter.Term) bool { return !slices.Contains(narrowingFields, term.Field) })
	resolved := slices.Clone(terms)
	for i, term := range terms {
		// A viewer's filter looks only at names, which a store matches exactly.
		if !term.Quoted || term.Text == "" || !r.seesPayloads() {
			continue
		}
		ids, err := r.sessionsWith(ctx, term.Text, narrowing)
		if err != nil {
			return filter.Filter{}, err
		}
		resolved[i] = filter.Term{Field: filter.ID, Negated: term.Negated, Patterns: ids}
	}
	return filter.Of(resolved...), nil
}

// sessionsWith returns the ids, as a filter's patterns, of the sessions that match some terms and have a text.
func (r Reader) sessionsWith(ctx context.Context, text string, terms []filter.Term) (ids []string, err error) {
	if search.FilterTerms(text) != nil {
		terms = append(slices.Clone(terms), filter.Term{Text: text})
	}
	selection := store.Selection{User: r.user, Filter: filter.Of(terms...)}
	entries, total, err := r.store.Entries(ctx, selection, store.Newest, store.Page{Limit: mostQuotedSessions})
	if err != nil {
		return nil, err
	}
	var size int64
	for _, e := range entries {
		size += e.Stamp.Size
	}
	if total > mostQuotedSessions || size > mostQuotedBytes && total > 1 {
		return nil, fmt.Errorf("%d sessions have the words of %q, and at most %d or 1 GiB are read to find it exactly; narrow the filter with since: or agent:, or leave out the quotes",
			total, text, mostQuotedSessions)
	}
	has := make([]bool, len(entries))
	readers, ctx := errgroup.WithContext(ctx)
	readers.SetLimit(4)
	for i, e := range entries {
		readers.Go(func() (err error) {
			has[i], err = r.hasExactly(ctx, e, search.NewExact(text))
			return err
		})
	}
	err = readers.Wait()
	for i, e := range entries {
		if has[i] {
			ids = append(ids, strings.ToLower(e.SessionID))
		}
	}
	return ids, err
}

func (r Reader) hasExactly(ctx context.Context, e *store.Entry, text search.Exact) (bool, error) {
	if slices.ContainsFunc(strings.Split(e.Names()+e.Subjects()+e.ResourceNames(), "\n"), text.IsIn) {
		return true, nil
	}
	key := quotedKey{e.SessionID, e.Stamp, text}
	if has, ok := r.library.quoted.get(key); ok {
		return has, nil
	}
	sessions, closeAll, err := store.OpenSessions(ctx, r.store, []*store.Entry{e}, r.library.redaction.OpenMasked)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil // it has just gone
	}
	if err != nil {
		return false, err
	}
	defer closeAll()
	has, err := text.IsInLog(ctx, sessions[0].Log)
	if err == nil {
		r.library.quoted.put(key, has)
	}
	return has, err
}

type quotedKey struct {
	session string
	stamp   store.Stamp
	text    search.Exact
}

// quotedCache remembers which recordings have which texts, as a page asks again whenever the library changes.
type quotedCache struct {
	mu  sync.Mutex
	has map[quotedKey]bool
}

func (c *quotedCache) get(key quotedKey) (has, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	has, ok = c.has[key]
	return has, ok
}

func (c *quotedCache) put(key quotedKey, has bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.has == nil || len(c.has) >= 20*mostQuotedSessions {
		c.has = map[quotedKey]bool{}
	}
	c.has[key] = has
}
