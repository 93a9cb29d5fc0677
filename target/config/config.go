// Package config reads the servers out of MCP clients' config files: Claude
// Desktop, Claude Code, Cursor, VS Code, Windsurf and Codex.
package config

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpg/target/base/textfile"
)

// Server is one entry of a config file, with its variables expanded. Unless
// Err is set, it has either a Command or a URL.
type Server struct {
	Name string

	Command string
	Args    []string
	Env     map[string]string
	Cwd     string

	URL     string
	Bearer  string
	Headers map[string]string

	Timeout time.Duration // zero if the entry sets none

	// Err says why this entry is unusable. The file's others still work.
	Err error
}

// Load returns the servers in the file at path, sorted by name. A file named
// *.toml is read as Codex's, and any other as JSON with comments.
func Load(path string) ([]Server, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		return nil, fmt.Errorf("%s is empty", path)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	parse := parseJSON
	if strings.EqualFold(filepath.Ext(path), ".toml") {
		parse = parseCodex
	}
	servers, err := parse(text, absolute)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	slices.SortFunc(servers, func(a, b Server) int { return strings.Compare(a.Name, b.Name) })
	return servers, nil
}

// workspaceFolder returns the project that a config file belongs to.
func workspaceFolder(path string) string {
	folder := filepath.Dir(path)
	switch filepath.Base(folder) {
	case ".vscode", ".cursor", ".codex":
		return filepath.Dir(folder)
	}
	return folder
}
