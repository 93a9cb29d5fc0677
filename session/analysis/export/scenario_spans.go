package export

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"mcpg/redact"
	"mcpg/target/log/links"
)

// valueSet finds any of its values in a text, where it stands as whole words.
type valueSet struct {
	names   map[string]string
	lengths map[string][]int // by a value's first bytes, longest first
}

func newValueSet() valueSet { return valueSet{map[string]string{}, map[string][]int{}} }

func (s valueSet) add(value, name string) {
	s.names[value] = name
	start := value[:links.Shortest]
	if !slices.Contains(s.lengths[start], len(value)) {
		s.lengths[start] = append(s.lengths[start], len(value))
		slices.SortFunc(s.lengths[start], func(a, b int) int { return b - a })
	}
}

func (s valueSet) find(text string) []span {
	isBoundary := func(at int) bool {
		return at == 0 || at == len(text) || !links.IsWordByte(text[at-1]) || !links.IsWordByte(text[at])
	}
	var spans []span
	for start := 0; start+links.Shortest <= len(text) && len(s.names) > 0; start++ {
		if !isBoundary(start) {
			continue
		}
		for _, length := range s.lengths[text[start:start+links.Shortest]] {
			end := start + length
			if end > len(text) || !isBoundary(end) {
				continue
			}
			name, found := s.names[text[start:end]]
			if found {
				spans = append(spans, span{start: start, end: end, variable: name})
				start = end - 1
				break
			}
		}
	}
	return spans
}

// span is a stretch of a text that will be different: a variable, or whatever fits a pattern.
type span struct {
	start, end        int
	variable, pattern string
}

// withoutOverlaps sorts spans. Of two that overlap, it keeps the one that starts first, or else was listed first.
func withoutOverlaps(spans []span) []span {
	slices.SortStableFunc(spans, func(a, b span) int { return a.start - b.start })
	end := 0
	return slices.DeleteFunc(spans, func(s span) bool {
		overlaps := s.start < end
		if !overlaps {
			end = s.end
		}
		return overlaps
	})
}

// The forms of values that differ from run to run.
const (
	maskedPattern = `(?s:.+?)`
	uuidPattern   = `[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`
	idPattern     = `[\w-]+`
)

// finders are compiled on first use, so that other verbs do not pay for them.
var (
	longWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w-]{8,}`) })
	uuids     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(uuidPattern) })
)

// generatedSpans finds the markers in a text, and the words that look like ids.
func generatedSpans(text string) []span {
	var spans []span
	for _, marker := range redact.Markers(text) {
		spans = append(spans, span{start: marker.Start, end: marker.End, pattern: maskedPattern})
	}
	for _, at := range longWords().FindAllStringIndex(text, -1) {
		word := text[at[0]:at[1]]
		uuid := uuids().FindStringIndex(word)
		switch {
		case uuid != nil:
			spans = append(spans, span{start: at[0] + uuid[0], end: at[0] + uuid[1], pattern: uuidPattern})
		case looksLikeID(word):
			spans = append(spans, span{start: at[0], end: at[1], pattern: idPattern})
		}
	}
	return withoutOverlaps(spans)
}

// looksLikeID reports whether a word ends in random characters. A bare hash is a result like any other.
func looksLikeID(word string) bool {
	const shortestRandom, longestID = 6, 64
	tail := word[strings.LastIndexAny(word, "_-")+1:]
	isHex := strings.Trim(tail, "0123456789abcdef") == ""
	hasDigit := strings.ContainsAny(tail, "0123456789")
	switch {
	case len(word) > longestID || tail == word && isHex && slices.Contains([]int{32, 40, 64}, len(word)):
		return false
	case tail != word && isHex && hasDigit && len(tail) >= shortestRandom:
		return true
	}
	return redact.LooksGenerated(word)
}
