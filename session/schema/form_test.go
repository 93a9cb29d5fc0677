package schema

import (
	"encoding/json"
	"strings"
	"testing"

	"mcpg/target/wire"
)

func TestFormFields(t *testing.T) {
	const definitions = `{"color":{"title":"Color","enum":["r","g"]},"tree":{"properties":{"kids":{"items":{"$ref":"#/$defs/tree"}}}}}`
	for _, tt := range []struct{ schema, want wire.JSON }{
		{`{"anyOf":[{"type":"string","maxLength":9},{"type":"null"}],"default":null}`, `{"control":"text","nullable":true,"default":"null","hints":["at most 9 characters"]}`},
		{`{"anyOf":[{"anyOf":[{"not":{}},{"type":"string"}]},{"type":"null"}]}`, `{"control":"text","nullable":true}`},
		{`{"properties":{"a":true},"additionalProperties":{"type":"string"}}`, `{"control":"object","open":true,"children":[{"name":"a","control":"json"}]}`},
		{`{"type":["string","null"],"format":"date"}`, `{"control":"text","nullable":true,"format":"date"}`},
		{`{"type":"string","format":"password"}`, `{"control":"text","secret":true,"format":"password"}`},
		{`{"type":"string","contentMediaType":"text/html"}`, `{"control":"multiline"}`},
		{`{"type":"integer","default":0,"minimum":0}`, `{"control":"integer","default":"0","hints":["at least 0"]}`},
		{`{"type":"boolean","default":false}`, `{"control":"boolean","default":"false","options":[{"label":"true","value":"true"},{"label":"false","value":"false"}]}`},
		{`{"$ref":"#/$defs/color","description":"d"}`, `{"control":"choice","title":"Color","description":"d","options":[{"label":"r","value":"\"r\""},{"label":"g","value":"\"g\""}]}`},
		{`{"enum":[1.10,null],"enumNames":["One","None"]}`, `{"control":"choice","nullable":true,"options":[{"label":"One","value":"1.10"}]}`},
		{`{"title":"T","oneOf":[{"const":1,"title":"A"},{"const":2}]}`, `{"control":"choice","title":"T","options":[{"label":"A","value":"1"},{"label":"2","value":"2"}]}`},
		{`{"type":"array","items":{"anyOf":[{"const":1,"title":"A"}]}}`, `{"control":"multi-choice","options":[{"label":"A","value":"1"}],"item":{"control":"choice","options":[{"label":"A","value":"1"}]}}`},
		{`{"type":"array","items":{"type":"number"}}`, `{"control":"list","item":{"control":"number"}}`},
		{`{"type":["string","number"]}`, `{"control":"variant","variants":[{"title":"string","control":"text"},{"title":"number","control":"number"}]}`},
		{`{"allOf":[{"properties":{"a":{"type":"string"}}},{"properties":{"b":true},"required":["a"]}]}`, `{"control":"object","children":[{"name":"a","control":"text","required":true},{"name":"b","control":"json"}]}`},
		{`{"properties":{"a":{"type":"string"}},"anyOf":[{"required":["a"]},{"maxProperties":0}]}`, `{"control":"object","children":[{"name":"a","control":"text"}]}`},
		{`{"$ref":"#/$defs/tree"}`, `{"control":"object","children":[{"name":"kids","control":"json"}]}`},
		{`{"type":"object"}`, `{"control":"json"}`},
		{`{"prefixItems":[{"type":"string"}]}`, `{"control":"json"}`},
		{`{"$ref":"other.json"}`, `{"control":"json"}`},
	} {
		form := Form(`{"properties":{"f":` + tt.schema + `},"$defs":` + definitions + `}`)
		if got := wire.Marshal(form.Children[0]).With("name", ""); !got.Equal(tt.want) {
			t.Errorf("%s:\n got %s\nwant %s", tt.schema, got, tt.want)
		}
	}
}

func TestBuildArguments(t *testing.T) {
	for _, tt := range []struct {
		schema, state, want wire.JSON
		problem             Problem
	}{
		{schema: `{"properties":{"a":{"type":"integer","default":0}}}`, state: `{}`, want: `{}`},
		{schema: toolSchema, state: `{"children":{"note":{"text":"kept"}}}`, want: `{}`},
		{schema: toolSchema, state: `{"children":{"note":{"mode":"null"}}}`, want: `{"note":null}`},
		{schema: toolSchema, state: `{"children":{"note":{"mode":"value"}}}`, want: `{"note":""}`},
		{schema: toolSchema, state: `{"children":{"names":{"mode":"value","items":[{},{"mode":"value","text":"x"}]}}}`, want: `{"names":["","x"]}`},
		{schema: `{"properties":{"pets":{"items":` + petSchema + `}}}`, state: `{"children":{"pets":{"mode":"value","items":[{},{"mode":"value","variant":1}]}}}`, want: `{"pets":[{"kind":"cat"},{"kind":"dog"}]}`},
		{schema: toolSchema, state: `{"children":{"tags":{"mode":"value","items":[{"mode":"value","text":"1"},{}]}}}`, problem: Problem{"tags.1", "tags.1 is blank"}},
		{schema: toolSchema, state: `{"children":{"on":{"mode":"value","text":"5"}}}`, problem: Problem{"on", "on has nothing chosen"}},
		{schema: toolSchema, state: `{"children":{"a":{"mode":"value","text":" 1.10"},"n":{"mode":"value","text":"9007199254740993"}}}`, want: `{"a":1.10,"n":9007199254740993}`},
		{schema: toolSchema, state: `{"children":{"a":{"mode":"json","text":"\"x\""}}}`, want: `{"a":"x"}`},
		{schema: petSchema, state: `{"variant":1,"children":{"lives":{"mode":"value","text":"9"}}}`, want: `{"kind":"dog"}`},
		{schema: ``, state: `{}`, want: `{}`},
		{schema: toolSchema, state: `{"children":{"free":{"mode":"value","text":"[1,\n é]"}}}`, problem: Problem{"free", "free has invalid JSON at line 2, column 2"}},
		{schema: toolSchema, state: `{"children":{"tags":{"mode":"value","items":[{"mode":"value","text":"1x"}]}}}`, problem: Problem{"tags.0", "tags.0 must be a number"}},
		{schema: toolSchema, state: `{"children":{"id":{"mode":"value"}},"extra":"{\"id\":1}"}`, problem: Problem{"id", "id is given twice"}},
		{schema: toolSchema, state: `{"mode":"json","text":"[]"}`, problem: Problem{"", "the value must be an object"}},
		{schema: petSchema, state: `{"variant":2}`, problem: Problem{"", "the value has no variant 2"}},
	} {
		var state State
		if err := json.Unmarshal([]byte(tt.state), &state); err != nil {
			t.Fatal(err)
		}
		got, problems := BuildArguments(Form(tt.schema), state)
		problem := append(problems, Problem{})[0]
		if got != tt.want || problem.Path != tt.problem.Path || !strings.HasPrefix(problem.Message, tt.problem.Message) {
			t.Errorf("%s: got %s, %v; want %s, %v", tt.state, got, problems, tt.want, tt.problem)
		}
	}
}

