package schema

import (
	"strings"
	"testing"

	"mcpg/target/wire"
)

func TestPitfalls(t *testing.T) {
	for schema, want := range map[wire.JSON]string{
		`{"oneOf":[{}]}`: "the schema has oneOf at its root",
		`{"properties":{"a":{"$ref":"other.json"}}}`:                 `a refers to "other.json"`,
		`{"properties":{"a":true}}`:                                  "a is described by true",
		`{"properties":{"a":{"description":"x"}}}`:                   "a has no type",
		`{"properties":{"a":{"type":"int"}}}`:                        `a has the type "int"`,
		`{"properties":{"a":{"type":["string","null"]}}}`:            "a lists its types",
		`{"properties":{},"required":["a"]}`:                         `the schema requires "a"`,
		`{"properties":{"a":{"$ref":"#/$defs/b"}},"$defs":{"b":{}}}`: "",
	} {
		found := Pitfalls(schema)
		if len(found) != min(len(want), 1) || want != "" && !strings.HasPrefix(found[0].Message, want) {
			t.Errorf("%s: got %v, want %q", schema, found, want)
		}
	}
}
