package policy

import (
	"strings"
	"testing"

	"mcpg/target/wire"
)

func decideOn(t *testing.T, rules string, arguments wire.JSON) Action {
	t.Helper()
	policy, err := Parse(rules)
	if err != nil {
		t.Fatal(err)
	}
	return policy.NewJudge().Decide(Call{Tool: "query", Arguments: arguments}).Action
}

func TestABlockPatternIsTriedOnEachStringInside(t *testing.T) {
	const rules = `rules: [{arguments: {sql: '(?i)\bdrop\s+table'}, action: block}]`
	for sql, want := range map[wire.JSON]Action{
		`["select 1;\nDROP TABLE t"]`:         Block,
		`["select 1", "DROP\tTABLE t"]`:       Block,
		`{"a":[{"text":"--\nDROP TABLE t"}]}`: Block,
		`{"--\nDROP TABLE t":true}`:           Block,
		wire.Quote(`["--\nDROP TABLE t"]`):    Block,
		wire.JSON(strings.Repeat("[", 900) + `"\ndrop table t"` + strings.Repeat("]", 900)): Block,
		`["drop", "table"]`:  Allow,
		`["backdrop table"]`: Allow,
	} {
		if got := decideOn(t, rules, `{"sql":`+sql+`}`); got != want {
			t.Errorf("%.60s: got %s, want %s", sql, got, want)
		}
	}
}

func TestAStringInsideDoesNotSatisfyAnAllowRule(t *testing.T) {
	const rules = "default: block\nrules: [{arguments: {path: '^/srv/'}, action: allow}]"
	if got := decideOn(t, rules, `{"path":["/srv/a","/etc/passwd"]}`); got != Block {
		t.Errorf("got %s", got)
	}
}

func TestRespellGivesOneSpelling(t *testing.T) {
	got := respell("{ \"\\u0061\" : [ 1e3, -2.50, true, null, \"x\\\\\" ,\n{}, \"\\\" e\" ] }", func(string) {})
	if want := `{"a":[1000,-2.50,true,null,"x\\",{},"\" e"]}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
