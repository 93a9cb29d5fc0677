package redact

import "strings"

// Limits on what is learnt from traffic, which keep the cost of a frame from
// growing with the session.
const (
	maxKnownValues = 1024
	// What reaches a server is still learnt when traffic has used up its share.
	maxSuppliedValues = 2 * maxKnownValues
	maxLearntLength   = 2048
	maxCrowding       = 64
)

// Learn notes a credential, to be masked wherever it turns up. One of fewer
// than 8 bytes is masked only as a whole word.
func (r *Redactor) Learn(kind, value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.scan.known.add(safeKind(kind), strings.TrimSpace(value))
}

// LearnNamed learns the value of a header, flag or environment variable if its
// name says that it is a credential and it has 8 characters or more. Whatever
// the name, it learns the password of a URL in the value.
func (r *Redactor) LearnNamed(name, value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.learnSetting(name, value)
}

// LearnEnviron does as LearnNamed for each NAME=value.
func (r *Redactor) LearnEnviron(environ []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, variable := range environ {
		name, value, ok := strings.Cut(variable, "=")
		if ok {
			r.learnSetting(name, value)
		}
	}
}

func (r *Redactor) learnSetting(name, value string) {
	s := &r.scan
	defer s.reset()
	m := s.classifySetting(name)
	if m.coversSetting(value) {
		if at(value, 0) == '{' {
			s.content(value) // a key file's members turn up one by one
		}
		added := s.addNamed(value, 0, len(value), m)
		if added != nil {
			added.learnable = true
		}
	}
	if strings.Contains(value, "://") {
		first := len(s.hits)
		s.followCues(value, findNamed)
		for i := first; i < len(s.hits); i++ {
			// In postgres:postgres@ the password is a word with many other uses.
			h := &s.hits[i]
			h.learnable = h.learnable || h.kind == kindPassword && strings.Count(value, h.value) <= 1
		}
	}
	for _, h := range s.hits {
		switch {
		case !h.learnable || len(h.value) < minKnownLength:
		case h.kind == kindCookie:
			r.learnCookies(h.value)
		default:
			s.known.add(h.kind, h.value)
		}
	}
}

// learnCookies learns the tokens in a Cookie or Set-Cookie header.
func (r *Redactor) learnCookies(header string) {
	for cookie := range strings.SplitSeq(header, ";") {
		name, value, named := strings.Cut(strings.TrimSpace(cookie), "=")
		if !named {
			value = name
		}
		value = strings.Trim(value, `"`)
		if !isCookieAttribute(name) && looksLikeToken(value) {
			r.learnWithinLimit(kindCookie, value, maxKnownValues)
		}
	}
}

// learnFromHits learns the values that are too distinctive to be anything else
// when they turn up again, and reports whether any was new.
func (r *Redactor) learnFromHits(hits []hit) bool {
	before := len(r.scan.known.kinds)
	for _, h := range hits {
		switch {
		case !h.learnable:
		case h.kind == kindCookie:
			r.learnCookies(h.value)
		case !isPlaceholder(h.value):
			r.learnWithinLimit(h.kind, h.value, maxKnownValues)
		}
	}
	return len(r.scan.known.kinds) > before
}

// learnWithinLimit learns a value unless limit values are known, or it would slow the search.
func (r *Redactor) learnWithinLimit(kind, value string, limit int) {
	known := &r.scan.known
	if len(value) < minKnownLength || len(value) > maxLearntLength || len(known.kinds) >= limit {
		return
	}
	if known.kinds[value] != "" || IsMasked(value) || known.crowding(value) >= maxCrowding {
		return
	}
	known.add(kind, value)
	if !IsUnguessable(value) {
		r.guessable = append(r.guessable, strings.Clone(value))
	}
}

// NamesCredential reports whether a header, flag or variable of this name would hold a credential.
func NamesCredential(name string) bool {
	return new(scanner).classifySetting(name).strength >= setting
}
