package redact

import "strings"

// statements finds a credential that a sentence gives, as in "your API key is X".
func (s *scanner) statements(text string) {
	const verb = " is "
	from := 0
	for subjectEnd := range earlyOffsets(text, verb) {
		if subjectEnd < from {
			continue
		}
		from = subjectEnd + len(verb)
		m := s.classify(text[max(0, subjectEnd-maxNameLength):subjectEnd])
		if m.strength < vague || m.kind == kindKey {
			continue
		}
		start := skip(text, from, blank|quote)
		end := bareValueEnd(text, start, assignment{})
		word := text[start:end]
		// A hyphen makes it a description, such as base64-encoded.
		isChosen := m == meaning{strong, kindPassword} && !strings.Contains(word, "-") && looksLikeCredential(word, kindPassword)
		if !isCode(word) && !opensPhrase(word) && (isChosen || isGenerated(word)) {
			s.addNamed(text, start, end, m)
		}
		from = end
	}
}

// elements finds the text of an XML element that has a credential's name.
func (s *scanner) elements(text string) {
	for from, i := 0, indexFrom(text, 0, '<'); i >= 0; from, i = i, indexFrom(text, i+1, '<') {
		if at(text, i+1) != '/' || from == i || text[from] != '<' {
			continue
		}
		name := text[i+2 : skip(text, i+2, nameChar|trigger)]
		m := s.classify(name)
		if m.strength < vague || !strings.HasPrefix(text[from+1:i], name) {
			continue
		}
		start := from + strings.IndexByte(text[from:i], '>') + 1
		if value := text[start:i]; start > from && m.covers(value) && !isPlaceholder(value) {
			s.addNamed(text, start, i, m)
		}
	}
}
