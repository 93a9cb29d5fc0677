// Package search cuts a session into words, reads a question, and ranks sessions and steps by it.
package search

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/policy"
	"mcpg/target/log/links"
	"mcpg/target/wire"
)

// The index holds no text, so a snippet is found again in the file by the same
// rules that cut and stemmed its words. They leave a query nothing but letters
// and digits, so no punctuation is syntax.

// word is a term, and where in its text it stands.
type word struct {
	term       []byte // good until the next word
	start, end int
}

// standsAlone reports whether a character is of a script that puts no spaces between words.
func standsAlone(r rune) bool {
	return r >= 0x0e00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func inWord(r rune) bool {
	if r < utf8.RuneSelf {
		return r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
}

// wordsOf yields each run of letters and digits, and the parts of one in camelCase too.
func wordsOf(text string) iter.Seq[word] {
	const longest = 128
	return func(yield func(word) bool) {
		var buffer []byte
		emit := func(start, end int) bool {
			if end == start || end-start > longest {
				return true
			}
			buffer = fold(buffer[:0], text[start:end])
			return len(buffer) == 0 || yield(word{stem(buffer), start, end})
		}
		var start, hump int // of the word, and of its last part in camelCase
		plain := true       // it has only letters so far
		finish := func(end int) bool { return (hump == start || !plain || emit(hump, end)) && emit(start, end) }
		for i, r := range text {
			if r >= 'a' && r <= 'z' {
				continue
			}
			in := inWord(r)
			switch {
			case !in || standsAlone(r):
				_, size := utf8.DecodeRuneInString(text[i:])
				if !finish(i) || in && !emit(i, i+size) {
					return
				}
				start = i + size
				hump = start
				plain = true
			case r <= '9':
				plain = false
			case r <= 'Z' && plain && i-hump > 2 && text[i-1] >= 'a':
				if !emit(hump, i) {
					return
				}
				hump = i
			}
		}
		finish(len(text))
	}
}

// fold appends a word in lower case and without accents.
func fold(to []byte, text string) []byte {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			for _, r := range norm.NFD.String(text[i:]) {
				if r < 0x300 || r > 0x36f {
					to = utf8.AppendRune(to, unicode.ToLower(unicode.ToUpper(r)))
				}
			}
			return to
		}
		to = append(to, text[i]|0x20) // which leaves a digit as it is
	}
	return to
}

// stem cuts the commonest English endings, so that "deleted invoices" finds delete_invoice.
func stem(term []byte) []byte {
	const shortest = 3
	if len(term) <= shortest {
		return term
	}
	last := term[len(term)-1]
	mayEnd := last == 's' || last == 'g' || last == 'd' || last == 'e' || last == 'y' || last == term[len(term)-2]
	if !mayEnd || slices.ContainsFunc(term, func(c byte) bool { return c < 'a' || c > 'z' }) {
		return term
	}
	cut := func(ending string) bool {
		rest := len(term) - len(ending)
		if rest < shortest || string(term[rest:]) != ending {
			return false
		}
		term = term[:rest]
		return true
	}
	before := term[len(term)-2]
	if before != 's' && before != 'u' {
		cut("s")
	}
	for _, ending := range [...]string{"ing", "ed", "e"} {
		if cut(ending) {
			break
		}
	}
	end := len(term) - 1
	switch {
	case end >= shortest && term[end] == term[end-1]:
		term = term[:end]
	case end >= shortest && term[end] == 'y':
		term[end] = 'i'
	}
	return term
}

var escapedSpace = strings.NewReplacer(`\\`, `\\`, `\n`, " ", `\r`, " ", `\t`, " ")

// withoutEscapedSpace keeps the n of a \n in JSON, which tools often give as text, from joining the next word.
func withoutEscapedSpace(text string) string {
	mayBeJSON := strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
	if mayBeJSON && strings.Contains(text, `\`) {
		return escapedSpace.Replace(text)
	}
	return text
}

// eachText visits what a step can be found by, with where each text is. Keys are left for last, as they make poor snippets.
func eachText(step *timeline.Step, visit func(text, place string)) {
	const mostKeys = 100
	var keys []string
	visitPayload := func(place string, payload wire.JSON) {
		links.Leaves(payload, func(path links.Path, leaf wire.JSON) {
			// Nearly every result has "type":"text".
			if leaf != `"text"` {
				visit(withoutEscapedSpace(leaf.Text()), place)
			}
			key := path.Last()
			isName := key != "" && key[0] > '9' && key != "type" && key != "text"
			if isName && len(keys) < mostKeys && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		})
	}
	visit(step.Tool, "tool")
	visitPayload("arguments", step.Arguments)
	visitPayload("result", step.Result)
	visitPayload("error", step.Error)
	for _, question := range step.Questions {
		visitPayload("question", question.Params)
		visitPayload("question", question.Answer)
	}
	if step.ServerExit != nil {
		visit(step.ServerExit.Stderr, "stderr")
	}
	for i, reason := range step.Reasons {
		if step.Decision != policy.Allowed {
			reason = step.Decision + ", " + reason
		}
		visit(reason+": "+step.Why[i], "decision")
	}
	if step.Failed() {
		visit("failed: "+step.Outcome, "outcome")
	}
	visit(strings.Join(keys, ", "), "keys")
}
