package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"unicode/utf8"

	"mcpg/target/wire"
)

// typeSet is a set of JSON Schema types.
type typeSet uint8

const (
	typeString typeSet = 1 << iota
	typeInteger
	typeFraction // a number that is not an integer
	typeBoolean
	typeArray
	typeObject
	typeNull

	typeNumber = typeInteger | typeFraction
	typeAny    = typeNull<<1 - 1
)

// typeNames has number ahead of integer, which it includes.
var typeNames = [...]struct {
	set           typeSet
	name, article string
}{
	{typeString, "string", "a "},
	{typeNumber, "number", "a "},
	{typeInteger, "integer", "an "},
	{typeBoolean, "boolean", "a "},
	{typeArray, "array", "an "},
	{typeObject, "object", "an "},
	{typeNull, "null", ""},
}

func (t typeSet) has(other typeSet) bool { return t&other != 0 }

// each splits the set into the types that have names.
func (t typeSet) each() []typeSet {
	if t.has(typeFraction) {
		t |= typeInteger
	}
	var sets []typeSet
	for _, known := range typeNames {
		if t&known.set == known.set {
			sets = append(sets, known.set)
			t &^= known.set
		}
	}
	return sets
}

// name returns the keyword of a single type, and the article that goes with it.
func (t typeSet) name() (name, article string) {
	for _, known := range typeNames {
		if known.set == t {
			return known.name, known.article
		}
	}
	return "value", "a "
}

// String describes the set in words: "a number or null".
func (t typeSet) String() string {
	var words []string
	for _, single := range t.each() {
		name, article := single.name()
		words = append(words, article+name)
	}
	return strings.Join(words, " or ")
}

// declaredTypes reads a schema's type keyword. A name that JSON Schema does
// not have rules nothing out.
func declaredTypes(schema *node) typeSet {
	var set typeSet
	for _, name := range schema.get("type").strings() {
		named := typeAny
		for _, known := range typeNames {
			if known.name == name {
				named = known.set
			}
		}
		set |= named
	}
	if set == 0 {
		return typeAny
	}
	if schema.value("nullable").Bool() { // OpenAPI's spelling
		set |= typeNull
	}
	return set
}

func typeOf(value wire.JSON) typeSet {
	switch {
	case value.IsString():
		return typeString
	case value.IsObject():
		return typeObject
	case value.IsArray():
		return typeArray
	case !value.Present():
		return typeNull
	case !value.IsNumber():
		return typeBoolean
	case !strings.ContainsAny(string(value), ".eE"):
		return typeInteger
	}
	number := exactNumber(value)
	if number != nil && !number.IsInt() {
		return typeFraction
	}
	return typeInteger
}

// exactNumber returns a number's value without rounding. It gives nil for
// anything else, and for a number too vast to hold cheaply.
func exactNumber(value wire.JSON) *big.Rat {
	_, exponent, _ := strings.Cut(strings.ToLower(string(value)), "e")
	if !value.IsNumber() || len(value) > 400 || len(strings.TrimLeft(exponent, "+-0")) > 3 {
		return nil
	}
	number, _ := new(big.Rat).SetString(string(value))
	return number
}

// parseTyped reads JSON that a person typed. Its error gives a line and a
// column, for which encoding/json supplies the offset.
func parseTyped(text string) (wire.JSON, error) {
	value, err := wire.ParseJSON(text)
	if err == nil {
		return value.Compact(), nil
	}
	// The added space makes an early end point just past the text.
	syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text+" "), new(json.RawMessage)))
	if !ok {
		return "", err
	}
	before := text[:max(syntax.Offset-1, 0)]
	reason := syntax.Error()
	if before == text {
		reason = "it ends too soon"
	}
	line := strings.Count(before, "\n") + 1
	column := utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	return "", fmt.Errorf("invalid JSON at line %d, column %d: %s", line, column, reason)
}

// isRedacted reports whether a redaction marker is anywhere in value.
func isRedacted(value wire.JSON) bool { return strings.Contains(string(value), "[redacted") }
