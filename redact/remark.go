package redact

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Remark redacts what a person has written about the traffic. Beyond what Text
// does, it masks every value that has been masked so far. A weak password such
// as "kitten" is too common a word to be masked in all traffic, but a person who
// writes it about that very session probably means the password.
func (r *Redactor) Remark(text string) string {
	text = r.Text(text)
	r.mu.Lock()
	defer r.mu.Unlock()
	var present []string
	for value := range r.markers {
		if value != "" && strings.Contains(text, value) {
			present = append(present, value)
		}
	}
	var out strings.Builder
	markers := Markers(text)
	for i := 0; i < len(text); {
		if len(markers) > 0 && i >= markers[0].Start {
			end := max(i, markers[0].End)
			out.WriteString(text[i:end])
			i = end
			markers = markers[1:]
			continue
		}
		value := longestQuotedAt(text, i, present)
		if value == "" {
			out.WriteByte(text[i])
			i++
			continue
		}
		out.WriteString(r.markers[value])
		i += len(value)
	}
	return out.String()
}

// longestQuotedAt returns the longest of the values that starts at text[start]. A short one must be a whole word.
func longestQuotedAt(text string, start int, values []string) string {
	const shortestWithinWord = 8
	isWordRune := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	longest := ""
	for _, value := range values {
		if len(value) <= len(longest) || !strings.HasPrefix(text[start:], value) {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[start+len(value):])
		if len(value) >= shortestWithinWord || !isWordRune(before) && !isWordRune(after) {
			longest = value
		}
	}
	return longest
}
