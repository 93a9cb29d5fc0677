package config

import (
	"os"
	"slices"
)

// isBuiltIntoGoose reports whether an extension is part of Goose, and no server of its own.
func isBuiltIntoGoose(entry Entry) bool {
	return slices.Contains([]string{"builtin", "platform", "frontend", "inline_python"}, entry.Fields["type"].Str())
}

// adjustForGoose expands an entry's own variables in its URL and headers.
func adjustForGoose(r *reader, server *Server) {
	own := r.addPairs(nil, "envs", r.Fields["envs"])
	for _, name := range r.list("env_keys") {
		if value, ok := os.LookupEnv(name); ok {
			own = withPair(own, name, value)
		} else {
			r.warn("env_keys: %s is not set, and Goose's keyring is not read; set it in the environment", name)
		}
	}
	ownVariable := func(_ *reader, text string) (string, int, error) {
		name, length := cutShellReference(text)
		if value, ok := own[name]; ok {
			return value, length, nil
		}
		return "", 0, nil
	}
	server.URL = r.expandWith(ownVariable, "uri", server.URL)
	for name, value := range server.Headers {
		server.Headers[name] = r.expandWith(ownVariable, "headers", value)
	}
}
