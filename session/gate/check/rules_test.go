package check

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"mcpg/target/wire"
)

// judged reads a transcript, whose lines are "> BODY" for the client, "< BODY"
// for the server and "wait". Over HTTP, a method or a status and then
// Name=value headers come before a "|". Frames count as probes.
func judged(revision, transcript string) Report {
	expand := strings.NewReplacer(
		"{id", `{"jsonrpc":"2.0","id"`, "{method", `{"jsonrpc":"2.0","method"`, "~/", "io.modelcontextprotocol/",
		"META", `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`,
	)
	j := newJudge(revision)
	now := time.Unix(1, 0)
	exchange := int64(0)
	for i, line := range strings.Split(transcript, "\n") {
		line = strings.TrimSpace(line)
		if line == "wait" {
			now = now.Add(time.Minute)
			continue
		}
		frame := wire.Frame{Seq: int64(i + 1), Time: now, Direction: wire.Received, Channel: wire.Stdio, Origin: wire.OriginProbe, Body: expand.Replace(line[2:])}
		if line[0] == '>' {
			frame.Direction = wire.Sent
		}
		head, body, ok := strings.Cut(frame.Body, "|")
		if ok {
			words := strings.Fields(head)
			info := &wire.HTTP{Headers: map[string]string{}}
			for _, word := range words[1:] {
				name, value, _ := strings.Cut(word, "=")
				info.Headers[name] = value
			}
			info.Status, _ = strconv.Atoi(words[0])
			if info.Status == 0 {
				info.Method = words[0]
				exchange++
			}
			frame.Channel = wire.HTTPResponse
			if info.Headers["Content-Type"] == "text/event-stream" {
				frame.Channel = wire.HTTPEvent
			}
			info.Exchange = exchange
			info.EventID = info.Headers["event"]
			frame.HTTP, frame.Body = info, body
		}
		j.see(frame)
	}
	return j.finish(nil)
}

