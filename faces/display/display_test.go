package display

import (
	"os"
	"testing"

	"mcpg/target/wire"
)

func TestATerminalIsNeverCommanded(t *testing.T) {
	for text, want := range map[string]string{
		"plain\ttext\r\n日本語 👩\u200d💻": "plain\ttext\n日本語 👩\u200d💻",
		"\x1b]52;c;aGk=\a":            `\x1b]52;c;aGk=\x07`,
		"paid\rfree\b":                `paid\x0dfree\x08`,
		"\u009b2J":                    `\x9b2J`,
		"\x9b2J":                      "\uFFFD2J",
		"invoice\u202efdp.exe\x7f":    `invoice\u202efdp.exe\x7f`,
	} {
		if got := Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
	value := wire.JSON("{\"a\": \"\u009b\u202e\x7f\"}")
	got := JSONLine(value)
	if got != `{"a":"\u009b\u202e\u007f"}` || !wire.JSON(got).Equal(value) {
		t.Errorf("JSONLine gave %s", got)
	}
}

func TestResultsReadAsText(t *testing.T) {
	for _, c := range []struct {
		method string
		result wire.JSON
		want   string
	}{
		{"tools/call", `{"content":[{"type":"text","text":"a\u001b[2J\n"},{"type":"image","mimeType":"image/png","data":"AAAAAA=="}]}`, "a\\x1b[2J\n[image: image/png, 4 B]"},
		{"tools/call", `{"content":[{"type":"text","text":"{\"n\":1.10}"}],"structuredContent":{"n":1.10}}`, `{"n": 1.10}`},
		{"tools/call", `{"content":[{"type":"text","text":"hello"}],"structuredContent":{"result":"hello"}}`, "hello"},
		{"tools/call", `{"content":[{"type":"text","text":"done"}],"structuredContent":{"n":1}}`, "done\n{\"n\": 1}"},
		{"resources/read", `{"contents":[{"uri":"a:1","text":"one"},{"uri":"a:2","blob":"AAAA"}]}`, "[resource a:1]\none\n[resource a:2: binary, 3 B]"},
		{"prompts/get", `{"messages":[{"role":"user","content":{"type":"text","text":"hi"}}]}`, "user: hi"},
		{"tools/call", `{"content":"not a list"}`, `{"content": "not a list"}`},
	} {
		if got := Result(c.method, c.result); got != c.want {
			t.Errorf("%s: got %q, want %q", c.result, got, c.want)
		}
	}
}

func TestFiguresAtTheEdgesOfTheirUnits(t *testing.T) {
	for bytes, want := range map[int]string{0: "0 B", 999: "999 B", 1000: "1.0 kB", 999_949: "999.9 kB", 999_950: "1.0 MB", 2e12: "2000.0 GB"} {
		if got := Size(bytes); got != want {
			t.Errorf("Size(%d) = %q, want %q", bytes, got, want)
		}
	}
}

// The page's test reads the same cases.
func TestDurations(t *testing.T) {
	text, err := os.ReadFile("testdata/durations.json")
	if err != nil {
		t.Fatal(err)
	}
	for test := range wire.JSON(text).Elements() {
		got := Milliseconds(test.Get("ms").Float())
		if got != test.Get("words").Str() {
			t.Errorf("got %q for %s", got, test)
		}
	}
}
