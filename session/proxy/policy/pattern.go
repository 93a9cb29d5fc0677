package policy

import (
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

// pattern is a regular expression that looks for a word which it needs before it
// runs. Most rules fit few calls, and a search is many times faster than a match.
type pattern struct {
	*regexp.Regexp
	needs string // in lower case, and ASCII; empty if there is no such word
}

func compilePattern(source string) (pattern, error) {
	compiled, err := regexp.Compile(source)
	if err != nil {
		return pattern{}, err
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	return pattern{compiled, neededWord(tree)}, err
}

// neededWord returns the longest literal that every match holds.
func neededWord(tree *syntax.Regexp) (word string) {
	switch tree.Op {
	case syntax.OpLiteral:
		literal := string(tree.Rune)
		if isASCII(literal) {
			return strings.ToLower(literal)
		}
	case syntax.OpConcat, syntax.OpCapture, syntax.OpPlus:
		for _, part := range tree.Sub {
			other := neededWord(part)
			if len(other) > len(word) {
				word = other
			}
		}
	}
	return word
}

func isASCII(text string) bool { return len(text) == utf8.RuneCountInString(text) }

// searchText is a text made ready for many patterns.
type searchText struct {
	text  string
	ascii bool
	lower string // set if ascii
}

func newSearchText(text string) searchText {
	if !isASCII(text) {
		return searchText{text: text}
	}
	return searchText{text, true, strings.ToLower(text)}
}

func (p pattern) foundIn(s searchText) bool {
	// Beyond ASCII, a letter can match another that is not its lower case, as ſ matches s.
	return (!s.ascii || strings.Contains(s.lower, p.needs)) && p.MatchString(s.text)
}
