package config

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"mcpg/target/wire"
)

func TestTOMLReadsAsTheLibraryDecodesIt(t *testing.T) {
	for _, text := range []string{
		"[mcp_servers.a]\ncommand = 'c:\\x' # note\nargs = [\n\"\\u00e9\", 1_000, 0x10, 1.5e3, true, [], {k.l = 1},\n]",
		"[mcp_servers.a.env]\nA = \"\"\"\nb\"\"\"\n[mcp_servers.a]\nwhen = 2026-01-02T03:04:05Z\nday = 2026-01-02",
		"mcp_servers.'a.b'.url = 'u'\r\nmcp_servers.c = {enabled = false}\r\n",
		"[[skills]]\n[skills.x]\n[[skills]]\n[skills.x]\n[[mcp_servers.a.env_vars]]\nname = 'A'\n[[mcp_servers.a.env_vars]]\nname = 'B'",
	} {
		var decoded struct {
			Servers map[string]any `toml:"mcp_servers" json:"mcp_servers"`
		}
		if err := toml.Unmarshal([]byte(text), &decoded); err != nil {
			t.Fatal(err)
		}
		want, _ := json.Marshal(decoded)
		got, err := decodeTOML(text)
		if err != nil || !got.Equal(wire.JSON(want)) {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}

func TestBrokenTOMLIsRefusedWithItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"a = 1\na = 2":                     `line 2, column 1: the key "a" is given twice`,
		"[a.b]\n[a.b]":                     `line 2, column 4: the key "b" is given twice`,
		"a = 1\n[a.b]":                     `line 2, column 2: the key "a" is given twice`,
		"[a]\n[[a]]":                       "line 2, column 3",
		"a = 1\nb = 2026-13-45":            "line 2, column 5",
		"a = 1\nb =":                       "line 2",
		"a = 1\nb = [1,":                   "line 2",
		"a = 'x":                           "line 1",
		"[a":                               "line 1",
		strings.Repeat("a.", 2000) + "a=1": "more than 1000 parts",
	} {
		_, err := decodeTOML(text)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}
