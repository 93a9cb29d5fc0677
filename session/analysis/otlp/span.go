// Package otlp turns steps into OpenTelemetry spans, under the semantic conventions
// for MCP, in OTLP's JSON encoding. It sends them to a collector as they happen.
package otlp

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"mcpg/session/analysis/timeline"
	"mcpg/target/log/calls"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// OTLP's numbers for a span's kind and status.
const (
	kindClient  = 3
	statusError = 2
)

// A payload is cut at longestPayload, as trace stores refuse large spans.
const (
	longestPayload = 64 << 10
	longestText    = 2 << 10
)

type span struct {
	TraceID    string     `json:"traceId"`
	SpanID     string     `json:"spanId"`
	TraceState string     `json:"traceState,omitempty"`
	ParentID   string     `json:"parentSpanId,omitempty"`
	Name       string     `json:"name"`
	Kind       int        `json:"kind"`
	Start      int64      `json:"startTimeUnixNano,string"`
	End        int64      `json:"endTimeUnixNano,string"`
	Attributes attributes `json:"attributes"`
	Status     status     `json:"status"`
}

type status struct {
	Code    int    `json:"code,omitempty"`
	Message string `json:"message,omitempty"`
}

type attributes []attribute

type attribute struct {
	Key   string `json:"key"`
	Value value  `json:"value"`
}

type value struct {
	String string `json:"stringValue,omitempty"`
	Int    string `json:"intValue,omitempty"`
	Bool   *bool  `json:"boolValue,omitempty"`
}

// text adds an attribute, unless its value is unknown.
func (a *attributes) text(key, text string) { a.clipped(key, text, longestText) }

func (a *attributes) clipped(key, text string, limit int) {
	if text != "" {
		*a = append(*a, attribute{key, value{String: strings.Clone(wire.Clip(text, limit))}})
	}
}

func (a *attributes) number(key string, n int) {
	*a = append(*a, attribute{key, value{Int: strconv.Itoa(n)}})
}

// Tracer makes the spans of one recording. Their ids follow from the recording,
// so a step has the same ones whether it is sent live or exported.
type Tracer struct {
	Header recording.Header
	// Payloads adds the arguments and results of tool calls.
	Payloads bool
}

// Draft is the span of a step that has begun.
type Draft struct {
	span     span
	payloads bool
}

// Begin starts the span of a step, from its number in its session and the frame of its request.
// version is the session's protocol revision, if that is known.
func (t Tracer) Begin(number int, call calls.Call, frame wire.Frame, version string) *Draft {
	request := frame.Messages()[call.Request.Item]
	meta := request.Params.Get("_meta")
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %d %d %d", t.Header.ID, t.Header.RecordedAtMs, call.StartMicros, number))
	s := span{
		TraceID: hex.EncodeToString(sum[:16]), SpanID: hex.EncodeToString(sum[16:24]),
		Name: call.Method, Kind: kindClient, Start: call.StartMicros * 1000,
	}
	joined := s.join(meta.Get("traceparent").Str(), meta.Get("tracestate").Str())
	if !joined {
		s.join(header(frame, "traceparent"), header(frame, "tracestate"))
	}
	a := &s.Attributes
	a.text("mcp.method.name", call.Method)
	switch call.Method {
	case "tools/call":
		a.text("gen_ai.operation.name", "execute_tool")
		a.text("gen_ai.tool.name", call.Subject)
	case "prompts/get":
		a.text("gen_ai.prompt.name", call.Subject)
	default:
		a.text("mcp.resource.uri", call.Subject)
	}
	if call.Method != "resources/read" {
		s.Name = strings.TrimSpace(s.Name + " " + wire.Clip(call.Subject, longestText))
	}
	if request.ID.Present() {
		a.text("jsonrpc.request.id", request.ID.Text())
	}
	a.text("mcp.protocol.version", cmp.Or(meta.Get(wire.MetaVersion).Str(), header(frame, "Mcp-Protocol-Version"), version))
	a.text("mcp.session.id", header(frame, "Mcp-Session-Id"))
	t.describeTransport(a, frame)
	a.text("mcpg.client", cmp.Or(frame.Client, wire.ClientName(request.Params)))
	payloads := t.Payloads && call.Method == "tools/call"
	if payloads {
		a.clipped("gen_ai.tool.call.arguments", string(request.Params.Get("arguments").Compact()), longestPayload)
	}
	return &Draft{s, payloads}
}

