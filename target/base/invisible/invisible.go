// Package invisible finds the characters that a model reads and a person does not see.
package invisible

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	zeroWidthNonJoiner = '\u200c'
	zeroWidthJoiner    = '\u200d'
	leftToRightMark    = '\u200e'
	rightToLeftMark    = '\u200f'
	textPresentation   = '\ufe0e'
	emojiPresentation  = '\ufe0f'
)

func takesNoSpace(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// isHidden reports whether r is invisible, and is not there to shape the character
// before it, as a joiner does in an emoji or in Persian.
func isHidden(before, r rune) bool {
	if !takesNoSpace(r) {
		return false
	}
	afterOtherScript := before >= utf8.RuneSelf && !takesNoSpace(before)
	switch r {
	case textPresentation, emojiPresentation:
		return !afterOtherScript && !strings.ContainsRune("0123456789#*", before)
	case zeroWidthJoiner:
		return !afterOtherScript && before != emojiPresentation
	case zeroWidthNonJoiner, leftToRightMark, rightToLeftMark:
		return !afterOtherScript
	}
	return true
}

// First returns the first hidden character in text, if there is one.
func First(text string) (rune, bool) {
	var before rune
	for _, r := range text {
		if isHidden(before, r) {
			return r, true
		}
		before = r
	}
	return 0, false
}

// Spell writes each hidden character as an escape, such as \u200b.
func Spell(text string) string {
	if _, ok := First(text); !ok {
		return text
	}
	var out strings.Builder
	var before rune
	for _, r := range text {
		switch {
		case !isHidden(before, r):
			out.WriteRune(r)
		case r > 0xffff:
			fmt.Fprintf(&out, `\U%08x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
		before = r
	}
	return out.String()
}
