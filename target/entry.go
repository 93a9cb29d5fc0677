package target

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"mcpg/target/config"
)

// EntrySettings are what a client's config says of a target beyond its JSON
// form. config.Server describes the fields.
type EntrySettings struct {
	// Source is the target as config:FILE#NAME.
	Source               string
	Withheld             []string
	OAuth                config.OAuthClient
	StartupTimeout       time.Duration
	TimeoutSparesStartup bool
	Warnings             []string
	Disabled             bool
	// overlays are the settings that With has laid over the entry, in order.
	overlays []Spec
}

// Reread returns a config file's target as the file has it now, under the same name and overlays.
// An entry that cannot be used is no error here. Any other target is returned as it is.
func (s Spec) Reread() (Spec, error) {
	if s.Entry.Source == "" {
		return s, nil
	}
	specs, _, err := ParseAll(s.Entry.Source)
	if len(specs) != 1 {
		return s, err
	}
	fresh := specs[0]
	for _, over := range s.Entry.overlays {
		fresh = fresh.With(over)
	}
	fresh.Name = s.Name
	return fresh, nil
}

// Overrides returns the settings that have been laid over a config file's entry.
// Any other target has only such settings, and is returned as it is.
func (s Spec) Overrides() Spec {
	if s.Entry.Source == "" {
		return s
	}
	overrides := s.Place()
	for _, over := range s.Entry.overlays {
		overrides = overrides.With(over)
	}
	return overrides
}

// RereadWithout is Reread, once drop has taken settings out of the overrides.
func (s Spec) RereadWithout(drop func(overrides *Spec)) (Spec, error) {
	s.Entry.overlays = slices.Clone(s.Entry.overlays)
	for i := range s.Entry.overlays {
		drop(&s.Entry.overlays[i])
	}
	return s.Reread()
}

// splitConfig cuts FILE#NAME. Either may hold a #, so the longest FILE that exists is taken.
func splitConfig(text string) (path, name string) {
	path = config.ExpandHome(text)
	for at := len(path); at >= 0; at = strings.LastIndex(path[:at], "#") {
		if _, err := os.Stat(path[:at]); err == nil {
			return path[:at], strings.TrimPrefix(path[at:], "#")
		}
	}
	path, name, _ = strings.Cut(path, "#")
	return path, name
}

// parseConfig returns the named server of a config file, or with no name all of them.
func parseConfig(path, name string) ([]Spec, error) {
	servers, err := config.Load(path)
	if err != nil {
		return nil, err
	}
	specs := make([]Spec, len(servers))
	for i, server := range servers {
		specs[i] = specOf(path, server)
	}
	if name == "" {
		return specs, nil
	}
	at := slices.IndexFunc(servers, func(server config.Server) bool { return server.Name == name })
	if at < 0 {
		at = slices.IndexFunc(servers, func(server config.Server) bool { return server.Alias == name })
	}
	if at >= 0 {
		return specs[at : at+1], specs[at].Validate()
	}
	if slices.ContainsFunc(servers, func(server config.Server) bool { return server.Name == name+config.UserSuffix }) {
		return nil, fmt.Errorf("in this project Claude Code takes %q from .mcp.json; name that file, or #%s for the one in %s",
			name, name+config.UserSuffix, path)
	}
	return nil, fmt.Errorf("%s has no server %q; it has: %s", path, name, names(specs))
}

func specOf(path string, server config.Server) Spec {
	spec := Spec{
		Name: server.Name,
		URL:  server.URL, Bearer: server.Bearer, Headers: server.Headers,
		Command: server.Command, Args: server.Args, Env: server.Env, Cwd: server.Cwd,
		TimeoutMs: int(server.Timeout.Milliseconds()),
		Entry: EntrySettings{
			Source:               "config:" + path + "#" + server.Name,
			Withheld:             server.Withheld,
			OAuth:                server.OAuth,
			StartupTimeout:       server.StartupTimeout,
			TimeoutSparesStartup: server.TimeoutSparesStartup,
			Warnings:             server.Warnings,
			Disabled:             server.Disabled,
		},
	}
	if server.Err != nil {
		spec.Unusable = fmt.Errorf("%s: %w", path, server.Err)
	}
	return spec
}

func names(specs []Spec) string {
	all := make([]string, len(specs))
	for i, spec := range specs {
		all[i] = spec.Name
	}
	return strings.Join(all, ", ")
}
