package links

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// longestName is the most words that a name has.
	longestName = 3
	// A number in groups, such as a phone's or an account's, has at least fewestDigits, in groups of at most longestGroup.
	fewestDigits = 9
	longestGroup = 6
	// A line with fewestWords is more than a greeting or a common line of code.
	fewestWords = 8
)

// visitPhrases visits the values of several words in a text: long lines, numbers in groups, and names, which are weak.
func visitPhrases(text string, visit func(value string, weak bool)) {
	if !strings.Contains(text, " ") {
		return
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if len(line) <= Longest && isSentence(line) {
			visit(line, false)
		}
	}
	for number := range groupedNumbers(text) {
		visit(number, false)
	}
	for start, end := range Names(text) {
		visit(text[start:end], true)
	}
}

func isSentence(line string) bool {
	count := 0
	for word := range strings.FieldsSeq(line) {
		first, _ := utf8.DecodeRuneInString(word)
		if unicode.IsLetter(first) {
			count++
		}
	}
	return count >= fewestWords
}

// words yields the start and end of each run of letters and digits, with the hyphens and apostrophes inside it.
func words(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		start, end := -1, 0
		for at, r := range text {
			switch {
			case isSmallLetter(r) || unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_':
				if start < 0 {
					start = at
				}
				end = at + utf8.RuneLen(r)
			case start < 0, at == end && (r == '-' || r == '\''):
			default:
				if !yield(start, end) {
					return
				}
				start = -1
			}
		}
		if start >= 0 {
			yield(start, end)
		}
	}
}

// Names yields the start and end of each two or three capitalised words in a row.
func Names(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		earlier := make([]int, 0, longestName) // where the words before this one start
		previousEnd := 0
		for start, end := range words(text) {
			word := strings.TrimSuffix(text[start:end], "'s")
			if text[previousEnd:start] != " " {
				earlier = earlier[:0]
			}
			previousEnd = end
			if !isCapitalised(word) {
				earlier = earlier[:0]
				continue
			}
			for _, first := range earlier {
				if !yield(first, start+len(word)) {
					return
				}
			}
			if len(earlier) == longestName-1 {
				earlier = append(earlier[:0], earlier[1:]...)
			}
			earlier = append(earlier, start)
		}
	}
}

func isCapitalised(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsUpper(first) && strings.ContainsFunc(word, unicode.IsLower)
}

// groupedNumbers yields each number that is written in groups with a space between them.
func groupedNumbers(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var first, last, digits int // of the groups so far
		for start, end := range words(text) {
			count := digitsOfGroup(text[start:end])
			if digits > 0 && count > 0 && text[last:start] == " " {
				digits += count
				last = end
				continue
			}
			if digits >= fewestDigits && !yield(text[first:last]) {
				return
			}
			first, last, digits = start, end, count
		}
		if digits >= fewestDigits {
			yield(text[first:last])
		}
	}
}

// digitsOfGroup counts the digits of a short word of digits and capitals. Any other word has none.
func digitsOfGroup(word string) (digits int) {
	if len(word) > longestGroup {
		return 0
	}
	for _, r := range word {
		if unicode.IsDigit(r) {
			digits++
		} else if !unicode.IsUpper(r) {
			return 0
		}
	}
	return digits
}

// StandsAlone reports whether a part of a text is a value of its own: all of the
// text, a string as in JSON, what follows a label, or a cell of a table.
func StandsAlone(text string, start, end int) bool {
	before, after := text[:start], text[end:]
	if before == "" && after == "" || strings.HasSuffix(before, `"`) && strings.HasPrefix(after, `"`) {
		return true
	}
	const padding = " *" // an asterisk is Markdown's emphasis
	left, right := strings.TrimRight(before, padding), strings.TrimLeft(after, padding)
	if left == "" || strings.HasSuffix(left, "\n") {
		// A line of its own may be a heading or a greeting, so only a first cell counts.
		return len(after) > 1 && strings.IndexByte(",;\t", after[0]) >= 0 && !unicode.IsSpace(rune(after[1]))
	}
	// In prose a space follows a comma.
	opens := strings.ContainsAny(left[len(left)-1:], ":|\t") || strings.ContainsAny(before[len(before)-1:], ",;")
	return opens && (right == "" || strings.ContainsAny(right[:1], "\r\n\t|,;(<"))
}
