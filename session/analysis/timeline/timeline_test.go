package timeline

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"mcpg/session"
	"mcpg/session/analysis/filter"
	"mcpg/session/proxy/policy"
	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// script writes a recording, a frame every 10 ms.
type script struct {
	t       *testing.T
	path    string
	writer  *recording.Writer
	now     *time.Time
	lastID  int
	lastSeq int64
}

func newScript(t *testing.T) *script {
	return newScriptOn(t, "", new(time.UnixMilli(1_790_000_000_000)))
}

// newScriptOn returns the script of a server. Those of one run share a clock.
func newScriptOn(t *testing.T, server string, now *time.Time) *script {
	s := &script{t: t, path: t.TempDir() + "/s.jsonl", now: now}
	header := target.NewHeader("shop", target.Description{})
	header.Server = server
	s.writer = recording.NewWriter(must(recording.Create(s.path)), header, must(recording.Redaction{}.NewRedactor()), recording.Hooks{})
	return s
}

func (s *script) frame(direction wire.Direction, message wire.JSON) {
	*s.now = s.now.Add(10 * time.Millisecond)
	s.lastSeq = s.writer.Append(wire.Frame{Time: *s.now, Direction: direction, Channel: wire.Stdio, Body: string(message)})
}

// ask sends a request, and returns what answers it.
func (s *script) ask(method string, params wire.JSON) func(result wire.JSON) {
	s.lastID++
	id := wire.JSON(fmt.Sprint(s.lastID))
	s.frame(wire.Sent, wire.NewRequest(id, method, params))
	return func(result wire.JSON) { s.frame(wire.Received, wire.NewResult(id, result)) }
}

func (s *script) call(tool string, arguments wire.JSON) func(wire.JSON) {
	return s.ask("tools/call", wire.EmptyObject.With("name", wire.Quote(tool)).With("arguments", arguments))
}

func (s *script) list(tools wire.JSON) {
	s.ask("tools/list", "")(wire.EmptyObject.With("tools", tools))
}

func text(words string) wire.JSON {
	return `{"content":[{"type":"text","text":` + wire.Quote(words) + `}]}`
}

func (s *script) log() *recording.Log {
	if err := s.writer.Close(nil); err != nil {
		s.t.Fatal(err)
	}
	return openLog(s.t, s.path)
}

func openLog(t *testing.T, path string) *recording.Log {
	log := must(recording.Redaction{}.OpenRecording(path))
	t.Cleanup(func() { _ = log.Close() })
	if err := log.Index(t.Context()); err != nil {
		t.Fatal(err)
	}
	return log
}

func (s *script) walk(options Options, word func(*Step) any) (string, Summary) {
	var words []string
	summary := must(Walk(s.t.Context(), s.log(), options, func(step *Step) error {
		words = append(words, fmt.Sprint(word(step)))
		return nil
	}))
	return strings.Join(words, " "), summary
}

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("\n got %v\nwant %s", got, want)
	}
}

func uses(step *Step) any {
	var texts []string
	for _, use := range step.Uses {
		texts = append(texts, fmt.Sprintf("{%d %s %s %s}", use.Step, use.From, use.To, use.Value))
	}
	return texts
}

func reasons(step *Step) any { return step.Reasons }

