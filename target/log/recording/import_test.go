package recording_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mcpg/redact"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

// captured is the one credential in each of testdata/captures.
const captured = "Zq81-kxw-77fLm"

func capture(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(testkit.Root(), "testdata", "captures", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// imported words a file as its calls and its warning, or as its error.
func imported(t *testing.T, text, choice string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	redactor, _ := redact.New(nil, nil)
	log, err := recording.Open(path+choice, redactor)
	if err == nil {
		defer func() { _ = log.Close() }()
		err = log.Index(t.Context())
	}
	if err != nil {
		return err.Error()
	}
	var copied strings.Builder
	if state, err := log.Copy(t.Context(), &copied); err != nil || state.Integrity != recording.Unknown || strings.Contains(copied.String(), captured) {
		t.Errorf("the copy is %s (%v):\n%s", state.Integrity, err, &copied)
	}
	var told []string
	for id := calls.ID(1); id <= log.CallCount(); id++ {
		call := log.Call(id)
		took := call.Duration().String()
		if call.EndMicros == 0 {
			took = "?"
		}
		told = append(told, fmt.Sprintf("%s %s %s @%d-%d", strings.TrimSpace(call.Method+" "+call.Subject), call.Outcome, took, call.Request.Frame, call.Response.Frame))
	}
	return strings.Join(append(told, strings.TrimPrefix(log.Status().Warning, path)), "; ")
}

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.String()
}

func prettyPrinted(text string) string {
	if whole, err := wire.ParseJSON(text); err == nil {
		return whole.Indent()
	}
	var pretty strings.Builder
	for line := range strings.Lines(text) {
		pretty.WriteString(wire.JSON(line).Indent() + "\n")
	}
	return pretty.String()
}

func TestEachCaptureReadsTheSameHoweverItWasSaved(t *testing.T) {
	for name, want := range map[string]string{
		"rust.jsonl": "tools/call weigh ok 40ms @1-2; resources/read depot://u:[redacted:api-key:1]@host/a ok 5ms @3-4; ",
		"toolscore.json": "tools/call weigh ok 250ms @1-4; tools/call login tool_error ? @2-3; " +
			"tools/call wait unanswered ? @5-0; ",
		"mcpsnoop.jsonl": "tools/call weigh ok 40ms @1-3; tools/call quick ok 0s @4-5; tools/call login ok 30ms @6-9; " +
			"tools/call denied transport_error 10ms @7-8;  has gaps in its seq: 2 of its frames went missing",
		"mcporter.ndjson": "tools/call weigh ok 40ms @1-4; tools/call login protocol_error 10ms @2-3; " +
			" mixes the servers depot, desk; add #NAME to its path to read just one",
		"inspector.json": "tools/call weigh ok 40ms @1-4; roots/list ok 5ms @2-3; tools/call login ok ? @5-6; tools/call wait unanswered ? @7-0; ",
	} {
		text := capture(t, name)
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for how, saved := range map[string]string{
			"plain": text, "gzip": gzipped(text), "UTF-16": wide, "gzip of UTF-16": gzipped(wide), "pretty": prettyPrinted(text),
			"BOM, CRLF and blank lines": "\ufeff\r\n" + strings.ReplaceAll(text, "\n", "\r\n\r\n"), "no last line end": strings.TrimSpace(text),
		} {
			if got := imported(t, saved, ""); got != want {
				t.Errorf("%s, %s:\n got %s\nwant %s", name, how, got, want)
			}
		}
	}
}

func TestAwkwardCaptures(t *testing.T) {
	porter, score := capture(t, "mcporter.ndjson"), capture(t, "toolscore.json")
	first, rest, _ := strings.Cut(porter, "\n")
	const call = `{"id":1,"method":"tools/call","params":{"name":"weigh"}}`
	const known = "Toolscore MCP traces, mcpsnoop sessions"
	for name, c := range map[string]struct{ text, choice, want string }{
		"one server":           {porter, "#desk", "tools/call login protocol_error 10ms @1-2; "},
		"no such server":       {porter, "#dusk", `no server "dusk", only depot, desk`},
		"no names":             {score, "#desk", "leave out #desk"},
		"a bad line":           {first + "\n{\"a\":\n" + rest, "", "as a file of mcporter: line 2: "},
		"a stranger's line":    {first + "\n{}\n" + rest, "", `line 2: it has no "_meta"`},
		"a last line cut":      {porter + `{"jsonrpc`, "", "is cut short"},
		"lines ended by CR":    {strings.ReplaceAll(porter, "\n", "\r"), "", "line 1: invalid JSON"},
		"a document cut":       {score[:strings.Index(score, `"wait"`)], "", "login tool_error ? @2-3;  is cut short"},
		"a bad entry":          {strings.Replace(score, `"wait"`, "wait", 1), "", "entry 5: "},
		"text after":           {score + score, "", "more follows"},
		"members in any order": {`{"messages":[{"id":1,"method":"ping","params":{"a":"` + captured + `"}}],"server_command":["s","--api-key","` + captured + `"],"format":"mcp"}`, "", "ping unanswered"},
		"a refused response":   {`[{"direction":"request","message":` + call + `,"response":{"id":1,"result":{}},"clientError":"no content"}]`, "", "weigh protocol_error"},
		"refused on its own":   {`[{"direction":"request","message":` + call + `},{"direction":"response","message":{"id":1,"result":{}},"clientError":"bad"}]`, "", "weigh protocol_error"},
		"refused, no response": {`[{"direction":"request","message":` + call + `,"clientError":"timed out"}]`, "", "on 1 of its entries, the first being: timed out"},
		"cancelled, no origin": {`[{"direction":"request","message":` + call + `},{"direction":"notification","message":{"method":"notifications/cancelled","params":{"requestId":1}}}]`, "", "weigh cancelled"},
		"an unknown event":     {porter + `{"method":"$transport/error","_meta":{"dir":"lifecycle","server":"desk"}}`, "", `such as "$transport/error"`},
		"a chat":               {`{"messages":[{"role":"user"}]}`, "", known},
		"other JSON":           {`{"log":{}}`, "", known},
		"an empty array":       {`[]`, "", known},
		"prose":                {"hello", "", known},
		"nothing":              {" \n", "", "the file is empty"},
	} {
		if got := imported(t, c.text, c.choice); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
