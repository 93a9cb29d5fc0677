package session

import "mcpg/target"

// Settings returns what New needs for a second session with the same server and the present roots.
// The options have no hooks, recording or log.
func (s *Session) Settings() (target.Spec, Options) {
	spec := s.spec
	spec.Auth = nil // each session opens the saved login itself
	options := Options{
		Matching: s.options.Matching, MaxFrameBytes: s.options.MaxFrameBytes, Redaction: s.options.Redaction,
		Stubs: s.options.Stubs, Without: s.options.Without, Meta: s.options.Meta, MaxTime: s.options.MaxTime,
	}
	options.Stubs.Roots, _ = s.Roots()
	return spec, options
}
