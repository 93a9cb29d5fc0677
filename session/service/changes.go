package service

import (
	"strings"

	"mcpg/target/wire"
)

// ItemChange says how an item differs from what the server listed before it was last started or connected.
type ItemChange string

// The changes. An item that is as it was has none.
const (
	ItemNew     ItemChange = "new"
	ItemChanged ItemChange = "changed"
)

// listHistory is what a surface's list is compared with.
type listHistory struct {
	connection int // on which it was last listed
	// earlier has each definition by its key, as an earlier connection last listed it. It is nil on the first.
	earlier map[string]string
}

// keepListed marks what has changed in a list, and stores it. It returns a sentence
// on the changes for the first list of a connection that has any. The caller holds t.mu.
func (t *Target) keepListed(surface wire.Surface, items []Item, connection int) string {
	history := t.listHistories[surface]
	isFirstList := history.connection != 0 && history.connection != connection
	previous := t.listed[surface.Name]
	if isFirstList {
		history.earlier = map[string]string{}
		for _, item := range previous {
			history.earlier[item.Key] = item.Definition
		}
	}
	history.connection = connection
	t.listHistories[surface] = history
	t.listed[surface.Name] = items
	if history.earlier == nil {
		return ""
	}

	keys := map[ItemChange][]string{}
	present := map[string]bool{}
	for i, item := range items {
		present[item.Key] = true
		items[i].Change = changeFrom(history.earlier[item.Key], item.Definition)
		keys[items[i].Change] = append(keys[items[i].Change], item.Key)
	}
	if !isFirstList {
		return ""
	}
	var gone []string
	for _, item := range previous {
		if !present[item.Key] {
			gone = append(gone, item.Key)
		}
	}
	changes := keysAfter("new", keys[ItemNew]) + keysAfter("changed", keys[ItemChanged]) + keysAfter("gone", gone)
	if changes == "" {
		return ""
	}
	return "the server's " + surface.Name + " differ from before" + changes
}

func changeFrom(earlier, definition string) ItemChange {
	switch {
	case earlier == "":
		return ItemNew
	case !wire.JSON(earlier).Equal(wire.JSON(definition)):
		return ItemChanged
	}
	return ""
}

func keysAfter(label string, keys []string) string {
	if len(keys) == 0 {
		return ""
	}
	return "; " + label + ": " + wire.Clip(strings.Join(keys, ", "), 200)
}
