package schema

import (
	"maps"
	"strings"
	"testing"

	"mcpg/target/wire"
)

const toolSchema wire.JSON = `{"type":"object","properties":{
	"id":{"type":"string"}, "a":{"type":"number"}, "n":{"type":"integer","minimum":5}, "on":{"type":"boolean"},
	"tags":{"type":"array","items":{"type":"number"}}, "names":{"type":"array","items":{"type":"string"}},
	"note":{"anyOf":[{"type":"string"},{"type":"null"}]}, "limit":{"type":["number","null"]},
	"level":{"enum":[1,true,"2"]}, "either":{"type":["string","array"],"items":{"type":"string"}},
	"x.y":{"type":"string"}, "home":{"$ref":"#/$defs/address"}, "free":true,
	"labels":{"type":"object","additionalProperties":{"type":"string"}}},
	"$defs":{"address":{"allOf":[{"properties":{"zip":{"type":"string"}}},{"properties":{"next":{"$ref":"#/$defs/address"}}}]}}}`

func TestArguments(t *testing.T) {
	for _, tt := range []struct {
		words      string
		base, want wire.JSON
	}{
		{"", "", `{}`},
		{"id=00123", "", `{"id":"00123"}`},
		{`id="q"`, "", `{"id":"\"q\""}`},
		{"id=a=b", "", `{"id":"a=b"}`},
		{"id=a:=b", "", `{"id":"a:=b"}`},
		{"id=", "", `{"id":""}`},
		{"n=9007199254740993 a=1.10", "", `{"n":9007199254740993,"a":1.10}`},
		{"n=1 on=false", "", `{"n":1,"on":false}`},
		{`a:="x"`, "", `{"a":"x"}`},
		{"tags=[1,2]", "", `{"tags":[1,2]}`},
		{"tags=[]", "", `{"tags":[]}`},
		{"tags=1", "", `{"tags":[1]}`},
		{"tags=[1,2] tags=3 tags:=4", `{"tags":[0]}`, `{"tags":[1,2,3,4]}`},
		{"names=1 names=b", "", `{"names":["1","b"]}`},
		{"either=a", "", `{"either":"a"}`},
		{"either=a either=b", "", `{"either":["a","b"]}`},
		{"note=null limit=null", "", `{"note":"null","limit":null}`},
		{"note:=null", "", `{"note":null}`},
		{"level=true", "", `{"level":true}`},
		{"level=2", "", `{"level":"2"}`},
		{"x.y=1", "", `{"x.y":"1"}`},
		{"home.next.zip=1", `{"home":{"zip":"0"},"z":1}`, `{"home":{"zip":"0","next":{"zip":"1"}},"z":1}`},
		{"labels.k8s.io/name=1", "", `{"labels":{"k8s.io/name":"1"}}`},
		{"free=1 other=007 more={oops", "", `{"free":1,"other":"007","more":"{oops"}`},
	} {
		if got, err := Arguments(toolSchema, tt.base, strings.Fields(tt.words)); got != tt.want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", tt.words, got, err, tt.want)
		}
	}
}

func TestAVariantTypesItsOwnArguments(t *testing.T) {
	const variants = `{"oneOf":[{"properties":{"by":{"const":"zip"},"v":{"type":"string"}}},{"properties":{"by":{"const":"id"},"v":{"type":"integer"}}}]}`
	for _, tt := range []struct {
		words      string
		base, want wire.JSON
	}{
		{"v=1 by=zip", "", `{"v":"1","by":"zip"}`},
		{"v=1", `{"by":"zip"}`, `{"by":"zip","v":"1"}`},
		{"by=id v=1", `{"by":"zip"}`, `{"by":"id","v":1}`},
		{"by=other v=x", "", `{"by":"other","v":"x"}`},
	} {
		if got, err := Arguments(variants, tt.base, strings.Fields(tt.words)); got != tt.want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", tt.words, got, err, tt.want)
		}
	}
}

func TestArgumentsWithoutSchema(t *testing.T) {
	got, err := Arguments("", "", []string{"a=1.10", "b=x", "c=[\n1]", "d.e=null"})
	if want := wire.JSON(`{"a":1.10,"b":"x","c":[1],"d":{"e":null}}`); got != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestArgumentsErrors(t *testing.T) {
	for _, tt := range []struct {
		words string
		base  wire.JSON
		want  string
	}{
		{"a=x", "", `argument a: expected a number, not "x"; to send another type anyway, write a:=JSON`},
		{"id=\xff", "", `argument "id" is not UTF-8`},
		{`{"a":"b=c"}`, "", "after --args"},
		{"n=1.5", "", "argument n: expected an integer"},
		{"on=yes", "", "argument on: expected a boolean"},
		{"tags=x", "", "argument tags: expected a number"},
		{"tags=[1,", "", "argument tags: invalid JSON at line 1, column 4: it ends too soon"},
		{"home={zip}", "", "argument home: expected an object: invalid JSON at line 1, column 2"},
		{"id:=abc", "", "argument id: invalid JSON at line 1, column 1"},
		{"id=a id=b", "", "argument id: it is given more than once"},
		{"home.zip=1", `{"home":3}`, "home is already an integer"},
		{"hello", "", "write KEY=VALUE or KEY:=JSON"},
		{":=1", "", "write KEY=VALUE or KEY:=JSON"},
		{"", "[1]", "must be a JSON object, not an array"},
	} {
		if _, err := Arguments(toolSchema, tt.base, strings.Fields(tt.words)); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want %s", tt.words, err, tt.want)
		}
	}
}

