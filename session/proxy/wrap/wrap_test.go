package wrap

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"mcpg/target/config"
)

// home makes an empty home folder, and enters it.
func home(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for _, variable := range strings.Fields("XDG_CONFIG_HOME XDG_DATA_HOME CODEX_HOME CLAUDE_CONFIG_DIR COPILOT_HOME CLINE_MCP_SETTINGS_PATH " +
		"OPENCODE_CONFIG OPENCODE_CONFIG_DIR MCPG_INSPECTOR_LOGINS APPDATA LOCALAPPDATA") {
		t.Setenv(variable, "")
	}
	t.Setenv("HOME", dir)
	t.Setenv("USERPROFILE", dir)
	t.Chdir(dir)
	return dir
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func wrapFile(t *testing.T, path string, recorder Recorder) *Plan {
	t.Helper()
	plan, err := Wrap(Selection{Files: []string{path}}, recorder)
	must(t, err)
	must(t, plan.Apply())
	must(t, plan.Err())
	return plan
}

func unwrapFile(t *testing.T, path string) *Plan {
	t.Helper()
	plan, err := Unwrap(Selection{Files: []string{path}})
	must(t, err)
	must(t, plan.Apply())
	must(t, plan.Err())
	return plan
}

// layouts are files in which every entry can be wrapped.
var layouts = map[string]string{
	"mcp.json": `// Mine
{
	"mcpServers": {
		"lines": {
			"command": "n\u0070x", // why
			"args": [ // first
				"-y",
				"${userHome}", /* last */
			],
			"unknown": {"command": "kept"}
		},
		"none":{"command":"run"},
		"last": {
			"env": {},
			"command": "run" // no comma
		},
		"empty": {"args": [ ], "command": "run"},
		"null": {"command": "run", "args": null},
		"twice": {"command": "old", "command": "/my programs/new", "args": [1, "--"]},
		"far": {"type": "http", "url": "https://example.com/mcp", "headers": {"X-Key": "${userHome}"}}
	}
} // end
`,
	".claude.json": `{"n":1e3,"mcpServers":{"a":{"command":"u"}},"projects":{"/p":{"mcpServers":{"a":{"type":"stdio","command":"p","args":[]}}}}}`,
	"opencode.jsonc": `{"mcp": {
  "a": {"type": "local", "command": ["run"]},
  "b": {"type": "local", "command": [
     "run", "x"]},
  "far": {"type": "remote", "url": "https://example.com/mcp", "headers": {"A": "b"}}
}}
`,
	"zed.json": `{"context_servers": {"old": {"command": {"path": "run", "args": ["x"]}}, "far": {"url": "https://example.com"}}}`,
	"config.toml": `model = "é" # mine
mcp_servers.dotted.command = "run"
mcp_servers.inline = { command = "run" }

[mcp_servers."a b"]
  command = 'C:\run' # why
  args = [
    # first
    "x",
    """y""",
  ]
[mcp_servers."a b".env]
command = "kept"

[[other]]
command = "kept"

[mcp_servers.far]
url = "https://example.com/mcp"
bearer_token_env_var = 'HOME'
http_headers = { A = "b" }

[mcp_servers.none]
command="run"   # last
`,
	"goose.yaml": `# Mine é
extensions:
  developer: {type: builtin}
  dashed:
    args:
    - -y   # why
    - 'it''s'
    cmd: "ru\"n"
    description: |
      Long
  empty:
    cmd: run
    args: []
  bare:
    args:
    cmd: run
  flow: {név: é, cmd: run, args: [x, y]}
  flow-none: {cmd: 'run'}
  far:
    type: streamable_http
    uri: https://example.com/mcp?a=b,c # far
    envs: {}
    headers: {}
  none:
    cmd: run # last
`,
	"continue.yaml": `mcpServers:
  - command: run
    name: first
  - name: second
    command: run
    args:
      - x
`,
}

func TestUnwrapGivesBackTheSameBytes(t *testing.T) {
	savings := map[string]func(string) string{
		"as it is":     func(text string) string { return text },
		"CRLF and BOM": func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") },
		"no newline":   func(text string) string { return strings.TrimSuffix(text, "\n") },
		"UTF-16": func(text string) string {
			wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
			return wide
		},
	}
	for name, layout := range layouts {
		for saving, save := range savings {
			t.Run(name+" "+saving, func(t *testing.T) {
				library := filepath.Join(home(t), "my library")
				path := write(t, name, save(layout))
				before, err := config.Load(path)
				must(t, err)

				plan := wrapFile(t, path, Recorder{Library: "my library", Remote: true})
				if len(plan.Skipped) > 0 {
					t.Errorf("skipped %+v", plan.Skipped)
				}
				after, err := config.Load(path)
				must(t, err)
				for i, old := range before {
					want := append([]string{old.Command + old.URL}, old.Args...)
					got := append(commandLine{after[i].Command}, after[i].Args...)
					if !filepath.IsAbs(got[0]) || got.value(libraryFlag) != library || !slices.Equal(got.server(), want) {
						t.Errorf("%s runs %q, want a recorder before %q", old.Name, got, want)
					}
				}

				wrapped := read(t, path)
				if strings.Contains(saving, "CRLF") && strings.Count(wrapped, "\n") != strings.Count(wrapped, "\r\n") {
					t.Errorf("line ends are mixed in %q", wrapped)
				}
				again := wrapFile(t, path, Recorder{Remote: true})
				if len(again.Changed) > 0 || read(t, path) != wrapped {
					t.Errorf("wrapping twice changed %+v", again.Changed)
				}
				unwrapFile(t, path)
				if got := read(t, path); got != save(layout) {
					t.Errorf("got\n%s\nfrom\n%s", got, wrapped)
				}
			})
		}
	}
}

func TestUnwrapKeepsEditsMadeSince(t *testing.T) {
	home(t)
	for _, tt := range []struct{ file, text, old, edited, want string }{
		{"a.json", `{"servers":{"s":{"command":"a"}}}`, `"a"]`, `"b", "new"], "env": {}`, `{"servers":{"s":{"command":"b", "args": ["new"], "env": {}}}}`},
		{"b.json", `{"servers":{"s":{"command":"a","args":["x"]}}}`, `"--",`, `"--", /* why */`, `{"servers":{"s":{"command":"a","args":[ /* why */ "x"]}}}`},
		{"c.toml", "[mcp_servers.s]\ncommand = 'a'\n", "\nargs", "\nenabled = false\nargs", "[mcp_servers.s]\ncommand = 'a'\nenabled = false\n"},
		{"d.yaml", "extensions:\n s:\n  cmd: a\n  args:\n  - x\n", "- a\n", "- a # why\n", "extensions:\n s:\n  cmd: a\n  args:\n  # why\n  - x\n"},
	} {
		wrapFile(t, write(t, tt.file, tt.text), Recorder{})
		write(t, tt.file, strings.Replace(read(t, tt.file), tt.old, tt.edited, 1))
		unwrapFile(t, tt.file)
		if got := read(t, tt.file); got != tt.want {
			t.Errorf("got %s\nwant %s", got, tt.want)
		}
	}
}

func TestUnwrapAfterTheClientHasRewrittenTheFile(t *testing.T) {
	home(t)
	const original = `{"mcpServers":{"a":{"command":"run"},"b":{"command":"run","args":[]},"c":{"type":"sse","url":"http://c","headers":{"A":"b"}}}}`
	decode := func(text string) (value any) {
		must(t, json.Unmarshal([]byte(text), &value))
		return value
	}
	path := write(t, ".claude.json", original)
	wrapFile(t, path, Recorder{Remote: true})
	sorted, err := json.MarshalIndent(decode(read(t, path)), "", "  ")
	must(t, err)
	unwrapFile(t, write(t, path, string(sorted)))
	got := read(t, path)
	if !reflect.DeepEqual(decode(got), decode(original)) {
		t.Errorf("got %s", got)
	}
}

func TestWrappingAgainChangesOnlyWhatIsGiven(t *testing.T) {
	dir := home(t)
	const original = `{"servers":{"s":{"command":"a"}}}`
	path := write(t, "mcp.json", original)
	wrapFile(t, path, Recorder{Program: filepath.Join(dir, "moved"), Library: "first"})
	wrapFile(t, path, Recorder{Policy: write(t, "policy.yaml", "rules: [{tool: a, action: block}]")})
	wrapFile(t, path, Recorder{Library: "second"})
	file, err := config.Open(path)
	must(t, err)
	want := Server{Name: "s", Wrapped: true, Library: filepath.Join(dir, "second"), Policy: filepath.Join(dir, "policy.yaml")}
	if got := describe(file.Entries[0]); got != want {
		t.Errorf("got %+v", got)
	}
	unwrapFile(t, path)
	if got := read(t, path); got != original {
		t.Errorf("got %s", got)
	}
}

func TestEntriesThatARecorderWouldBreakAreLeftAlone(t *testing.T) {
	home(t)
	for entry, want := range map[string]string{
		`7`:                                    "no command",
		`{command: a, args: b}`:                "not a list",
		`{command: npx -y a}`:                  "holds its arguments",
		`{command: demo}`:                      "full path",
		`{command: a, sandboxEnabled: true}`:   "sandbox",
		`{command: a, args: &shared [x]}`:      "anchor",
		`{<<: {args: [x]}, command: a}`:        "anchor",
		`{url: "ws://a"}`:                      "not an HTTP one",
		`{url: "http://a", headersHelper: sh}`: "headersHelper",
		`{command: mcpg, args: [inspector, record, -o, f, --, a]}`: "by hand",
		"\n    command: a,b\n    args: [x]":                        "restored exactly",
	} {
		original := "mcpServers:\n  good: {command: a}\n  odd: " + entry
		path := write(t, "mcp.yaml", original)
		plan := wrapFile(t, path, Recorder{Remote: true})
		if len(plan.Changed) != 1 || len(plan.Skipped) != 1 || !strings.Contains(plan.Skipped[0].Reason, want) {
			t.Errorf("%s: got %+v", entry, plan)
		}
		unwrapFile(t, path)
		if got := read(t, path); got != original {
			t.Errorf("got %s", got)
		}
	}
}

func TestLinksAndModeAreKept(t *testing.T) {
	home(t)
	for name, link := range map[string]func(string, string) error{"symbolic.json": os.Symlink, "hard.json": os.Link} {
		real := write(t, "real-"+name, `{"servers":{"s":{"command":"a"}}}`)
		must(t, os.Chmod(real, 0o640))
		must(t, link(real, name))
		wrapFile(t, name, Recorder{})
		info, err := os.Stat(real)
		must(t, err)
		if !sameFile(real, name) || info.Mode() != 0o640 || !strings.Contains(read(t, real), "record") {
			t.Errorf("%s: mode %v, text %s", name, info.Mode(), read(t, real))
		}
	}
	drafts, _ := filepath.Glob(".mcpg-*")
	if len(drafts) > 0 {
		t.Errorf("left %q", drafts)
	}
}

func TestAFileThatChangedMeanwhileIsRefused(t *testing.T) {
	home(t)
	path := write(t, "mcp.json", `{"servers":{"s":{"command":"a"}}}`)
	plan, err := Wrap(Selection{Files: []string{path}}, Recorder{})
	must(t, err)
	const newer = `{"servers":{"s":{"command":"b"}}}`
	write(t, path, newer)
	must(t, plan.Apply())
	if plan.Err() == nil || len(plan.Changed) > 0 || len(plan.Skipped) != 1 || read(t, path) != newer {
		t.Errorf("got %+v, and %s", plan, read(t, path))
	}
}

func TestTheDiffShowsNoCredentials(t *testing.T) {
	home(t)
	path := write(t, "mcp.json", `{"servers": {"s": {
		"env": {"DB_PASSWORD": "first-s3cret"},
		"command": "a",
		"args": ["--token",
			"second-s3cret"]},
		"r": {"url": "https://r.example/mcp", "headers": {"X-Depot-Gate": "Gx7pq2Vv9s3cretLm30aZ"}}}}`)
	plan, err := Wrap(Selection{Files: []string{path}}, Recorder{Remote: true})
	must(t, err)
	diff := plan.Diff()
	if strings.Contains(diff, "s3cret") || !strings.Contains(diff, "-\t\t\"command\": \"a\",\n") {
		t.Errorf("got %s", diff)
	}
}

func TestRemoteEntriesWithNoCredentialAreToldHowToSignIn(t *testing.T) {
	home(t)
	path := write(t, "mcp.json", `{"mcpServers":{"a":{"url":"https://a.example/mcp","auth":{"CLIENT_ID":"me"}},
		"b":{"url":"https://b.example","headers":{"Authorization":"Bearer ${TOKEN}"}}}}`)
	changed := wrapFile(t, path, Recorder{Remote: true}).Changed
	if len(changed) != 2 || changed[0].Login != "mcpg inspector login https://a.example/mcp --client-id me" || changed[1].Login != "" {
		t.Errorf("got %+v", changed)
	}
}

func TestAKeyInAPathOrAnUnusualHeaderNeedsNoLogin(t *testing.T) {
	home(t)
	path := write(t, "mcp.json", `{"mcpServers":{"a":{"url":"https://a.example/zk8Qw2Lp0Xv7Rb4Nn1Ty/mcp"},
		"b":{"url":"https://b.example","headers":{"X-Depot-Gate":"Gx7pq2Vv9kLm30aZ"}}}}`)
	changed := wrapFile(t, path, Recorder{Remote: true}).Changed
	if len(changed) != 2 || changed[0].Login != "" || changed[1].Login != "" {
		t.Errorf("got %+v", changed)
	}
}

// Users' configs hold the wrapped form, so every release must undo these files.
func TestFrozenConfigsUnwrap(t *testing.T) {
	frozen, err := filepath.Abs("../../../testdata/frozen/wrapped-v1")
	must(t, err)
	home(t)
	for _, name := range []string{"mcp.json", "opencode.jsonc", "config.toml", "goose.yaml"} {
		plan := unwrapFile(t, write(t, name, read(t, filepath.Join(frozen, name))))
		got := read(t, name)
		if len(plan.Changed) == 0 || got != read(t, filepath.Join(frozen, "original", name)) {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
