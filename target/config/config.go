// Package config finds the config files of MCP clients, and reads the servers
// in each as its client would start them. docs/clients.md lists the clients.
package config

import (
	"fmt"
	"time"
)

// Server is one entry of a config file, with its variables expanded. Unless
// Err is set, it has either a Command or a URL.
type Server struct {
	Name string
	// Alias is a second name, NAME@FOLDER, for a server of the current project.
	Alias string

	Command string
	Args    []string
	Env     map[string]string
	// Withheld names the variables of this process that the client would not pass on.
	Withheld []string
	Cwd      string

	URL     string
	Bearer  string
	Headers map[string]string
	OAuth   OAuthClient

	// Timeout is for every request, and StartupTimeout replaces it for the
	// handshake. Each is zero if the entry sets none.
	Timeout, StartupTimeout time.Duration
	// TimeoutSparesStartup says that Timeout never applies to the handshake.
	TimeoutSparesStartup bool

	// Warnings say where the server will not run as it does in its client.
	Warnings []string
	// Disabled says that the client does not start this server. Err says how to change that.
	Disabled bool
	// Err says why this entry is unusable. The file's others still work.
	Err error
}

// Load returns the servers in the file at path, sorted by name.
func Load(path string) ([]Server, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	if err := file.NeedEntries(); err != nil {
		return nil, err
	}
	servers := make([]Server, len(file.Entries))
	for i, entry := range file.Entries {
		servers[i] = entry.Server()
	}
	return servers, nil
}

// Server returns the entry as its client would start it.
func (e Entry) Server() Server {
	r := &reader{Entry: e}
	server := r.server()
	server.Warnings = append(r.warnings, r.ignoredKeys()...)

	err := r.err
	offSwitch := e.OffSwitch()
	if offSwitch != "" {
		err = fmt.Errorf("it is disabled by %s, so its client does not start it", offSwitch)
	}
	if err != nil {
		server = Server{Disabled: offSwitch != "", Err: fmt.Errorf("server %q: %w", e.Name, err)}
	}
	server.Name = e.Name
	server.Alias = e.alias
	return server
}
