package rerun

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/demo"
	"mcpg/target/log/recording"
	"mcpg/target/oauth"
	"mcpg/target/wire"
	"mcpg/testdata/protected"
)

var withWrites = Options{Sending: Sending{IncludeWrites: true}}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func connect(t *testing.T, spec target.Spec, options session.Options) *session.Session {
	s := must(session.New(t.Context(), spec, options))
	t.Cleanup(func() { _ = s.Close() })
	if err := s.Connect(t.Context()); err != nil {
		t.Fatal(err)
	}
	return s
}

func again(t *testing.T, path string, spec target.Spec, options Options) Report {
	suite := must(Open(t.Context(), []string{path}, recording.Redaction{}, options))
	defer suite.Close()
	test := suite.Tests[0]
	var opening session.Options
	test.Configure(&opening)
	s := connect(t, spec, opening)
	defer s.Disconnect()
	return must(test.Run(t.Context(), s))
}

func TestLaterCallsGetNewValues(t *testing.T) {
	var latest sync.Map
	server := mcp.NewServer(&mcp.Implementation{Name: "notes"}, nil)
	add := func(name string, readOnly bool, say func(wire.JSON) string) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`), Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly}},
			func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: say(wire.JSON(r.Params.Arguments))}}}, nil
			})
	}
	add("create", false, func(wire.JSON) string {
		id := "note_1" + rand.Text()[:8]
		latest.Clear()
		latest.Store(id, true)
		return `{"id":"` + id + `"}`
	})
	add("get", true, func(arguments wire.JSON) string {
		if _, ok := latest.Load(arguments.Get("id").Str()); ok {
			return "found " + arguments.Get("id").Str()
		}
		return "missing"
	})
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, nil))
	defer web.Close()
	spec := target.Spec{URL: web.URL}
	path := filepath.Join(t.TempDir(), "s.jsonl")
	s := connect(t, spec, session.Options{Record: path})
	created := must(s.CallTool(t.Context(), session.Invocation{Name: "create"}))
	must(s.CallTool(t.Context(), session.Invocation{Name: "get", Arguments: entry(created.Get("content"), "0").Get("text").Embedded()}))
	must(s.CallTool(t.Context(), session.Invocation{Name: "get", Arguments: `{"password":"hunter2hunter2"}`}))
	must(0, s.Close())

	report := again(t, path, spec, Options{})
	if !report.OK || report.Same != 1 || report.Skipped != 2 {
		t.Errorf("without writes: %+v", report)
	}
	report = again(t, path, spec, withWrites)
	if !report.OK || report.Same != 2 || len(report.Calls[1].Notes) != 1 {
		t.Errorf("with writes: %+v", report)
	}
}

func TestQuestionsAreAnsweredAsThen(t *testing.T) {
	for _, version := range []string{wire.Modern, wire.LatestLegacy} {
		spec := target.Spec{Demo: true, ProtocolVersion: version}
		path := filepath.Join(t.TempDir(), "s.jsonl")
		s := connect(t, spec, session.Options{Record: path, Stubs: session.Stubs{Elicitation: `{"confirm":true}`}})
		must(s.CallTool(t.Context(), session.Invocation{Name: "refund_order", Arguments: `{"id":"ord_7f3a91c2"}`}))
		must(0, s.Close())
		report := again(t, path, target.Spec{Demo: true}, withWrites)
		if !report.OK {
			t.Errorf("%s: %+v", version, report)
		}
		if report := again(t, path, spec, Options{}); report.OK || report.Skipped != 1 {
			t.Errorf("%s: a run that compared nothing: %+v", version, report)
		}
	}
}

func TestACallThatWasRefusedAndRetriedIsSentOnce(t *testing.T) {
	server := protected.Start(t)
	spec := target.Spec{URL: server.URL}
	path := filepath.Join(t.TempDir(), "s.jsonl")
	s := must(session.New(t.Context(), spec, session.Options{Record: path}))
	must(s.Login(t.Context(), oauth.Request{Visit: protected.Browse}))
	must(0, s.Connect(t.Context()))
	must(s.Known(t.Context(), wire.Tools))
	server.Forget("access")
	must(s.CallTool(t.Context(), session.Invocation{Name: "whoami"}))
	_, err := s.CallTool(t.Context(), session.Invocation{Name: "write"})
	if err == nil || server.Count("refresh_token") != 1 {
		t.Fatalf("the session had %d refreshes, and its write got %v", server.Count("refresh_token"), err)
	}
	must(0, s.Close())

	report := again(t, path, spec, withWrites)
	want := []Call{
		{Step: 1, Method: "tools/call", Tool: "whoami", Outcome: Same},
		{Step: 2, Method: "tools/call", Tool: "write", Outcome: Skipped, Reason: "it was refused with HTTP 403 when recorded, and not tried again"},
	}
	if !report.OK || report.Skipped != 1 || !reflect.DeepEqual(report.Calls, want) {
		t.Errorf("got %+v", report)
	}
}

// Such a refusal has a JSON-RPC error, which is not the call's answer.
func TestACallWithMendedHeadersIsSentOnce(t *testing.T) {
	var received atomic.Int32
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return demo.NewServer() }, &mcp.StreamableHTTPOptions{Stateless: true})
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") != "tools/call" || received.Add(1) > 1 {
			handler.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, wire.NewError(wire.JSON(must(io.ReadAll(r.Body))).Get("id"), &wire.RPCError{Code: wire.CodeHeaderMismatch, Message: "stale"}))
	}))
	defer web.Close()
	spec := target.Spec{URL: web.URL}
	path := filepath.Join(t.TempDir(), "s.jsonl")
	s := connect(t, spec, session.Options{Record: path})
	must(s.CallTool(t.Context(), session.Invocation{Name: "list_orders"}))
	must(0, s.Close())
	report := again(t, path, spec, Options{})
	if !report.OK || len(report.Calls) != 1 || received.Load() != 3 {
		t.Errorf("%d calls in all: %+v", received.Load(), report)
	}
}

func TestCounterpartInText(t *testing.T) {
	for _, c := range [][4]string{
		{"Created ord_111. Bye", "At noon: Created ord_22222. Bye", "ord_111", "ord_22222"},
		{"id: a_1111, id: a_2222, done", "id: b_3, id: b_4, done", "a_2222", "b_4"},
		{"Saved to a1.tar.gz.", "Saved to b22.tar.gz.", "a1.tar.gz", "b22.tar.gz"},
		{"Created ord_111", "Out of stock", "ord_111", ""},
	} {
		got, ok := inText(c[0], c[1], c[2])
		if ok != (c[3] != "") || ok && got != c[3] {
			t.Errorf("%q: got %q, %v", c, got, ok)
		}
	}
}

func TestIgnoreAndMasks(t *testing.T) {
	ignored := must(parseIgnores(Options{Ignore: []string{"**.*_at", "1:$.list[*].n", "2:big"}}))
	c := comparison{renewed: &renames{}}
	c.compare(place{ignored: ignored.pathsOf(1)}, `{"a":{"made_at":1},"list":[{"n":1,"m":1.0}],"key":"is [redacted:key:1]","gone":null,"big":9007199254740993}`,
		`{"a":{"made_at":2},"list":[{"n":2,"m":1}],"key":"is x","big":9007199254740992}`)
	want := []Difference{{"big", "9007199254740993", "9007199254740992"}, {"gone", "null", ""}}
	if !slices.Equal(c.found, want) {
		t.Errorf("got %v", c.found)
	}
}
