package session

import (
	"context"
	"fmt"
	"slices"

	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// The limits of a paged list. A higher limit on frames raises the one on bytes too.
const (
	mostPages     = 10_000
	mostItems     = 1_000_000
	mostListBytes = 64 << 20
)

// Offered returns the surfaces that the connected server declares.
func (s *Session) Offered() []wire.Surface {
	declared := s.Status().Info.Capabilities
	return slices.DeleteFunc(slices.Clone(wire.Surfaces), func(surface wire.Surface) bool { return !declared.Get(surface.Capability).Present() })
}

// List fetches every page of a surface. Items are as the server sent them.
func (s *Session) List(ctx context.Context, surface wire.Surface) ([]wire.JSON, error) {
	c, err := s.ready(ctx)
	if err != nil {
		return nil, err
	}
	items, err := withinMaxTime(ctx, c, surface.Method, func(ctx context.Context) ([]wire.JSON, error) { return c.list(ctx, surface) })
	if wire.RPCCode(err) == wire.CodeMethodNotFound && !slices.Contains(s.Offered(), surface) {
		err = fmt.Errorf("the server offers no %s: %w", surface.Name, err)
	}
	return items, s.explain(err)
}

// Known is List, unless the surface has been fetched and has not changed since.
func (s *Session) Known(ctx context.Context, surface wire.Surface) ([]wire.JSON, error) {
	c, err := s.ready(ctx)
	if err == nil {
		c.mu.Lock()
		items, ok := c.catalog[surface]
		c.mu.Unlock()
		if ok {
			return items, nil
		}
	}
	return s.List(ctx, surface)
}

// Listing is one surface's items.
type Listing struct {
	Surface wire.Surface
	Items   []wire.JSON
}

// ListOffered lists each surface that the server offers, unless it is Lacking. Any other list that a
// recording or the server does not have is left out with a warning, unless that leaves none.
func (s *Session) ListOffered(ctx context.Context) ([]Listing, error) {
	var listings []Listing
	var lacking []error
	for _, surface := range s.Offered() {
		items, err := s.List(ctx, surface)
		switch {
		case err == nil:
			listings = append(listings, Listing{surface, items})
		case surface.Lacking(err):
		case fault.Is(err, fault.NotRecorded):
			lacking = append(lacking, err)
		case wire.RPCCode(err) == wire.CodeMethodNotFound:
			lacking = append(lacking, fmt.Errorf("the server declares %s, but refuses %s: %w", surface.Name, surface.Method, err))
		case fault.Is(err, fault.JSONRPC):
			return nil, fmt.Errorf("%s: %w", surface.Method, err)
		default:
			return nil, err
		}
	}
	if len(listings) == 0 && len(lacking) > 0 {
		return nil, lacking[0]
	}
	for _, err := range lacking {
		s.warn("%v", err)
	}
	return listings, nil
}

func (c *conn) forget(surface wire.Surface) {
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.catalog, surface)
	c.listChanges[surface]++
}

func (c *conn) list(ctx context.Context, surface wire.Surface) ([]wire.JSON, error) {
	items := []wire.JSON{}
	seen := map[string]bool{}
	var params wire.JSON
	bytes := 0
	mostBytes := max(mostListBytes, c.session.options.MaxFrameBytes)
	c.mu.Lock()
	changesBefore := c.listChanges[surface]
	c.mu.Unlock()
	for range mostPages {
		page, err := c.request(ctx, &operation{}, surface.Method, params)
		if err != nil {
			return nil, err
		}
		// Go servers write an empty list as null.
		list := page.Get(surface.Field)
		if !list.IsArray() && list != wire.Null {
			return nil, fault.New(fault.Protocol, "the result of %s has no %q array: %s", surface.Method, surface.Field, c.session.excerpt(string(page), 200))
		}
		bytes += len(page)
		if bytes > mostBytes {
			return nil, fault.New(fault.TooLarge, "the pages of %s come to more than %d bytes, which is the limit; raise it with --max-frame-bytes", surface.Method, mostBytes)
		}
		for item := range page.Get(surface.Field).Elements() {
			if len(items) == mostItems {
				return nil, fault.New(fault.TooLarge, "%s has more than %d items, which is the limit", surface.Method, mostItems)
			}
			items = append(items, item)
		}
		cursor := page.Get("nextCursor")
		// Only the stateless era makes "" a cursor; before it, servers meant "no more".
		if !cursor.Present() || cursor == `""` && !c.modern() {
			c.mu.Lock()
			defer c.mu.Unlock()
			// A change that was announced meanwhile may be newer than these pages.
			if c.listChanges[surface] == changesBefore {
				c.catalog[surface] = items
			}
			return items, nil
		}
		if seen[string(cursor)] {
			return nil, fault.New(fault.Protocol, "%s goes round in a loop: the server gave the cursor %s twice", surface.Method, wire.Clip(string(cursor), 80))
		}
		seen[string(cursor)] = true
		params = wire.EmptyObject.With("cursor", cursor)
	}
	return nil, fault.New(fault.Protocol, "%s has more than %d pages, which is the limit", surface.Method, mostPages)
}
