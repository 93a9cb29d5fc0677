package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"mcpg/target/wire"
)

func parseCodex(text, path string) ([]Server, error) {
	// Entries stay untyped here, so that a mistake in one fails only that one.
	var file struct {
		Servers map[string]any `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal([]byte(text), &file); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := syntax.Position()
			return nil, fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(err.Error(), "toml: "))
		}
		return nil, err
	}
	if len(file.Servers) == 0 {
		return nil, errors.New("no servers under [mcp_servers.NAME]")
	}
	var servers []Server
	for name, table := range file.Servers {
		fields, err := json.Marshal(table)
		if err != nil {
			servers = append(servers, Server{Name: name, Err: fmt.Errorf("server %q: %w", name, err)})
			continue
		}
		e := entry{fields: wire.JSON(fields), workspace: workspaceFolder(path)}
		servers = append(servers, e.finish(name, e.codexServer()))
	}
	return servers, nil
}

func (e *entry) codexServer() Server {
	server := Server{Timeout: e.duration("tool_timeout_sec", time.Second)}
	if e.isRemote("url") {
		server.URL = e.text("url")
		server.Bearer = e.codexBearer()
		server.Headers = e.codexHeaders()
		return server
	}
	server.Command = e.text("command")
	server.Args = e.args(nil)
	server.Env = e.addPairs(nil, "env")
	server.Cwd = e.path("cwd")
	return server
}

func (e *entry) codexBearer() string {
	const field = "bearer_token_env_var"
	variable := e.text(field)
	if variable == "" {
		return ""
	}
	token, err := requireEnv(variable)
	e.fail(field, err)
	return token
}

func (e *entry) codexHeaders() map[string]string {
	headers := e.addPairs(nil, "http_headers")
	for name, variable := range e.addPairs(nil, "env_http_headers") {
		// Codex treats these headers as optional: no value, no header.
		value := os.Getenv(variable)
		if value == "" {
			continue
		}
		if headers == nil {
			headers = map[string]string{}
		}
		headers[name] = value
	}
	return headers
}
