package rerun

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/wire"
)

// scripted is a server whose tools say what a test has them say. Only "write" is not read-only.
type scripted struct {
	t    *testing.T
	spec target.Spec
	path string // of its recording

	mu   sync.Mutex
	says map[string]func(arguments wire.JSON) string
}

func newScripted(t *testing.T) *scripted {
	s := &scripted{t: t, path: filepath.Join(t.TempDir(), "s.jsonl"), says: map[string]func(wire.JSON) string{}}
	server := mcp.NewServer(&mcp.Implementation{Name: "scripted", Version: "1"}, nil)
	for _, name := range []string{"first", "second", "write"} {
		tool := &mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name != "write"}}
		server.AddTool(tool, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s.says[name](wire.JSON(r.Params.Arguments))}}}, nil
		})
	}
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(web.Close)
	s.spec = target.Spec{URL: web.URL}
	return s
}

func (s *scripted) on(tool string, say func(arguments wire.JSON) string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.says[tool] = say
}

func (s *scripted) say(tool, text string) { s.on(tool, func(wire.JSON) string { return text }) }

// record makes calls, each given as a tool's name and then its arguments.
func (s *scripted) record(calls ...string) {
	client := connect(s.t, s.spec, session.Options{Record: s.path})
	for _, call := range calls {
		name, arguments, _ := strings.Cut(call, " ")
		must(client.CallTool(s.t.Context(), session.Invocation{Name: name, Arguments: wire.JSON(arguments)}))
	}
	must(0, client.Close())
}

func (s *scripted) rerun(options Options) Report { return again(s.t, s.path, s.spec, options) }

func TestOnlyAnIDMayChangeWhereItIsGiven(t *testing.T) {
	for _, c := range []struct {
		key, was, is string
		ok           bool
	}{
		{"id", `"ord_7f3a91c2"`, `"ord_00b1d4e9"`, true},
		{"orderId", `10001`, `10002`, true},
		{"id", `"ord_7f3a91c2"`, `"FAILED"`, false},
		{"id", `"ord_7f3a91c2"`, `"ERROR_500"`, false},
		{"total", `12345`, `99999`, false},
		{"owner", `"ana@example.invalid"`, `"bob@example.invalid"`, false},
	} {
		s := newScripted(t)
		s.say("first", `{"`+c.key+`":`+c.was+`}`)
		s.on("second", func(arguments wire.JSON) string { return "got " + arguments.Get(c.key).Text() })
		s.record("first", `second {"`+c.key+`":`+c.was+`}`)
		s.say("first", `{"`+c.key+`":`+c.is+`}`)
		report := s.rerun(Options{})
		if report.OK != c.ok || report.Calls[1].Outcome != Same || len(report.Calls[1].Notes) != 1 {
			t.Errorf("%+v: got %+v", c, report)
		}
	}
}

