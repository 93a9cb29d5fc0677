package schema

import (
	"fmt"
	"strings"
	"testing"

	"mcpg/target/wire"
)

func messages(problems []Problem) string {
	var texts []string
	for _, problem := range problems {
		texts = append(texts, problem.Message)
	}
	return strings.Join(texts, " / ")
}

const petSchema wire.JSON = `{"oneOf":[
	{"properties":{"kind":{"const":"cat"},"lives":{"type":"integer"}},"required":["kind"]},
	{"properties":{"kind":{"const":"dog"},"breed":{"type":"string"}},"required":["kind","breed"]}]}`

func TestValidate(t *testing.T) {
	for _, tt := range []struct {
		schema, value wire.JSON
		want          string
	}{
		{`{"required":["id"],"properties":{"n":{"type":"integer"}},"additionalProperties":false}`, `{"n":1.5,"x":1}`, "id is required / n must be an integer, not 1.5 / x is not allowed"},
		{toolSchema, `{"home":{"next":{"zip":1}},"tags":[1,"a"]}`, "home.next.zip must be a string, not 1 / tags.1 must be a number, not a string"},
		{toolSchema, `{"note":1,"level":3,"n":4.0}`, `note must be a string or null, not 1 / level must be one of 1, true, "2" / n must be at least 5`},
		{`{"maximum":9007199254740992}`, `9007199254740993`, "the value must be at most 9007199254740992"},
		{`{"multipleOf":0.01}`, `19.99`, ""},
		{`{"maximum":1}`, `1e999999999`, ""},
		{`{"maxLength":1,"pattern":"^a"}`, `"é"`, "the value must match the pattern ^a"},
		{`{"uniqueItems":true}`, `[1,1.0]`, "the value must not repeat 1.0"},
		{`{"items":[{"type":"string"}],"additionalItems":false}`, `["a",1]`, "1 is not allowed"},
		{`{"prefixItems":[{"type":"string"}],"items":{"type":"null"}}`, `["a",null]`, ""},
		{`{"contains":{"const":1}}`, `[2]`, "the value must have at least 1 matching item"},
		{`{"dependentRequired":{"a":["b"]}}`, `{"a":1}`, "b is required when a is given"},
		{`{"if":{"required":["a"]},"then":{"required":["b"]},"else":{"required":["c"]}}`, `{}`, "c is required"},
		{petSchema, `{"kind":"dog"}`, "breed is required"},
		{`{"anyOf":[{"required":["a"]},{"required":["b"]}]}`, `{}`, "the value fits none of the alternatives: a is required, or b is required"},
		{`{"oneOf":[{"const":"a"},{"const":"b"}]}`, `"c"`, `the value must be one of "a", "b"`},
		{`{"oneOf":[true,{}]}`, `1`, "the value matches 2 of the alternatives, and must match only one"},
		{`{"$schema":"http://json-schema.org/draft-07/schema#","$ref":"#/definitions/a~1b","type":"null","definitions":{"a/b":{"minimum":2}}}`, `1`, "the value must be at least 2"},
		{`{"pattern":"^a\\sb$"}`, `"a\u00a0b"`, ""},
		{`{"pattern":"^(?!\\.)[\\w\\_.]+$"}`, `".a"`, `the value must match the pattern ^(?!\.)[\w\_.]+$`},
		{`{"enum":[]}`, `1`, "the value is not allowed, as its enum is empty"},
		{`{"pattern":"^a$"}`, `"a\n"`, "the value must match the pattern ^a$"},
		{`{"allOf":[{"properties":{"a":{}}}],"unevaluatedProperties":false}`, `{"a":1,"b":2}`, "b is not allowed"},
		{`{"anyOf":[{"properties":{"a":{}}},{"properties":{"b":{}}},{"properties":{"c":false}}],"unevaluatedProperties":false}`, `{"a":1,"b":2,"c":3}`, "c is not allowed"},
		{`{"prefixItems":[{}],"contains":{"const":7},"unevaluatedItems":{"type":"null"}}`, `[1,7,2]`, "2 must be null, not 2"},
		{`{"$ref":"#count","$defs":{"n":{"$anchor":"count","minimum":2}}}`, `1`, "the value must be at least 2"},
		{`{"$id":"https://shop.invalid/a/order","$ref":"../item#/$defs/n","$defs":{"item":{"$id":"/item","$defs":{"n":{"$ref":"#/$defs/m"},"m":{"minimum":2}}}}}`, `1`, "the value must be at least 2"},
		{`{"$ref":"list","$defs":{"own":{"$dynamicAnchor":"item","type":"string"},"list":{"$id":"list","items":{"$dynamicRef":"#item"},"$defs":{"any":{"$dynamicAnchor":"item"}}}}}`, `["a",1]`, "1 must be a string, not 1"},

		{toolSchema, `{"a":"[redacted:token:1]"}`, ""},
		{`{"$ref":"other.json#/a"}`, `1`, ""},
		{`{"not":{"$ref":"#"}}`, `1`, ""},
		{`{"oneOf":[{"pattern":"(a"},{"pattern":"(b"}]}`, `"a"`, ""},
		{`{"$ref":"other.json","unevaluatedProperties":false}`, `{"a":1}`, ""},
		{`{"patternProperties":{"(a":{}},"additionalProperties":false}`, `{"a":1}`, ""},
		{`{"type":"int","required":true,"enum":3}`, `{}`, ""},
		{``, `1`, ""},
	} {
		if got := messages(Validate(tt.schema, tt.value)); got != tt.want {
			t.Errorf("%s against %s:\n got %s\nwant %s", tt.value, tt.schema, got, tt.want)
		}
	}
}

