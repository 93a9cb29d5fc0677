package schema

import (
	"testing"

	"mcpg/target/wire"
)

func TestCompareKnowsWhatBreaks(t *testing.T) {
	const tree = `{"$ref":"#/$defs/n","$defs":{"n":{"properties":{"kids":{"items":{"$ref":"#/$defs/n"}},"v":{"type":`
	for _, c := range []struct {
		before, after wire.JSON
		want          string
		input, output bool
	}{
		{`{"type":"number"}`, `{"type":"integer"}`, " was a number, and is now an integer", true, false},
		{`{"type":"string"}`, `{"anyOf":[{"type":"string"},{"type":"null"}]}`, " was a string, and is now a string or null", false, true},
		{`{"enum":["a","b"]}`, `{"oneOf":[{"const":"a"}]}`, ` can no longer be "b"`, true, false},
		{`{"type":"string"}`, `{"type":"string","enum":["a"]}`, ` is now limited to "a"`, true, false},
		{`{"type":"integer","maximum":9}`, `{"type":"integer","maximum":5}`, " maximum changed from 9 to 5", true, false},
		{`{"properties":{"a":{}}}`, `{"properties":{}}`, "a was removed", true, true},
		{`{"properties":{}}`, `{"properties":{"a":{}}}`, "a is new", false, false},
		{`{"properties":{"a":{}},"required":["a"]}`, `{"properties":{"a":{}}}`, "a is no longer required", false, true},
		{`{"items":{"properties":{"a":{}}}}`, `{"items":{"properties":{"a":{}},"required":["a"]}}`, "[].a is now required", true, false},
		{`{"description":"a"}`, `{"description":"b"}`, ` description changed from "a" to "b"`, false, false},
		{tree + `"string"}}}}}`, tree + `"boolean"}}}}}`, "v was a string, and is now a boolean", true, true},
		{`{"type":["string","null"]}`, `{"anyOf":[{"type":"null"},{"$ref":"#/$defs/s"}],"$defs":{"s":{"type":"string"}}}`, "", false, false},
		{`{"enum":["[redacted:key:1]"]}`, `{"enum":["x"]}`, "", false, false},
	} {
		for flow, breaking := range map[Flow]bool{Input: c.input, Output: c.output} {
			found := Compare(c.before, c.after, flow)
			if c.want == "" && len(found) == 0 {
				continue
			}
			if len(found) == 0 || found[len(found)-1].Path+" "+found[len(found)-1].Detail != c.want || found[0].Breaking != breaking {
				t.Errorf("%s to %s, output %v: got %+v, want %q, breaking %v", c.before, c.after, flow, found, c.want, breaking)
			}
		}
	}
}