func TestSignature(t *testing.T) {
	for schema, want := range map[wire.JSON]string{
		``: ``,
		`{"properties":{"count":{"type":"integer","default":3},"message":{"type":"string"},"tags":{"items":{"type":"number"}},"mode":{"enum":["a","b"]}},"required":["message"]}`: `message: string, count?: integer = 3, tags?: number[], mode?: "a"|"b"`,
		`{"properties":{"e":{"enum":[1,2,3,4,5]},"u":{"items":{"type":["string","null"]}},"self":{"$ref":"#"},"x":{}}}`:                                                           `e?: 1|2|3|4|…, u?: (string|null)[], self?: {e, u, self, x}, x?: any`,
		`{"oneOf":[{"properties":{"a":{"type":"string"}}},{"required":["b"]}]}`:                                                                                                   `(a?: string) | (b: any)`,
		PromptSchema(`{"arguments":[{"name":"tone"},{"name":"city","required":true},7]}`):                                                                                         `city: string, tone?: string`,
	} {
		if got := Signature(schema); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWithDefaults(t *testing.T) {
	const schema = `{"properties":{"a":{"default":false},"b":{"default":1.10},"c":{"default":1},"d":{}}}`
	if got, want := WithDefaults(schema, `{"c":null}`), wire.JSON(`{"c":null,"a":false,"b":1.10}`); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestClosest(t *testing.T) {
	names := []string{"echo", "get_weather", "list_files", "id"}
	for word, want := range map[string]string{
		"ehco": "echo", "getWeather": "get_weather", "weather": "get_weather", "list_file": "list_files",
		"ID": "id", "delete": "", "e": "", "": "",
	} {
		if got := Closest(word, names); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
}

func TestParamHeaders(t *testing.T) {
	const schema = `{"properties":{"region":{"type":"string","x-mcp-header":"Region"},"gone":{"type":["string","null"],"x-mcp-header":"Gone"},
		"x-mcp-header":{"default":{"x-mcp-header":1}},
		"deep":{"properties":{"n":{"type":"integer","x-mcp-header":"N"},"b":{"type":"boolean","x-mcp-header":"B"}}}}}`
	got, err := ParamHeaders(schema, `{"region":"Köln","gone":null,"deep":{"n":4.2e1,"b":false}}`)
	if want := map[string]string{"Mcp-Param-Region": "Köln", "Mcp-Param-N": "42", "Mcp-Param-B": "false"}; err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
	if _, err := ParamHeaders(schema, `{"deep":{"n":9007199254740992}}`); err == nil {
		t.Error("an integer beyond 2^53-1 was mirrored")
	}
}

func TestInvalidParamHeaders(t *testing.T) {
	const valid = `{"type":"string","x-mcp-header":"A"}`
	for property, want := range map[wire.JSON]string{
		`{"type":"string","x-mcp-header":""}`:                                         "not a header name",
		`{"type":"string","x-mcp-header":"a b"}`:                                      "not a header name",
		`{"type":"string","x-mcp-header":"é"}`:                                        "not a header name",
		`{"type":"string","x-mcp-header":1}`:                                          "not a header name",
		`{"type":"number","x-mcp-header":"A"}`:                                        "type must be",
		`{"x-mcp-header":"A"}`:                                                        "type must be",
		`{"items":` + valid + `}`:                                                     "properties alone",
		`{"anyOf":[{"properties":{"a":` + valid + `}}]}`:                              "properties alone",
		`{"$defs":{"a":` + valid + `}}`:                                               "properties alone",
		`{"properties":{"a":` + valid + `,"b":{"type":"string","x-mcp-header":"a"}}}`: "already used by p.a",
	} {
		if _, err := ParamHeaders(`{"properties":{"p":`+property+`}}`, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", property, err, want)
		}
	}
}

func TestTemplates(t *testing.T) {
	const template = "repo://{owner}/{+file}{/path*}{?q,n:2}"
	if got, want := Signature(TemplateSchema(template)), "owner: string, file: string, path?: string[], q?: string, n?: string"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for arguments, want := range map[wire.JSON]string{
		`{"owner":"a b/c","file":"d/e","path":["x",1.10],"n":123}`: "repo://a%20b%2Fc/d/e/x/1.10?n=12",
		`{"owner":"Köln","file":"日本😀","path":[],"q":null}`:         "repo://K%C3%B6ln/%E6%97%A5%E6%9C%AC%F0%9F%98%80",
		`{"owner":"","path":{},"q":"a&b"}`:                         "repo:///?q=a%26b",
	} {
		if got, err := ExpandTemplate(template, arguments); got != want || err != nil {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
	if got, err := ExpandTemplate("a://h:80/{x:2}/{x}{?x:1,y:3}", `{"x":"éüz"}`); got != "a://h:80/%C3%A9%C3%BC/%C3%A9%C3%BCz?x=%C3%A9" {
		t.Errorf("prefixes of characters beyond ASCII: %s, %v", got, err)
	}
	if _, err := ExpandTemplate("a://{b", "{}"); err == nil {
		t.Error("an unclosed expression was expanded")
	}
}
