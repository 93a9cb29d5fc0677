package policy

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// run writes the frames of several sessions into a history, a second apart.
type run struct {
	judge    *Judge
	history  *History
	sessions map[string]*Session
	clock    int64
}

func newRun(p *Policy) *run {
	return &run{judge: p.NewJudge(), history: p.NewHistory(), sessions: map[string]*Session{}}
}

func runOf(t *testing.T, rules string) *run { return newRun(judgeOf(t, rules).policy) }

func (r *run) session(server string) *Session {
	if r.sessions[server] == nil {
		r.sessions[server] = r.history.NewSession(recording.Header{Server: server})
	}
	return r.sessions[server]
}

func (r *run) frame(server string, frame wire.Frame) {
	r.clock++
	frame.Seq = r.clock
	frame.Time = time.Unix(r.clock, 0)
	frame.Channel = wire.Stdio
	r.session(server).Frame(frame)
}

func (r *run) ask(server, method, tool string, arguments wire.JSON) Call {
	params := wire.EmptyObject.With("name", wire.Quote(tool)).With("arguments", arguments)
	r.frame(server, wire.Frame{Direction: wire.Sent, Body: string(wire.NewRequest(wire.Marshal(r.clock), method, params))})
	return Call{
		Server: server, Tool: tool, Arguments: arguments, Time: time.Unix(r.clock, 0),
		History: r.history, Session: r.session(server), Place: Place{Frame: r.clock},
	}
}

func (r *run) answer(call Call, result wire.JSON, origin string) {
	body := wire.NewResult(wire.Marshal(call.Place.Frame-1), result)
	r.frame(call.Server, wire.Frame{Direction: wire.Received, Body: string(body), Origin: origin})
}

func (r *run) result(server, tool string, result wire.JSON) {
	r.answer(r.ask(server, "tools/call", tool, "{}"), result, "")
}

func (r *run) decide(server, tool string, arguments wire.JSON) Decision {
	call := r.ask(server, "tools/call", tool, arguments)
	decision := r.judge.Decide(call)
	r.answer(call, "{}", map[Action]string{Block: wire.OriginProxy}[decision.Action])
	return decision
}

func textResult(text string) wire.JSON {
	return `{"content":[{"type":"text","text":` + wire.Quote(text) + `}]}`
}

const noLeaks = "rules: [{name: no-leaks, server: mail, carries: {server: crm}, action: block}]"

func TestCarriesFindsValuesCopiedWhole(t *testing.T) {
	long := strings.Repeat("so it goes on and on ", 100)
	for _, c := range []struct {
		result, arguments wire.JSON
		want              Action
	}{
		{textResult("Invoice inv_8f3a91c2 is open"), `{"m":"inv_8f3a91c2"}`, Block},
		{textResult("Invoice inv_8f3a91c2 is open"), `{"m":"Please pay inv_8f3a91c2 today"}`, Block},
		{textResult("Invoice inv_8f3a91c2 is open"), `{"m":"ref_inv_8f3a91c2-b"}`, Block},
		{textResult("Invoice inv_8f3a91c2 is open"), `{"m":"请支付inv_8f3a91c2今天"}`, Block},
		{textResult("Invoice inv_8f3a91c2 is open"), `{"m":"\u0069nv_8f3a91c2"}`, Block},
		{textResult("Invoice inv_8f3a91c2 is open"), `{"_meta":{"inv_8f3a91c2":1}}`, Block},
		{textResult("Invoice inv_8f3a91c2 is open"), `{"m":"[\"\\u0069nv_8f3a91c2\"]"}`, Block},
		{textResult("Invoice inv_8f3a91c2 is open"), `{"mimeType":"a/b","data":"inv_8f3a91c2"}`, Block},
		{textResult("Invoice inv_8f3a91c2 is open"), `{"m":"inv_8f3a91c25"}`, Allow},
		{textResult("Invoice inv_8f3a91c2 is open"), `{"m":"The Invoice is open"}`, Allow},
		{textResult("Customer: Ada Byron, London"), `{"to":"Ada Byron"}`, Block},
		{textResult(`{"name":"Ada Byron"}`), `{"m":"Dear Ada Byron, hello"}`, Block},
		{textResult("客户是北京星辰科技有限公司。"), `{"to":"北京星辰科技"}`, Block},
		{`{"structuredContent":{"account":4821377}}`, `{"n":4821377}`, Block},
		{`{"structuredContent":{"cus_91827":{}}}`, `{"m":"about cus_91827"}`, Block},
		{`{"structuredContent":{"customer_id":1}}`, `{"customer_id":2,"m":"the customer_id is 2"}`, Allow},
		{textResult("a follow-up is due"), `{"m":"one more follow-up then"}`, Allow},
		{textResult("10.4.9.1 and 8.4.17.201"), `{"host":"10.4.17.201"}`, Allow},
		{textResult(long), wire.EmptyObject.With("m", wire.Quote("FYI: "+long)), Block},
	} {
		r := runOf(t, noLeaks)
		r.result("crm", "find", c.result)
		got := r.decide("mail", "send", c.arguments)
		if got.Action != c.want || strings.Contains(got.Reason, "doubt") {
			t.Errorf("%.80s after %.80s: %v, want %s", c.arguments, c.result, got, c.want)
		}
	}
}

