package target

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// With lays settings over a spec's own. Only those that suit its kind are taken,
// and where the target is does not change.
func (s Spec) With(over Spec) Spec {
	if s.Entry.Source != "" {
		s.Entry.overlays = append(slices.Clip(s.Entry.overlays), over)
	}
	s.Name = cmp.Or(over.Name, s.Name)
	s.Bearer = cmp.Or(over.Bearer, s.Bearer)
	s.ProtocolVersion = cmp.Or(over.ProtocolVersion, s.ProtocolVersion)
	if over.TimeoutMs != 0 {
		// A timeout that the user gives is for the handshake too.
		s.TimeoutMs = over.TimeoutMs
		s.Entry.StartupTimeout = 0
		s.Entry.TimeoutSparesStartup = false
	}
	switch s.Kind() {
	case HTTP:
		s.CACert = cmp.Or(over.CACert, s.CACert)
		s.WaitMs = cmp.Or(over.WaitMs, s.WaitMs)
		if over.TLSClientCert != "" {
			s.TLSClientCert = over.TLSClientCert
			s.TLSClientKey = "" // it was the other certificate's
		}
		s.TLSClientKey = cmp.Or(over.TLSClientKey, s.TLSClientKey)
		s.Headers = overlay(s.Headers, over.Headers, strings.ToLower)
		if over.Bearer != "" {
			maps.DeleteFunc(s.Headers, func(name, _ string) bool { return strings.EqualFold(name, "Authorization") })
		}
	case Stdio:
		s.Cwd = cmp.Or(over.Cwd, s.Cwd)
		s.Env = overlay(s.Env, over.Env, func(name string) string { return name })
	default:
	}
	return s
}

// Place returns where the target is, without any of its settings.
func (s Spec) Place() Spec {
	return Spec{URL: s.URL, Command: s.Command, Args: s.Args, Path: s.Path, Demo: s.Demo, Connection: s.Connection}
}

// General returns the settings that may go to any server: no credential, variable or folder.
func (s Spec) General() Spec {
	return Spec{CACert: s.CACert, ProtocolVersion: s.ProtocolVersion, TimeoutMs: s.TimeoutMs, WaitMs: s.WaitMs}
}

// overlay merges two maps. Two names are the same if normalize makes them equal.
func overlay(base, over map[string]string, normalize func(string) string) map[string]string {
	merged := map[string]string{}
	taken := map[string]bool{}
	for _, layer := range []map[string]string{over, base} {
		for name, value := range layer {
			if !taken[normalize(name)] {
				merged[name] = value
				taken[normalize(name)] = true
			}
		}
	}
	return merged
}