func TestEachRuleIsBrokenAndKept(t *testing.T) {
	const (
		hello = `> {id:0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{"roots":{}}}}
			< {id:0,"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}}` + "\n"
		ready    = hello + `> {method:"notifications/initialized"}` + "\n"
		list     = `> {id:1,"method":"tools/list"}` + "\n" + `< {id:1,"result":{"tools":`
		call     = `> {id:2,"method":"tools/call","params":{"name":"a","_meta":{"progressToken":7}}}` + "\n"
		newCall  = `> {id:2,"method":"tools/call","params":{META}}` + "\n"
		newList  = `> {id:"list#1","method":"tools/list","params":{META}}` + "\n" + `< {id:"list#1","result":`
		httpPing = `|{id:1,"method":"ping"}` + "\n"
	)
	// In each transcript, % stands for the wrong text and then for the right.
	cases := map[ruleID]struct {
		revision                 string
		broken                   Outcome
		transcript, wrong, right string
	}{
		validMessages:          {lastLegacy, Fail, `< %`, `Listening on stdio`, `{method:"x"}`},
		responseShape:          {lastLegacy, Fail, call + `< {id:%,"result":{}}`, `"2"`, `2`},
		quietNotifications:     {lastLegacy, Fail, ready + call + `< %` + "\n" + `< {id:2,"result":{}}`, `{id:null,"error":{"code":-32601,"message":""}}`, `{method:"x"}`},
		requestIDs:             {lastLegacy, Fail, ready + `< {id:1,"method":"ping"}` + "\n" + `< {id:%,"method":"ping"}`, `1`, `2`},
		progress:               {lastLegacy, Fail, call + `< {method:"notifications/progress","params":{"progressToken":7,"progress":2}}` + "\n" + `< {method:"notifications/progress","params":{"progressToken":7,"progress":%}}`, `2`, `3`},
		cancellation:           {lastLegacy, Warn, call + `> {method:"notifications/cancelled","params":{"requestId":2}}` + "\nwait\n< %", `{id:2,"result":{}}`, `{method:"x"}`},
		declaredCapabilities:   {lastLegacy, Fail, ready + `> {id:1,"method":"%"}` + "\n" + `< {id:1,"result":{}}`, `prompts/get`, `tools/call`},
		negotiatedCapabilities: {lastLegacy, Fail, ready + `< {id:1,"method":"%"}`, `sampling/createMessage`, `roots/list`},
		inputSchema:            {lastLegacy, Fail, list + `[{"name":"a","inputSchema":%}]}}`, `{}`, `{"type":"object"}`},
		toolNames:              {lastLegacy, Warn, list + `[{"name":"a"},{"name":"%"}]}}`, `a`, `b`},
		outputSchema:           {lastLegacy, Fail, list + `[{"name":"a","outputSchema":{"properties":{"n":{"type":"number"}}}}]}}` + "\n" + call + `< {id:2,"result":{"structuredContent":{"n":%}}}`, `"x"`, `"[redacted:key:1]"`},
		structuredText:         {lastLegacy, Warn, call + `< {id:2,"result":{"structuredContent":{},"content":[{"text":"%"}]}}`, `done`, `{ }`},
		invalidParams:          {lastLegacy, Warn, `> {id:"unknown-prompt#1","method":"prompts/get"}` + "\n" + `< {id:"unknown-prompt#1","error":{"code":%,"message":""}}`, `-32603`, `-32602`},
		missingResource:        {modern, Fail, `> {id:"missing-resource#1","method":"resources/read","params":{META}}` + "\n" + `< {id:"missing-resource#1",%}`, `"result":{"contents":[]}`, `"error":{"code":-32602,"message":""}`},
		completionSize:         {lastLegacy, Fail, `> {id:1,"method":"completion/complete"}` + "\n" + `< {id:1,"result":{"completion":{"values":[%"z"]}}}`, strings.Repeat(`"a",`, 100), strings.Repeat(`"a",`, 99)},
		initializeVersion:      {lastLegacy, Fail, `> {id:1,"method":"initialize","params":{"protocolVersion":"1900-01-01"}}` + "\n" + `< {id:1,"result":{"protocolVersion":"%"}}`, noSuchVersion, lastLegacy},
		earlyRequests:          {lastLegacy, Warn, hello + `< {id:1,"method":"%"}` + "\n" + `> {method:"notifications/initialized"}`, `roots/list`, `ping`},
		ping:                   {lastLegacy, Fail, `> {id:1,"method":"ping"}` + "\nwait\n< %", `{method:"x"}`, `{id:1,"result":{}}`},
		batches:                {streamable, Fail, `> [{id:1,"method":"ping"}]` + "\n< %", `{id:null,"error":{"code":-32600,"message":""}}`, `[{id:1,"result":{}}]`},
		origin:                 {lastLegacy, Fail, `> POST|{id:"foreign-origin#1","method":"ping"}` + "\n< %|", `400`, `403`},
		httpResponses:          {lastLegacy, Fail, `> POST|{method:"x"}` + "\n< %|", `204`, `202`},
		versionHeader:          {lastLegacy, Fail, `> POST Mcp-Protocol-Version=1900-01-01` + httpPing + "< %|", `200`, `400`},
		getStream:              {lastLegacy, Fail, "> GET|\n< %|", `404`, `405`},
		sessionIDs:             {lastLegacy, Fail, "> GET Mcp-Session-Id=s|\n< 200 event=1|\n> GET Mcp-Session-Id=s|\n< 200 event=%|", `1`, `2`},
		endedSession:           {lastLegacy, Fail, "> DELETE Mcp-Session-Id=s|\n< 200|\n> POST Mcp-Session-Id=s" + httpPing + "< %|", `400`, `404`},
		authorization:          {lastLegacy, Fail, `> POST|{id:"bad-token#1","method":"ping"}` + "\n< %|", `200`, `401`},
		discover:               {modern, Fail, `> {id:1,"method":"server/discover","params":{META}}` + "\n" + `< {id:1,%}`, `"error":{"code":-32601,"message":""}`, `"result":{"supportedVersions":[],"capabilities":{}}`},
		resultType:             {modern, Fail, newCall + `< {id:2,"result":{"resultType":"%","_meta":{"~/serverInfo":{}}}}`, `done`, `complete`},
		requiredMeta:           {modern, Fail, `> {id:1,"method":"tools/list","params":{"_meta":{"~/protocolVersion":"2026-07-28"}}}` + "\n" + `< {id:1,%}`, `"result":{}`, `"error":{"code":-32602,"message":""}`},
		unsupportedVersion:     {modern, Fail, newCall + `< {id:2,"error":{"code":-32022,"message":"","data":{"supported":[]%}}}`, ``, `,"requested":"x"`},
		mirroredHeaders:        {modern, Fail, `> POST Mcp-Method=other|{id:1,"method":"tools/list","params":{META}}` + "\n" + `< 400|{id:1,"error":{"code":%,"message":""}}`, `-32600`, `-32020`},
		unknownMethod:          {modern, Fail, `> POST|{id:1,"method":"x","params":{META}}` + "\n" + `< %|{id:1,"error":{"code":-32601,"message":""}}`, `200`, `404`},
		noRequests:             {modern, Fail, newCall + `< {id:2,%}`, `"method":"roots/list"`, `"result":{}`},
		inputRequired:          {modern, Fail, newCall + `< {id:2,"result":{"resultType":"input_required"%}}`, ``, `,"requestState":"s"`},
		cacheHints:             {modern, Fail, newList + `{"ttlMs":%,"cacheScope":"public"}}`, `-1`, `0`},
		subscriptions:          {modern, Fail, `> {id:1,"method":"subscriptions/listen","params":{META}}` + "\n" + `< {method:"notifications/%","params":{"_meta":{"~/subscriptionId":1}}}`, `tools/list_changed`, `subscriptions/acknowledged`},
		requestLogs:            {modern, Fail, `> {id:1,"method":"tools/call","params":{"_meta":{%}}}` + "\n" + `< {method:"notifications/message"}`, ``, `"~/logLevel":"info"`},
		errorCodes:             {modern, Fail, newCall + `< {id:2,"error":{"code":%,"message":""}}`, `-32050`, `-32000`},
		stableLists:            {modern, Fail, newList + `{"tools":[{"name":"a"}]}}` + "\n" + newList + `{"tools":[{"name":"%"}]}}`, `b`, `a`},
		statelessLifecycle:     {modern, Warn, `> {id:1,"method":"server/discover","params":{META}}` + "\n" + `< {id:1,"result":{"supportedVersions":["2026-07-28"]}}` + "\n> GET|\n< %|", `200`, `405`},
		portableSchemas:        {lastLegacy, Warn, list + `[{"name":"a","inputSchema":{"properties":{"p":{"type":"array"%}}}}]}}`, ``, `,"items":{}`},
		messageShapes:          {lastLegacy, Fail, call + `< {id:2,"result":{"content":[{"type":"text","text":%}]}}`, `42`, `"42","vendor":1`},
		toolDescriptions:       {lastLegacy, Warn, list + `[{"name":"a","description":"Adds%."}]}}`, `\u200b`, ``},
	}
	for id := range ruleCount {
		t.Run(rules[id].id, func(t *testing.T) {
			c := cases[id]
			broken := judged(c.revision, strings.Replace(c.transcript, "%", c.wrong, 1)).Checks[id]
			if broken.Outcome != c.broken || len(broken.Findings) == 0 || broken.Findings[0].Frame == nil {
				t.Errorf("broken: got %+v, want %s with a frame", broken, c.broken)
			}
			kept := judged(c.revision, strings.Replace(c.transcript, "%", c.right, 1)).Checks[id]
			if kept.Outcome != Pass {
				t.Errorf("kept: got %+v", kept)
			}
			unseen := judged(c.revision, "wait").Checks[id]
			if unseen.Outcome != Skip || unseen.Detail == "" {
				t.Errorf("without evidence: got %+v", unseen)
			}
		})
	}
}

func TestAWarningIsNeverCalledAMust(t *testing.T) {
	const read = `> {id:"missing-resource#1","method":"resources/read"}` + "\n" + `< {id:"missing-resource#1","error":{"code":-32603,"message":""}}`
	got := judged(lastLegacy, read).Checks[missingResource]
	if got.Outcome != Warn || got.Level != Should {
		t.Errorf("got %+v", got)
	}
}

func TestRefusalsThatBreakNothing(t *testing.T) {
	for name, transcript := range map[string]string{
		"an older server refuses discovery": `> POST|{id:1,"method":"server/discover","params":{META}}` + "\n" + `< 400|{id:null,"error":{"code":-32000,"message":"no session"}}`,
		"the client sends rubbish":          "> {oops\n" + `< {id:null,"error":{"code":-32700,"message":""}}`,
		"a gateway fails":                   `> POST|{id:"foreign-origin#1","method":"ping"}` + "\n< 503|<html>",
	} {
		report := judged(lastLegacy, transcript)
		if report.Failed+report.Warned > 0 {
			t.Errorf("%s: %+v", name, report)
		}
	}
}
