package config

import (
	"path/filepath"
	"runtime"
	"strings"
)

// origin is what a file's place says about its entries.
type origin struct {
	client *Client
	path   string // absolute
	// workspace is the folder that ${workspaceFolder} and relative paths stand for.
	workspace string
	// inProject says that the client starts the servers in the workspace.
	inProject bool
}

// originOf tells a file's client by where the file is, and failing that by what it holds.
func originOf(path string, format Format, top Fields) origin {
	real := realPath(path)
	for _, found := range filesIn(append(ownUserPlaces(), systemPlaces(runtime.GOOS)...)) {
		if realPath(found.Path) == real {
			// Such a file serves every project, so it is read for the current one.
			return origin{client: found.Client, path: path, workspace: absolute(".")}
		}
	}
	client, project := clientByName(path)
	byShape := clientByShape(format, top)
	if client == nil || format == TOML {
		client = byShape
	}
	if client == ClaudeCode && top["servers"].IsObject() {
		client = Unknown // VS Code reads a root .mcp.json too, in either shape
	}
	if client == ClaudeCode && isFlat(top) {
		project = "" // a plugin's servers start wherever Claude Code runs
	}
	if project == "" {
		return origin{client: client, path: path, workspace: filepath.Dir(path)}
	}
	return origin{client: client, path: path, workspace: project, inProject: true}
}

// clientByName returns the client that a path gives away, or nil, and the project that the file is part of, if any.
func clientByName(path string) (client *Client, project string) {
	folder := filepath.Dir(path)
	parent := filepath.Dir(folder)
	name := strings.ToLower(filepath.Base(path))
	switch name {
	case "claude_desktop_config.json":
		return ClaudeDesktop, ""
	case ".claude.json", "managed-mcp.json":
		return ClaudeCode, ""
	case ".mcp.json":
		return ClaudeCode, folder
	case "cline_mcp_settings.json":
		return Cline, ""
	case "mcp_config.json":
		return Windsurf, ""
	}
	switch filepath.Base(folder) {
	case ".codex":
		return Codex, parent
	case ".cursor":
		return Cursor, parent
	case ".gemini":
		return Gemini, parent
	case ".opencode":
		return Opencode, parent
	case ".vscode":
		return VSCode, parent
	case ".zed":
		return Zed, parent
	case "User":
		return VSCode, ""
	}
	switch {
	case name == "opencode.json" || name == "opencode.jsonc":
		return Opencode, folder
	case filepath.Base(parent) == ".continue":
		return Continue, filepath.Dir(parent)
	}
	return nil, ""
}

func clientByShape(format Format, top Fields) *Client {
	switch {
	case format == TOML:
		return Codex
	case format == YAML && top["extensions"].IsObject():
		return Goose
	case top["mcpServers"].IsArray():
		return Continue
	case top["context_servers"].IsObject():
		return Zed
	}
	for _, entry := range top["mcp"].Members() {
		kind := entry.Get("type").Str()
		if kind == "local" || kind == "remote" {
			return Opencode
		}
	}
	for _, entry := range top["mcpServers"].Members() {
		switch {
		case entry.Get("httpUrl").Present():
			return Gemini
		case entry.Get("type").Str() == "streamableHttp", entry.Get("autoApprove").IsArray():
			return Cline
		}
	}
	return Unknown
}
