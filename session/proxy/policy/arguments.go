package policy

import (
	"strconv"
	"strings"

	"mcpg/target/wire"
)

// reached holds what each path leads to in one call's arguments, as many rules tend to test the same few.
type reached map[string][]candidate

// candidate is a value that a path could mean.
type candidate struct {
	subject
	sameCase bool
}

func (r reached) at(path string, arguments wire.JSON) []candidate {
	found, known := r[path]
	if !known {
		follow(arguments, path, true, func(value wire.JSON, sameCase bool) {
			found = append(found, candidate{newSubject(plain(value)), sameCase})
		})
		r[path] = found
	}
	return found
}

// holds tries the pattern on what the path leads to. If that is several values,
// all must fit for an allow rule, and any for the others.
func (t argumentTest) holds(values []candidate, exactly bool) bool {
	var fitting int
	var exact bool
	for _, value := range values {
		if exact = exact || value.sameCase; t.pattern.foundIn(value.subject) {
			fitting++
		}
	}
	if exactly {
		return exact && fitting == len(values)
	}
	return fitting > 0
}

// follow visits each value that a dotted path could mean: a key may hold dots
// itself or differ in letter case, and * stands for any key or index.
func follow(value wire.JSON, path string, sameCase bool, visit func(value wire.JSON, sameCase bool)) {
	step := func(key string, child wire.JSON) {
		for end := 0; end <= len(path); end++ {
			if end < len(path) && path[end] != '.' {
				continue
			}
			switch head := path[:end]; {
			case head != "*" && !strings.EqualFold(head, key):
			case end == len(path):
				visit(child, sameCase && (head == key || head == "*"))
			default:
				follow(child, path[end+1:], sameCase && (head == key || head == "*"), visit)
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

// plain returns a string's value, or any other value's JSON text with no
// needless space or escapes, so that spelling cannot hide it from a pattern.
func plain(value wire.JSON) string {
	if value.IsString() {
		return value.Str()
	}
	return string(respell(value))
}

func respell(value wire.JSON) wire.JSON {
	var parts []string
	switch {
	case value.IsString():
		return wire.Quote(value.Str())
	case value.IsArray():
		for element := range value.Elements() {
			parts = append(parts, string(respell(element)))
		}
		return wire.JSON("[" + strings.Join(parts, ",") + "]")
	case value.IsObject():
		for key, member := range value.Members() {
			parts = append(parts, string(wire.Quote(key)+":"+respell(member)))
		}
		return wire.JSON("{" + strings.Join(parts, ",") + "}")
	case value.IsNumber() && strings.ContainsAny(string(value), "eE"):
		return wire.JSON(strconv.FormatFloat(value.Float(), 'f', -1, 64))
	}
	return value
}
