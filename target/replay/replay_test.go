package replay

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"mcpg/redact"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// logOf records messages 10 ms apart. Each starts with > if the client sent it, < if
// the server did, or else is a note. Values under the name doc are masked.
func logOf(t *testing.T, messages ...string) *recording.Log {
	t.Helper()
	path := filepath.Join(t.TempDir(), "s.jsonl")
	file, err := recording.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	redactor, err := redact.New([]string{"doc"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	writer := recording.NewWriter(file, recording.NewHeader(recording.Target{Name: "shop"}), redactor, recording.Hooks{})
	for i, message := range messages {
		if message[0] == '{' {
			writer.Note(wire.JSON(message))
			continue
		}
		direction := map[byte]wire.Direction{'>': wire.Sent, '<': wire.Received}[message[0]]
		writer.Append(wire.Frame{
			Time: time.UnixMilli(1e12 + 10*int64(i)), Direction: direction, Channel: wire.Stdio, Body: `{"jsonrpc":"2.0",` + message[1:] + "}",
		})
	}
	if err := writer.Close(nil); err != nil {
		t.Fatal(err)
	}
	log, err := recording.Open(path, redactor)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	if err := log.Index(t.Context()); err != nil {
		t.Fatal(err)
	}
	return log
}

func indexOfLogs(t *testing.T, options Options, logs ...*recording.Log) *Index {
	t.Helper()
	index, err := NewIndex(options, logs...)
	if err != nil {
		t.Fatal(err)
	}
	return index
}

func playerOf(t *testing.T, options Options, messages ...string) *Player {
	t.Helper()
	return indexOfLogs(t, options, logOf(t, messages...)).NewPlayer(PlayerOptions{})
}

func request(method string, params wire.JSON) wire.Message {
	return wire.Parse(string(wire.NewRequest(`"mine"`, method, params)))[0]
}

// answer returns the response to a request, with its caveats as members, or the error's text.
func answer(t *testing.T, player *Player, method string, params wire.JSON) wire.JSON {
	t.Helper()
	got, err := player.Respond(t.Context(), request(method, params), nil)
	if err != nil {
		return wire.EmptyObject.With("miss", wire.Quote(err.Error()))
	}
	response := got.Replies[len(got.Replies)-1].Message
	if response.Get("id") != `"mine"` {
		t.Errorf("the answer does not carry the caller's id: %s", response)
	}
	for _, caveat := range got.Caveats {
		response = response.With(string(caveat.Kind), wire.Quote(caveat.Message))
	}
	return response
}

func call(id int, arguments string) string {
	return fmt.Sprintf(`>"id":%d,"method":"tools/call","params":{"name":"stock","arguments":%s}`, id, arguments)
}

func count(id, n int) string { return fmt.Sprintf(`<"id":%d,"result":{"n":%d}`, id, n) }

func TestEachPlayerGetsEqualRequestsInOrderAndThenTheLast(t *testing.T) {
	index := indexOfLogs(t, Options{}, logOf(t, call(1, "{}"), count(1, 10), call(2, "{}"), call(3, "{}"), count(3, 30)))
	for range 2 {
		player := index.NewPlayer(PlayerOptions{})
		for _, want := range []wire.JSON{"10", "30", "30"} {
			got := answer(t, player, "tools/call", `{"name":"stock"}`)
			if got.Get("result", "n") != want {
				t.Errorf("got %s, want n=%s", got, want)
			}
		}
	}
}

func TestWhatCountsAsTheSameRequest(t *testing.T) {
	messages := []string{
		call(1, `{"a":1.10,"b":[9007199254740993]}`), count(1, 1),
		call(2, `{"user":"ann","password":"[redacted:password:1]"}`), count(2, 2),
		call(3, `{"note":"use [redacted:jwt:2] today"}`), count(3, 3),
	}
	for _, c := range []struct {
		match           Match
		arguments, want wire.JSON
	}{
		{MatchExact, `{"b":[9007199254740993],"a":11e-1}`, "1"},
		{MatchExact, `{"b":[9007199254740992],"a":1.1}`, ""},
		{MatchExact, `{"b":[9007199254740993],"a":"1.10"}`, ""},
		{MatchExact, `{"user":"ann","password":42}`, "2"},
		{MatchExact, `{"user":"bob","password":"x"}`, ""},
		{MatchExact, `{"user":"ann"}`, ""},
		{MatchExact, `{"note":"use this one today"}`, "3"},
		{MatchExact, `{"note":"use this one tomorrow"}`, ""},
		{MatchName, `{"anything":true}`, "1"},
	} {
		params := `{"_meta":{"progressToken":5},"name":"stock","arguments":` + c.arguments + "}"
		got := answer(t, playerOf(t, Options{Match: c.match}, messages...), "tools/call", params)
		if got.Get("result", "n") != c.want {
			t.Errorf("%s match of %s: got %s, want n=%q", c.match, c.arguments, got, c.want)
		}
	}
}

func TestAMissSaysWhatTheRecordingHas(t *testing.T) {
	player := playerOf(t, Options{}, call(1, `{"sku":"mug"}`), count(1, 1), call(2, `{"sku":"teapot"}`), count(2, 2), call(3, `{"sku":"tray"}`))
	for params, want := range map[wire.JSON]string{
		`{"name":"stock","arguments":{"sku":"teacup"}}`: `the nearest recorded are {"sku":"teapot"}`,
		`{"name":"stock","arguments":{"sku":"tray"}}`:   "the recording ends before its answer",
		`{"name":"price"}`: "which has tools/call for: stock",
	} {
		_, err := player.Respond(t.Context(), request("tools/call", params), nil)
		miss, ok := errors.AsType[*Miss](err)
		if !ok || !strings.Contains(miss.Error(), want) {
			t.Errorf("%s: got %v, want a miss with %q", params, err, want)
		}
	}
	got := answer(t, player, "prompts/list", "")
	if got.Get("miss").Str() != "prompts/list is not in the recording" {
		t.Errorf("a list that was never recorded gave %s", got)
	}
}

func TestProgressGoesOnlyToACallerThatAsksForIt(t *testing.T) {
	index := indexOfLogs(t, Options{}, logOf(t,
		`>"id":1,"method":"tools/call","params":{"name":"stock","_meta":{"progressToken":"theirs"}}`,
		`<"method":"notifications/progress","params":{"progressToken":"theirs","progress":1}`,
		`<"id":1,"error":{"code":-32000,"message":"closed"}`))
	got, err := index.NewPlayer(PlayerOptions{}).Respond(t.Context(), request("tools/call", `{"name":"stock","_meta":{"progressToken":7}}`), nil)
	if err != nil || len(got.Replies) != 2 {
		t.Fatalf("got %v, %v", got, err)
	}
	progress := got.Replies[0]
	if progress.Message.Get("params", "progressToken") != "7" || progress.After != 10*time.Millisecond {
		t.Errorf("the progress is %v", progress)
	}
	failure := got.Replies[1]
	if failure.Message.Get("error", "message").Str() != "closed" || failure.After != 20*time.Millisecond {
		t.Errorf("the answer is %v", failure)
	}
	got, err = index.NewPlayer(PlayerOptions{}).Respond(t.Context(), request("tools/call", `{"name":"stock"}`), nil)
	if err != nil || len(got.Replies) != 1 {
		t.Errorf("without a token: got %v, %v", got, err)
	}
}

func TestAnOlderRecordingAnswersInEitherEra(t *testing.T) {
	player := playerOf(t, Options{}, `>"id":1,"method":"tools/list"`, `<"id":1,"result":{"tools":[]}`)
	greeting := answer(t, player, "initialize", `{"protocolVersion":"2025-03-26"}`).Get("result")
	want := wire.JSON(`{"protocolVersion":"2025-03-26","capabilities":{"tools":{}},"serverInfo":{"name":"shop","version":"unknown"}}`)
	if !greeting.Equal(want) {
		t.Errorf("the handshake is %s, want %s", greeting, want)
	}
	stateless := wire.EmptyObject.With("_meta", wire.EmptyObject.With(wire.MetaVersion, `"2026-07-28"`))
	for params, want := range map[wire.JSON]wire.JSON{
		"":        `{"tools":[]}`,
		stateless: `{"tools":[],"resultType":"complete","ttlMs":0,"cacheScope":"private","_meta":{"` + wire.MetaServerInfo + `":{"name":"shop","version":"unknown"}}}`,
	} {
		got := answer(t, player, "tools/list", params).Get("result")
		if !got.Equal(want) {
			t.Errorf("tools/list %s: got %s, want %s", params, got, want)
		}
	}
}

func TestAMissSaysThatTheServerDied(t *testing.T) {
	exit := string(recording.Exit{Code: 7}.Note(""))
	ofAnother := string(recording.Exit{Code: 9}.Note("another"))
	player := playerOf(t, Options{}, call(1, `{"sku":"mug"}`), ofAnother, exit)
	_, err := player.Respond(t.Context(), request("tools/call", `{"name":"stock","arguments":{"sku":"mug"}}`), nil)
	if err == nil || !strings.Contains(err.Error(), "the server exited with code 7 before its answer") {
		t.Errorf("got %v, want the exit code", err)
	}
}
