package redact

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// A Remasker masks text that was redacted before, for all that a Redactor knows at
// one moment: values that it learnt later, and names and patterns of the user's own.
// It learns nothing, so texts can be given in any order, and on many cores at once.
type Remasker struct {
	owner    *Redactor // gives out the markers
	scanners sync.Pool
	sieve    sieve
}

// Remasker returns a Remasker for what r knows now, and for values that already have a marker in the same file.
func (r *Redactor) Remasker(markerByValue map[string]string) *Remasker {
	r.mu.Lock()
	defer r.mu.Unlock()
	kinds := map[string]string{}
	maps.Copy(kinds, r.scan.known.kinds)
	for value, marker := range markerByValue {
		r.markers[value] = marker
		if kinds[value] == "" {
			kinds[value] = kindSecret // never shown, as the marker has its own
		}
	}
	template := scanner{customNames: r.scan.customNames, patterns: r.scan.patterns}
	m := &Remasker{owner: r, sieve: newSieve(template.customNames, template.patterns)}
	for _, value := range slices.Sorted(maps.Keys(kinds)) {
		template.known.add(kinds[value], value)
		m.sieve.addValue(value)
	}
	template.only = &m.sieve
	m.scanners.New = func() any {
		copied := template // nothing writes to its maps from here on
		return &copied
	}
	return m
}

// Idle reports whether there is nothing to look for.
func (m *Remasker) Idle() bool { return m.sieve.isEmpty() }

// MayChange is a quick test that spares most texts the rules. text may be a whole line
// of a recording. If it reports false, nothing in text is to be masked.
func (m *Remasker) MayChange(text string) bool { return m.sieve.catches(text) }

// MayTeach is MayChange for the user's own names alone.
func (m *Remasker) MayTeach(text string) bool { return m.sieve.catchesName(text) }

// Frame is Redactor.Frame.
func (m *Remasker) Frame(body string) string { return m.mask(body, inMessage) }

// Text is Redactor.Text.
func (m *Remasker) Text(text string) string { return m.mask(text, elsewhere) }

func (m *Remasker) mask(text string, root place) string {
	hits := m.find(text, root)
	if len(hits) == 0 {
		return text
	}
	m.owner.mu.Lock()
	defer m.owner.mu.Unlock()
	return m.owner.replace(text, hits)
}

func (m *Remasker) find(text string, root place) []hit {
	s, _ := m.scanners.Get().(*scanner) // the pool holds nothing else
	defer m.scanners.Put(s)
	defer s.reset()
	s.document(text, root)
	if len(s.hits) == 0 {
		return nil
	}
	return slices.Clone(disjoint(text, s.hits))
}

// Findings are the values that some text gave away, on their way to Redactor.LearnFindings.
type Findings struct {
	hits []hit
	seen map[string]bool
}

// Find adds the values in the body of a frame, or in other text, that are worth looking for elsewhere.
func (m *Remasker) Find(text string, findings *Findings) {
	for _, h := range m.find(text, inMessage) {
		if !h.learnable || findings.seen[h.value] {
			continue
		}
		if findings.seen == nil {
			findings.seen = map[string]bool{}
		}
		h.value = strings.Clone(h.value)
		findings.seen[h.value] = true
		findings.hits = append(findings.hits, h)
	}
}

// LearnFindings learns as if r had redacted the texts itself. It reports whether r has room for more.
func (r *Redactor) LearnFindings(findings Findings) (room bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.learnFromHits(findings.hits)
	for _, h := range findings.hits {
		r.marker(h.kind, h.value) // numbers then follow the order of the texts, however they are read later
	}
	return len(r.scan.known.kinds) < maxKnownValues
}
