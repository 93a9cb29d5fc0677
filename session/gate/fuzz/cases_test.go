package fuzz

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"mcpg/target/wire"
)

// rootOf makes a read-only tool of some properties, of which x is required if it is there.
func rootOf(properties wire.JSON) *place {
	inputSchema := wire.JSON(`{"type":"object"}`).With("properties", properties)
	if properties.Get("x") != "" {
		inputSchema = inputSchema.With("required", `["x"]`)
	}
	return newRoot(wire.JSON(`{"annotations":{"readOnlyHint":true}}`).With("inputSchema", inputSchema))
}

func firstCases(root *place, seed uint64, count int) []wire.JSON {
	var made []wire.JSON
	for arguments := range cases(root, "tool", seed, count) {
		made = append(made, arguments)
		if len(made) == count {
			break
		}
	}
	return made
}

func TestCasesAreSoundUnsoundAndAtTheEdges(t *testing.T) {
	for _, c := range []struct {
		schema         wire.JSON
		sound, unsound []wire.JSON
	}{
		{`{"type":"integer","minimum":3,"exclusiveMaximum":10}`, []wire.JSON{"3", "9"}, []wire.JSON{"2", "10", "0.5", `"a"`, "null", ""}},
		{`{"type":"number","exclusiveMinimum":0,"maximum":0.0005}`, []wire.JSON{"0.0005", "0.0001"}, []wire.JSON{"0"}},
		{`{"type":"number","multipleOf":0.25,"minimum":2.1}`, []wire.JSON{"2.25"}, []wire.JSON{"2"}},
		{`{"allOf":[{"type":"integer","maximum":50},{"maximum":-7}]}`, []wire.JSON{"-7"}, []wire.JSON{"-6"}},
		{`{"type":"integer","format":"int32"}`, []wire.JSON{"-1"}, []wire.JSON{"2147483648"}},
		{`{"type":"string","minLength":2,"maxLength":3}`, []wire.JSON{`"aa"`, `"aaa"`}, []wire.JSON{`"a"`, `"aaaa"`}},
		{`{"type":"string","pattern":"^(?!0)[A-Z]{2}-\\d+\\u00e9$"}`, []wire.JSON{`"AA-0é"`}, []wire.JSON{`""`}},
		{`{"type":"string","format":"date"}`, []wire.JSON{`"2024-02-29"`}, []wire.JSON{`""`}},
		{`{"type":"string","examples":["ord_7"]}`, []wire.JSON{`"ord_7"`, `""`}, []wire.JSON{"1"}},
		{`{"enum":["on","off",3]}`, []wire.JSON{`"on"`, `"off"`, "3"}, []wire.JSON{`"unlisted"`}},
		{`{"anyOf":[{"type":"null"},{"type":"boolean"}]}`, []wire.JSON{"null", "true"}, []wire.JSON{"1"}},
		{`{"type":"array","items":{"type":"integer"},"maxItems":2}`, []wire.JSON{"[]", "[1,1]", "[-1]"}, []wire.JSON{"[1,1,1]", "[null]"}},
		{`{"type":"array","items":{"type":"string"},"uniqueItems":true,"minItems":3}`, nil, []wire.JSON{"[]"}},
		{`{"prefixItems":[{"type":"boolean"},{"type":"integer"}]}`, []wire.JSON{"[true,1]", "[false,0]"}, []wire.JSON{"[false,null]"}},
		{`{"type":"object","additionalProperties":{"type":"integer"}}`, []wire.JSON{`{"key":0}`}, []wire.JSON{`{"key":null}`}},
		{
			`{"oneOf":[{"properties":{"k":{"const":"a"}},"required":["k"]},{"properties":{"k":{"const":"b"},"n":{"type":"integer"}},"required":["k","n"]}]}`,
			[]wire.JSON{`{"k":"a"}`, `{"k":"b","n":0}`}, []wire.JSON{"{}"},
		},
		{`{"type":"object","properties":{"next":{"$ref":"#/properties/x"}}}`, []wire.JSON{`{"next":{}}`}, []wire.JSON{`{"next":null}`}},
	} {
		root := rootOf(`{"x":` + c.schema + `}`)
		made := firstCases(root, 1, 100)
		if len(made) != 100 || !root.isSound(made[0]) {
			t.Errorf("%s: %d cases, of which the first must be sound: %s", c.schema, len(made), made[:1])
		}
		for _, value := range slices.Concat(c.sound, c.unsound) {
			arguments := wire.EmptyObject.With("x", value)
			if !slices.Contains(made, arguments) || root.isSound(arguments) != slices.Contains(c.sound, value) {
				t.Errorf("%s: %s was not made, or is misjudged", c.schema, arguments)
			}
		}
	}
}

