package redact

import (
	"regexp"
	"slices"
	"strings"
)

// mostFragments bounds the fragments that are each searched for by themselves.
const mostFragments = 16

// A sieve tells quickly that a text cannot hold certain names, values or matches, however
// often it was quoted. It looks for fragments of them that no encoder escapes.
type sieve struct {
	names     []string // folded
	long      knownSet
	fragments []string // too short for long
	// anyName and anyValue say that one has no usable fragment, so that every text is caught.
	anyName, anyValue bool
}

func newSieve(names []string, patterns []*regexp.Regexp) sieve {
	s := sieve{names: names}
	s.anyName = slices.ContainsFunc(names, func(name string) bool { return !consistsOf(name, alnum) })
	for _, pattern := range patterns {
		prefix, _ := pattern.LiteralPrefix()
		s.addValue(prefix)
	}
	return s
}

func (s *sieve) addValue(value string) {
	fragment := longestRun(value, nameChar)
	switch {
	case len(fragment) >= minKnownLength:
		s.long.add(kindSecret, fragment)
	case slices.Contains(s.fragments, fragment):
	case fragment == "" || len(s.fragments) == mostFragments:
		s.anyValue = true
	default:
		s.fragments = append(s.fragments, fragment)
	}
}

func (s *sieve) isEmpty() bool {
	return !s.anyValue && len(s.names)+len(s.fragments)+len(s.long.kinds) == 0
}

func (s *sieve) catches(text string) bool {
	if s.isEmpty() {
		return false
	}
	inText := func(fragment string) bool { return strings.Contains(text, fragment) }
	return s.anyValue || s.catchesLong(text) || slices.ContainsFunc(s.fragments, inText) || s.spellsName(text) || hasNeedlessEscape(text)
}

func (s *sieve) catchesName(text string) bool {
	return len(s.names) > 0 && (s.spellsName(text) || hasNeedlessEscape(text))
}

func (s *sieve) catchesLong(text string) bool {
	if len(s.long.byGram) == 0 {
		return false
	}
	for i := s.long.nextCandidate(text, 0); i >= 0; i = s.long.nextCandidate(text, i+s.long.stride) {
		for _, candidate := range s.long.byGram[gramAt(text, i)] {
			start := i - candidate.gramOffset
			if start >= 0 && strings.HasPrefix(text[start:], candidate.text) {
				return true
			}
		}
	}
	return false
}

func (s *sieve) spellsName(text string) bool {
	return s.anyName || slices.ContainsFunc(s.names, func(name string) bool { return containsFolded(text, name) })
}

// containsFolded reports whether text holds a folded name, in any letter case and with any separators.
func containsFolded(text, name string) bool {
	// The search goes from one occurrence of the name's rarest letter to the next.
	const byFrequency = "etaoinsrhldcumfpgwybvkxjqz"
	pivot := 0
	for i := range len(name) {
		if strings.IndexByte(byFrequency, name[i]) > strings.IndexByte(byFrequency, name[pivot]) {
			pivot = i
		}
	}
	for _, spelling := range [...]byte{name[pivot], strings.ToUpper(name[pivot : pivot+1])[0]} {
		for i := indexFrom(text, 0, spelling); i >= 0; i = indexFrom(text, i+1, spelling) {
			_, ok := cutFoldedSuffix(text[:i], name[:pivot])
			if ok && hasFoldedPrefix(text[i:], name[pivot:]) {
				return true
			}
		}
	}
	return false
}

func hasFoldedPrefix(text, prefix string) bool {
	i := 0
	for j := range len(prefix) {
		i = skip(text, i, separator)
		if toLower(at(text, i)) != prefix[j] {
			return false
		}
		i++
	}
	return true
}

// hasNeedlessEscape reports whether an escape in text could hide part of a fragment: one
// that stands for a letter, a digit or a separator, or that starts a colour code.
func hasNeedlessEscape(text string) bool {
	for _, opening := range [...]string{"%", "u00"} {
		rest := text
		for {
			i := strings.Index(rest, opening)
			if i < 0 {
				break
			}
			rest = rest[i+len(opening):]
			code, ok := parseHex(rest, 0, 2)
			if ok && (nameChar.has(byte(code)) || code == '\x1b') {
				return true
			}
		}
	}
	return false
}
