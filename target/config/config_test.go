package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

// project makes a folder that is also the home folder, and sets the tests' variables.
func project(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
	t.Setenv("CFG_SET", "v${CFG_UNSET}")
	t.Setenv("MCPG_INPUT_API_KEY", "typed")
	write(t, dir, ".env", "A=file\nB='from file'\n")
	write(t, dir, "token", "t0k\n")
	return dir
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestLoad(t *testing.T) {
	dir := project(t)
	const set = "v${CFG_UNSET}"
	type pairs = map[string]string
	for _, tt := range []struct {
		file, text string
		want       []Server
	}{
		{
			"claude_desktop_config.json",
			"\uFEFF" + `{"mcpServers":{"s":{"command":"a b","args":["${CFG_SET}",1],"env":{"N":1.10,"B":true},"cwd":"~/x"}}}`,
			[]Server{{Name: "s", Command: "a b", Args: []string{"${CFG_SET}", "1"}, Env: pairs{"N": "1.10", "B": "true"}, Cwd: filepath.Join(dir, "x")}},
		},
		{
			".mcp.json",
			`{"mcpServers":{"z":{"url":"${CFG_UNSET:-http://x}/mcp","headers":{"H":"${CFG_SET}"},"timeout":5000},
			"a":{"command":"c","args":["${CFG_OWN}","${1}","${CFG_UNSET:-${CFG_SET}}","${open"],"env":{"CFG_OWN":"o"}}}}`,
			[]Server{
				{Name: "a", Command: "c", Args: []string{"${CFG_OWN}", "${1}", set, "${open"}, Env: pairs{"CFG_OWN": "o"}},
				{Name: "z", URL: "http://x/mcp", Headers: pairs{"H": set}, Timeout: 5 * time.Second},
			},
		},
		{
			".claude.json",
			`{"mcpServers":{"s":{"command":"u"}},"projects":{"/p/shop":{"mcpServers":{"s":{"command":"p"},"t":{"command":"q"}}}}}`,
			[]Server{{Name: "s", Command: "u"}, {Name: "s@shop", Command: "p"}, {Name: "t", Command: "q"}},
		},
		{
			".vscode/mcp.json",
			`{"inputs":[{"id":"api-key","default":"d"},{"id":"port","default":"80"}], /* c */ "servers":{"s":{"command":"${workspaceFolder}${/}run",
			"args":["${input:api-key}","${input:port}","${env:CFG_SET}","${workspaceFolderBasename}","${userHome}",],"envFile":".env","env":{"A":"own"},"cwd":"sub"}}} // end`,
			[]Server{{Name: "s", Command: filepath.Join(dir, "run"), Args: []string{"typed", "80", set, filepath.Base(dir), dir}, Env: pairs{"A": "own", "B": "from file"}, Cwd: filepath.Join(dir, "sub")}},
		},
		{
			"settings.json",
			`{"mcp":{"servers":{"a":{"type":"http","command":"c","url":"http://a"}}},"mcp.servers":{"b":{"command":"b"}}}`,
			[]Server{{Name: "a", URL: "http://a"}, {Name: "b", Command: "b"}},
		},
		{
			"mcp_config.json",
			`{"mcpServers":{"s":{"serverUrl":"http://w","headers":{"K":"${file:~/token}"}}}}`,
			[]Server{{Name: "s", URL: "http://w", Headers: pairs{"K": "t0k"}}},
		},
		{
			".codex/config.toml",
			`model = "m"
			[mcp_servers.a]
			command = "c"
			args = ["${CFG_SET}"]
			env = {N = 1}
			tool_timeout_sec = 1.5
			[mcp_servers.b]
			url = "http://b"
			bearer_token_env_var = "CFG_SET"
			http_headers = {H = "h"}
			env_http_headers = {E = "CFG_SET", Absent = "CFG_UNSET"}`,
			[]Server{
				{Name: "a", Command: "c", Args: []string{"${CFG_SET}"}, Env: pairs{"N": "1"}, Timeout: 1500 * time.Millisecond},
				{Name: "b", URL: "http://b", Bearer: set, Headers: pairs{"H": "h", "E": set}},
			},
		},
	} {
		if got, err := Load(write(t, dir, tt.file, tt.text)); err != nil || !reflect.DeepEqual(got, tt.want) {
			t.Errorf("%s: %v\n got %+v\nwant %+v", tt.file, err, got, tt.want)
		}
	}
}

func TestBadEntryHidesNoOthers(t *testing.T) {
	dir := project(t)
	write(t, dir, "broken.env", "not a pair!\nKEY=hunter2")
	check := func(file, text, want string) {
		t.Helper()
		servers, err := Load(write(t, dir, file, text))
		if err != nil || len(servers) != 2 || servers[1].Err != nil {
			t.Fatalf("%s: got %+v, %v", text, servers, err)
		}
		if err := servers[0].Err; err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
	for entry, want := range map[string]string{
		`null`:                           "expected an object",
		`[1]`:                            "expected an object",
		`{}`:                             "neither a command nor a url",
		`{"command":["a"]}`:              "command: expected a string",
		`{"command":"c","args":"a"}`:     "args: expected a list",
		`{"command":"c","env":{"A":{}}}`: "env.A: expected a string",
		`{"url":"${CFG_UNSET}"}`:         `server "bad": url: the environment variable CFG_UNSET is not set`,
		`{"command":"c","env":{"CFG_UNSET":"${CFG_UNSET}"}}`: "CFG_UNSET is not set",
		`{"command":"${input:db.url}"}`:                      "MCPG_INPUT_DB_URL",
		`{"command":"${command:pick}"}`:                      "only inside the editor",
		`{"command":"c","envFile":"absent"}`:                 "envFile: cannot read",
		`{"command":"c","envFile":"broken.env"}`:             "NAME=value lines",
	} {
		check("mcp.json", `{"servers":{"bad":`+entry+`,"good":{"command":"c"}}}`, want)
	}
	for entry, want := range map[string]string{
		`3`: "expected an object",
		`{url = "u", bearer_token_env_var = "CFG_UNSET"}`: "CFG_UNSET is not set",
		`{command = "c", tool_timeout_sec = "soon"}`:      "expected a number",
	} {
		check("config.toml", "[mcp_servers]\ngood = {command = 'c'}\nbad = "+entry, want)
	}
}

func TestUnusableFile(t *testing.T) {
	dir := t.TempDir()
	for _, tt := range []struct{ file, text, want string }{
		{"a.json", "{\n  \"servers\": ?}", "a.json: line 2, column 14"},
		{"a.json", `{"other":{}}`, "no servers under mcpServers, servers, mcp.servers"},
		{"a.json", `[]`, "no servers"},
		{"a.toml", "a = 1\nb = ?", "a.toml: line 2, column 5"},
		{"a.toml", "model = 1", "no servers under [mcp_servers.NAME]"},
	} {
		if _, err := Load(write(t, dir, tt.file, tt.text)); err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want %s", tt.text, err, tt.want)
		}
	}
}
