package wire

import (
	"slices"
	"strconv"
	"strings"

	"mcpg/target/base/glob"
)

// ParseAnswerPath is ParsePathPattern for a place in an answer, whose path may start at the response.
func ParseAnswerPath(text string) (PathPattern, error) {
	pattern, err := ParsePathPattern(text)
	if len(pattern) > 1 && pattern[0] == "result" {
		pattern = pattern[1:]
	}
	return pattern, err
}

// Found is a value with the dotted path of its place.
type Found struct {
	Path  string
	Value JSON
}

// HasWildcard reports whether the pattern can name several places.
func (pattern PathPattern) HasWildcard() bool {
	return slices.ContainsFunc(pattern, func(step string) bool { return strings.Contains(step, "*") })
}

// Find returns the values at the places that the pattern names, in their written order.
func (pattern PathPattern) Find(root Node) []Found {
	var found []Found
	pattern.find(root, nil, []int{0}, &found)
	return found
}

// find goes down from a node. reached has each number of the pattern's steps that its path can stand for.
func (pattern PathPattern) find(node Node, path []string, reached []int, found *[]Found) {
	reached = pattern.pastAnyDepth(reached)
	if slices.Contains(reached, len(pattern)) {
		*found = append(*found, Found{strings.Join(path, "."), node.JSON})
	}
	if reached[0] == len(pattern) {
		return
	}
	if node.IsString() {
		node = node.Embedded().Tree()
	}
	for index, child := range node.Children {
		key := child.Key
		if node.IsArray() {
			key = strconv.Itoa(index)
		}
		below := pattern.afterKey(reached, key)
		if len(below) > 0 {
			pattern.find(child, append(path, key), below, found)
		}
	}
}

// pastAnyDepth adds the steps after each **, which may stand for no key at all. The result is sorted.
func (pattern PathPattern) pastAnyDepth(reached []int) []int {
	for i := 0; i < len(reached); i++ {
		step := reached[i]
		if step < len(pattern) && pattern[step] == "**" && !slices.Contains(reached, step+1) {
			reached = append(reached, step+1)
		}
	}
	slices.Sort(reached)
	return slices.Compact(reached)
}

// afterKey returns how far the pattern gets below a key. A key with dots in it fits one step, or as many as it has parts.
func (pattern PathPattern) afterKey(reached []int, key string) (below []int) {
	parts := strings.Count(key, ".") + 1
	for _, step := range reached {
		switch {
		case step == len(pattern):
		case pattern[step] == "**":
			below = append(below, step)
		case glob.Match(pattern[step], key):
			below = append(below, step+1)
		case parts > 1 && step+parts <= len(pattern) && glob.Match(strings.Join(pattern[step:step+parts], "."), key):
			below = append(below, step+parts)
		}
	}
	return below
}
