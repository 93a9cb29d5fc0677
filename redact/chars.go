package redact

import "strings"

// A class is a set of bytes.
type class uint16

const (
	lower class = 1 << iota
	upper
	digit
	hyphen
	underscore
	dot
	plusOrSlash
	tilde
	equals
	colon
	percent
	spaceChar
	tab
	newline
	quote
	delimiter // ends a value that has no quotes

	letter    = lower | upper
	alnum     = letter | digit
	blank     = spaceChar | tab
	space     = blank | newline
	separator = hyphen | underscore | dot | blank
	base64Std = alnum | plusOrSlash
	base64URL = alnum | hyphen | underscore
	nameChar  = base64URL | dot
	tokenChar = nameChar | plusOrSlash | tilde
)

// classes is spelt out so that it costs nothing at start-up.
var classes = [256]class{
	'a': lower, 'b': lower, 'c': lower, 'd': lower, 'e': lower, 'f': lower, 'g': lower, 'h': lower, 'i': lower,
	'j': lower, 'k': lower, 'l': lower, 'm': lower, 'n': lower, 'o': lower, 'p': lower, 'q': lower, 'r': lower,
	's': lower, 't': lower, 'u': lower, 'v': lower, 'w': lower, 'x': lower, 'y': lower, 'z': lower,
	'A': upper, 'B': upper, 'C': upper, 'D': upper, 'E': upper, 'F': upper, 'G': upper, 'H': upper, 'I': upper,
	'J': upper, 'K': upper, 'L': upper, 'M': upper, 'N': upper, 'O': upper, 'P': upper, 'Q': upper, 'R': upper,
	'S': upper, 'T': upper, 'U': upper, 'V': upper, 'W': upper, 'X': upper, 'Y': upper, 'Z': upper,
	'0': digit, '1': digit, '2': digit, '3': digit, '4': digit, '5': digit, '6': digit, '7': digit, '8': digit,
	'9': digit,
	'-': hyphen, '_': underscore, '.': dot, '+': plusOrSlash, '/': plusOrSlash, '~': tilde, '=': equals,
	' ': spaceChar, '\t': tab, '\n': newline, '\r': newline, '"': quote, '\'': quote, '`': quote,
	'&': delimiter, ';': delimiter, ',': delimiter, ':': colon, '%': percent,
}

func (c class) has(b byte) bool { return classes[b]&c != 0 }

// classesIn returns the classes that occur in text.
func classesIn(text string) class {
	var found class
	for i := range len(text) {
		found |= classes[text[i]]
	}
	return found
}

// at returns text[i], or 0 if i is out of range.
func at(text string, i int) byte {
	if uint(i) < uint(len(text)) {
		return text[i]
	}
	return 0
}

// skip returns the end of the run of c that starts at i.
func skip(text string, i int, c class) int {
	for i < len(text) && c.has(text[i]) {
		i++
	}
	return i
}

// skipUntil returns the offset of the first c from i on, or len(text).
func skipUntil(text string, i int, c class) int {
	for i < len(text) && !c.has(text[i]) {
		i++
	}
	return i
}

// skipBack returns the start of the run of c that ends at i, going back by
// limit bytes at most.
func skipBack(text string, i int, c class, limit int) int {
	stop := max(0, i-limit)
	for i > stop && c.has(text[i-1]) {
		i--
	}
	return i
}

// indexFrom returns the offset of the first b from i on, or -1.
func indexFrom(text string, i int, b byte) int {
	// Quotes and escapes come close together, and a call would cost more than this loop.
	const nearby = 12
	for stop := min(i+nearby, len(text)); i < stop; i++ {
		if text[i] == b {
			return i
		}
	}
	n := strings.IndexByte(text[i:], b)
	if n < 0 {
		return -1
	}
	return i + n
}

// indexOrEnd returns the offset of the first b from i on, or len(text).
func indexOrEnd(text string, i int, b byte) int {
	found := indexFrom(text, i, b)
	if found < 0 {
		return len(text)
	}
	return found
}

// window returns text without what lies more than reach bytes after i. Offsets stay as they are.
func window(text string, i, reach int) string { return text[:min(i+reach, len(text))] }

// lineStart returns the start of the line that holds offset i, going back by reach bytes at most.
func lineStart(text string, i, reach int) int {
	from := max(0, i-reach)
	return from + strings.LastIndexByte(text[from:i], '\n') + 1
}

// lineEnd returns the end of the line that holds offset i, going on by reach bytes at most.
func lineEnd(text string, i, reach int) int { return skipUntil(window(text, i, reach), i, newline) }

func consistsOf(text string, c class) bool { return skip(text, 0, c) == len(text) }

func toLower(b byte) byte {
	if upper.has(b) {
		return b + 'a' - 'A'
	}
	return b
}

// isOneOf reports whether word is among words, in any letter case.
func isOneOf(word string, words ...string) bool {
	for _, w := range words {
		if len(w) == len(word) && strings.EqualFold(w, word) {
			return true
		}
	}
	return false
}

// isUpperSnake reports whether name is written as a variable or a constant is.
func isUpperSnake(name string) bool { return consistsOf(name, upper|digit|underscore) }

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

// hasPrefixFold is strings.HasPrefix, blind to the case of ASCII letters.
func hasPrefixFold(text, prefix string) bool {
	if len(text) < len(prefix) {
		return false
	}
	for i := range len(prefix) {
		if toLower(text[i]) != toLower(prefix[i]) {
			return false
		}
	}
	return true
}

// indexFold is strings.Index for a word in lower case, which text may have in either.
func indexFold(text, word string) int {
	for i := 0; i+len(word) <= len(text); i++ {
		if toLower(text[i]) == word[0] && hasPrefixFold(text[i:], word) {
			return i
		}
	}
	return -1
}

func containsAnyFold(text string, words ...string) bool {
	for _, word := range words {
		if indexFold(text, word) >= 0 {
			return true
		}
	}
	return false
}