func TestVerifySaysWhatItCouldNotCheck(t *testing.T) {
	for _, tt := range []struct {
		schema, value wire.JSON
		whole         bool
	}{
		{`{"type":"string"}`, `"a"`, true},
		{`{"minLength":40}`, `"[redacted:token:1]"`, false},
		{`{"$ref":"other.json"}`, `1`, false},
		{`{"pattern":"(a"}`, `"a"`, false},
		{`{"pattern":"^(a|a?)+(?=b)$"}`, wire.Quote(strings.Repeat("a", 80) + "cb"), false},
	} {
		problems, whole := Verify(tt.schema, tt.value)
		if problems != nil || whole != tt.whole {
			t.Errorf("%s against %s: got %v and whole %v", tt.value, tt.schema, problems, whole)
		}
	}
}

func TestALargeValueIsCheckedToItsEnd(t *testing.T) {
	value := wire.JSON("[" + strings.Repeat("1,", maxSteps) + "null]")
	got := messages(Validate(`{"items":{"type":"number"}}`, value))
	if want := fmt.Sprint(maxSteps, " must be a number, not null"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestUnknownKeys(t *testing.T) {
	for _, tt := range []struct {
		schema, arguments wire.JSON
		want              string
	}{
		{toolSchema, `{"tgas":1,"home":{"qqq":1},"labels":{"k":"v"}}`, `tgas is not in the schema; did you mean "tags"? / home.qqq is not in the schema`},
		{petSchema, `{"breed":"x"}`, ""},
		{`{"properties":{"a":{}},"patternProperties":{"^x-":{}}}`, `{"x-1":1}`, ""},
		{`{"type":"object","required":["b"]}`, `{"a":1}`, ""},
	} {
		if got := messages(UnknownKeys(tt.schema, tt.arguments)); got != tt.want {
			t.Errorf("%s: got %s, want %s", tt.arguments, got, tt.want)
		}
	}
}

// Each schema doubles at every one of 60 levels: finishing is the test.
func TestSchemasThatMultiply(t *testing.T) {
	for _, level := range []string{
		`{"allOf":[NEXT,NEXT]}`,
		`{"anyOf":[NEXT,NEXT]}`,
		`{"oneOf":[NEXT,NEXT],"anyOf":[NEXT,{"$ref":"#"}]}`,
		`{"properties":{"a":NEXT,"b":NEXT}}`,
		`{"anyOf":[{"properties":{"a":NEXT}},{"properties":{"a":NEXT,"b":NEXT}},{"items":NEXT}]}`,
	} {
		definitions := wire.JSON(`{"60":{"type":"string"}}`)
		for i := range 60 {
			next := fmt.Sprintf(`{"$ref":"#/$defs/%d"}`, i+1)
			definitions = definitions.With(fmt.Sprint(i), wire.JSON(strings.ReplaceAll(level, "NEXT", next)))
		}
		schema := wire.JSON(`{"$ref":"#/$defs/0"}`).With("$defs", definitions)
		value := wire.JSON(strings.Repeat(`{"a":`, 60) + "1" + strings.Repeat("}", 60))
		Validate(schema, value)
		UnknownKeys(schema, value)
		Signature(schema)
		if _, err := Arguments(schema, "", []string{strings.Repeat("a.", 59) + "a=1"}); err != nil {
			t.Errorf("%s: %v", level, err)
		}
		form := Form(schema)
		if got, problems := BuildArguments(form, LoadState(form, value)); got != value {
			t.Errorf("%s: got %s, %v", level, got, problems)
		}
	}
}