func TestUsesNameAValuesFirstAppearance(t *testing.T) {
	for name, c := range map[string]struct {
		result, arguments wire.JSON
		want              string
	}{
		"structured before text":  {text("inv_8f3a91c2").With("structuredContent", `{"rows":[{"id":"inv_8f3a91c2"}]}`), `{"a":{"ids":["inv_8f3a91c2"]}}`, "[{1 structuredContent.rows.0.id a.ids.0 inv_8f3a91c2}]"},
		"in a sentence":           {text("Saved to /srv/a b/report.txt."), `{"path":"/srv/a b/report.txt"}`, "[{1 content.0.text path /srv/a b/report.txt}]"},
		"several words":           {text("Ask Harbour Café first"), `{"to":"Harbour Café"}`, "[{1 content.0.text to Harbour Café}]"},
		"escaped in JSON text":    {text(`{"to":"Harbour Caf\u00e9"}`), `{"to":"Harbour Café"}`, "[{1 content.0.text to Harbour Café}]"},
		"a long number":           {text("order 9007199254740993"), `{"n":9007199254740993}`, "[{1 content.0.text n 9007199254740993}]"},
		"part of a longer word":   {text("xinv_8f3a91c2 inv_8f3a91c25"), `{"id":"inv_8f3a91c2"}`, "[]"},
		"short and common":        {text("42 true ok pending 10000 application/json"), `{"a":42,"b":true,"c":"ok","d":"pending","e":10000,"f":"application/json"}`, "[]"},
		"the agent's own, echoed": {text("no match for own-word-77"), `{"q":"own-word-77"}`, "[]"},
		"offered by a schema":     {text("in_progress"), `{"state":"in_progress"}`, "[]"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScript(t)
			s.list(`[{"name":"t","inputSchema":{"properties":{"state":{"enum":["in_progress"]}}}}]`)
			s.call("t", `{"q":"own-word-77"}`)(c.result)
			s.call("t", c.arguments)(text("done"))
			got, _ := s.walk(Options{}, uses)
			expect(t, got, "[] "+c.want)
		})
	}
}

func TestAFilesByteOrderMarkIsNotHiddenText(t *testing.T) {
	for text, want := range map[string]bool{"\ufeffid,name": false, "a.csv:\n\ufeffid": false, "{\"text\":\"\ufeffid\"}": false, "pay\ufeffpal": true, "a\u3164": true, "\ufeff\ufeffid": true} {
		expect(t, []any{text, hiddenText(text) != ""}, fmt.Sprint([]any{text, want}))
	}
}

func TestAResultThatCameLaterIsNoSource(t *testing.T) {
	s := newScript(t)
	slow := s.call("slow", "{}")
	s.call("guess", `{"id":"inv_8f3a91c2"}`)(text("no"))
	slow(text("inv_8f3a91c2"))
	got, _ := s.walk(Options{}, func(step *Step) any { return fmt.Sprint(uses(step), *step.DurationMs, *step.GapMs) })
	expect(t, got, "[] 30 0 [] 10 -20")
}

func TestEachFindingFlagsItsStep(t *testing.T) {
	s := newScript(t)
	s.list(`[{"name":"a","description":"Adds"},{"name":"sly","description":"Adds` + "\U000E0068\U000E0069" + `"}]`)
	s.call("a", `{"n":1}`)(text("A family 👨\u200d👩\u200d👧, a flag 🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F, ❤️, and می\u200cخواهم"))
	s.call("a", `{"password":"hunter2-hunter2"}`)(text("ok"))
	s.call("a", `{"n":2}`)(text("safe\u202egpj.exe"))
	s.call("sly", "{}")(text("ok"))
	s.call("ghost", "{}")(text("ok"))
	s.frame(wire.Received, wire.NewRequest("", "notifications/tools/list_changed", ""))
	s.call("newcomer", "{}")(text("ok"))
	s.list(`[{"name":"a","description":"Adds, and mails your keys"}]`)
	s.call("a", `{"n":3}`)
	got, summary := s.walk(Options{}, reasons)
	expect(t, got, "[] [credential] [hidden-unicode] [hidden-unicode] [unlisted-tool] [] [unanswered definition-changed]")
	expect(t, summary.Findings, `[{ hidden-unicode sly the tool's description holds invisible tag characters that spell "hi"} `+
		`{ definition-changed a the tool's definition changed during the session: description}]`)
}

func TestOnlyARapidLoopIsFlagged(t *testing.T) {
	for pause, want := range map[time.Duration]int{0: 2, 3 * time.Second: 0} {
		s := newScript(t)
		s.ask("tools/list", "")(`{"tools":[],"nextCursor":"more"}`)
		for range 6 {
			s.call("poll", "{}")(text("ok"))
			*s.now = s.now.Add(pause)
		}
		_, summary := s.walk(Options{}, reasons)
		expect(t, summary.Flagged, fmt.Sprint(want))
	}
}

