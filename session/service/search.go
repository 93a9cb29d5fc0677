package service

import (
	"strings"

	"mcpg/target/wire"
)

// searchable is an Item, or a face's struct that embeds one.
type searchable interface{ asItem() Item }

func (item Item) asItem() Item { return item }

// SearchItems returns the items that have every word of a query, in any letter case. Those whose keys have the
// words come first, and then those that have them in their name, title, description or effect.
func SearchItems[T searchable](items []T, query string) []T {
	words := strings.Fields(strings.ToLower(query))
	var byKey, byText []T
	for _, item := range items {
		if hasWords(item.asItem().Key, words) {
			byKey = append(byKey, item)
		} else if hasWords(searchText(item.asItem()), words) {
			byText = append(byText, item)
		}
	}
	return append(byKey, byText...)
}

func searchText(item Item) string {
	name := wire.JSON(item.Definition).Get("name").Str()
	return strings.Join([]string{item.Key, name, item.Title, item.Description, string(item.Effect)}, " ")
}

func hasWords(text string, words []string) bool {
	text = strings.ToLower(text)
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}