func TestAnIDThatNoSentCallUsesIsCompared(t *testing.T) {
	s := newScripted(t)
	s.say("first", "best: sku_7f3a91")
	s.say("write", "bought")
	s.record("first", `write {"sku":"sku_7f3a91"}`)
	s.say("first", "best: sku_00b1d4")
	report := s.rerun(Options{})
	if report.OK || report.Different != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestIgnoringLessThanEverything(t *testing.T) {
	s := newScripted(t)
	s.say("first", "done in 12 ms")
	s.say("second", `{"state":"paid","took":12}`)
	s.record("first", "second")
	s.say("first", "done in 340 ms")
	s.say("second", `{"state":"FAILED","took":340}`)
	for _, c := range []struct {
		options   Options
		different int
		blind     string
	}{
		{Options{Ignore: []string{"content.0.text"}}, 0, "steps 1 (first), 2 (second)"},
		{Options{Ignore: []string{"1:content.0.text"}}, 1, "step 1 (first)"},
		{Options{IgnoreText: []string{`\d+`}}, 1, ""},
		{Options{IgnoreText: []string{`\d+`}, Ignore: []string{"2:**.state"}}, 0, "step 2 (second)"},
		{Options{IgnoreText: []string{`\d+ ms`, `"state":"\w+","took":\d+`}}, 0, "step 2 (second)"},
		{Options{IgnoreText: []string{`.*`}}, 0, "steps 1 (first), 2 (second)"},
	} {
		report := s.rerun(c.options)
		warned := strings.Join(report.Warnings, "")
		if report.Different != c.different || !strings.Contains(warned, c.blind) || c.blind == "" && warned != "" {
			t.Errorf("%+v: got %+v", c.options, report)
		}
	}
}

func TestASecretIsSentAndNeverShown(t *testing.T) {
	const password = `hunter2 "hunter2"`
	s := newScripted(t)
	s.on("first", func(arguments wire.JSON) string {
		if arguments.Get("password").Str() == password {
			return "welcome"
		}
		return "not with " + arguments.Get("password").Str()
	})
	s.say("second", "public")
	s.record(`first {"password":`+string(wire.Quote(password))+`}`, "second")

	report := s.rerun(Options{})
	if !report.OK || len(report.Warnings) != 1 || !strings.Contains(report.Calls[0].Reason, "--secret password:1=") {
		t.Errorf("without it: %+v", report)
	}
	if s.rerun(Options{FailOnSkip: true}).OK {
		t.Error("a skipped login passed with FailOnSkip")
	}
	t.Setenv("THE_PASSWORD", password)
	report = s.rerun(Options{Sending: Sending{Secrets: must(ParseSecrets([]string{"password:1=${env:THE_PASSWORD}"}))}})
	if !report.OK || report.Same != 2 {
		t.Errorf("with it: %+v", report)
	}
	report = s.rerun(Options{Sending: Sending{Secrets: Secrets{"password:1": "plainword"}}})
	if report.OK || strings.Contains(string(wire.Marshal(report)), "plainword") {
		t.Errorf("with a wrong one: %+v", report)
	}
}

func TestATokenThatTheServerGaveIsFollowed(t *testing.T) {
	s := newScripted(t)
	token := "t1" + rand.Text()
	s.on("first", func(wire.JSON) string { return `{"access_token":"` + token + `"}` })
	s.on("second", func(arguments wire.JSON) string {
		return string(wire.Marshal(arguments.Get("note").Str() == "Bearer "+token))
	})
	s.record("first", `second {"note":"Bearer `+token+`"}`)
	s.on("write", nil) // takes the lock, which orders the change of token
	token = "t2" + rand.Text()
	report := s.rerun(Options{})
	if report.Same != 2 || strings.Contains(string(wire.Marshal(report)), token) {
		t.Errorf("got %+v", report)
	}
}

func TestUpdateChangesOnlyWhatDiffers(t *testing.T) {
	s := newScripted(t)
	s.say("first", "made ord_7f3a91c2")
	s.say("write", "written")
	s.on("second", func(arguments wire.JSON) string { return arguments.Get("id").Str() + " is open" })
	s.record("first", "write", `second {"id":"ord_7f3a91c2"}`)
	before := strings.Split(string(must(os.ReadFile(s.path))), "\n")

	s.say("first", "made ord_00b1d4e9")
	s.on("second", func(arguments wire.JSON) string { return arguments.Get("id").Str() + " is pending" })
	report := s.rerun(Options{Update: true})
	if !report.OK || report.Updated != 1 || report.Skipped != 1 {
		t.Fatalf("got %+v", report)
	}
	after := strings.Split(string(must(os.ReadFile(s.path))), "\n")
	changed := slices.DeleteFunc(after[1:], func(line string) bool { return slices.Contains(before, line) })
	if len(changed) != 2 || !strings.Contains(changed[0], "ord_7f3a91c2 is pending") || !strings.Contains(changed[1], "edited") {
		t.Errorf("these lines changed: %q", changed)
	}
	report = s.rerun(withWrites)
	if !report.OK || report.Same != 3 {
		t.Errorf("afterwards: %+v", report)
	}
}
