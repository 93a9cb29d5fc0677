package redact

import (
	"maps"
	"regexp"
	"slices"
)

// Knowledge is what one Redactor masks that a new one would not.
type Knowledge struct {
	// Kinds has the kind of each credential that has been learnt, by its value.
	Kinds map[string]string `json:"kinds,omitempty"`
	// Names, folded, and Patterns are those that were given to New.
	Names    []string         `json:"names,omitempty"`
	Patterns []*regexp.Regexp `json:"patterns,omitempty"`
}

// Known returns what another Redactor must Adopt to mask all that this one does.
func (r *Redactor) Known() Knowledge {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Knowledge{Kinds: maps.Clone(r.scan.known.kinds), Names: slices.Clone(r.scan.customNames), Patterns: slices.Clone(r.scan.patterns)}
}

// Adopt masks from now on what another Redactor does. Adopting the same again changes nothing.
func (r *Redactor) Adopt(other Knowledge) {
	for value, kind := range other.Kinds {
		r.Learn(kind, value)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range other.Names {
		if !slices.Contains(r.scan.customNames, name) {
			r.scan.customNames = append(r.scan.customNames, name)
		}
	}
	for _, pattern := range other.Patterns {
		isSame := func(own *regexp.Regexp) bool { return own.String() == pattern.String() }
		if !slices.ContainsFunc(r.scan.patterns, isSame) {
			r.scan.patterns = append(r.scan.patterns, pattern)
		}
	}
}
