package config

import (
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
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
	for _, variable := range []string{"XDG_CONFIG_HOME", "CODEX_HOME", "CLAUDE_CONFIG_DIR", "COPILOT_HOME", "CLINE_MCP_SETTINGS_PATH", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"} {
		t.Setenv(variable, "")
	}
	t.Chdir(dir)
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
	app := filepath.Join(dir, "app")
	write(t, app, ".env", "B=from file")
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
			"mcp.json",
			`{"mcpServers":{"z":{"url":"${CFG_UNSET:-http://x}/mcp","headers":{"H":"${CFG_SET}"},"timeout":5000},
			"a":{"command":"c","args":["${CFG_OWN}","${1}","${CFG_UNSET:-${CFG_SET}}","${open"],"env":{"CFG_OWN":"o"}}}}`,
			[]Server{
				{Name: "a", Command: "c", Args: []string{"${CFG_OWN}", "${1}", set, "${open"}, Env: pairs{"CFG_OWN": "o"}},
				{Name: "z", URL: "http://x/mcp", Headers: pairs{"H": set}, Timeout: 5 * time.Second},
			},
		},
		{
			"app/.vscode/mcp.json",
			`{"servers":{"s":{"command":"~/run","args":["~/x","a~","${CFG_OWN}","${file:x}","${cwd}","<${env:CFG_UNSET}>"],
			"env":{"PATH":"/own","GONE":null},"sandboxEnabled":true}}}`,
			[]Server{{
				Name: "s", Command: dir + "/run", Args: []string{dir + "/x", "a~", "${CFG_OWN}", "${file:x}", app, "<>"}, Cwd: app,
				Env: pairs{"PATH": os.Getenv("PATH") + string(os.PathListSeparator) + "/own"}, Withheld: []string{"GONE"},
				Warnings: []string{
					"args[5]: the environment variable CFG_UNSET is not set, so it is left empty, as VS Code does",
					"sandboxEnabled is not honoured: the server runs with no sandbox",
				},
			}},
		},
		{
			"app/.mcp.json",
			`{"mcpServers":{"s":{"command":"c","args":["${CFG_UNSET}"],"timeout":2000},
			"t":{"url":"http://t","oauth":{"clientId":"id","callbackPort":8080,"scopes":"a b"}}}}`,
			[]Server{
				{
					Name: "s", Command: "c", Args: []string{"${CFG_UNSET}"}, Cwd: app, Env: pairs{"CLAUDE_PROJECT_DIR": app},
					Timeout: 2 * time.Second, TimeoutSparesStartup: true,
					Warnings: []string{"args[0]: the environment variable CFG_UNSET is not set, so ${CFG_UNSET} stays as written, as it does in Claude Code"},
				},
				{Name: "t", URL: "http://t", OAuth: OAuthClient{ID: "id", Scopes: []string{"a", "b"}, RedirectURI: "http://localhost:8080/callback"}},
			},
		},
		{
			"plugin/.mcp.json",
			`{"s":{"command":"${CLAUDE_PLUGIN_ROOT}/run"}}`,
			[]Server{{Name: "s", Command: filepath.Join(dir, "plugin") + "/run", Env: pairs{"CLAUDE_PROJECT_DIR": dir}}},
		},
		{
			"app/.gemini/settings.json",
			`{"mcpServers":{"s":{"httpUrl":"http://g","url":"http://sse","headers":{"H":"$CFG_SET ${CFG_UNSET:-d} $5"},"timeout":500}}}`,
			[]Server{{Name: "s", URL: "http://g", Headers: pairs{"H": set + " d $5"}, Timeout: 500 * time.Millisecond}},
		},
		{
			"app/opencode.jsonc",
			`{"mcp":{"s":{"type":"local","command":["c","{env:CFG_SET}","${CFG_SET}"],"environment":{"T":"{file:../token}"},"cwd":"sub"}}}`,
			[]Server{{Name: "s", Command: "c", Args: []string{set, "${CFG_SET}"}, Env: pairs{"T": "t0k"}, Cwd: filepath.Join(app, "sub")}},
		},
		{
			"zed.json",
			`{"context_servers":{"new":{"command":"c","args":["${CFG_SET}"],"timeout":9},"old":{"command":{"path":"p","args":["a"]}}}}`,
			[]Server{{Name: "new", Command: "c", Args: []string{"${CFG_SET}"}, Timeout: 9 * time.Second}, {Name: "old", Command: "p", Args: []string{"a"}}},
		},
		{
			"cline_mcp_settings.json",
			`{"mcpServers":{"s":{"command":"c","timeout":1800}}}`,
			[]Server{{Name: "s", Command: "c", Timeout: 30 * time.Minute}},
		},
		{
			"goose.yaml",
			`base: &base {timeout: 300, type: stdio}
extensions:
  developer: {type: builtin}
  s: {<<: *base, cmd: c, args: [1.10, 007], envs: {A: b}}
  t: {type: streamable_http, uri: "http://t", env_keys: [CFG_SET], headers: {H: "x $CFG_SET"}}`,
			[]Server{
				{Name: "s", Command: "c", Args: []string{"1.10", "007"}, Env: pairs{"A": "b"}, Timeout: 5 * time.Minute},
				{Name: "t", URL: "http://t", Headers: pairs{"H": "x " + set}},
			},
		},
		{
			"app/.continue/mcpServers/a.yaml",
			"mcpServers:\n  - name: My server\n    command: c\n    args:\n      - ${{ secrets.B }}",
			[]Server{{Name: "My server", Command: "c", Args: []string{"from file"}, Cwd: app}},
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
			startup_timeout_sec = 20
			[mcp_servers.b]
			url = "http://b"
			bearer_token_env_var = "CFG_SET"
			http_headers = {H = "h"}
			env_http_headers = {E = "CFG_SET", Absent = "CFG_UNSET"}`,
			[]Server{
				{Name: "a", Command: "c", Args: []string{"${CFG_SET}"}, Env: pairs{"N": "1"}, Timeout: 1500 * time.Millisecond,
					TimeoutSparesStartup: true, StartupTimeout: 20 * time.Second, Withheld: withheldByCodex(runtime.GOOS, inheritedNames(), nil)},
				{Name: "b", URL: "http://b", Bearer: set, Headers: pairs{"H": "h", "E": set}},
			},
		},
	} {
		got, err := Load(write(t, dir, tt.file, tt.text))
		if err != nil || !reflect.DeepEqual(got, tt.want) {
			t.Errorf("%s: %v\n got %+v\nwant %+v", tt.file, err, got, tt.want)
		}
	}
}

func TestBadEntryHidesNoOthers(t *testing.T) {
	dir := project(t)
	check := func(file, text, want string) {
		t.Helper()
		servers, err := Load(write(t, dir, file, text))
		if err != nil || len(servers) != 2 || servers[1].Err != nil {
			t.Fatalf("%s: got %+v, %v", text, servers, err)
		}
		if err := servers[0].Err; err == nil || !strings.Contains(err.Error(), want) {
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
		`{"url":"ws://x"}`:                                   "ws:// is not supported",
		`{"command":"c","disabled":true}`:                    "disabled",
	} {
		check("mcp.json", `{"servers":{"bad":`+entry+`,"good":{"command":"c"}}}`, want)
	}
	for entry, want := range map[string]string{
		`{command = "c", enabled = false}`: "disabled by enabled = false",
		`3`:                                "expected an object",
		`{url = "u", bearer_token_env_var = "CFG_UNSET"}`: "CFG_UNSET is not set",
		`{command = "c", tool_timeout_sec = "soon"}`:      "expected a number",
	} {
		check("config.toml", "[mcp_servers]\ngood = {command = 'c'}\nbad = "+entry, want)
	}
}

func TestUnusableFile(t *testing.T) {
	dir := project(t)
	for _, tt := range []struct{ file, text, want string }{
		{"a.json", "{\n  \"servers\": ?}", "a.json: line 2, column 14"},
		{"a.json", `{"other":{}}`, "no servers under mcpServers, servers, mcp.servers"},
		{"a.json", `[]`, "no servers"},
		{"a.json", strings.Repeat("[", 2000), "nested more than 1000"},
		{"a.json", `{"a":"\"` + strings.Repeat("[", 2000) + `"} // ` + strings.Repeat("{", 2000), "no servers"},
		{"package.json", `{"name":"a","repository":{"url":"https://example.com"}}`, "no servers"},
		{"a.yaml", "a: &a [*a]", "aliases"},
		{"a.yaml", "a: 1\na: 2", `"a" is given twice`},
		{"a.toml", "a = 1\nb = ?", "a.toml: line 2, column 5"},
		{"a.toml", "model = 1", "no servers under [mcp_servers.NAME]"},
	} {
		_, err := Load(write(t, dir, tt.file, tt.text))
		if err == nil || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%s: got %v, want %s", tt.text, err, tt.want)
		}
	}
}

