package main

import (
	"context"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpg/target/log/recording"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

// A caller calls one tool of a URL or a command, gives any question one answer, and returns the text or the error.
type caller func(t *testing.T, answer, tool, arguments string, server ...string) string

func goCaller(t *testing.T, answer, tool, arguments string, server ...string) string {
	t.Helper()
	var transport mcp.Transport = &mcp.CommandTransport{Command: exec.Command(server[0], server[1:]...)}
	if strings.HasPrefix(server[0], "http") {
		transport = &mcp.StreamableClientTransport{Endpoint: server[0]}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "go", Version: "1"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {},
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			var result mcp.ElicitResult
			return &result, json.Unmarshal([]byte(answer), &result)
		},
	})
	session, err := client.Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = session.Close() }()
	if _, err := session.ListTools(t.Context(), nil); err != nil {
		t.Fatal(err)
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func typeScriptCaller(t *testing.T, answer, tool, arguments string, server ...string) string {
	t.Helper()
	script := filepath.Join(testkit.Root(), "testdata", "peers", "caller.mjs")
	cmd := exec.Command(testkit.NodeServer(t, "everything")[0], append([]string{script, answer, tool, arguments}, server...)...)
	cmd.Stderr = t.Output()
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(output))
}

// writeRecording writes requests and their responses, in turns, and returns the file's path.
func writeRecording(t *testing.T, messages ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s.jsonl")
	file, err := recording.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	redactor, err := recording.Redaction{}.NewRedactor()
	if err != nil {
		t.Fatal(err)
	}
	writer := recording.NewWriter(file, recording.NewHeader(recording.Target{}), redactor, recording.Hooks{})
	for _, message := range messages {
		direction := map[byte]wire.Direction{'>': wire.Sent, '<': wire.Received}[message[0]]
		writer.Append(wire.Frame{Time: time.Now(), Direction: direction, Channel: wire.Stdio, Body: `{"jsonrpc":"2.0",` + message[1:] + "}"})
	}
	if err := writer.Close(nil); err != nil {
		t.Fatal(err)
	}
	return path
}

// The Go client speaks the stateless era and the TypeScript one the older. Each is
// served a question that was accepted in one era and declined in the other.
func TestOfficialClientsAreAskedByAStrictMock(t *testing.T) {
	const (
		meta     = `"_meta":{"` + wire.MetaVersion + `":"2026-07-28"}`
		question = `"method":"elicitation/create","params":{"message":"Sure?","requestedSchema":{"type":"object","properties":{"sure":{"type":"boolean"}}}}`
		accept   = `{"action":"accept","content":{"sure":true}}`
		decline  = `{"action":"decline"}`
	)
	older := writeRecording(t,
		`>"id":1,"method":"tools/call","params":{"name":"refund"}`, `<"id":9,`+question, `>"id":9,"result":`+decline,
		`<"id":1,"result":{"content":[{"type":"text","text":"kept"}],"isError":true}`)
	stateless := writeRecording(t,
		`>"id":1,"method":"server/discover","params":{`+meta+"}",
		`<"id":1,"result":{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{"listChanged":true},"logging":{}}}`,
		`>"id":2,"method":"tools/list","params":{`+meta+"}",
		`<"id":2,"result":{"resultType":"complete","tools":[{"name":"refund","inputSchema":{"type":"object","properties":{"any":true}},"outputSchema":{"type":"array"}}]}`,
		`>"id":3,"method":"tools/call","params":{"name":"refund",`+meta+"}",
		`<"id":3,"result":{"resultType":"input_required","inputRequests":{"q":{`+question+"}}}",
		`>"id":4,"method":"tools/call","params":{"name":"refund","inputResponses":{"q":`+accept+"},"+meta+"}",
		`<"id":4,"result":{"resultType":"complete","content":[{"type":"text","text":"[\"refunded\"]"}],"structuredContent":["refunded"]}`)
	args := []string{"mock", older, stateless, "--ask", "--strict"}
	url, _ := listening(t, args...)
	for name, call := range map[string]caller{"go": goCaller, "typescript": typeScriptCaller} {
		for _, server := range [][]string{{url}, append([]string{testkit.Mcpg(t), "inspector"}, args...)} {
			for answer, want := range map[string]string{accept: "refunded", decline: "kept", `{"action":"cancel"}`: "not in the recording with this answer"} {
				if got := call(t, answer, "refund", "{}", server...); !strings.Contains(got, want) {
					t.Errorf("%s, of %s, answering %s: got %q, want %q", name, server[0], answer, got, want)
				}
			}
		}
	}
}

func TestCheckPassesAgainstAStrictMock(t *testing.T) {
	mcpg := testkit.Mcpg(t)
	eras := []string{wire.Modern, wire.LatestLegacy}
	for _, recorded := range eras {
		path := filepath.Join(t.TempDir(), "s.jsonl")
		if output, err := exec.Command(mcpg, "inspector", "list", "demo", "--protocol-version", recorded, "--record", path).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		url, _ := listening(t, "mock", path, "--strict")
		for _, target := range []string{url, "stdio:'" + mcpg + "' inspector mock --strict '" + path + "'"} {
			for _, spoken := range eras {
				output, err := exec.Command(mcpg, "inspector", "check", target, "--protocol-version", spoken).CombinedOutput()
				if err != nil || !strings.Contains(string(output), " 0 failed, 0 warned") {
					t.Errorf("%s, recorded in %s, checked in %s: %v\n%s", target, recorded, spoken, err, output)
				}
			}
		}
	}
}