func TestCarriesLooksOnlyAtEarlierResultsOfItsSource(t *testing.T) {
	r := runOf(t, "rules: [{carries: {server: crm, tool: find}, action: flag}]")
	r.result("crm", "count", textResult("aaa_111"))
	r.result("web", "find", textResult("bbb_222"))
	r.answer(r.ask("crm", "tools/call", "find", "{}"), textResult("ccc_333"), wire.OriginProxy)
	r.answer(r.ask("crm", "tools/list", "", ""), textResult("ddd_444"), "")
	r.answer(r.ask("crm", "tasks/result", "", ""), textResult("eee_555"), "")
	early := r.ask("mail", "tools/call", "send", `{"m":"fff_666"}`)
	r.result("crm", "FIND", textResult("fff_666"))
	for value, want := range map[string]Action{"aaa_111": Allow, "bbb_222": Allow, "ccc_333": Allow, "ddd_444": Allow, "eee_555": Flag, "fff_666": Flag} {
		if got := r.decide("mail", "send", wire.EmptyObject.With("m", wire.Quote(value))); got.Action != want {
			t.Errorf("%s: %v, want %s", value, got, want)
		}
	}
	if got := r.judge.Decide(early); got.Action != Allow {
		t.Errorf("a call before the result: %v", got)
	}
}

func TestDoubtCountsAgainstTheCall(t *testing.T) {
	for want, spoil := range map[string]func(*run){
		"was lost":      func(r *run) { r.session("crm").Note(`{"note":"continued"}`) },
		"masked value":  func(r *run) { r.result("crm", "find", textResult("password: [redacted:password:1]")) },
		"cannot be had": func(r *run) { r.history.Doubt("it cannot be had") },
		"frame size limit": func(r *run) {
			r.frame("crm", wire.Frame{Direction: wire.Received, Body: `{"jsonrpc":"2.0","id":1,"result":{"a`, Truncated: true})
		},
		"over the limit of": func(r *run) {
			r.history.room = 10
			r.result("crm", "find", textResult("more than there is room for"))
		},
	} {
		r := runOf(t, `rules: [{tool: pay, carries: {server: crm}, action: allow}, {carries: {server: crm}, action: block}]`)
		spoil(r)
		got := r.decide("mail", "pay", `{"m":"hunter-22"}`)
		if got.Action != Block || !strings.Contains(got.Reason, "in doubt") || !strings.Contains(got.Reason, want) {
			t.Errorf("%s: %v", want, got)
		}
	}
}

