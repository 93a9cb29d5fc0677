package config

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Scope is whose settings a config file holds.
type Scope string

// The scopes.
const (
	User    Scope = "user"
	Project Scope = "project"
	Plugin  Scope = "plugin" // installed by the client, and replaced when the plugin is updated
	System  Scope = "system" // an administrator's
)

// Found is a config file that exists on this machine.
type Found struct {
	Client *Client
	Scope  Scope
	Path   string
}

// place is where a client keeps config files: a folder, and patterns below it.
type place struct {
	client   *Client
	scope    Scope
	folder   string
	patterns string // separated by spaces
}

// Find returns the config files of this user and of the project in the
// current folder. A file that has several names is returned once.
func Find() []Found {
	places := slices.Concat(ownUserPlaces(), projectPlaces(projectFolders()), systemPlaces(runtime.GOOS))
	var found []Found
	seen := map[string]bool{}
	for _, file := range filesIn(places) {
		real := realPath(file.Path)
		if !seen[real] {
			found = append(found, file)
		}
		seen[real] = true
	}
	return found
}

func filesIn(places []place) []Found {
	var found []Found
	for _, p := range places {
		if !filepath.IsAbs(p.folder) {
			continue // it starts from a variable that is not set
		}
		for pattern := range strings.FieldsSeq(p.patterns) {
			names, _ := fs.Glob(os.DirFS(p.folder), pattern) // the patterns are well formed
			for _, name := range names {
				path := filepath.Join(p.folder, name)
				info, err := os.Stat(path)
				if err == nil && info.Mode().IsRegular() {
					found = append(found, Found{Client: p.client, Scope: p.scope, Path: path})
				}
			}
		}
	}
	return found
}

func ownUserPlaces() []place {
	home, _ := os.UserHomeDir()     // without one, the places in it are passed over
	native, _ := os.UserConfigDir() // likewise
	return userPlaces(runtime.GOOS, home, native)
}

// userPlaces lists a user's files. native is the system's folder for settings.
func userPlaces(goos, home, native string) []place {
	inHome := func(variable, folder string) string {
		return cmp.Or(absolute(os.Getenv(variable)), filepath.Join(home, folder))
	}
	// Some clients use ~/.config on macOS too.
	xdg := inHome("XDG_CONFIG_HOME", ".config")
	zed := filepath.Join(xdg, "zed")
	goose := filepath.Join(xdg, "goose")
	if goos == "windows" {
		zed = filepath.Join(native, "Zed")
		goose = filepath.Join(native, "Block", "goose", "config")
	}
	const opencodeFiles = "opencode.json opencode.jsonc"
	places := []place{
		{ClaudeCode, User, inHome("CLAUDE_CONFIG_DIR", ""), ".claude.json"},
		{ClaudeCode, Plugin, inHome("CLAUDE_CONFIG_DIR", ".claude"), "plugins/cache/*/*/*/.mcp.json"},
		{ClaudeDesktop, User, native, "Claude/claude_desktop_config.json"},
		{Cline, User, home, ".cline/data/settings/cline_mcp_settings.json"},
		namedBy("CLINE_MCP_SETTINGS_PATH", Cline),
		{Codex, User, inHome("CODEX_HOME", ".codex"), "config.toml"},
		{Continue, User, filepath.Join(home, ".continue"), "config.yaml mcpServers/*.yaml mcpServers/*.yml mcpServers/*.json"},
		{Copilot, User, inHome("COPILOT_HOME", ".copilot"), "mcp-config.json"},
		{Cursor, User, home, ".cursor/mcp.json"},
		{Gemini, User, home, ".gemini/settings.json"},
		{Goose, User, goose, "config.yaml"},
		{Opencode, User, filepath.Join(xdg, "opencode"), opencodeFiles},
		{Opencode, User, absolute(os.Getenv("OPENCODE_CONFIG_DIR")), opencodeFiles},
		namedBy("OPENCODE_CONFIG", Opencode),
		{Windsurf, User, home, ".codeium/windsurf/mcp_config.json"},
		{Windsurf, User, native, "Codeium/windsurf/mcp_config.json devin/mcp_config.json"},
		{Windsurf, User, xdg, "devin/mcp_config.json"},
		{Zed, User, zed, "settings.json"},
	}
	for _, editor := range []string{"Code", "Code - Insiders", "VSCodium"} {
		profile := filepath.Join(native, editor, "User")
		places = append(places,
			place{VSCode, User, profile, "mcp.json profiles/*/mcp.json settings.json"},
			place{Cline, User, profile, "globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json"},
		)
	}
	return places
}

// namedBy is the place of the one file that a variable names.
func namedBy(variable string, client *Client) place {
	folder, name := filepath.Split(absolute(os.Getenv(variable)))
	// A space would split the pattern, and a bracket would start a class.
	return place{client, User, folder, strings.NewReplacer(" ", "?", "[", "[[]").Replace(name)}
}

func projectPlaces(folders []string) []place {
	var places []place
	for _, folder := range folders {
		places = append(places,
			place{ClaudeCode, Project, folder, ".mcp.json"},
			place{Codex, Project, folder, ".codex/config.toml"},
			place{Continue, Project, filepath.Join(folder, ".continue", "mcpServers"), "*.yaml *.yml *.json"},
			place{Cursor, Project, folder, ".cursor/mcp.json"},
			place{Gemini, Project, folder, ".gemini/settings.json"},
			place{Opencode, Project, folder, "opencode.json opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc"},
			place{VSCode, Project, folder, ".vscode/mcp.json"},
			place{Zed, Project, folder, ".zed/settings.json"},
		)
	}
	return places
}

func systemPlaces(goos string) []place {
	claude := "/etc/claude-code"
	gemini := "/etc/gemini-cli"
	switch goos {
	case "darwin":
		claude = "/Library/Application Support/ClaudeCode"
		gemini = "/Library/Application Support/GeminiCli"
	case "windows":
		claude = `C:\Program Files\ClaudeCode`
		gemini = `C:\ProgramData\gemini-cli`
	}
	return []place{
		{ClaudeCode, System, claude, "managed-mcp.json"},
		{Codex, System, "/etc/codex", "config.toml managed_config.toml"},
		{Gemini, System, gemini, "settings.json system-defaults.json"},
	}
}

// projectFolders returns the current folder and, inside a Git repository, its
// parents up to the repository's root.
func projectFolders() []string {
	folders := []string{absolute(".")}
	for {
		folder := folders[len(folders)-1]
		_, err := os.Stat(filepath.Join(folder, ".git"))
		if err == nil {
			return folders
		}
		parent := filepath.Dir(folder)
		if parent == folder {
			return folders[:1]
		}
		folders = append(folders, parent)
	}
}

// absolute leaves an empty path empty.
func absolute(path string) string {
	full, err := filepath.Abs(path)
	if err != nil || path == "" {
		return path
	}
	return full
}

// realPath follows the links in a path, if it exists.
func realPath(path string) string {
	real, err := filepath.EvalSymlinks(path)
	if err != nil {
		return filepath.Clean(path)
	}
	return real
}