func (t Tracer) describeTransport(a *attributes, frame wire.Frame) {
	spec := t.Header.Target.Spec
	if frame.Channel == wire.Stdio {
		// Some tools' captures do not say what carried their messages.
		if t.Header.ImportedFrom == "" || spec.Get("command") != "" {
			a.text("network.transport", "pipe")
		}
		return
	}
	a.text("network.transport", "tcp")
	a.text("network.protocol.name", "http")
	address, err := url.Parse(spec.Get("url").Str())
	if err == nil && address.Host != "" {
		a.text("server.address", address.Hostname())
		a.number("server.port", portOf(address))
	}
}

func portOf(address *url.URL) int {
	port, err := strconv.Atoi(address.Port())
	if err == nil {
		return port
	}
	if address.Scheme == "https" {
		return 443
	}
	return 80
}

func header(frame wire.Frame, name string) string {
	if frame.HTTP == nil {
		return ""
	}
	return wire.HeaderValue(frame.HTTP.Headers, name)
}

// join makes the span a child of a W3C traceparent, and reports whether that is valid.
func (s *span) join(traceparent, tracestate string) bool {
	parts := strings.Split(strings.Clone(strings.TrimSpace(traceparent)), "-")
	if len(parts) < 4 || parts[0] == "ff" || parts[0] == "00" && len(parts) > 4 {
		return false
	}
	for i, digits := range []int{2, 32, 16, 2} {
		isHex := len(parts[i]) == digits && strings.Trim(parts[i], "0123456789abcdef") == ""
		isZeroID := digits > 2 && strings.Trim(parts[i], "0") == ""
		if !isHex || isZeroID {
			return false
		}
	}
	s.TraceID = parts[1]
	s.ParentID = parts[2]
	if len(tracestate) <= longestText {
		s.TraceState = strings.Clone(tracestate)
	}
	return true
}

// describeExit tells of a server that died before it answered.
func (s *span) describeExit(exit *timeline.ServerExit) {
	s.Status.Message = "the server " + exit.Describe() + " before it answered"
	s.Attributes.number("process.exit.code", exit.Code)
	s.Attributes.clipped("mcpg.server.stderr", exit.Stderr, longestPayload)
}

// End finishes the span with how its step came out. endMicros is 0 if that is unknown.
func (d *Draft) End(step *timeline.Step, endMicros int64) wire.JSON {
	s := &d.span
	a := &s.Attributes
	s.End = max(s.Start, endMicros*1000)
	a.number("mcpg.step", step.Step)
	a.text("mcpg.outcome", step.Outcome)
	a.text("mcpg.decision", step.Decision)
	*a = append(*a, attribute{"mcpg.decision.enforced", value{Bool: new(step.Enforced)}})
	a.text("mcpg.decision.reasons", strings.Join(step.Reasons, ","))
	if step.Approval != nil {
		a.text("mcpg.approval.status", string(step.Approval.Status))
		a.text("mcpg.approval.by", step.Approval.By)
	}
	if step.Outcome != calls.OK.String() {
		errorType := step.Outcome
		code := step.Error.Get("code")
		if code.IsNumber() {
			errorType = code.Text()
			a.text("rpc.response.status_code", errorType)
		}
		a.text("error.type", errorType)
		s.Status = status{statusError, wire.Clip(step.Error.Get("message").Text(), longestText)}
		if step.ServerExit != nil {
			s.describeExit(step.ServerExit)
		}
	} else if d.payloads {
		a.clipped("gen_ai.tool.call.result", string(step.Result.Compact()), longestPayload)
	}
	return wire.Marshal(s)
}
