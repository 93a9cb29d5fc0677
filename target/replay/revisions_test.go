package replay

import (
	"fmt"
	"testing"

	"mcpg/target/wire"
)

const statelessMeta = `"_meta":{"` + wire.MetaVersion + `":"2026-07-28"}`

func initialized(id int, serverVersion string) []string {
	return []string{
		fmt.Sprintf(`>"id":%d,"method":"initialize","params":{}`, id),
		fmt.Sprintf(`<"id":%d,"result":{"protocolVersion":"2025-11-25","capabilities":{"logging":{}},"serverInfo":{"name":"shop","version":%q}}`, id, serverVersion),
	}
}

func listed(id int, tool string) []string {
	return []string{fmt.Sprintf(`>"id":%d,"method":"tools/list"`, id), fmt.Sprintf(`<"id":%d,"result":{"tools":[%q]}`, id, tool)}
}

func TestListsAreThoseOfTheReplayedHandshake(t *testing.T) {
	var messages []string
	for _, part := range [][]string{initialized(1, "1"), listed(2, "old"), initialized(3, "2"), listed(4, "edited"), listed(5, "grown")} {
		messages = append(messages, part...)
	}
	shown := append(messages, `{"note":"`+ListsShownNote+`"}`)
	for name, c := range map[string]struct {
		index *Index
		want  []string
	}{
		"after a reconnect": {indexOfLogs(t, Options{}, logOf(t, messages...)), []string{"edited", "grown", "grown"}},
		"after an export":   {indexOfLogs(t, Options{}, logOf(t, shown...)), []string{"grown", "grown"}},
		"of several files":  {indexOfLogs(t, Options{}, logOf(t, messages...), logOf(t, listed(1, "later")...), logOf(t, call(1, "{}"))), []string{"later"}},
	} {
		player := c.index.NewPlayer(PlayerOptions{})
		got := answer(t, player, "initialize", "{}")
		if got.Get("result", "serverInfo", "version").Str() != "2" {
			t.Errorf("%s: the handshake is %s", name, got)
		}
		for _, want := range c.want {
			got := answer(t, player, "tools/list", "").Get("result", "tools")
			if got != wire.Marshal([]string{want}) {
				t.Errorf("%s: the list is %s, want %s", name, got, want)
			}
		}
	}
}

func TestAStatelessRecordingAnswersAnOlderClient(t *testing.T) {
	const link, audio = `{"type":"resource_link","uri":"a:b","name":"b"}`, `{"type":"audio","mimeType":"audio/wav","data":""}`
	for _, c := range []struct{ revision, method, recorded, want string }{
		{
			"2025-11-25", "tools/list",
			`"result":{"resultType":"complete","ttlMs":5,"nextCursor":"","tools":[{"inputSchema":{"properties":{"a":true}},"outputSchema":{"type":"array"}}]}`,
			`"result":{"nextCursor":"mcpg-empty-cursor","tools":[{"inputSchema":{"properties":{"a":{}}}}]}`,
		},
		{"2025-11-25", "tools/call", `"result":{"content":[],"structuredContent":[1]}`, `"result":{"content":[{"type":"text","text":"[1]"}]}`},
		{"2025-11-25", "tools/call", `"result":{"content":[{"text":"[ 1 ]"}],"structuredContent":[1]}`, `"result":{"content":[{"text":"[ 1 ]"}]}`},
		{"2025-06-18", "tools/call", `"result":{"content":[` + link + `],"structuredContent":{}}`, `"result":{"content":[` + link + `],"structuredContent":{}}`},
		{"2025-03-26", "tools/call", `"result":{"content":[` + link + "," + audio + `]}`, `"result":{"content":[` + string(textBlock(link)) + "," + audio + `]}`},
		{
			"2024-11-05", "prompts/get", `"result":{"messages":[{"content":` + audio + `}]}`,
			`"result":{"messages":[{"content":{"type":"text","text":"[mcpg left out audio/wav here, as revision 2024-11-05 has no audio]"}}]}`,
		},
		{"2025-11-25", "resources/read", `"error":{"code":-32602,"message":"gone"}`, `"error":{"code":-32002,"message":"gone"}`},
	} {
		player := playerOf(t, Options{}, `>"id":1,"method":"`+c.method+`","params":{`+statelessMeta+"}", `<"id":1,`+c.recorded)
		answer(t, player, "initialize", wire.EmptyObject.With("protocolVersion", wire.Quote(c.revision)))
		got := answer(t, player, c.method, "")
		if !got.Equal(wire.JSON(`{"jsonrpc":"2.0","id":"mine",` + c.want + "}")) {
			t.Errorf("%s in %s: got %s, want %s", c.method, c.revision, got, c.want)
		}
		same := answer(t, player, c.method, "{"+statelessMeta+"}")
		if !same.Equal(wire.JSON(`{"jsonrpc":"2.0","id":"mine",` + c.recorded + "}")) {
			t.Errorf("%s in its own revision: got %s, want %s", c.method, same, c.recorded)
		}
	}
}

func TestAnOlderRecordingSendsAStatelessClientOnlyWhatItAskedFor(t *testing.T) {
	player := playerOf(t, Options{}, append(initialized(1, "1"),
		`>"id":2,"method":"resources/read","params":{"uri":"a:b"}`,
		`<"method":"notifications/message","params":{"level":"debug"}`,
		`<"method":"notifications/message","params":{"level":"error"}`,
		`<"method":"notifications/tools/list_changed"`,
		`<"id":2,"error":{"code":-32002,"message":"gone"}`)...)
	expect := func(meta wire.JSON, notifications int, code int64) {
		t.Helper()
		got, err := player.Respond(t.Context(), request("resources/read", wire.JSON(`{"uri":"a:b"}`).With("_meta", meta)), nil)
		if err != nil || len(got.Replies) != notifications+1 || got.Replies[notifications].Message.Get("error", "code").Int() != code {
			t.Errorf("with _meta %s: got %v, %v", meta, got.Replies, err)
		}
	}
	stateless := wire.JSON("{" + statelessMeta + "}").Get("_meta")
	expect(stateless, 0, wire.CodeInvalidParams)
	expect(stateless.With(wire.MetaLogLevel, `"warning"`), 1, wire.CodeInvalidParams)
	expect("", 3, CodeResourceNotFound)
	answer(t, player, "logging/setLevel", `{"level":"info"}`)
	expect("", 2, CodeResourceNotFound)
}
