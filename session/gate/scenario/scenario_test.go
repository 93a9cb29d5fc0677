package scenario

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

// run runs a scenario on the quirky server, whose tool "result" answers with its arguments.
func run(t *testing.T, text string, inputs Inputs) Report {
	t.Helper()
	file, err := Parse("t.yaml", text)
	if err != nil {
		t.Fatal(err)
	}
	return runFile(t, file, &target.Spec{Command: testkit.Quirky(t)}, inputs)
}

func runFile(t *testing.T, file *File, spec *target.Spec, inputs Inputs) Report {
	t.Helper()
	plan, err := file.Plan(spec, inputs)
	if err != nil {
		t.Fatal(err)
	}
	var report Report
	if err := plan.Run(t.Context(), session.Options{}, report.Add); err != nil {
		t.Fatal(err)
	}
	return report
}

func TestConditions(t *testing.T) {
	const value = `{n: 9007199254740993, f: 1.50, s: "15", word: héllo, none: null, list: [{id: 1, tag: a}, {id: 2, tag: b}], a.b: 1, json: '{"in": [7]}',` +
		` some: [{id: 1, tags: [a], more: [a]}, {tags: []}]}`
	cases := map[string]bool{
		`n: 9007199254740993`: true, `n: 9007199254740992`: false, `n: {min: 9007199254740993}`: true, `n: {max: 9007199254740992}`: false,
		`f: 1.5`: true, `f: {type: integer}`: false, `s: 15`: false, `s: "15"`: true, `s: {min: 1}`: false, `s: {not: {min: 99}}`: false,
		`word: {length: 5}`: true, `word: {length: {min: 6}}`: false, `word: {contains: éll, matches: '^h'}`: true,
		`word: {not: {contains: x, matches: h}}`: false, `word: {not: bye}`: true,
		`none: null`: true, `none: {exists: true}`: true, `gone: null`: false, `gone: {exists: false}`: true,
		`gone: {not: {contains: x}}`: false, `gone: {not: 1}`: false, `n: {exists: false}`: false,
		`list.*.id: {min: 1}`: true, `list.*.id: 1`: false, `list.*.gone: {min: 1}`: false, `list[1].tag: b`: true, `**.tag: {length: 1}`: true,
		`list: {contains: {tag: b}}`: true, `list: {contains: {tag: c}}`: false, `list.0: {equals: {tag: a, id: 1}}`: true, `list.0: {equals: {id: 1}}`: false,
		`some.*.id: {exists: true}`: false, `some.*.id: 1`: false, `some.**.id: 1`: true, `some.*.tags.*: a`: true, `some.*.more.*: a`: false,
		`some.*.gone: {exists: false}`: true, `some.*.id: {exists: false}`: false,
		`word: {contains: "${empty}"}`: false, `word: {matches: "${empty}"}`: false, `word: {contains: "h${empty}"}`: true,
		`a.b: 1`: true, `a: {exists: false}`: true, `json.in.0: 7`: true, `json.in: [7]`: true,
		`f: "${v}"`: true, `s: "${w}"`: true, `word: {matches: '^${dot}'}`: false, `word: {not: "$${v}"}`: true,
	}
	var text strings.Builder
	text.WriteString("tests:\n")
	for expectation := range cases {
		text.WriteString("- name: " + string(wire.Quote(expectation)) + "\n  steps:\n  - call: result\n")
		text.WriteString("    arguments: {content: [], structuredContent: " + value + "}\n    expect:\n      structuredContent." + expectation + "\n")
	}
	report := run(t, text.String(), Inputs{Variables: map[string]string{"v": "1.5", "w": "15", "dot": ".", "empty": ""}})
	if len(report.Tests) != len(cases) {
		t.Fatalf("%d tests ran", len(report.Tests))
	}
	for _, result := range report.Tests {
		if result.OK != cases[result.Name] {
			t.Errorf("%s: passed is %v: %s", result.Name, result.OK, wire.Marshal(result.Failures))
		}
	}
}

