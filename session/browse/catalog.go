package browse

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"mcpg/session"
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
	Key         string         `json:"key"` // its name, URI or URI template
	Title       string         `json:"title,omitempty"`
	Description string         `json:"description,omitempty"`
	Effect      session.Effect `json:"effect,omitempty"`
	Bytes       int            `json:"bytes"` // of the definition, without white space
	Definition  string         `json:"definition"`
	Schema      string         `json:"schema"` // of its arguments
}

// Shelves returns each list that the server offers. They are fetched again only
// if they have changed, or fresh is set.
func (t *Target) Shelves(ctx context.Context, fresh bool) []Shelf {
	list, offered := t.Known, t.Offered()
	if fresh {
		list = t.List
	}
	shelves := make([]Shelf, len(offered))
	var listing sync.WaitGroup
	for i, surface := range offered {
		listing.Go(func() {
			definitions, err := list(ctx, surface)
			t.noteRefusal(surface.Method, err)
			// Templates have no capability of their own to leave out.
			if refusal, ok := errors.AsType[*wire.RPCError](err); ok && refusal.Code == wire.CodeMethodNotFound && surface == session.Templates {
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

func itemOf(surface session.Surface, definition wire.JSON) Item {
	item := Item{
		Key: definition.Get(surface.Key).Text(), Description: definition.Get("description").Str(),
		Title: cmp.Or(definition.Get("title").Str(), definition.Get("annotations", "title").Str(), definition.Get("name").Str()),
		Bytes: len(definition), Definition: string(definition), Schema: string(surface.InputSchema(definition)),
	}
	if surface == session.Tools {
		item.Effect = session.EffectOf(definition)
	}
	if item.Title == item.Key {
		item.Title = ""
	}
	return item
}
