package redact

import (
	"iter"
	"strings"
)

// minWordLength is that of the shortest value which can be too long to guess.
const minWordLength = 14

// endsWord is true for all but printable ASCII, and for quotes and the backslash.
func endsWord(b byte) bool {
	return b <= ' ' || b > '~' || b == '"' || b == '\\' || b == '\'' || b == '`'
}

// longWords yields the runs of minWordLength or more bytes between spaces, quotes and
// escapes. text may be JSON. Most of prose is passed over without being read.
func longWords(text string) iter.Seq[span] {
	return func(yield func(span) bool) {
		for from := 0; from+minWordLength <= len(text); {
			start := from + minWordLength
			for start > from && !endsWord(text[start-1]) {
				start--
			}
			if start > from {
				from = start
				continue
			}
			end := start + minWordLength
			for end < len(text) && !endsWord(text[end]) {
				end++
			}
			from = end + 1
			// After a backslash, the word starts with the rest of an escape such as \n or \u003e.
			if at(text, start-1) == '\\' && strings.IndexByte("bfnrt", text[start]) >= 0 {
				start++
			} else if at(text, start-1) == '\\' && text[start] == 'u' {
				start += len("u0000")
			}
			if !yield(span{start, end}) {
				return
			}
		}
	}
}

// tokensIn yields the long runs within a word that could be a key: letters, digits and
// the punctuation of Base64, with any padding and without a full stop.
func tokensIn(text string, word span) iter.Seq[span] {
	return func(yield func(span) bool) {
		text := text[:word.end]
		for from := word.start; from < len(text); {
			start := skipUntil(text, from, tokenChar)
			end := skip(text, start, tokenChar)
			from = end
			_, isEscape := parseHex(text, start, 2)
			if isEscape && at(text, start-1) == '%' {
				start += 2
			}
			padded := skip(text, end, equals)
			if padded > end && padded-end <= 2 && !tokenChar.has(at(text, padded)) && (padded-start)%4 == 0 {
				end = padded
			}
			end = skipBack(text, end, dot, end-start)
			if end-start >= minWordLength && !yield(span{start, end}) {
				return
			}
		}
	}
}

// partsOf yields the long parts of a token between separators.
func partsOf(text string, token span, separator string) iter.Seq[span] {
	return func(yield func(span) bool) {
		start := token.start
		for part := range strings.SplitSeq(text[token.start:token.end], separator) {
			if len(part) >= minWordLength && !yield(span{start, start + len(part)}) {
				return
			}
			start += len(part) + len(separator)
		}
	}
}

// Candidates yields each stretch of text that could be a value too long to guess,
// to be tried against fingerprints. text may be JSON, at any depth of quoting.
func Candidates(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range longWords(text) {
			if !yield(text[word.start:word.end]) {
				return
			}
			for token := range tokensIn(text, word) {
				if token != word && !yield(text[token.start:token.end]) {
					return
				}
				for _, separator := range [...]string{"/", "."} {
					for part := range partsOf(text, token, separator) {
						if part != token && !yield(text[part.start:part.end]) {
							return
						}
					}
				}
			}
		}
	}
}