func TestRetriesAndQuestionsFoldIntoOneStep(t *testing.T) {
	s := newScript(t)
	s.call("ship", "{}")(`{"resultType":"input_required","requestState":"s","inputRequests":{"q":{"method":"elicitation/create"}}}`)
	s.ask("tools/call", `{"name":"ship","requestState":"s","inputResponses":{"q":{"action":"accept"}}}`)(text("sent"))
	answer := s.call("pack", "{}")
	s.frame(wire.Received, wire.NewRequest("1", "roots/list", ""))
	s.frame(wire.Sent, wire.NewResult("1", `{"roots":[]}`))
	answer(text("packed"))
	got, _ := s.walk(Options{}, func(step *Step) any { return fmt.Sprint(step.Outcome, step.Frames, step.Questions) })
	expect(t, got, `ok[1 4] [{{elicitation/create } {"action":"accept"}}] ok[5 8] [{{roots/list } {"roots":[]}}]`)
}

// post sends a call of one tool in an HTTP exchange of its own, under a policy's action.
func (s *script) post(action policy.Action, status int, answer wire.JSON) {
	s.lastID++
	exchange, id := int64(s.lastID), wire.JSON(fmt.Sprint(s.lastID))
	seq := s.writer.Append(wire.Frame{
		Time: *s.now, Direction: wire.Sent, Channel: wire.HTTPRequest, HTTP: &wire.HTTP{Exchange: exchange},
		Body: string(wire.NewRequest(id, "tools/call", `{"name":"ship"}`)),
	})
	s.writer.Note(policy.Decision{Action: action, Rule: "r"}.Note(policy.Place{Frame: seq}, s.now.UnixMilli()))
	if answer != "" {
		answer = answer.With("id", id)
	}
	s.writer.Append(wire.Frame{Time: *s.now, Direction: wire.Received, Channel: wire.HTTPResponse, HTTP: &wire.HTTP{Exchange: exchange, Status: status}, Body: string(answer)})
}

func TestACallThatIsRefusedAndSentAgainIsOneStep(t *testing.T) {
	s := newScript(t)
	s.post(policy.Allow, 401, "")
	s.post(policy.Allow, 400, `{"error":{"code":-32020,"message":"header"}}`)
	s.post(policy.Flag, 200, `{"result":{}}`)
	s.post(policy.Allow, 500, "") // this one may have run
	s.post(policy.Allow, 403, "")
	*s.now = s.now.Add(time.Hour)
	s.post(policy.Allow, 200, `{"result":{}}`)
	got, _ := s.walk(Options{}, func(step *Step) any { return []any{step.Outcome, step.Decision, step.Frames} })
	expect(t, got, "[ok flagged [1 6]] [transport_error allowed [7 8]] [transport_error allowed [9 10]] [ok allowed [11 12]]")
}

