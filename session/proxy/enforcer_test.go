package proxy

import (
	"errors"
	"os"
	"strings"
	"testing"

	"mcpg/session/proxy/approval"
	"mcpg/target"
	"mcpg/target/wire"
)

const rules = `
rules:
  - {name: no-drops, tool: "sql*", arguments: {query: '(?i)drop\s+table'}, action: block, reason: Use a migration}
  - {name: ask, tool: "ship", action: approve}
`

// cat stands in for the server: whatever reaches it comes back, and nothing else does.
var cat = target.Spec{Command: "cat"}

const sentinel = `{"jsonrpc":"2.0","method":"sentinel"}`

func TestNoSpellingOfABlockedCallReachesTheServer(t *testing.T) {
	client := newRig(t, cat, rules, func(o *Options) { o.MaxFrameBytes = 2000 }).relay()
	drop := toolCall("1", "sql", `{"query":"DROP TABLE t"}`)
	for name, line := range map[string]string{
		"plain":               drop,
		"escaped":             `{"id":1,"method":"tools\/call","params":{"name":"\u0073ql","arguments":{"query":"\u0064rop\ttable t"}}}`,
		"repeated method":     `{"id":1,"method":"ping","method":"tools/call","params":{"name":"sql","arguments":{"query":"drop table t"}}}`,
		"repeated name":       `{"id":1,"method":"tools/call","params":{"name":"ok","n\u0061me":"sql","arguments":{"query":"drop table t"}}}`,
		"repeated argument":   toolCall("1", "sql", `{"query":"select 1","query":"drop table t"}`),
		"method in capitals":  strings.Replace(drop, `"method"`, `"Method"`, 1),
		"folded params":       strings.Replace(drop, `"params"`, `"paramſ"`, 1),
		"argument's case":     toolCall("1", "sql", `{"query":"select 1","Query":"drop table t"}`),
		"tool's case":         toolCall("1", "SQL", `{"query":"drop table t"}`),
		"near method":         strings.Replace(drop, "tools/call", "Tools/Call", 1),
		"arguments as text":   toolCall("1", "sql", `"{\"query\":\"drop table t\"}"`),
		"positional params":   `{"id":1,"method":"tools/call","params":["sql",{"query":"drop table t"}]}`,
		"two on a line":       `{"id":2,"method":"ping"}` + drop,
		"hidden behind a CR":  "{\"id\":2,\"method\":\"ping\",\"params\":\r" + drop + "\r}",
		"byte-order mark":     "\uFEFF" + drop,
		"lenient JSON":        strings.Replace(drop, `"id":1`, `"id":1,"n":NaN`, 1),
		"not UTF-8":           strings.Replace(drop, "DROP", "DR\xffOP", 1),
		"over the limit":      toolCall("1", "sql", `{"pad":"`+strings.Repeat("x", 3000)+`","query":"drop table t"}`),
		"in a batch":          `[{"jsonrpc":"2.0","id":2,"method":"ping"},` + drop + `]`,
		"in a nested batch":   `[[` + drop + `]]`,
		"held one in a batch": `[` + toolCall("1", "ship", "{}") + `]`,
	} {
		answer := client.ask(line)
		if _, err := wire.ParseJSON(string(answer)); err != nil || !strings.Contains(string(answer), "policy") {
			t.Errorf("%s: answered %s", name, answer)
		}
		expect(t, name, client.ask(sentinel), sentinel)
	}
	client.send(strings.Replace(drop, `"id":1,`, "", 1))
	expect(t, "as a notification", client.ask(sentinel), sentinel)

	allowed := toolCall("1", "sql", `{ "query" : "select 1.10" }`) + "\r"
	client.send(allowed)
	expect(t, "an allowed call", must(client.out.ReadString('\n')), allowed+"\n")
	client.close()
}

func TestABatchIsRefusedWhole(t *testing.T) {
	r := newRig(t, cat, rules, nil)
	client := r.relay()
	answers := wire.Parse(string(client.ask("[" + toolCall("1", "fine", "{}") + "," + toolCall("2", "sql", `{"query":"drop table t"}`) + "]")))
	client.close()
	expect(t, "answers", len(answers), 2)
	expectIn(t, answers[1].Result, `no-drops\": Use a migration`)
	expect(t, "steps", story(t, r.path), "fine blocked blocked batch; sql blocked blocked no-drops")
}

