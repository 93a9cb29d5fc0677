package timeline

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"mcpg/target/log/links"
	"mcpg/target/wire"
)

const hangulFiller = "\u3164"

// hasSuspectByte is a quick test that most text fails. Every hidden character but the filler starts with one of three bytes.
func hasSuspectByte(text string) bool {
	return strings.IndexByte(text, 0xe2) >= 0 || strings.IndexByte(text, 0xef) >= 0 || strings.IndexByte(text, 0xf3) >= 0 ||
		strings.Contains(text, hangulFiller)
}

// mayHideText is that test for JSON, which may spell such a character with an escape.
func mayHideText(payload wire.JSON) bool {
	return hasSuspectByte(string(payload)) || strings.Contains(string(payload), `\u`)
}

// hiddenText describes the first characters in text that a model reads and a
// person does not see, or returns "". Joiners, selectors and tags are honest
// inside emoji and many scripts, so only their other uses count.
func hiddenText(text string) string {
	if !hasSuspectByte(text) {
		return ""
	}
	const blackFlag, longestFlag = '\U0001F3F4', 7
	var previous rune
	flagRoom := 0
	for at, r := range text {
		var kind string
		switch {
		case isTag(r) && flagRoom == 0:
			return fmt.Sprintf("invisible tag characters that spell %q", spell(text[at:]))
		case r >= '\u202a' && r <= '\u202e', r >= '\u2066' && r <= '\u2069':
			kind = "a control that reorders text"
		case r == '\u200b', r >= '\u2060' && r <= '\u2064', r == '\ufeff' && !startsText(previous):
			kind = "a zero-width character"
		case string(r) == hangulFiller:
			kind = "a blank filler"
		case isJoiner(r) && (isJoiner(previous) || previous < utf8.RuneSelf):
			kind = "a zero-width joiner outside any script that needs one"
		case isSelector(r) && isSelector(previous):
			kind = "a run of variation selectors"
		}
		if kind != "" {
			return fmt.Sprintf("%s (U+%04X)", kind, r)
		}
		previous = r
		switch {
		case r == blackFlag:
			flagRoom = longestFlag
		case isTag(r):
			flagRoom--
		default:
			flagRoom = 0
		}
	}
	return ""
}

// describeHidden words where in a tool or result hiddenText found something, or returns "" if it did not.
func describeHidden(whole string, path links.Path, found string) string {
	if found == "" {
		return ""
	}
	return "the " + whole + "'s " + path.String() + " holds " + found
}

// startsText reports whether a file's content may start after a character, and so with a byte-order mark.
func startsText(previous rune) bool { return previous == 0 || previous == '\n' || previous == '"' }

func isTag(r rune) bool    { return r >= 0xe0000 && r <= 0xe007f }
func isJoiner(r rune) bool { return r == '\u200c' || r == '\u200d' }
func isSelector(r rune) bool {
	return r >= 0xfe00 && r <= 0xfe0f || r >= 0xe0100 && r <= 0xe01ef
}

// spell returns the ASCII that leading tag characters stand for.
func spell(text string) string {
	const most = 80
	var letters []rune
	for _, r := range text {
		if !isTag(r) || len(letters) == most {
			break
		}
		letters = append(letters, r-0xe0000)
	}
	return string(letters)
}