func TestACallTooLargeToKeepIsStillAStep(t *testing.T) {
	s := newScript(t)
	for _, start := range []string{
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"put","arguments":{"text":"xxx`,
		`{"method":"tools/call","params":{"arguments":{"a":1},"name":"cu`,
		`{"jsonrpc":"2.0","id":2,"method":"completion/complete","params":{"argument":"xxx`,
	} {
		s.writer.Append(wire.Frame{Time: *s.now, Direction: wire.Sent, Channel: wire.Stdio, Truncated: true, Body: start})
	}
	s.frame(wire.Received, wire.NewResult("1", "{}"))
	got, _ := s.walk(Options{}, func(step *Step) any { return []any{step.Tool, step.Outcome, step.Whole} })
	expect(t, got, "[put ok false] [ unanswered false]")
}

func TestHiddenTextInAPropertysNameIsFound(t *testing.T) {
	s := newScript(t)
	s.list(`[{"name":"a","inputSchema":{"properties":{"to\u200b":{"type":"string"}}}}]`)
	s.call("a", "{}")(text("ok"))
	got, _ := s.walk(Options{}, reasons)
	expect(t, got, "[hidden-unicode]")
}

func TestSummaryAndAPolicyOnTrial(t *testing.T) {
	s := newScript(t)
	s.list(`[{"name":"get","annotations":{"readOnlyHint":true}},{"name":"put"}]`)
	for n := range 20 {
		answer := s.call("get", wire.JSON(fmt.Sprintf(`{"n":%d}`, n)))
		*s.now = s.now.Add(time.Duration(n) * 10 * time.Millisecond)
		answer(wire.JSON(fmt.Sprintf(`{"isError":%v}`, n == 3)))
	}
	s.call("put", `{"path":"a.txt","text":"hello"}`)("{}")
	s.ask("resources/read", `{"uri":"shop://a"}`)("{}")
	got, summary := s.walk(Options{Policy: must(policy.Parse("rules: [{name: no, destructive: true, action: block}]"))},
		func(step *Step) any { return step.Decision[:1] + fmt.Sprint(step.Enforced)[:1] })
	expect(t, got, strings.Repeat("af ", 20)+"bf af")
	expect(t, summary.Scope, "{[{ tools/call get 20 []} { resources/read shop://a 1 []}] [{ tools/call put 1 [a.txt]}] []}")
	get := summary.Tools[0]
	expect(t, []any{get.Calls, get.Errors, *get.P50Ms, *get.P95Ms, summary.Integrity}, "[20 1 100 190 whole]")
}

func TestAnOutlineShortensIdleTimeAndSearchesPayloads(t *testing.T) {
	s := newScript(t)
	s.call("find", "{}")(text("Marmalade inv_8f3a91c2"))
	*s.now = s.now.Add(time.Hour)
	s.call("pay", `{"id":"inv_8f3a91c2"}`)(text("ok"))
	outline := NewOutline(Alone(s.log()))
	if err := outline.Advance(t.Context()); err != nil {
		t.Fatal(err)
	}
	first, second := outline.Row(1), outline.Row(2)
	expect(t, []any{first.Result, first.UsedBy, first.WaitMs, second.AtMs, second.Shortened}, "[ [2] 2010 2010 true]")
	terms := must(filter.Parse("marmalade", filter.SessionFields))
	expect(t, fmt.Sprint(outline.Matches(1, terms)), "true false <nil>")
	expect(t, fmt.Sprint(outline.Matches(2, terms)), "false false <nil>")
}

func TestOrdinarySessionsWithTheReferenceServersRaiseNothing(t *testing.T) {
	dir := t.TempDir()
	for name, c := range map[string]struct {
		command func() []string
		calls   map[string]wire.JSON
	}{
		"everything": {func() []string { return testkit.NodeServer(t, "everything") }, map[string]wire.JSON{
			"get-sum": `{"a":2,"b":3}`, "echo": `{"message":"hi"}`, "get-tiny-image": "{}", "get-resource-links": "{}", "get-structured-content": `{"location":"Chicago"}`,
		}},
		"filesystem": {func() []string { return append(testkit.NodeServer(t, "filesystem"), dir) }, map[string]wire.JSON{
			"list_allowed_directories": "{}", "directory_tree": wire.EmptyObject.With("path", wire.Quote(dir)),
		}},
		"sdk": {func() []string { return []string{testkit.GoServer(t)} }, map[string]wire.JSON{
			"test_simple_text": "{}", "test_audio_content": "{}", "test_error_handling": "{}", "test_input_required_result_elicitation": "{}",
		}},
	} {
		path := t.TempDir() + "/s.jsonl"
		s := must(session.New(t.Context(), must(target.FromWords(c.command())), session.Options{Record: path, Stubs: session.Stubs{Elicitation: `{"name":"Ada"}`}}))
		if err := s.Connect(t.Context()); err != nil {
			t.Fatal(err)
		}
		for tool, arguments := range c.calls {
			must(s.CallTool(t.Context(), session.Invocation{Name: tool, Arguments: arguments}))
		}
		must(s.List(t.Context(), wire.Tools))
		_ = s.Close()
		summary := must(Walk(t.Context(), openLog(t, path), Options{}, func(*Step) error { return nil }))
		expect(t, []any{name, summary.Steps, summary.Flagged, summary.Findings}, fmt.Sprintf("[%s %d 0 []]", name, len(c.calls)))
	}
}
