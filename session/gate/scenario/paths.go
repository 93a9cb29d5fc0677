package scenario

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpg/session/schema"
	"mcpg/target/wire"
)

// answerKeys are the keys that the protocol, or a step's answer, has at its top.
var answerKeys = []string{
	textPath, "error", "content", "structuredContent", "isError", "contents", "messages", "description",
	"tools", "resources", "resourceTemplates", "prompts", "_meta", "resultType", "ttlMs", "cacheScope",
}

// misspeltStart returns the key that a path most likely means to start with, if it starts with another.
func misspeltStart(path string) string {
	pattern, _ := wire.ParseAnswerPath(path) // parsePath has checked it
	if pattern[:1].HasWildcard() || strings.Contains(pattern[0], "${") || slices.Contains(answerKeys, pattern[0]) {
		return ""
	}
	return schema.Closest(pattern[0], answerKeys)
}

// lacking returns the places, without values, where an item that a * stands for lacks the keys that follow it.
// Were those left out, a test of each item's id would pass an item that has none.
func lacking(pattern wire.PathPattern, answer wire.Node) []wire.Found {
	var places []wire.Found
	for index, step := range pattern {
		if step == "**" {
			break // it searches, so most of what it passes lacks the rest
		}
		if step != "*" {
			continue
		}
		keys := pattern[index+1:]
		next := slices.IndexFunc(keys, func(key string) bool { return strings.Contains(key, "*") })
		if next >= 0 {
			keys = keys[:next]
		}
		for _, item := range pattern[:index+1].Find(answer) {
			if len(keys) > 0 && len(keys.Find(item.Value.Tree())) == 0 {
				places = append(places, wire.Found{Path: item.Path + "." + strings.Join(keys, ".")})
			}
		}
	}
	return places
}

// nearestPlace says what there is where a path stops finding anything.
func nearestPlace(pattern wire.PathPattern, answer wire.Node) string {
	const mostKeys = 20
	for length := len(pattern) - 1; length >= 0; length-- {
		places := pattern[:length].Find(answer)
		if len(places) == 0 {
			continue
		}
		name := cmp.Or(places[0].Path, "the answer")
		value := cmp.Or(places[0].Value.Embedded(), places[0].Value)
		var keys []string
		for key := range value.Members() {
			keys = append(keys, key)
		}
		switch {
		case value.IsArray():
			return fmt.Sprintf("%s has the length %s", name, lengthOf(value))
		case len(keys) == 0:
			return name + " has no members"
		case len(keys) > mostKeys:
			keys = append(keys[:mostKeys], "…")
		}
		return name + " has " + strings.Join(keys, ", ")
	}
	return ""
}