func TestAHeldCallWaitsAloneForItsOneAnswer(t *testing.T) {
	r := newRig(t, cat, rules, nil)
	client := r.relay()
	held := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ship","_meta":{"progressToken":"p"}}}`
	expect(t, "progress", client.ask(held).Get("params", "progressToken"), `"p"`)
	id := r.heldID()
	skipProgress := func() wire.JSON {
		for {
			if line := client.next(); line.Get("method") != `"notifications/progress"` {
				return line
			}
		}
	}
	client.send(sentinel)
	expect(t, "other traffic", skipProgress(), sentinel)

	expect(t, "who approved", must(r.decide(id, true)).By, "lead")
	expect(t, "the released call", skipProgress(), wire.JSON(held))
	if _, err := r.decide(id, false); !errors.Is(err, approval.ErrClosed) {
		t.Errorf("a second answer gave %v", err)
	}
	if _, err := r.decide("guess", true); !errors.Is(err, approval.ErrUnknown) {
		t.Errorf("a wrong id gave %v", err)
	}

	client.send(toolCall("2", "ship", `{"n":2}`))
	must(r.decide(r.heldID(), false))
	expectIn(t, client.next(), "denied by lead: checked")

	client.send(toolCall("3", "ship", `{"n":3}`))
	id = r.heldID()
	client.ask(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":3}}`)
	if _, err := r.decide(id, true); !errors.Is(err, approval.ErrClosed) {
		t.Errorf("approving a cancelled call gave %v", err)
	}

	client.send(toolCall("4", "ship", `{"n":4}`))
	r.heldID()
	client.close()
	expect(t, "steps", story(t, r.path),
		"ship flagged unanswered ask unanswered; ship blocked blocked ask; ship flagged cancelled ask; ship blocked blocked ask")
	expect(t, "review file's mode", must(os.Stat(r.path+".review")).Mode().Perm(), 0o600)
}

func TestNoAnswerInTimeIsADenial(t *testing.T) {
	client := newRig(t, cat, "approval_timeout: 1ms"+rules, nil).relay()
	expectIn(t, client.ask(toolCall("1", "ship", "{}")), "nobody approved it within 1ms")
	client.close()
}

func TestOnlyARetryThatTheServerAskedForKeepsItsApproval(t *testing.T) {
	r := newRig(t, cat, rules, nil)
	client := r.relay()
	call := func(id, extra string) string {
		return `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{"name":"ship","_meta":{"` + wire.MetaVersion + `":"2026-07-28"}` + extra + `}}`
	}
	client.send(call("1", ""))
	must(r.decide(r.heldID(), true))
	client.next()
	client.ask(`{"jsonrpc":"2.0","id":1,"result":{"resultType":"input_required","requestState":"s"}}`) // cat makes it the server's

	client.send(call("2", `,"requestState":"s","arguments":{"other":1}`))
	r.heldID()
	retry := call("3", `,"requestState":"s"`)
	expect(t, "the retry", client.ask(retry), wire.JSON(retry))
	client.send(call("4", `,"requestState":"s"`))
	r.heldID()
	client.close()
}

func TestDestructiveFollowsTheLastList(t *testing.T) {
	client := newRig(t, cat, "rules: [{destructive: true, action: block}]", nil).relay()
	look := toolCall("1", "look", "{}")
	expectIn(t, client.ask(look), "never listed")
	for _, annotations := range []string{`{"readOnlyHint":true}`, `{}`} {
		client.ask(`{"jsonrpc":"2.0","id":"list","method":"tools/list"}`)
		client.ask(`{"jsonrpc":"2.0","id":"list","result":{"tools":[{"name":"look","annotations":` + annotations + `}]}}`)
		expect(t, "forwarded with "+annotations, client.ask(look) == wire.JSON(look), annotations != "{}")
	}
	client.close()
}
