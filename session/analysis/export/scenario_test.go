package export_test

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpg/session"
	"mcpg/session/analysis/export"
	"mcpg/session/analysis/filter"
	"mcpg/session/analysis/timeline"
	"mcpg/session/gate/scenario"
	"mcpg/target"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// shop is a server that makes a new id with each "open". What "show" then says is a template of the test's.
type shop struct {
	spec   target.Spec
	id     atomic.Pointer[string]
	shown  atomic.Pointer[string]
	opened atomic.Int64
}

func newShop(t *testing.T, opening, idFormat string) *shop {
	s := &shop{}
	server := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)
	add := func(name string, answer func(arguments wire.JSON) string) {
		tool := &mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object","properties":{"n":{"type":"integer"}}}`)}
		server.AddTool(tool, func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			random := make([]byte, 6)
			_, _ = rand.Read(random) // it never fails
			template := answer(wire.JSON(request.Params.Arguments))
			now := time.Now().Add(time.Duration(s.opened.Load()) * time.Second)
			text := strings.NewReplacer("ID", *s.id.Load(), "NOW", now.Format(time.RFC3339Nano), "EPOCH", fmt.Sprint(now.UnixMilli()),
				"ENCODED", base64.StdEncoding.EncodeToString([]byte("made at "+now.Format(time.RFC3339Nano))),
				"UUID", fmt.Sprintf("123e4567-e89b-42d3-a456-%x", random), "ARGS", string(request.Params.Arguments)).Replace(template)
			result := &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
			if wire.Quote(text).Embedded().IsObject() {
				result.StructuredContent = json.RawMessage(text)
			}
			return result, nil
		})
	}
	add("open", func(wire.JSON) string {
		s.id.Store(new(fmt.Sprintf(idFormat, 731_942+s.opened.Add(1)*7919)))
		return opening
	})
	add("show", func(arguments wire.JSON) string {
		if !strings.Contains(string(arguments), *s.id.Load()) {
			return "no such thing"
		}
		return *s.shown.Load()
	})
	listener := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	t.Cleanup(listener.Close)
	s.spec = target.Spec{URL: listener.URL}
	return s
}

// recordAndExport opens a thing and shows it, and exports only the second call.
func (s *shop) recordAndExport(t *testing.T, arguments string) string {
	path := filepath.Join(t.TempDir(), "s.jsonl")
	client, err := session.New(t.Context(), s.spec, session.Options{Record: path})
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	must(client.Connect(t.Context()))
	_, err = client.CallTool(t.Context(), session.Invocation{Name: "open"})
	must(err)
	_, err = client.CallTool(t.Context(), session.Invocation{Name: "show", Arguments: wire.JSON(strings.ReplaceAll(arguments, "ID", *s.id.Load()))})
	must(err)
	must(client.Close())
	log, err := recording.Redaction{}.OpenForExport(t.Context(), path)
	must(err)
	defer func() { must(log.Close()) }()
	var last calls.ID
	for id := calls.ID(1); id <= log.CallCount(); id++ {
		if log.Call(id).IsStep() {
			last = id
		}
	}
	var steps strings.Builder
	onlyShow, err := filter.Parse("tool:show", filter.SessionFields)
	must(err)
	_, err = export.Steps(t.Context(), timeline.Alone(log), export.Options{Filter: onlyShow, WithCauses: true, WithoutSummary: true}, &steps)
	must(err)
	if !strings.Contains(steps.String(), `"tool":"open"`) {
		t.Errorf("the cause is not in %s", &steps)
	}
	var text strings.Builder
	_, err = export.Scenario(t.Context(), timeline.Alone(log), export.Options{Calls: []calls.ID{last}}, &text)
	must(err)
	return text.String()
}

func runScenario(t *testing.T, text string) scenario.Report {
	t.Helper()
	file, err := scenario.Parse("t.yaml", text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	plan, err := file.Plan(nil, scenario.Inputs{Env: func(string) (string, bool) { return "hunter2-Zq81xk", true }})
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	var report scenario.Report
	if err := plan.Run(t.Context(), session.Options{}, report.Add); err != nil {
		t.Fatal(err)
	}
	return report
}

func TestAnExportedScenarioPassesUntilAResultChanges(t *testing.T) {
	for name, c := range map[string]struct{ opening, idFormat, arguments, shown string }{
		"a field":         {`{"id":"ID","at":"NOW"}`, "cart_%d", `{"cart":"ID"}`, `{"cart":"ID","total":15,"at":EPOCH,"a[0]":"NOW","ID":1}`},
		"in prose":        {"At NOW (request UUID)\nwe made ID. Enjoy!", "x.%d/y", `{"cart":"ID"}`, "ID costs $15 at NOW"},
		"in Base64":       {"Made ID", "cart_%d", `{"cart":"ID"}`, `{"total":15,"blob":"ENCODED"}`},
		"a number":        {`{"id":ID}`, "%d", `{"cart":ID}`, `{"asText":"ID","price":"$ID","total":15}`},
		"inside a value":  {"Made ID", "cart_a%xf", `{"url":"/carts/ID/items"}`, "15 in ID"},
		"a password":      {"Made ID", "cart_%d", `{"cart":"ID","password":"hunter2-Zq81xk"}`, "15 for hunter2-Zq81xk"},
		"a wrong type":    {"Made ID", "cart_%d", `{"cart":"ID","n":"7"}`, "15 ARGS"},
		"awkward text":    {"Made ID", "cart_%d", `{"cart":"ID","a":["${x}","$${y}","1e999","null","<<","1.10",1.10,12345678901234567890123," a\n b\n\n","\r\u0000",""],"<<":{}}`, "15 ARGS"},
		"lines and space": {"Made ID", "cart_%d", `{"cart":"ID"}`, "a: 15  \n\n\t# b ${c}\n\n"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t, c.opening, c.idFormat)
			s.shown.Store(&c.shown)
			text := s.recordAndExport(t, c.arguments)
			if strings.Contains(text, *s.id.Load()) || strings.Contains(text, "hunter2") || strings.Contains(text, "[redacted") {
				t.Errorf("a value of that run is in\n%s", text)
			}
			report := runScenario(t, text)
			if !report.OK {
				t.Fatalf("%s from\n%s", wire.Marshal(report), text)
			}
			s.shown.Store(new(strings.Replace(c.shown, "15", "16", 1)))
			if runScenario(t, text).OK {
				t.Errorf("a changed result passes\n%s", text)
			}
		})
	}
}

func TestATargetTakesWhatIsNotRecordedFromTheEnvironment(t *testing.T) {
	for description, want := range map[wire.JSON]wire.JSON{
		`{"command":"node","args":["a b","${x}"]}`:                                `"stdio:node 'a b' '$${x}'"`,
		`{"command":"db","args":["[redacted:password:1]"],"envNames":["DB_URL"]}`: `{"command":"db","args":["${env:PASSWORD_1}"],"env":{"DB_URL":"${env:DB_URL}"}}`,
		`{"url":"http://h/","bearerConfigured":true,"headerNames":["X-Key"]}`:     `{"url":"http://h/","headers":{"X-Key":"${env:X_KEY}"},"bearer":"${env:BEARER_TOKEN}"}`,
		`{"connection":"shop"}`:                  `"@shop"`,
		`{"command":"db","args":["[redacted]"]}`: "",
		`{}`:                                     "",
	} {
		got := export.ScenarioTarget(description)
		if got != want {
			t.Errorf("%s gave %s, want %s", description, got, want)
		}
	}
}