func TestAMistakeIsAnErrorWithItsLine(t *testing.T) {
	const start = "tests:\n- steps:\n  - call: echo\n"
	for text, want := range map[string]string{
		"":                                            "there are no tests",
		"tests: []":                                   "line 1: there are no tests",
		"version: 2\nnew: 1":                          "line 1: this mcpg reads scenarios of version 1",
		"tests:\n- name: x":                           "line 2: this test has no steps",
		start + "    expcet: {a: 1}":                  `line 4: unknown field "expcet"; did you mean "expect"?`,
		start + "    expect: {a: {contians: 1}}":      `line 4: unknown test "contians"; did you mean "contains"?`,
		start + "    expect:\n      a:":               "line 5: a value is missing",
		start + "    expect:":                         "line 4: expect takes paths",
		start + "    expect: {a: {}}":                 "line 4: {} tests nothing",
		start + "    expect: {a: 1, a: 2}":            `line 4: "a" is given twice`,
		start + "    expect: {a: {matches: (}}":       "line 4: error parsing regexp",
		start + "    expect: {a: {min: low}}":         "line 4: min takes a number",
		start + "    expect: {txet: {exists: false}}": `line 4: no answer has "txet", so this tests nothing; should it start with "text"?`,
		start + "    expect: {a: {contains: {}}}":     "line 4: every object contains the empty one",
		start + "    call: other":                     `line 4: "call" is given twice`,
		start + "    read: x":                         "line 4: a step does one thing",
		start + "    outcome: fine":                   `line 4: "fine" is not one of`,
		start + "    within: 5":                       `line 4: "5" is not a length of time`,
		start + "    arguments: {a: '${x'}":           "line 4: ${ starts a variable",
		start + "    arguments: {a: '${env:X}'}":      "line 4: the environment variable X is not set",
		start + "    arguments: &a {a: *a}":           "nested more than",
		start + "---\ntests: []":                      "line 4: the file must be one YAML document",
		start + "   bad: [":                           "line 4:",
		start + "    capture: {cart: id}\n  - {call: echo, arguments: {a: '${crat}'}}": "line 5: unknown variable ${crat}; did you mean ${cart}?",
		start + "    capture: {cart: id}\n    arguments: {a: '${cart}'}":               "line 5: unknown variable ${cart}",
		start + "    capture: {cart: id}\n- steps: [{read: '${cart}'}]":                "line 5: unknown variable ${cart}",
	} {
		file, err := Parse("t.yaml", text)
		if err == nil {
			_, err = file.Plan(&target.Spec{Demo: true}, Inputs{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestStepsThatMustFail(t *testing.T) {
	for step, path := range map[string]string{
		`{call: die}`:                                                        "outcome",
		`{call: hang, within: 20ms}`:                                         "within",
		`{call: echo, outcome: [tool_error, refused]}`:                       "outcome",
		`{call: broken, outcome: protocol_error}`:                            "outcome",
		`{call: ecoh, outcome: [protocol_error, tool_error]}`:                "call",
		`{call: result, arguments: {content: [{type: text, text: 42}]}}`:     "content.0.text",
		`{call: withdrawn, arguments: {id: nope}, outcome: refused}`:         "call",
		`{call: echo, capture: {a: gone}}`:                                   "gone",
		`{call: echo, capture: {a: {from: text, match: 'no such (thing)'}}}`: "text",
	} {
		failures := run(t, "tests: [{steps: ["+step+", {call: die}]}]", Inputs{}).Tests[0].Failures
		if len(failures) != 1 || failures[0].Path != path || failures[0].Step != 1 {
			t.Errorf("%s failed with %s, want one failure at %s", step, wire.Marshal(failures), path)
		}
	}
}

func TestACaughtFaultIsNoRefusal(t *testing.T) {
	for text, isRefusal := range map[string]bool{
		"validating tool output: no total":                                       false,
		"Output validation error: 'total' is a required property":                false,
		"Error executing tool find: 'NoneType' object has no attribute 'strip'":  false,
		"TypeError: user.name.trim is not a function":                            false,
		"MCP error -32602: Input validation error: Invalid arguments for tool a": true,
		"main is not a function":                                                 true,
		"division by zero":                                                       true,
		"no issue is named Cannot read properties of null (reading 'a')":         true,
	} {
		step := `{call: result, outcome: refused, expect: {isError: true}, arguments: {isError: true, content: [{type: text, text: "` + text + `"}]}}`
		if run(t, "tests: [{steps: ["+step+"]}]", Inputs{}).OK != isRefusal {
			t.Errorf("%q: want a refusal to be %v", text, isRefusal)
		}
	}
}

func TestValuesFromTheEnvironmentAreNeverShown(t *testing.T) {
	for _, secret := range []string{"plain words", `a"b\c<é>`, "two\nlines", "90210"} {
		report := run(t, `tests:
- steps: [{call: echo, arguments: {note: "${env:S}"}, expect: {text: "x ${env:S}"}}]
- steps: [{call: echo, arguments: {note: "${env:S}"}, outcome: tool_error}]
- steps: [{call: echo, expect: {text: {matches: "^${env:S}"}}}]
- steps: [{read: "nothing:${env:S}", expect: {gone: 1}}]
- steps: [{call: result, arguments: {content: [{type: "${env:S}"}]}}]
`, Inputs{Env: func(string) (string, bool) { return secret, true }})
		shown := string(wire.Marshal(report))
		for _, part := range []string{"plain", "<é>", `\u003cé`, "lines", "90210"} {
			if report.Failed != 5 || strings.Contains(shown, part) || !strings.Contains(shown, "${env:S}") {
				t.Fatalf("with %q the report is %s", secret, shown)
			}
		}
	}
}

func TestAValueThatIsCutShortIsHidden(t *testing.T) {
	hider := variables{"env:S": {value: wire.Quote(`Zq"é-and-the-rest`)}}.secrets()
	for text, want := range map[string]string{
		`got Zq"é-and…, then Zq"…`: "got ${env:S}…, then ${env:S}…",
		`"Zq\"\u00e9-an…"`:         `"${env:S}…"`,
		`Zq"é-and is whole, Z…`:    `Zq"é-and is whole, Z…`,
	} {
		got := hider.hideInText(text)
		if got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestAValueAddsNoWordToTheCommand(t *testing.T) {
	file, err := Parse(filepath.Join("dir", "t.yaml"), "target: stdio:node 'my ${a}' ${a}\ntests: [{steps: [{list: tools}]}]")
	if err != nil {
		t.Fatal(err)
	}
	plan, err := file.Plan(nil, Inputs{Variables: map[string]string{"a": "x' --y"}})
	if err != nil || strings.Join(plan.Target.Args, "|") != "my x' --y|x' --y" || plan.Target.Cwd != "dir" {
		t.Errorf("the target is %+v, %v", plan.Target, err)
	}
}

func TestTheFrozenScenarioPassesHoweverItIsSaved(t *testing.T) {
	clean, err := os.ReadFile(filepath.Join(testkit.Root(), "testdata", "frozen", "scenario-v1.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	windows := bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))
	utf16 := []byte{0xff, 0xfe}
	for _, c := range windows {
		utf16 = append(utf16, c, 0)
	}
	for name, text := range map[string][]byte{"clean": clean, "bom": append([]byte("\ufeff"), windows...), "utf16": utf16} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "t.yml"), text, 0o600); err != nil {
			t.Fatal(err)
		}
		files, err := Load([]string{dir})
		if err != nil {
			t.Fatal(name, err)
		}
		report := runFile(t, files[0], nil, Inputs{Env: func(string) (string, bool) { return "grinder", true }})
		if report.Passed != 3 || !report.OK {
			t.Errorf("%s: %s", name, wire.Marshal(report))
		}
	}
}

func TestAFailureNotesAnArgumentThatTheSchemaLacks(t *testing.T) {
	for step, want := range map[string]string{
		`{call: search_products, arguments: {query: hand, max_prize: 1}, outcome: tool_error}`: `argument max_prize is not in the schema; did you mean "max_price"?`,
		`{read: "shop://policies/returns", outcome: tool_error}`:                               "",
	} {
		file, err := Parse("t.yaml", "tests: [{steps: ["+step+"]}]")
		if err != nil {
			t.Fatal(err)
		}
		result := runFile(t, file, &target.Spec{Demo: true}, Inputs{}).Tests[0]
		if result.OK || strings.Join(result.Notes, "\n") != want {
			t.Errorf("%s: got %+v", step, result)
		}
	}
}
