package target

import (
	"cmp"
	"maps"
	"strings"
)

// With lays settings over a spec's own. Only those that suit its kind are taken,
// and where the target is does not change.
func (s Spec) With(over Spec) Spec {
	s.Name, s.Bearer = cmp.Or(over.Name, s.Name), cmp.Or(over.Bearer, s.Bearer)
	s.ProtocolVersion, s.TimeoutMs = cmp.Or(over.ProtocolVersion, s.ProtocolVersion), cmp.Or(over.TimeoutMs, s.TimeoutMs)
	switch s.Kind() {
	case HTTP:
		s.CACert, s.Headers = cmp.Or(over.CACert, s.CACert), overlay(s.Headers, over.Headers, strings.ToLower)
		if over.Bearer != "" {
			maps.DeleteFunc(s.Headers, func(name, _ string) bool { return strings.EqualFold(name, "Authorization") })
		}
	case Stdio:
		s.Cwd, s.Env = cmp.Or(over.Cwd, s.Cwd), overlay(s.Env, over.Env, func(name string) string { return name })
	default:
	}
	return s
}

// General returns the settings that may go to any server: no credential, variable or folder.
func (s Spec) General() Spec {
	return Spec{CACert: s.CACert, ProtocolVersion: s.ProtocolVersion, TimeoutMs: s.TimeoutMs}
}

// overlay merges two maps, in which names are the same if they fold to the same.
func overlay(base, over map[string]string, fold func(string) string) map[string]string {
	merged, taken := map[string]string{}, map[string]bool{}
	for _, layer := range []map[string]string{over, base} {
		for name, value := range layer {
			if !taken[fold(name)] {
				merged[name], taken[fold(name)] = value, true
			}
		}
	}
	return merged
}
