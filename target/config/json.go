package config

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/joho/godotenv"
	"github.com/tailscale/hujson"

	"mcpg/target/base/textfile"
	"mcpg/target/wire"
)

// section is one object of servers, by name, within a file.
type section struct {
	servers   wire.JSON
	inputs    wire.JSON
	workspace string
}

func parseJSON(text, path string) ([]Server, error) {
	root, err := standardize(text)
	if err != nil {
		return nil, err
	}
	expands := !strings.EqualFold(filepath.Base(path), "claude_desktop_config.json")
	servers := map[string]Server{}
	for _, section := range sections(root, workspaceFolder(path)) {
		// Of two entries with one name the later counts, as it does for the clients.
		entries := maps.Collect(section.servers.Members())
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			e := entry{fields: entries[name], workspace: section.workspace}
			if expands {
				e.variables = &variables{workspace: section.workspace, inputs: section.inputs}
			}
			name = freeName(name, section.workspace, servers)
			server := e.jsonServer()
			if server.Command != "" && server.Cwd == "" && filepath.Base(filepath.Dir(path)) == ".vscode" {
				server.Cwd = section.workspace // where VS Code starts it
			}
			servers[name] = e.finish(name, server)
		}
	}
	if len(servers) == 0 {
		return nil, errors.New("no servers under mcpServers, servers, mcp.servers or projects.*.mcpServers")
	}
	return slices.Collect(maps.Values(servers)), nil
}

// standardize drops comments and trailing commas.
func standardize(text string) (wire.JSON, error) {
	// hujson wants a final line comment to end in a newline.
	standard, err := hujson.Standardize([]byte(text + "\n"))
	if err != nil {
		return "", errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return wire.ParseJSON(string(standard))
}

func sections(root wire.JSON, workspace string) []section {
	found := []section{
		{root.Get("mcpServers"), root.Get("inputs"), workspace},
		{root.Get("servers"), root.Get("inputs"), workspace},
		{root.Get("mcp", "servers"), root.Get("mcp", "inputs"), workspace},
		{root.Get("mcp.servers"), root.Get("mcp.inputs"), workspace},
	}
	for folder, project := range root.Get("projects").Members() {
		found = append(found, section{servers: project.Get("mcpServers"), workspace: folder})
	}
	return found
}

// freeName tells apart servers that several projects call by one name.
func freeName(name, workspace string, taken map[string]Server) string {
	candidate := name
	for n := 1; ; n++ {
		if _, clash := taken[candidate]; !clash {
			return candidate
		}
		candidate = name + "@" + filepath.Base(workspace)
		if n > 1 {
			candidate += fmt.Sprintf("-%d", n)
		}
	}
}

func (e *entry) jsonServer() Server {
	var server Server
	// Claude Code counts milliseconds and ignores less than a second, which
	// also passes over the files of clients that count seconds.
	if e.fields.Get("timeout").Float() >= 1000 {
		server.Timeout = e.duration("timeout", time.Millisecond)
	}
	urlField := "url"
	if e.fields.Get("serverUrl").Present() {
		urlField = "serverUrl"
	}
	if e.isRemote(urlField) {
		server.URL = e.text(urlField)
		server.Headers = e.addPairs(nil, "headers")
		return server
	}
	server.Command = e.text("command")
	server.Env = e.addPairs(e.envFile(), "env")
	server.Args = e.args(server.Env)
	server.Cwd = e.path("cwd")
	return server
}

func (e *entry) envFile() map[string]string {
	path := e.path("envFile")
	if path == "" {
		return nil
	}
	text, err := textfile.Read(path)
	e.fail("envFile", err)
	env, err := godotenv.Unmarshal(text)
	if err != nil {
		// The parser's own message quotes the rest of the file, secrets and all.
		e.fail("envFile", fmt.Errorf("%s is not made of NAME=value lines", path))
	}
	return env
}