func TestEnvFileValuesArriveAsWritten(t *testing.T) {
	got, ignored := parseEnvFile("X=pa$SWORD1\r\nDIR=\"C:\\tools\"\nmy-key=2\nexport E = 'a#b' # note\nN=\"a\\nb\"\nno pair\nU=http://h/?a=b")
	want := map[string]string{"X": "pa$SWORD1", "DIR": `C:\tools`, "my-key": "2", "E": "a#b", "N": "a\nb", "U": "http://h/?a=b"}
	if !reflect.DeepEqual(got, want) || ignored != 1 {
		t.Errorf("got %q, and %d lines ignored", got, ignored)
	}
}

func TestClaudeCodeTakesTheProjectsServer(t *testing.T) {
	dir := project(t)
	shop := filepath.Join(dir, "shop")
	write(t, shop, ".git/HEAD", "")
	write(t, shop, ".mcp.json", `{"mcpServers":{"mail":{"command":"shared"}}}`)
	write(t, shop, "src/main.go", "")
	path := write(t, dir, ".claude.json", `{"mcpServers":{"db":{"command":"user"},"mail":{"command":"user"}},
	"projects":{"/p/other":{"mcpServers":{"db":{"command":"other"}}},"`+filepath.ToSlash(shop)+`":{"mcpServers":{"db":{"command":"local"}}}}}`)
	for folder, want := range map[string][]string{
		dir:                        {"db user ", "db@other other other", "db@shop local shop", "mail user "},
		filepath.Join(shop, "src"): {"db local shop", "db@other other other", "db@user user ", "mail@user user "},
	} {
		t.Chdir(folder)
		servers, err := Load(path)
		var got []string
		for _, server := range servers {
			_, cwd := filepath.Split(server.Cwd)
			got = append(got, server.Name+" "+server.Command+" "+cwd)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("in %s: got %q, %v", folder, got, err)
		}
	}
}

func TestCodexPassesOnlyItsShortList(t *testing.T) {
	inherited := []string{"HOME", "Path", "AWS_SECRET", "ASKED"}
	for goos, want := range map[string][]string{"linux": {"Path", "AWS_SECRET"}, "windows": {"HOME", "AWS_SECRET"}} {
		got := withheldByCodex(goos, inherited, []string{"ASKED"})
		if !slices.Equal(got, want) {
			t.Errorf("%s: withheld %q", goos, got)
		}
	}
}

func TestEachSystemHasItsOwnPlaces(t *testing.T) {
	home := project(t)
	native := filepath.Join(home, "native")
	unix := []string{write(t, home, ".config/goose/config.yaml", ""), write(t, home, ".config/zed/settings.json", "")}
	windows := []string{write(t, native, "Block/goose/config/config.yaml", ""), write(t, native, "Zed/settings.json", "")}
	for goos, want := range map[string][]string{"darwin": unix, "windows": windows} {
		var got []string
		for _, found := range filesIn(userPlaces(goos, home, native)) {
			got = append(got, found.Path)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: found %q", goos, got)
		}
	}
}