func TestAServerWithNoNameMayBeAny(t *testing.T) {
	r := runOf(t, noLeaks)
	r.result("", "find", textResult("inv_8f3a91c2"))
	if got := r.decide("", "send", `{"m":"inv_8f3a91c2"}`); got.Action != Block {
		t.Errorf("with no name: %v", got)
	}
	r.answer(r.ask("", "initialize", "", ""), `{"serverInfo":{"name":"wiki"}}`, "")
	if got := r.decide("mail", "send", `{"m":"inv_8f3a91c2"}`); got.Action != Allow {
		t.Errorf("with another name: %v", got)
	}
}

func TestAfterCountsNeitherTheCallItselfNorOneThatWasBlocked(t *testing.T) {
	r := runOf(t, "rules: [{server: web, action: block}, {tool: send, after: {tool: '*'}, action: flag}]")
	got := fmt.Sprint(r.decide("web", "fetch", "{}").Action, " ", r.decide("mail", "send", "{}").Action, " ", r.decide("mail", "send", "{}"))
	if got != "block allow {flag rule-2 it comes after send on mail}" {
		t.Error(got)
	}
}

func TestTheFrozenPolicyForRunsDecidesAsItAlwaysHas(t *testing.T) {
	p, err := Load("../../../testdata/frozen/policy-v1-runs.yaml")
	if err != nil {
		t.Fatal(err)
	}
	r := newRun(p)
	r.result("crm", "find", textResult("inv_8f3a91c2"))
	expect := func(server, tool string, arguments wire.JSON, want string) {
		t.Helper()
		if got := r.decide(server, tool, arguments); string(got.Action)+" "+got.Rule != want {
			t.Errorf("%s %s: %v, want %s", server, tool, got, want)
		}
	}
	expect("ops", "exec_sh", "{}", "block no-shell")
	expect("dev", "exec_sh", "{}", "allow default")
	expect("chat", "post", `{"m":"See inv_8f3a91c2."}`, "block no-leaks")
	expect("mail", "send_mail", `{"m":"Good morning"}`, "allow default")
	check := r.ask("ci", "tools/call", "check_all", "{}")
	expect("ops", "deploy", "{}", "block untested")
	r.answer(check, "{}", "")
	expect("ops", "deploy", "{}", "allow tested")
	r.ask("web", "tools/call", "fetch_page", "{}")
	expect("mail", "send_mail", `{"m":"Good morning"}`, "approve careful")
}

func TestHideLeavesWhatAnEarlierRuleLetsThrough(t *testing.T) {
	judge := judgeOf(t, `rules:
  - {tool: exec_ls, arguments: {dir: ^/srv}, action: allow}
  - {tool: exec_ask, action: approve}
  - {tool: exec_rm, action: block}
  - {rate: {calls: 5, per: 1s}, action: block}
  - {server: ops, tool: "exec_*", action: hide}`)
	for tool, want := range map[string]bool{"exec_ls": false, "exec_ask": false, "exec_rm": true, "EXEC_sh": true, "read": false} {
		if judge.Hides(wire.EmptyObject.With("name", wire.Quote(tool)), Call{Server: "ops"}) != want {
			t.Errorf("hiding %s is not %v", tool, want)
		}
	}
}

func TestMistakesInRulesForRuns(t *testing.T) {
	for rule, want := range map[string]string{
		"{carries: crm, action: block}":            "name the earlier calls",
		"{after: {}, action: block}":               "name the earlier calls",
		"{after: {sever: a}, action: block}":       `did you mean "server"`,
		"{server: 'a|b', action: block}":           "in a server's name only * is special",
		"{carries: {server: crm}, action: hide}":   "cannot have arguments, carries or rate",
		"{arguments: {path: ^/etc}, action: hide}": "cannot have arguments, carries or rate",
	} {
		if _, err := Parse("rules: [" + rule + "]"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", rule, err, want)
		}
	}
}
