package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpg/target/wire"
)

// UnknownKeys reports the keys, at any depth, that an object with listed
// properties does not mention. Schemas seldom forbid these, so a misspelled
// key would otherwise be ignored in silence.
func UnknownKeys(inputSchema, arguments wire.JSON) []Problem {
	d := newDocument(inputSchema)
	problems := d.unknownKeys(d.alternatives(d.rootShape()), newNode(arguments), "", nil)
	if !d.spend(0) {
		return nil // the names that were left unread may be the very ones
	}
	return problems
}

func (d *document) unknownKeys(shapes []shape, value *node, path string, problems []Problem) []Problem {
	if !d.spend(len(shapes)) {
		return problems
	}
	if len(value.list()) > 0 {
		items := d.itemAlternatives(shapes)
		for i, item := range value.list() {
			problems = d.unknownKeys(items, item, childPath(path, strconv.Itoa(i)), problems)
		}
	}
	if len(value.keys()) == 0 {
		return problems
	}
	names := mentionedNames(shapes)
	for _, key := range value.keys() {
		at := childPath(path, key)
		switch {
		case len(problems) >= maxProblems || !d.spend(len(shapes)+len(names)/16):
			return problems
		case names == nil || slices.Contains(names, key) || d.mayMention(shapes, key):
			problems = d.unknownKeys(d.memberAlternatives(shapes, key), value.get(key), at, problems)
		default:
			problems = append(problems, Problem{at, at + " is not in the schema" + suggestion(key, names)})
		}
	}
	return problems
}

// mentionedNames includes the names that only a condition brings in. It gives
// nil if no properties are listed.
func mentionedNames(shapes []shape) []string {
	if !slices.ContainsFunc(shapes, func(s shape) bool { return len(s.get("properties").keys()) > 0 }) {
		return nil
	}
	var names []string
	for _, s := range shapes {
		all := slices.Clone(s)
		for _, schema := range s {
			all = append(all, schema.get("then"), schema.get("else"))
			for _, name := range schema.get("dependentSchemas").keys() {
				all = append(all, schema.get("dependentSchemas").get(name))
			}
		}
		names = append(names, all.names()...)
	}
	return distinct(names)
}

// mayMention reports whether a pattern covers an unlisted key, or might, or
// whether the key may be listed behind a reference that cannot be followed.
func (d *document) mayMention(shapes []shape, key string) bool {
	for _, schema := range slices.Concat(shapes...) {
		if d.hasBrokenRef(schema) {
			return true
		}
		for _, pattern := range schema.get("patternProperties").keys() {
			matched, known := d.matches(pattern, key)
			if matched || !known {
				return true
			}
		}
	}
	return false
}

func suggestion(word string, names []string) string {
	closest := Closest(word, names)
	if closest != "" {
		return fmt.Sprintf("; did you mean %q?", closest)
	}
	return ""
}

// Closest returns the name that word is most likely a slip for, or "" if none
// is near. Letter case and separators are ignored; a few typing errors count
// as nearer than one containing the other.
func Closest(word string, names []string) string {
	const maxLength, minContained = 200, 3
	typed := fold(word)
	if typed == "" || len(typed) > maxLength {
		return ""
	}
	tolerance := min((len(typed)+1)/3, 3)
	best, bestDistance := "", maxLength+1
	for _, name := range names {
		candidate := fold(name)
		if len(candidate) > maxLength {
			continue
		}
		distance := editDistance([]rune(typed), []rune(candidate))
		contained := min(len(typed), len(candidate)) >= minContained &&
			(strings.Contains(candidate, typed) || strings.Contains(typed, candidate))
		if (distance <= tolerance || contained) && distance < bestDistance {
			best, bestDistance = name, distance
		}
	}
	return best
}

func fold(name string) string {
	return strings.Map(func(c rune) rune {
		if strings.ContainsRune("_-. ", c) {
			return -1
		}
		return c
	}, strings.ToLower(name))
}

// editDistance counts insertions, deletions, substitutions and swaps of neighbours.
func editDistance(a, b []rune) int {
	older := make([]int, len(b)+1)
	previous := make([]int, len(b)+1)
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, previous, row = previous, row, older
		row[0] = i + 1
		for j := range b {
			substitute := previous[j]
			if a[i] != b[j] {
				substitute++
			}
			row[j+1] = min(substitute, previous[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
