package policy

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcpg/target/wire"
)

func judgeOf(t testing.TB, text string) *Judge {
	t.Helper()
	p, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return p.NewJudge()
}

func TestAMistakeGivesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                 "line 1: the file is empty",
		"default: deny":    `line 1: "deny" is not one of [allow block]`,
		"\ndefualt: block": `line 2: unknown field "defualt"; did you mean "default"?`,
		"rules:\n  - {tool: a, action: block}\n  - {tool: b}": `line 3: rule "rule-2" has no action`,
		"rules:\n  - tool:\n    action: allow":                "line 2: expected some text",
		"rules:\n  - {tool: 'a|b', action: block}":            "line 2: in a tool's name only * is special",
		"rules:\n  - arguments:\n      sql: '('\n":            "line 3: error parsing regexp",
		"rules:\n  - {action: block,\n     action: allow}":    `line 3: "action" is given twice`,
		"rules:\n  - {rate: {calls: 3}, action: flag}":        "line 2: a rate needs both",
		"rules:\n  - {destructive: maybe, action: flag}":      "line 2: destructive must be true or false",
		"rules:\n  name: a":                                   "line 2: rules must be a list",
		"approval_timeout: 120":                               `line 1: "120" is not a length of time`,
		"default: allow\n---\ndefault: block":                 "line 2: the file must be one YAML document",
		"rules:\n\t- x":                                       "line 2:",
		"default: allow\nrules:\n  - {name: a,\n     action: flag}\n  - name: b\n   action: block\n  - {}\n": "line 6: did not find expected '-'",
		"default: allow\nrules:\n  - {name: a,\n     action: flag}\n  - {name: b\n  - {name: c}\n":           "line 5: did not find expected ',' or '}'",
		"rules:\n  - name: a\n    tool: *_file\n    action: block":                                           "line 3: unknown anchor",
		"rules:\n  - name: a\n    reason: 'open\n    action: block\n":                                        "line 3: found unexpected end",
		"default: allow\n---\n---\ndefault: block":                                                           "line 3: the file must be one YAML document",
		"version: 2": "line 1:",
	} {
		if _, err := Parse(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func TestTheFrozenPolicyDecidesAsItAlwaysHas(t *testing.T) {
	p, err := Load("../../../testdata/frozen/policy-v1.yaml")
	if err != nil {
		t.Fatal(err)
	}
	judge := p.NewJudge()
	judge.SawTools(`{"tools":[{"name":"add","annotations":{"destructiveHint":false}},{"name":"wipe"}]}`, true)
	for _, c := range []struct{ tool, arguments, want string }{
		{"database.query", `{"sql":"DROP  TABLE t"}`, "block no-drops"},
		{"database.query", `{"sql":["drop table t"]}`, "block no-drops"},
		{"add", `{"order":{"total":1e4}}`, "flag large"},
		{"add", `{"order.total":12000}`, "flag large"},
		{"add", `{"order":{"total":12}}`, "block default"},
		{"read", `{"paths":["/srv/a","/srv/b"]}`, "allow own-files"},
		{"read", `{"paths":["/srv/a","/etc/b"]}`, "approve confirm"},
		{"read", `{"paths":["/srv/a"],"Paths":["/etc/b"]}`, "approve confirm"},
		{"READ", `{"paths":["/srv/a"]}`, "approve confirm"},
		{"wipe", `{}`, "approve confirm"},
	} {
		if got := judge.Decide(Call{Tool: c.tool, Arguments: wire.JSON(c.arguments)}); string(got.Action)+" "+got.Rule != c.want {
			t.Errorf("%s %s: %v, want %s", c.tool, c.arguments, got, c.want)
		}
	}
	if p.ApprovalTimeout != 90*time.Second {
		t.Errorf("the timeout is %v", p.ApprovalTimeout)
	}
}

func TestASteadyClientGetsItsRate(t *testing.T) {
	for action, want := range map[Action]string{Block: "aabbaabb", Flag: "aaffffff"} {
		judge, got := judgeOf(t, "rules: [{rate: {calls: 2, per: 4s}, action: "+string(action)+"}]"), ""
		for second := range 8 {
			got += string(judge.Decide(Call{Tool: "x", Time: time.Unix(int64(second), 0)}).Action[:1])
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", action, got, want)
		}
	}
}

func TestARateSlidesAndCountsEachClient(t *testing.T) {
	judge := judgeOf(t, "rules: [{tool: first, action: allow}, {rate: {calls: 2, per: 10s}, action: block}]")
	var got []Action
	for _, c := range []Call{
		{Tool: "first"}, {Tool: "x", Time: time.Time{}.Add(time.Second)}, {Tool: "x", Time: time.Time{}.Add(2 * time.Second)},
		{Tool: "x", Client: "other", Time: time.Time{}.Add(3 * time.Second)}, {Tool: "x", Time: time.Time{}.Add(11 * time.Second)},
	} {
		got = append(got, judge.Decide(c).Action)
	}
	if fmt.Sprint(got) != "[allow allow block allow allow]" {
		t.Error(got)
	}
}
