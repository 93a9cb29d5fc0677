package library

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"mcpg/session/policy"
	"mcpg/session/timeline"
	"mcpg/target/wire"
)

// Words are cut and stemmed here and not by FTS5: the index holds no text, so
// a snippet has to be found again in the file by the very same rules. It also
// leaves a query nothing but letters and digits, so no punctuation is syntax.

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
	return unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r)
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
		start, hump, plain := 0, 0, true // plain: only letters so far
		finish := func(end int) bool { return (hump == start || !plain || emit(hump, end)) && emit(start, end) }
		for i, r := range text {
			switch in := inWord(r); {
			case !in || standsAlone(r):
				_, size := utf8.DecodeRuneInString(text[i:])
				if !finish(i) || in && !emit(i, i+size) {
					return
				}
				start, hump, plain = i+size, i+size, true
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
					to = utf8.AppendRune(to, unicode.ToLower(r))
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
	if slices.ContainsFunc(term, func(c byte) bool { return c < 'a' || c > 'z' }) {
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
	if last := len(term) - 1; last > 0 && term[last-1] != 's' && term[last-1] != 'u' {
		cut("s")
	}
	_ = cut("ing") || cut("ed") || cut("e")
	switch last := len(term) - 1; {
	case last >= shortest && term[last] == term[last-1]:
		term = term[:last]
	case last >= shortest && term[last] == 'y':
		term[last] = 'i'
	}
	return term
}

// bag gathers a session's words. A word counts only so often, which BM25 all
// but does anyway, and which keeps the index a small part of the files' size.
type bag struct {
	counts map[string]*uint8
	strings.Builder
}

func newBag() *bag { return &bag{counts: map[string]*uint8{}} }

func (b *bag) add(text string) {
	const mostRepeats, mostRemembered, mostBytes = 3, 1 << 18, 32 << 20
	for w := range wordsOf(text) {
		seen := b.counts[string(w.term)]
		if seen == nil {
			if len(b.counts) == mostRemembered {
				clear(b.counts)
			}
			seen = new(uint8)
			b.counts[string(w.term)] = seen
		}
		if *seen < mostRepeats && b.Len() < mostBytes {
			*seen++
			b.Write(w.term)
			b.WriteByte(' ')
		}
	}
}

// textsOf yields what a step can be found by, with where each text is. Keys are left for last, as they make poor snippets.
func textsOf(step *timeline.Step) iter.Seq2[string, string] {
	return func(yield func(text, place string) bool) {
		more := yield(step.Tool, "tool")
		var keys []string
		look := func(place string, payload wire.JSON) {
			timeline.Leaves(payload, func(path timeline.Path, leaf wire.JSON) {
				more = more && yield(leaf.Text(), place)
				if key := path.Last(); key != "" && key[0] > '9' && key != "type" && key != "text" && len(keys) < 100 && !slices.Contains(keys, key) {
					keys = append(keys, key)
				}
			})
		}
		look("arguments", step.Arguments)
		look("result", step.Result)
		look("error", step.Error)
		for _, question := range step.Questions {
			look("question", question.Params)
			look("question", question.Answer)
		}
		for i, reason := range step.Reasons {
			if step.Decision != policy.Allowed {
				reason = step.Decision + ", " + reason
			}
			more = more && yield(reason+": "+step.Why[i], "decision")
		}
		if step.Failed() {
			more = more && yield("failed: "+step.Outcome, "outcome")
		}
		_ = more && yield(strings.Join(keys, ", "), "keys")
	}
}

// termsOf returns a text's distinct terms, apart from those that skip names.
func termsOf(text string, skip func(word string) bool) (terms []string) {
	const most = 64
	for w := range wordsOf(text) {
		if term := string(w.term); len(terms) < most && !skip(text[w.start:w.end]) && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	return terms
}

func keepAll(string) bool { return false }

func isFiller(word string) bool {
	const fillers = " a about an and any are at be by did do does for from had has have how i in is it me my of on or s show that the their there this to was we were what when where which who why with "
	return strings.Contains(fillers, " "+strings.ToLower(word)+" ")
}

// questionTerms leaves out words such as "the", unless there are no others.
func questionTerms(question string) []string {
	if terms := termsOf(question, isFiller); terms != nil {
		return terms
	}
	return termsOf(question, keepAll)
}

func anyOf(terms []string) string { return `"` + strings.Join(terms, `" OR "`) + `"` }

// allOf returns the query for every word of a filter's text, or "" if it has none.
func allOf(text string) string {
	terms := termsOf(text, keepAll)
	if terms == nil {
		return ""
	}
	query := `"` + strings.Join(terms, `" AND "`) + `"`
	if strings.HasSuffix(text, "*") {
		query += "*"
	}
	return query
}
