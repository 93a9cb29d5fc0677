package service

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"mcpg/session/apps"
	"mcpg/session/schema"
	"mcpg/target/wire"
)

// ItemList is what a server lists of one surface, or why the list could not be had.
type ItemList struct {
	Surface string   `json:"surface"`
	Items   []Item   `json:"items"`
	Error   *Failure `json:"error,omitempty"`
}

// Item is a tool, resource, template or prompt. JSON is held as text, so that
// a browser cannot round its numbers.
type Item struct {
	Key         string      `json:"key"` // its name, URI or URI template
	Title       string      `json:"title,omitempty"`
	Description string      `json:"description,omitempty"`
	Effect      wire.Effect `json:"effect,omitempty"`
	Bytes       int         `json:"bytes"` // of the definition, without white space
	Definition  string      `json:"definition"`
	Schema      string      `json:"schema"` // of its arguments
	Change      ItemChange  `json:"change,omitempty"`
	App         string      `json:"app,omitempty"` // the URI of a tool's MCP App
}

// CatalogQuery says which lists to return.
type CatalogQuery struct {
	// Surfaces are their names. If there are none, every list that the server offers is returned.
	Surfaces []string
	// Fresh fetches a list even if the server has announced no change to it.
	Fresh bool
}

// Catalog returns the lists that the server offers.
func (t *Target) Catalog(ctx context.Context, query CatalogQuery) []ItemList {
	defer t.Flush()
	surfaces := slices.DeleteFunc(t.Offered(), func(surface wire.Surface) bool {
		return len(query.Surfaces) > 0 && !slices.Contains(query.Surfaces, surface.Name)
	})
	lists := make([]ItemList, len(surfaces))
	var listing sync.WaitGroup
	for i, surface := range surfaces {
		listing.Go(func() { lists[i] = t.itemList(ctx, surface, query.Fresh) })
	}
	listing.Wait()
	return lists
}

func (t *Target) itemList(ctx context.Context, surface wire.Surface, fresh bool) ItemList {
	fetch := t.Known
	if fresh {
		fetch = t.List
	}
	connection := t.Status().Connection
	definitions, err := fetch(ctx, surface)
	t.noteRefusal(opOf(surface.Method), err)
	if surface.Lacking(err) {
		err = nil
	}
	list := ItemList{Surface: surface.Name, Items: []Item{}, Error: FailureOf(err)}
	for _, definition := range definitions {
		list.Items = append(list.Items, itemOf(surface, definition.Compact()))
	}
	// A list that a restart has overtaken may be either server's.
	if err != nil || connection != t.Status().Connection {
		return list
	}
	t.mu.Lock()
	changes := t.keepListed(surface, list.Items, connection)
	t.mu.Unlock()
	if changes != "" {
		t.warn(changes)
	}
	return list
}

// ListedItems returns the items that Catalog last had for the named surfaces. It sends nothing.
func (t *Target) ListedItems(surfaces ...string) []Item {
	t.mu.Lock()
	defer t.mu.Unlock()
	var items []Item
	for _, name := range surfaces {
		items = append(items, t.listed[name]...)
	}
	return items
}

func (t *Target) listedItem(surface wire.Surface, key string) (Item, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, item := range t.listed[surface.Name] {
		if item.Key == key {
			return item, true
		}
	}
	return Item{}, false
}

// noticeLists tells the faces to list again when the client of a followed recording has been sent a list.
// It looks at the frames after a position, and returns the last position.
func (t *Target) noticeLists(after int) int {
	last := t.log.Len()
	for position := after + 1; position <= last; position++ {
		id := t.log.CallAt(position)
		if id == 0 {
			continue
		}
		call := t.log.Call(id)
		_, isList := wire.SurfaceListedBy(call.Method)
		if isList && int(call.Response.Frame) == position {
			t.change(func() { t.catalog++ })
		}
	}
	return last
}

func itemOf(surface wire.Surface, definition wire.JSON) Item {
	item := Item{
		Key:         definition.Get(surface.Key).Text(),
		Title:       cmp.Or(definition.Get("title").Str(), definition.Get("annotations", "title").Str(), definition.Get("name").Str()),
		Description: definition.Get("description").Str(),
		Bytes:       len(definition),
		Definition:  string(definition),
		Schema:      string(schema.InputSchema(surface, definition)),
	}
	if surface == wire.Tools {
		item.Effect = wire.EffectOf(definition)
		item.App = apps.URIOf(definition)
	}
	if item.Title == item.Key {
		item.Title = ""
	}
	return item
}
