package redact

import (
	"iter"
	"strings"
)

// unanchored runs the finders that have no rare byte to jump between, and so
// read only the start of a long text.
func (s *scanner) unanchored(text string) {
	s.statements(text)
	s.netrcPasswords(text)
	s.gluedTokens(text)
}

// earlyOffsets yields where word stands in the start of text.
func earlyOffsets(text, word string) iter.Seq[int] {
	const reach = 64 << 10
	return func(yield func(int) bool) {
		head := text[:min(reach, len(text))]
		for from := 0; ; from += len(word) {
			i := strings.Index(head[from:], word)
			if from += i; i < 0 || !yield(from) {
				return
			}
		}
	}
}

// netrcPasswords finds the X in "machine H login U password X".
func (s *scanner) netrcPasswords(text string) {
	const word, reach = "password", 300
	for i := range earlyOffsets(text, word) {
		if !space.has(at(text, i-1)) || !blank.has(at(text, i+len(word))) {
			continue
		}
		before := strings.Fields(text[max(0, i-reach):i])
		back := func(n int, want string) bool { return len(before) >= n && before[len(before)-n] == want }
		if !back(2, "login") || !back(4, "machine") && !back(3, "default") {
			continue
		}
		start := skip(text, i+len(word), blank)
		if end := skipUntil(text, start, space); !isPlaceholder(text[start:end]) && !opensPhrase(text[start:end]) {
			s.addNamed(text, start, end, meaning{strong, kindPassword})
		}
	}
}

// gluedFormats are the tokens whose prefix has no separator that vendorToken could start from.
var gluedFormats = [...]struct {
	prefix string
	lead   class // of what stands before the prefix and is part of the token
	tokenFormat
}{
	{"ATATT3x", 0, tokenFormat{"atlassian-token", base64URL | equals, 100}},
	{"dapi", 0, tokenFormat{"databricks-token", lower | digit, 32}},
	{"1//0", 0, tokenFormat{"google-token", base64URL, 40}},
	{":AA", digit, tokenFormat{"telegram-token", base64URL, 32}},
}

func (s *scanner) gluedTokens(text string) {
	const shortestToken, shortestLead, longestLead = 36, 8, 12
	if len(text) < shortestToken {
		return
	}
	for _, format := range &gluedFormats {
		end := 0
		for i := range earlyOffsets(text, format.prefix) {
			start := skipBack(text, i, format.lead, longestLead)
			if i < end || format.lead == 0 && base64Std.has(at(text, i-1)) || format.lead != 0 && i-start < shortestLead {
				continue
			}
			end = skip(text, i+len(format.prefix), format.body)
			if body := text[i+len(format.prefix) : end]; len(body) >= format.minLength && hasRandomRun(body, 6) {
				s.add(text, start, end, format.kind)
			}
		}
	}
}