func TestTheSeedDecidesTheCases(t *testing.T) {
	made := func(seed uint64) []wire.JSON {
		return firstCases(rootOf(`{"x":{"type":"string"},"y":{"type":"array","items":{"type":"number"}}}`), seed, 200)
	}
	first := made(7)
	if !slices.Equal(first, made(7)) || slices.Equal(first, made(8)) {
		t.Error("one seed must give the same cases, and another other ones")
	}
}

func TestEveryHostIsUnderInvalid(t *testing.T) {
	root := rootOf(`{
		"x":{"type":"string","format":"uri","default":"https://real.example.com/"},
		"baseURL":{"type":"string","default":"http://127.0.0.1:9"},
		"imageURLs":{"type":"array","items":{"type":"string"}},
		"source":{"type":"string","description":"The URL to read","examples":["https://real.example.org"]},
		"repo":{"type":"string","pattern":"^https://[a-z]+\\.example/[a-z]+$"},
		"mirror":{"enum":["https://one.example.com"]},
		"db_host":{"type":"string","default":"localhost"},
		"peer":{"type":"string","format":"ipv4"},
		"to":{"type":"string","format":"email"}}`)
	addresses := 0
	for _, arguments := range firstCases(root, 3, 600) {
		if !arguments.Get("baseURL").Present() || !arguments.Get("db_host").Present() {
			t.Fatalf("the server would use its default host: %s", arguments)
		}
		wire.Walker{Leaf: func(path []string, leaf wire.JSON) {
			isLoose := path[0] == "repo" || path[0] == "mirror"
			if leaf == `""` && path[0] != "db_host" || isLoose && !strings.Contains(leaf.Str(), "//") {
				return
			}
			addresses++
			parsed, err := url.Parse(leaf.Str())
			isURL := err == nil && strings.HasSuffix(parsed.Hostname(), ".invalid")
			if !isURL && !strings.HasSuffix(leaf.Str(), ".invalid") {
				t.Fatalf("%v is %s", path, leaf)
			}
		}}.Walk(arguments)
	}
	if addresses < 1000 {
		t.Errorf("only %d addresses were made", addresses)
	}
}

func TestNoLongWaitIsAskedFor(t *testing.T) {
	for _, arguments := range firstCases(rootOf(`{"delayMs":{"type":"number","default":5000}}`), 1, 100) {
		if !arguments.Get("delayMs").Present() || arguments.Get("delayMs").Float() > longestWait {
			t.Fatalf("%s", arguments)
		}
	}
}

func TestAVastSchemaGivesBoundedCases(t *testing.T) {
	var properties wire.JSON
	var names []string
	for i := range 30 {
		names = append(names, fmt.Sprint("p", i))
		properties = properties.With(names[i], `{"$ref":"#/properties/x"}`)
	}
	endless := wire.EmptyObject.With("properties", properties).With("required", wire.Marshal(names))
	huge := wire.JSON(`{"type":"array","minItems":1e9,"items":{"type":"array","minItems":1e9,"items":{"type":"string","minLength":1e9}}}`)
	for _, schema := range []wire.JSON{endless, huge, `{"type":"string","pattern":"((a{999}){999})*("}`, `{"type":"number","minimum":1e400,"multipleOf":0}`, "false"} {
		for _, arguments := range firstCases(rootOf(`{"x":`+schema+`}`), 1, 8) {
			_, err := wire.ParseJSON(string(arguments))
			if err != nil || len(arguments) > 4*mostBytes {
				t.Errorf("%d bytes, %v", len(arguments), err)
			}
		}
	}
}
