package redact

import "strings"

// Limits on what is learnt from traffic, which keep the cost of a frame from
// growing with the session.
const (
	maxKnownValues  = 1024
	maxLearntLength = 2048
	maxSharedPrefix = 64
	minCookieLength = 16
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
		if name, value, ok := strings.Cut(variable, "="); ok {
			r.learnSetting(name, value)
		}
	}
}

func (r *Redactor) learnSetting(name, value string) {
	s := &r.scan
	defer s.reset()
	m := s.classifySetting(name)
	switch {
	case !m.coversSetting(value):
	case at(value, 0) == '{':
		s.content(value) // a key file's members turn up one by one
		fallthrough
	default:
		s.addNamed(value, 0, len(value), meaning{strong, m.kind})
	}
	if strings.Contains(value, "://") {
		s.urlPasswords(value)
		s.assignments(value)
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

// learnCookies learns the long values of a Cookie or Set-Cookie header.
func (r *Redactor) learnCookies(header string) (learnt bool) {
	for cookie := range strings.SplitSeq(header, ";") {
		name, value, named := strings.Cut(strings.TrimSpace(cookie), "=")
		if !named {
			value = name
		}
		value = strings.Trim(value, `"`)
		if !isOneOf(name, "expires", "domain", "path", "max-age") && (len(value) >= minCookieLength || looksLikeToken(value)) {
			learnt = r.learnWithinLimits(kindCookie, value) || learnt
		}
	}
	return learnt
}

// learnFromHits learns the values that are too distinctive to be anything else
// when they turn up again, and reports whether any was new.
func (r *Redactor) learnFromHits(hits []hit) (learnt bool) {
	for _, h := range hits {
		switch {
		case !h.learnable:
		case h.kind == kindCookie:
			learnt = r.learnCookies(h.value) || learnt
		case len(h.value) >= minKnownLength && !isPlainWord(h.value) && !isPlaceholder(h.value):
			learnt = r.learnWithinLimits(h.kind, h.value) || learnt
		}
	}
	return learnt
}

func (r *Redactor) learnWithinLimits(kind, value string) bool {
	known := &r.scan.known
	return len(value) <= maxLearntLength && len(known.kinds) < maxKnownValues &&
		len(known.byGram[gramAt(value, 0)]) < maxSharedPrefix && known.add(kind, value)
}

// NamesCredential reports whether a header, flag or variable of this name would hold a credential.
func NamesCredential(name string) bool {
	return new(scanner).classifySetting(name).coversSetting("Zx81kQ72mWp04Lr5")
}
