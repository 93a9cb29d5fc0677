package service

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"mcpg/session/schema"
	"mcpg/target/wire"
)

// Shelf is one surface's list, or why it could not be had.
type Shelf struct {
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
}

// Shelves returns each list that the server offers, or those of them that are named.
// They are fetched again only if they have changed, or fresh is set.
func (t *Target) Shelves(ctx context.Context, fresh bool, names ...string) []Shelf {
	defer t.Flush()
	list := t.Known
	offered := slices.DeleteFunc(t.Offered(), func(s wire.Surface) bool { return len(names) > 0 && !slices.Contains(names, s.Name) })
	if fresh {
		list = t.List
	}
	shelves := make([]Shelf, len(offered))
	var listing sync.WaitGroup
	for i, surface := range offered {
		listing.Go(func() {
			definitions, err := list(ctx, surface)
			t.noteRefusal(surface.Method, err)
			if surface.Lacking(err) {
				err = nil
			}
			shelves[i] = Shelf{Surface: surface.Name, Items: []Item{}, Error: FailureOf(err)}
			for _, definition := range definitions {
				shelves[i].Items = append(shelves[i].Items, itemOf(surface, definition.Compact()))
			}
		})
	}
	listing.Wait()
	return shelves
}

// noticeLists has the faces list again when a client whose recording is being
// followed has had a list. It looks at the frames after a position, and returns the last.
func (t *Target) noticeLists(after int) int {
	last := t.log.Len()
	for position := after + 1; position <= last; position++ {
		id := t.log.CallAt(position)
		if id == 0 {
			continue
		}
		call := t.log.Call(id)
		if int(call.Response.Frame) == position && slices.ContainsFunc(wire.Surfaces, func(s wire.Surface) bool { return s.Method == call.Method }) {
			t.change(func() { t.catalog++ })
		}
	}
	return last
}

func itemOf(surface wire.Surface, definition wire.JSON) Item {
	item := Item{
		Key: definition.Get(surface.Key).Text(), Description: definition.Get("description").Str(),
		Title: cmp.Or(definition.Get("title").Str(), definition.Get("annotations", "title").Str(), definition.Get("name").Str()),
		Bytes: len(definition), Definition: string(definition), Schema: string(schema.InputSchema(surface, definition)),
	}
	if surface == wire.Tools {
		item.Effect = wire.EffectOf(definition)
	}
	if item.Title == item.Key {
		item.Title = ""
	}
	return item
}
