package calls

import (
	"fmt"
	"strings"
	"testing"

	"mcpg/target/wire"
)

// pair takes lines that start with > or <, and words each call as METHOD:OUTCOME@RESPONSE, then ^PARENT.
func pair(transcript string) string {
	var table Table
	for i, line := range strings.Split(transcript, "\n") {
		line = strings.TrimSpace(line)
		direction := map[byte]wire.Direction{'>': wire.Sent, '<': wire.Received}[line[0]]
		table.Add(int32(i+1), NewDigest(wire.Frame{Direction: direction, Channel: wire.Stdio, Body: line[1:]}))
	}
	var words []string
	for _, call := range table.calls {
		words = append(words, strings.TrimSuffix(fmt.Sprintf("%s:%s@%d^%d", call.Method, call.Outcome, call.Response.Frame, call.Parent), "^0"))
	}
	return strings.Join(words, " ")
}

func TestPairing(t *testing.T) {
	for name, c := range map[string]struct{ transcript, want string }{
		"a batch answered out of order": {`>[{"id":1,"method":"a"},{"id":"1","method":"b"}]
			<{"id":"1","result":{"isError":true}}
			<{"id":1.0,"error":{}}`, "a:protocol_error@3 b:tool_error@2"},
		"both sides use one id": {`>{"id":1,"method":"a"}
			<{"id":1,"method":"ping"}
			>{"id":1,"result":{}}`, "a:unanswered@0 ping:ok@3^1"},
		"a late answer": {`>{"id":1,"method":"a"}
			>{"method":"notifications/cancelled","params":{"requestId":1}}
			<{"id":1,"result":{}}`, "a:cancelled@3"},
		"no id, and two candidates": {`>[{"id":1,"method":"a"},{"id":2,"method":"b"}]
			<{"id":null,"error":{}}`, "a:unanswered@0 b:unanswered@0"},
		"a task that the client cancels": {`>{"id":1,"method":"a"}
			<{"id":1,"result":{"resultType":"task","taskId":"t"}}
			>{"id":2,"method":"tasks/cancel","params":{"taskId":"t"}}
			<{"id":2,"result":{}}`, "a:cancelled@0 tasks/cancel:ok@4^1"},
		"a task that the server cancels": {`>{"id":1,"method":"a"}
			<{"id":1,"result":{"task":{"taskId":"t"}}}
			>{"id":2,"method":"tasks/get","params":{"taskId":"t"}}
			<{"id":2,"result":{"taskId":"t","status":"cancelled"}}`, "a:cancelled@0 tasks/get:ok@4^1"},
		"a retry": {`>{"id":1,"method":"a"}
			<{"id":1,"result":{"resultType":"input_required","requestState":"s"}}
			>{"id":2,"method":"a","params":{"requestState":"s"}}
			<{"id":2,"result":{}}`, "a:input_required@2 a:ok@4^1"},
	} {
		if got := pair(c.transcript); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
