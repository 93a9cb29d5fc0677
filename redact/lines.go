package redact

import "strings"

// blockScalar scans the indented lines after YAML's `name: |` or `name: >-`.
func (s *scanner) blockScalar(text string, a assignment) (end int, ok bool) {
	indicator := at(text, a.valueStart)
	if indicator != '|' && indicator != '>' {
		return 0, false
	}
	headerEnd := skip(text, skip(text, a.valueStart+1, hyphen|plusOrSlash|digit), blank)
	if !newline.has(at(text, headerEnd)) {
		return 0, false
	}
	outer := a.start - lineStart(text, a.start, maxReach)
	start := skip(text, headerEnd, space)
	end = headerEnd
	for next := start; next < len(text) && next-lineStart(text, next, maxReach) > outer; next = skip(text, end, space) {
		end = skipUntil(text, next, newline)
	}
	if end <= start {
		return headerEnd, true
	}
	value := strings.TrimSpace(text[start:end])
	firstLine := value[:skipUntil(value, 0, newline)]
	// A block of several words is a description, or a file with names of its own.
	isValue := classesIn(firstLine)&blank == 0 || a.strength == strong && firstLine == value && !strings.Contains(value, ": ")
	if !isValue || !a.coversInText(a.text, firstLine) {
		return headerEnd, true
	}
	s.addNamed(text, start, end, a.meaning)
	return end, true
}

// valueOnNextLine scans a value that stands alone on the line after its name, or
// there under the key "value".
func (s *scanner) valueOnNextLine(text string, n name, from int) int {
	start := skip(window(text, from, maxReach), from, space)
	if hasAnyPrefix(text[start:], "value: ", "default: ") {
		start = skip(text, skipUntil(text, start, blank), blank)
		return s.scanValue(text, assignment{name: n.doubted(), valueStart: start})
	}
	if strings.HasPrefix(text[start:], "- ") {
		start += len("- ")
	}
	end := skipUntil(window(text, start, 4*maxReach), start, space)
	if end == start || !endsLine(text, end) || strings.ContainsAny(strings.TrimRight(text[start:end], "="), ":=(") {
		return from
	}
	found := len(s.hits)
	end = s.scanValue(text, assignment{name: n.doubted(), valueStart: start})
	if len(s.hits) == found {
		return from
	}
	return end
}

// endsLine reports whether nothing but blanks follows offset i on its line.
func endsLine(text string, i int) bool {
	next := skip(window(text, i, maxReach), i, blank)
	return next == len(text) || newline.has(text[next])
}
