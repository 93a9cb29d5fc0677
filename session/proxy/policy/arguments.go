package policy

import (
	"slices"
	"strconv"
	"strings"

	"mcpg/target/wire"
)

// valuesByPath holds what each path leads to in one call's arguments, as many rules tend to test the same few.
type valuesByPath map[string][]argumentValue

// argumentValue is a value that a path could mean.
type argumentValue struct {
	// whole is a string's value, or any other value's compact JSON.
	whole searchText
	// inner holds the keys and strings inside it. JSON escapes their line ends and quotes, which would hide them from a pattern.
	inner    []searchText
	sameCase bool // the path has the letter case of the keys
}

func (v valuesByPath) at(path string, arguments wire.JSON) []argumentValue {
	found, known := v[path]
	if !known {
		follow(arguments, path, true, func(value wire.JSON, sameCase bool) {
			found = append(found, newArgumentValue(value, sameCase))
		})
		v[path] = found
	}
	return found
}

// maxEmbedding is how many levels of JSON inside a string are opened.
const maxEmbedding = 3

func newArgumentValue(value wire.JSON, sameCase bool) argumentValue {
	v := argumentValue{sameCase: sameCase}
	if value.IsString() {
		v.whole = newSearchText(value.Str())
		v.addEmbedded(v.whole.text, maxEmbedding)
	} else {
		v.whole = newSearchText(respell(value, func(text string) { v.addString(text, maxEmbedding) }))
	}
	return v
}

func (v *argumentValue) addString(text string, levels int) {
	v.inner = append(v.inner, newSearchText(text))
	v.addEmbedded(text, levels)
}

// addEmbedded adds the strings of an array or object that was sent as a string, as some servers parse it.
func (v *argumentValue) addEmbedded(text string, levels int) {
	embedded := embeddedJSON(text, levels)
	if embedded != "" {
		respell(embedded, func(text string) { v.addString(text, levels-1) })
	}
}

// allows reports whether the pattern fits as an allow rule needs: every value
// as a whole, with at least one under keys of the path's own letter case.
func (t argumentTest) allows(values []argumentValue) bool {
	sameCase := false
	for _, value := range values {
		if !t.pattern.foundIn(value.whole) {
			return false
		}
		sameCase = sameCase || value.sameCase
	}
	return sameCase
}

// catches reports whether the pattern fits as any other rule needs: some value, or some string inside one.
func (t argumentTest) catches(values []argumentValue) bool {
	return slices.ContainsFunc(values, func(value argumentValue) bool {
		return t.pattern.foundIn(value.whole) || slices.ContainsFunc(value.inner, t.pattern.foundIn)
	})
}

// follow visits each value that a dotted path could mean: a key may hold dots
// itself or differ in letter case, and * stands for any key or index.
func follow(value wire.JSON, path string, sameCase bool, visit func(value wire.JSON, sameCase bool)) {
	step := func(key string, child wire.JSON) {
		for end := 0; end <= len(path); end++ {
			if end < len(path) && path[end] != '.' {
				continue
			}
			head := path[:end]
			if head != "*" && !strings.EqualFold(head, key) {
				continue
			}
			stillSameCase := sameCase && (head == key || head == "*")
			if end == len(path) {
				visit(child, stillSameCase)
			} else {
				follow(child, path[end+1:], stillSameCase, visit)
			}
		}
	}
	for key, child := range value.Members() {
		step(key, child)
	}
	index := 0
	for child := range value.Elements() {
		step(strconv.Itoa(index), child)
		index++
	}
}

// respell returns valid JSON with no needless space, escape or exponent, so that
// spelling cannot hide it from a pattern. It passes each key and string to
// visit, and reads the text once however deep it nests.
func respell(value wire.JSON, visit func(text string)) string {
	var out strings.Builder
	out.Grow(len(value))
	for rest := string(value); rest != ""; {
		token := wire.JSON(rest[:tokenLength(rest)])
		rest = rest[len(token):]
		switch {
		case token.IsString():
			text := token.Str()
			visit(text)
			out.WriteString(string(wire.Quote(text)))
		case token.IsNumber() && strings.ContainsAny(string(token), "eE"):
			out.WriteString(strconv.FormatFloat(token.Float(), 'f', -1, 64))
		default:
			out.WriteString(strings.TrimSpace(string(token)))
		}
	}
	return out.String()
}

// tokenLength measures the string, number, word, or single other character at the start of valid JSON.
func tokenLength(text string) int {
	if text[0] == '"' {
		end := 1
		for end < len(text) && text[end] != '"' {
			if text[end] == '\\' {
				end++
			}
			end++
		}
		return min(end+1, len(text))
	}
	end := strings.IndexAny(text, "{}[],: \t\r\n")
	if end < 0 {
		return len(text)
	}
	return max(end, 1)
}
