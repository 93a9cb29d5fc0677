// Package collector reads mcpg's spans with the OpenTelemetry Collector's own decoder.
package collector

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"go.opentelemetry.io/collector/pdata/ptrace"
	"go.opentelemetry.io/collector/pdata/ptrace/ptraceotlp"
)

const (
	traceID  = "0123456789abcdef0123456789abcdef"
	parentID = "fedcba9876543210"
	secret   = "Zq81-kxw-77fLm"
)

var mcpg string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "mcpg-collector-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	mcpg = filepath.Join(dir, "mcpg")
	build := exec.Command("go", "build", "-C", "../..", "-trimpath", "-o", mcpg, "./cmd/mcpg")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, output)
	}
	m.Run()
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// facts flattens each span, with its resource, into one map.
func facts(traces ptrace.Traces) (spans []map[string]any) {
	for _, resource := range traces.ResourceSpans().All() {
		for _, span := range resource.ScopeSpans().At(0).Spans().All() {
			f := span.Attributes().AsRaw()
			f["service"] = resource.Resource().Attributes().AsRaw()["service.name"]
			f["name"], f["kind"], f["status"] = span.Name(), span.Kind().String(), span.Status().Code().String()
			f["trace"], f["span"], f["parent"] = span.TraceID().String(), span.SpanID().String(), span.ParentSpanID().String()
			f["state"], f["start"], f["end"] = span.TraceState().AsRaw(), span.StartTimestamp(), span.EndTimestamp()
			f["timed"] = time.Since(span.StartTimestamp().AsTime()).Abs() < time.Hour && span.EndTimestamp() > span.StartTimestamp()
			spans = append(spans, f)
		}
	}
	return spans
}

func export(t *testing.T, path string, flags ...string) (spans []map[string]any, lines int) {
	t.Helper()
	output, err := exec.Command(mcpg, append([]string{"inspector", "export", path, "--format", "otlp"}, flags...)...).Output()
	check(t, err)
	for line := range bytes.Lines(output) {
		traces, err := (&ptrace.JSONUnmarshaler{DisallowUnknownFields: true}).UnmarshalTraces(line)
		check(t, err)
		if len(line) > 1<<20 {
			t.Errorf("a line has %d bytes, more than the Collector's file receiver reads", len(line))
		}
		spans, lines = append(spans, facts(traces)...), lines+1
	}
	return spans, lines
}

// recorder is `record` in front of the demo server, past the handshake.
type recorder struct {
	t      *testing.T
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr bytes.Buffer
	path   string
	id     int
}

func record(t *testing.T, flags ...string) *recorder {
	r := &recorder{t: t, path: filepath.Join(t.TempDir(), "s.jsonl")}
	r.cmd = exec.CommandContext(t.Context(), mcpg, append([]string{"inspector", "record", "demo", "-o", r.path, "--agent", "clerk"}, flags...)...)
	r.cmd.Env, r.cmd.Stderr = append(os.Environ(), "OTEL_EXPORTER_OTLP_HEADERS=x-team=a%20b, x-key=k=1"), &r.stderr
	in, err := r.cmd.StdinPipe()
	check(t, err)
	out, err := r.cmd.StdoutPipe()
	check(t, err)
	check(t, r.cmd.Start())
	r.in, r.out = in, bufio.NewReader(out)
	r.ask("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"c","version":"1"}}`)
	fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	r.ask("tools/list", `{}`)
	return r
}

func (r *recorder) ask(method, params string) {
	r.id++
	fmt.Fprintf(r.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", r.id, method, params)
	for line := ""; !strings.Contains(line, fmt.Sprintf(`"id":%d,`, r.id)); {
		var err error
		line, err = r.out.ReadString('\n')
		check(r.t, err)
	}
}

func (r *recorder) stop() {
	check(r.t, r.in.Close())
	check(r.t, r.cmd.Wait())
}

// collector decodes what is posted to it, after refusing as many requests as it is told.
func collector(t *testing.T, refusals int) (url string, spans chan map[string]any) {
	spans = make(chan map[string]any, 16)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if refusals--; refusals >= 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		body, _ := io.ReadAll(r.Body)
		request := ptraceotlp.NewExportRequest()
		err := request.UnmarshalJSON(body)
		got := strings.Join([]string{r.Method, r.URL.Path, r.Header.Get("Content-Type"), r.Header.Get("X-Team"), r.Header.Get("X-Key")}, "|")
		if err != nil || got != "POST|/v1/traces|application/json|a b|k=1" {
			t.Errorf("the collector got %s (%v)", got, err)
		}
		for _, span := range facts(request.Traces()) {
			spans <- span
		}
	}))
	t.Cleanup(server.Close)
	return server.URL, spans
}