func TestLoadStateLosesNothing(t *testing.T) {
	for _, tt := range []struct{ schema, arguments wire.JSON }{
		{toolSchema, `{"id":"00123","a":1.10,"n":9007199254740993,"on":false,"tags":[],"note":null,"level":"2","either":["a"]}`},
		{toolSchema, `{"id":7,"a":null,"tags":[1,"x"],"note":"a\r\nb","level":9,"home":{"next":{"zip":"1"},"more":1.0},"unknown":[1]}`},
		{`{"properties":{"m":{"items":{"enum":[1,2]}}}}`, `{"m":[2,2,3]}`},
		{toolSchema, `{"id":"[redacted] said\nhi","free":{"k":["[redacted:key:2]",1]},"other":"[redacted:key:2]"}`},
		{petSchema, `{"kind":"bird"}`},
		{``, `{"a":1}`},
	} {
		form := Form(tt.schema)
		if got, problems := BuildArguments(form, LoadState(form, tt.arguments)); got != tt.arguments {
			t.Errorf("got %s, %v; want %s", got, problems, tt.arguments)
		}
	}
}

func TestLoadStatePicksTheVariant(t *testing.T) {
	form := Form(petSchema)
	state := LoadState(form, `{"kind":"dog","lives":1}`)
	if title := form.Variants[state.Variant].Title; title != "dog" {
		t.Errorf("got the variant %q, want dog", title)
	}
}

func TestNumbersAreReadAsPeopleWriteThem(t *testing.T) {
	for typed, want := range map[string]wire.JSON{
		".5": "0.5", "-.50": "-0.50", "5.": "5", "+5": "5", "007": "7", "0": "0", "1.10e3": "1.10e3", ".5E-2": "0.5E-2",
		".": "", "-": "", "e5": "", "1,5": "", "0x10": "", "true": "",
	} {
		state := State{Children: map[string]State{"a": {Mode: ModeValue, Text: typed}}}
		got, problems := BuildArguments(Form(toolSchema), state)
		if got.Get("a") != want || (want == "") != (problems != nil) {
			t.Errorf("%s: got %s, %v; want %s", typed, got, problems, want)
		}
	}
}

func TestMaskedValuesAreNamed(t *testing.T) {
	problems := MaskedValues(`{"id":"Bearer [redacted:bearer:1]","free":{"k":["[redacted:key:2]",1]},"note":"[redacted text"}`)
	if len(problems) != 2 || problems[1].Path != "free.k.0" || !strings.HasSuffix(problems[0].Message, "[redacted:bearer:1]") {
		t.Errorf("got %v", problems)
	}
}

func TestRefitKeepsHalfTypedTextOfAFieldThatDidNotChange(t *testing.T) {
	before := Form(`{"properties":{"a":{"type":"integer"},"b":true}}`)
	after := Form(`{"properties":{"a":{"type":"boolean"},"b":true}}`)
	state := Refit(before, after, State{Children: map[string]State{"a": {Mode: ModeValue, Text: "5"}, "b": {Mode: ModeValue, Text: "[1,"}}})
	a, b := state.Children["a"], state.Children["b"]
	if a.Mode != ModeJSON || a.Text != "5" || b.Text != "[1," {
		t.Errorf("got %+v", state)
	}
}

func TestMatchTemplate(t *testing.T) {
	for _, tt := range []struct {
		template, uri string
		want          wire.JSON
	}{
		{"shop://orders/{id}", "shop://orders/a%20b", `{"id":"a b"}`},
		{"shop://orders/{id}", "shop://orders/%C3%A9", `{"id":"é"}`},
		{"files://root{/seg*}{?q}", "files://root/a/b?q=1", `{"seg":["a","b"],"q":"1"}`},
		{"files://root{/seg*}{?q}", "files://root/a", `{"seg":["a"]}`},
		{"file:///{+path}", "file:///a/b.txt", `{"path":"a/b.txt"}`},
		{"shop://orders/{id}", "shop://other/1", ""},
	} {
		got, ok := MatchTemplate(tt.template, tt.uri)
		if ok != (tt.want != "") || ok && got != tt.want {
			t.Errorf("%s: got %s, %v; want %s", tt.uri, got, ok, tt.want)
		}
	}
}
