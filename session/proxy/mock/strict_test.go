package mock

import (
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpg/target/log/recording"
	"mcpg/target/remote"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

const (
	hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
	ping  = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	meta  = `"_meta":{"` + wire.MetaVersion + `":"2026-07-28","` + wire.MetaCapabilities + `":{}}`
)

// weatherServer has one recorded call, of a tool whose city is mirrored in a header. It ignores the argument days.
func weatherServer(t *testing.T) *Server {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s.jsonl")
	redactor, err := recording.Redaction{}.NewRedactor()
	if err != nil {
		t.Fatal(err)
	}
	writer, log, err := recording.NewLive(path, recording.NewHeader(recording.Target{}), redactor, recording.Hooks{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	for i, body := range []string{
		`"method":"tools/list"`,
		`"result":{"tools":[{"name":"weather","inputSchema":{"type":"object","properties":{"city":{"type":"string","x-mcp-header":"City"},"days":{"type":"integer"}}}}]}`,
		`"method":"tools/call","params":{"name":"weather","arguments":{"city":"Köln"}}`,
		`"result":{"content":[]}`,
	} {
		direction := []wire.Direction{wire.Sent, wire.Received}[i%2]
		writer.Append(wire.Frame{Time: time.Now(), Direction: direction, Channel: wire.Stdio, Body: `{"jsonrpc":"2.0","id":1,` + body + "}"})
	}
	if err := writer.Close(nil); err != nil {
		t.Fatal(err)
	}
	index, err := replay.NewIndex(replay.Options{Ignore: []string{"days"}}, log)
	if err != nil {
		t.Fatal(err)
	}
	return &Server{Index: index, MaxFrameBytes: 1 << 20, Report: func(string) {}}
}

// post sends a body with the usual media types, and headers given as "Name: value".
func post(t *testing.T, handler http.Handler, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/mcp", strings.NewReader(body))
	request.Header.Set("Content-Type", jsonType)
	request.Header.Set("Accept", jsonType+", "+eventStream)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, request)
	return response
}

func newSession(t *testing.T, handler http.Handler) (header string) {
	return remote.SessionHeader + ": " + post(t, handler, hello).Header().Get(remote.SessionHeader)
}

func TestOnlyStrictRefusesAClientsMistakes(t *testing.T) {
	call := func(more string) string {
		return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{` + meta + `,"name":"weather","arguments":{"city":"Köln"` + more + "}}}"
	}
	const session = "a session"
	mirrored := []string{"Mcp-Protocol-Version: 2026-07-28", "Mcp-Method: tools/call", "Mcp-Name: weather", "Mcp-Param-City: =?base64?S8O2bG4=?="}
	for _, c := range []struct {
		body    string
		headers []string
		status  int
		want    string
	}{
		{call(""), mirrored[:3], 400, `-32020,"message":"the header Mcp-Param-City is missing`},
		{call(""), append(mirrored[:4:4], "Mcp-Name: other"), 400, `-32020,"message":"the header Mcp-Name does not match`},
		{call(`,"days":"two"`), mirrored, 200, `"isError":true`},
		{`{"jsonrpc":"2.0","id":1,"method":"ping","params":{` + meta + "}}", []string{mirrored[0], "Mcp-Method: ping"}, 404, "-32601"},
		{ping, mirrored[:1], 400, "_meta lacks"},
		{ping, nil, 400, "neither the Mcp-Session-Id"},
		{hello, []string{"Accept: application/json"}, 406, "Accept must list"},
		{hello, []string{"Content-Type: text/plain"}, 415, "Content-Type must be"},
		{`{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}`, nil, 400, "-32602"},
		{`{"id":1,"method":"ping"}`, []string{session}, 400, "-32600"},
		{"[" + ping + "]", []string{session}, 400, "has no batches"},
		{ping, []string{session, "Mcp-Protocol-Version: 1900-01-01"}, 400, "unsupported protocol version"},
	} {
		for _, strict := range []bool{false, true} {
			server := weatherServer(t)
			server.Strict = strict
			handler := server.Handler()
			headers := strings.Split(strings.ReplaceAll(strings.Join(c.headers, "\n"), session, newSession(t, handler)), "\n")
			got := post(t, handler, c.body, headers...)
			refused := got.Code == c.status && strings.Contains(got.Body.String(), c.want)
			if refused != strict || !strict && !strings.Contains(got.Body.String(), `"result"`) {
				t.Errorf("strict %v, %s with %q: got %d %s", strict, c.body, c.headers, got.Code, got.Body)
			}
		}
	}
	server := weatherServer(t)
	server.Strict = true
	got := post(t, server.Handler(), call(`,"days":2`), mirrored...)
	if !wire.JSON(got.Body.String()).Get("result", "content").Equal("[]") {
		t.Errorf("a correct call got %d %s", got.Code, got.Body)
	}
}

func TestANewSessionTakesThePlaceOfTheLongestSilent(t *testing.T) {
	server := weatherServer(t)
	var reports []string
	server.Report = func(line string) { reports = append(reports, line) }
	limited := server.Handler().(*handler)
	limited.sessions.limit = 2
	first := newSession(t, limited)
	second := newSession(t, limited)
	post(t, limited, ping, first)
	third := newSession(t, limited)
	for session, want := range map[string]int{first: 200, second: 404, third: 200} {
		if got := post(t, limited, ping, session); got.Code != want {
			t.Errorf("%s: got %d, want %d", session, got.Code, want)
		}
	}
	newSession(t, limited)
	if len(reports) != 1 || !strings.Contains(reports[0], "2 sessions are open") {
		t.Errorf("the reports are %q", reports)
	}
}
