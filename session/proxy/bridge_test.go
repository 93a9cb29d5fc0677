package proxy

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"mcpg/target"
	"mcpg/target/wire"
	"mcpg/testdata/testkit"
)

const (
	handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize",` +
		`"params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"till","version":"1"}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

func statelessCall(id, name, arguments string) string {
	call := wire.JSON(toolCall(id, name, arguments))
	meta := wire.JSON(`{"progressToken":"mine","` + wire.MetaVersion + `":"2026-07-28"}`)
	return string(call.With("params", call.Get("params").With("_meta", meta)))
}

func textOf(answer wire.JSON) string {
	for block := range answer.Get("result", "content").Elements() {
		return block.Get("text").Str()
	}
	return string(answer)
}

func quirkyAt(t *testing.T, habits ...string) target.Spec {
	return target.Spec{URL: testkit.QuirkyHTTP(t, habits...)}
}

func (p *piped) greet() *piped {
	p.ask(handshake)
	p.send(initialized)
	return p
}

func TestABridgeAnswersAllThatCameBeforeTheEndOfItsInput(t *testing.T) {
	for _, habit := range []string{"sessions", "stream", "sse", "resume", "sessions=expire"} {
		t.Run(habit, func(t *testing.T) {
			r := newRig(t, quirkyAt(t, habit), "rules: [{tool: die, action: block}]", nil)
			client := r.relay()
			client.send(strings.Join([]string{handshake, initialized, toolCall("1", "echo", `{"a":1.10}`), toolCall("2", "die", "{}")}, "\n"))
			expect(t, "exit code", client.close(), 0)
			output := string(must(io.ReadAll(client.out)))
			expect(t, "answers", strings.Count(output, `"result":`), 3)
			expectIn(t, output, `"structuredContent":{"a":1.10}`)
			expect(t, "story", story(t, r.path), "echo allowed ok; die blocked blocked rule-1")
		})
	}
}

func TestABridgeCarriesQuestionsAndTheirAnswers(t *testing.T) {
	client := newRig(t, quirkyAt(t, "sessions", "stream"), "", nil).relay().greet()
	defer client.close()
	question := client.ask(toolCall("1", "roots", "{}"))
	expect(t, "method", question.Get("method").Str(), "roots/list")
	expectIn(t, client.ask(string(wire.NewResult(question.Get("id"), `{"roots":[{"uri":"file:///srv"}]}`))), "file:///srv")
}

func TestABridgeAnswersARequestWhoseAnswerItCannotCarry(t *testing.T) {
	for _, habit := range []string{"sessions", "stream", "sse"} {
		t.Run(habit, func(t *testing.T) {
			client := newRig(t, quirkyAt(t, habit), "", func(o *Options) { o.MaxFrameBytes = 2000 }).relay().greet()
			expectIn(t, client.ask(toolCall("1", "big", `{"n":5000}`)), "--max-frame-bytes")
			expectIn(t, client.ask(toolCall("2", "broken", "{}")), `"id":2,"error"`)
			expectIn(t, client.ask("not json"), "-32700")
			client.close()
			expect(t, "further output", string(must(io.ReadAll(client.out))), "")
		})
	}
}

func TestABridgeMirrorsArgumentsInHeaders(t *testing.T) {
	client := newRig(t, quirkyAt(t, "modern"), "", nil).relay()
	defer client.close()
	client.ask(strings.Replace(statelessCall("1", "", "{}"), "tools/call", "tools/list", 1))
	expectIn(t, textOf(client.ask(statelessCall("2", "headers", `{"city":"Oslo"}`))), "Mcp-Param-City: Oslo")
}

func TestABridgeTriesAgainToRenewASession(t *testing.T) {
	var handshakes atomic.Int64
	spec := upstream(t, func(w http.ResponseWriter, r *http.Request) {
		request := wire.JSON(must(io.ReadAll(r.Body)))
		session := r.Header.Get("Mcp-Session-Id")
		switch {
		case request.Get("method").Str() == "initialize" && handshakes.Add(1) == 2:
			http.Error(w, "restarting", http.StatusBadGateway)
		case request.Get("method").Str() == "initialize":
			w.Header().Set("Mcp-Session-Id", fmt.Sprint(handshakes.Load()))
			fmt.Fprint(w, wire.NewResult(request.Get("id"), `{"protocolVersion":"2025-11-25"}`))
		case request.Get("id") == "":
			w.WriteHeader(http.StatusAccepted)
		case session != "3":
			http.NotFound(w, r)
		default:
			fmt.Fprint(w, wire.NewResult(request.Get("id"), `{"content":[{"text":"served"}]}`))
		}
	})
	client := newRig(t, spec, "", nil).relay().greet()
	defer client.close()
	expectIn(t, client.ask(toolCall("1", "count", "{}")), "a new one could not be started")
	expect(t, "answer", textOf(client.ask(toolCall("2", "count", "{}"))), "served")
}

func TestABridgeCancelsAStatelessCallByClosingItsStream(t *testing.T) {
	started, closed := make(chan struct{}), make(chan struct{})
	client := newRig(t, upstream(t, func(_ http.ResponseWriter, r *http.Request) {
		must(io.ReadAll(r.Body))
		close(started)
		<-r.Context().Done()
		close(closed)
	}), "", nil).relay()
	client.send(statelessCall("1", "wait", "{}"))
	<-started
	client.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}`)
	<-closed
	client.close()
	expect(t, "output", string(must(io.ReadAll(client.out))), "")
}
