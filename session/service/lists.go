package service

import (
	"mcpg/session"
	"mcpg/target/wire"
)

// BytesPerToken is the rule of thumb behind EstimatedTokens. Each model counts in its own way.
const BytesPerToken = 4

// DefinitionSize is how much of a model's context a definition takes.
type DefinitionSize struct {
	Key             string `json:"key"`   // its name, URI or URI template
	Bytes           int    `json:"bytes"` // without white space
	EstimatedTokens int    `json:"estimatedTokens"`
}

// SizeOf measures a definition.
func SizeOf(surface wire.Surface, definition wire.JSON) DefinitionSize {
	bytes := len(definition.Compact())
	tokens := (bytes + BytesPerToken - 1) / BytesPerToken
	return DefinitionSize{Key: definition.Get(surface.Key).Text(), Bytes: bytes, EstimatedTokens: tokens}
}

// TotalSize adds up the sizes of every item.
func TotalSize(listings []session.Listing) DefinitionSize {
	var total DefinitionSize
	for _, listing := range listings {
		for _, item := range listing.Items {
			size := SizeOf(listing.Surface, item)
			total.Bytes += size.Bytes
			total.EstimatedTokens += size.EstimatedTokens
		}
	}
	return total
}

// ListsAnswer is what list prints with --json, and the API answers: the items as they were sent, and their sizes beside them.
func ListsAnswer(listings ...session.Listing) wire.JSON {
	answer := wire.EmptyObject
	allSizes := wire.EmptyObject
	for _, listing := range listings {
		sizes := make([]DefinitionSize, len(listing.Items))
		for i, item := range listing.Items {
			sizes[i] = SizeOf(listing.Surface, item)
		}
		answer = answer.With(listing.Surface.Field, wire.Array(listing.Items))
		allSizes = allSizes.With(listing.Surface.Field, wire.Marshal(sizes))
	}
	return answer.With("sizes", allSizes)
}

// FilterDefinitions returns the definitions that match a query, as SearchItems does.
func FilterDefinitions(surface wire.Surface, definitions []wire.JSON, query string) []wire.JSON {
	if query == "" {
		return definitions
	}
	items := make([]Item, len(definitions))
	for i, definition := range definitions {
		items[i] = itemOf(surface, definition)
	}
	var matches []wire.JSON
	for _, item := range SearchItems(items, query) {
		matches = append(matches, wire.JSON(item.Definition))
	}
	return matches
}