func TestSpansFollowTheConventionsLiveAndExported(t *testing.T) {
	policy := filepath.Join(t.TempDir(), "policy.yaml")
	check(t, os.WriteFile(policy, []byte("rules: [{name: no-cancels, tool: cancel_order, action: block}]"), 0o600))
	url, live := collector(t, 1)
	r := record(t, "--otlp-endpoint", url, "--policy", policy)
	r.ask("tools/call", `{"name":"search_products","arguments":{"query":"grinder"},"_meta":{"traceparent":"00-`+traceID+`-`+parentID+`-01","tracestate":"a=b"}}`)
	sent := []map[string]any{<-live} // while the recorder runs, and after a refusal
	r.ask("tools/call", `{"name":"cancel_order","arguments":{"id":"x"},"_meta":{"traceparent":"00-`+traceID+`-0000000000000000-01"}}`)
	r.ask("tools/call", `{"name":"search_products","arguments":{"query":7}}`)
	r.ask("prompts/get", `{"name":"missing"}`)
	r.ask("resources/read", `{"uri":"shop://policies/returns"}`)
	want := []map[string]any{
		{
			"name": "tools/call search_products", "kind": "Client", "status": "Unset", "service": "clerk", "timed": true,
			"trace": traceID, "parent": parentID, "state": "a=b", "mcp.method.name": "tools/call", "gen_ai.tool.name": "search_products",
			"gen_ai.operation.name": "execute_tool", "jsonrpc.request.id": "3", "mcp.protocol.version": "2025-11-25", "network.transport": "pipe",
			"mcpg.step": int64(1), "mcpg.decision": "allowed", "error.type": nil, "gen_ai.tool.call.arguments": nil, "gen_ai.tool.call.result": nil,
		},
		{"parent": "", "status": "Error", "error.type": "blocked", "mcpg.decision": "blocked", "mcpg.decision.enforced": true, "mcpg.decision.reasons": "no-cancels"},
		{"status": "Error", "error.type": "tool_error", "rpc.response.status_code": nil},
		{"name": "prompts/get missing", "gen_ai.prompt.name": "missing", "error.type": "-32602", "rpc.response.status_code": "-32602", "gen_ai.operation.name": nil},
		{"name": "resources/read", "mcp.resource.uri": "shop://policies/returns", "status": "Unset"},
	}
	for len(sent) < len(want) {
		sent = append(sent, <-live)
	}
	r.stop()
	exported, _ := export(t, r.path)
	if len(exported) != len(want) {
		t.Fatalf("exported %d spans, want %d", len(exported), len(want))
	}
	for i, span := range sent {
		for key, value := range want[i] {
			if span[key] != value || exported[i][key] != value {
				t.Errorf("span %d: %s is %v live and %v exported, want %v", i+1, key, span[key], exported[i][key], value)
			}
		}
	}
	if !reflect.DeepEqual(sent[0], exported[0]) || sent[4]["span"] != exported[4]["span"] || sent[3]["trace"] == sent[4]["trace"] {
		t.Errorf("live: %v\nexported: %v", sent, exported)
	}
}

func TestPayloadsComeOnRequestAndRedacted(t *testing.T) {
	url, live := collector(t, 0)
	r := record(t, "--otlp-endpoint", url+"/v1/traces", "--otlp-payloads")
	r.ask("tools/call", `{"name":"search_products","arguments":{"query":"password=`+secret+`"}}`)
	span := <-live
	r.stop()
	exported, _ := export(t, r.path, "--otlp-payloads")
	for _, span := range append(exported, span) {
		if text := fmt.Sprint(span); !strings.Contains(text, `{"query":"password=[redacted:password:`) || span["gen_ai.tool.call.result"] == nil || strings.Contains(text, secret) {
			t.Errorf("span: %s", text)
		}
	}
}

func TestTheStandardSettingsChooseTheEndpointAndTheEncoding(t *testing.T) {
	live := make(chan []map[string]any, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body []byte
		unzipped, err := gzip.NewReader(r.Body)
		if err == nil {
			body, err = io.ReadAll(unzipped)
		}
		request := ptraceotlp.NewExportRequest()
		if err == nil {
			err = request.UnmarshalProto(body)
		}
		got := strings.Join([]string{r.URL.Path, r.Header.Get("Content-Type"), r.Header.Get("Content-Encoding")}, "|")
		if err != nil || got != "/spans|application/x-protobuf|gzip" {
			t.Errorf("the collector got %s (%v)", got, err)
		}
		live <- facts(request.Traces())
	}))
	defer server.Close()
	t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", server.URL+"/spans")
	t.Setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf")
	t.Setenv("OTEL_EXPORTER_OTLP_COMPRESSION", "gzip")
	r := record(t, "--otlp")
	r.ask("prompts/get", `{"name":"missing","_meta":{"traceparent":"00-`+traceID+`-`+parentID+`-01","tracestate":"a=b"}}`)
	sent := <-live
	r.stop()
	exported, _ := export(t, r.path)
	if len(sent) != 1 || !reflect.DeepEqual(sent, exported) {
		t.Errorf("as protobuf: %v\nas JSON: %v", sent, exported)
	}
}

func TestACollectorThatNeverAnswersHoldsNothingUp(t *testing.T) {
	release := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-release }))
	defer server.Close()
	defer close(release)
	// These are more than the sender keeps waiting.
	const calls = 200
	r := record(t, "--otlp-endpoint", server.URL, "--otlp-payloads")
	for range calls {
		r.ask("tools/call", `{"name":"missing","arguments":{"text":"`+strings.Repeat("word ", 14_000)+`"}}`)
	}
	r.stop()
	if want := fmt.Sprintf("the collector missed %d of the spans", calls); !strings.Contains(r.stderr.String(), want) {
		t.Errorf("stderr lacks %q: %s", want, &r.stderr)
	}
	if spans, lines := export(t, r.path, "--otlp-payloads"); len(spans) != calls || lines < 2 {
		t.Errorf("the export has %d spans on %d lines", len(spans), lines)
	}
}
