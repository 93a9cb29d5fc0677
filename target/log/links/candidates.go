package links

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"mcpg/redact"
)

// Candidates visits the distinctive values in a text: the text as a whole, each
// word, the parts of a word such as a URL or a file's name, and some phrases. A redaction
// marker is one word. It may visit a value twice, and its time is linear.
//
// A word that prose could hold by chance, such as "follow-up", is weak. It counts
// only if the other side has it as a whole value, and not merely inside a text.
func Candidates(text string, visit func(value string, weak bool)) {
	text = strings.TrimSpace(text)
	if len(text) < Shortest {
		return
	}
	if Distinctive(text) {
		visit(text, false)
	}
	inner := func(value string) {
		if len(value) < len(text) && Distinctive(value) {
			visit(value, couldBeProse(value))
		}
	}
	from := 0
	for _, marker := range redact.Markers(text) {
		visitWords(text[from:marker.Start], inner)
		inner(text[marker.Start:marker.End])
		from = marker.End
	}
	visitWords(text[from:], inner)
	visitPhrases(text, func(value string, weak bool) {
		if len(value) < len(text) && Distinctive(value) {
			visit(value, weak)
		}
	})
}

func visitWords(text string, visit func(string)) {
	for word := range strings.FieldsFuncSeq(text, endsWord) {
		if len(word) < Shortest || isShortPlainWord(word) {
			continue
		}
		word = trimPunctuation(word)
		visit(word)
		// The parts of a time, such as its hour, are shared by many.
		if len(word) >= len(time.DateOnly) && isDate(word[:len(time.DateOnly)]) {
			continue
		}
		for part := range strings.FieldsFuncSeq(word, endsPart) {
			part = trimPunctuation(part)
			if len(part) < len(word) {
				visit(part)
			}
			if stem, ok := withoutExtension(part); ok {
				visit(stem)
			}
		}
	}
}

// isShortPlainWord spots most words of prose cheaply. Such a word is not distinctive, and has no parts.
func isShortPlainWord(word string) bool {
	if len(word) > longestCommonWord {
		return false
	}
	for i := range len(word) {
		if !isSmallLetter(rune(word[i])) {
			return false
		}
	}
	return true
}

func isSmallLetter(r rune) bool { return r >= 'a' && r <= 'z' }

func endsWord(r rune) bool {
	if isSmallLetter(r) {
		return false
	}
	switch r {
	case '"', '\'', '`', ',', '(', ')', '[', ']', '{', '}', '<', '>', '|':
		return true
	}
	return unicode.IsSpace(r)
}

// endsPart takes in all beyond ASCII, as some scripts put no space around an id.
func endsPart(r rune) bool {
	switch r {
	case '/', '\\', '?', '&', '=', ':', ';', '#':
		return true
	}
	return r >= utf8.RuneSelf
}

// trimPunctuation keeps the slash that starts a path.
func trimPunctuation(word string) string {
	isPunctuation := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	word = strings.TrimRightFunc(word, isPunctuation)
	return strings.TrimLeftFunc(word, func(r rune) bool { return r != '/' && isPunctuation(r) })
}

// withoutExtension returns the stem of a file's name. An email address has none.
func withoutExtension(name string) (stem string, ok bool) {
	stem, extension, ok := strings.Cut(name, ".")
	return stem, ok && !strings.Contains(name, "@") && !strings.ContainsFunc(extension, unicode.IsDigit)
}

// couldBeProse reports whether a word lacks what marks an id, an address or a path.
func couldBeProse(word string) bool {
	if strings.ContainsAny(word, "0123456789@") || strings.Count(word, "/") > 1 {
		return false
	}
	turns := 0 // from a small letter to a capital
	for i := 1; i < len(word); i++ {
		if word[i-1]-'a' < 26 && word[i]-'A' < 26 {
			turns++
		}
	}
	const mostInAName = 2
	return turns <= mostInAName
}
