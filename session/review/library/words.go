package library

import (
	"hash/maphash"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"mcpg/session/analysis/timeline"
	"mcpg/session/proxy/policy"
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
		start, hump, plain := 0, 0, true // plain: only letters so far
		finish := func(end int) bool { return (hump == start || !plain || emit(hump, end)) && emit(start, end) }
		for i, r := range text {
			if r >= 'a' && r <= 'z' {
				continue
			}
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
	if before := term[len(term)-2]; before != 's' && before != 'u' {
		cut("s")
	}
	_ = cut("ing") || cut("ed") || cut("e")
	switch end := len(term) - 1; {
	case end >= shortest && term[end] == term[end-1]:
		term = term[:end]
	case end >= shortest && term[end] == 'y':
		term[end] = 'i'
	}
	return term
}

// bag counts a session's words. The index gets each once, as TERM#LEVEL, where
// the level says how often: keeping every place would make it several times the size.
type bag struct {
	text   []byte
	counts map[uint64]int // by a term's hash: where in text its count stands
	total  int
}

// levels is how many there are. Level n is from 2ⁿ times up; BM25 hardly tells more apart.
const levels = 5

var bagSeed = sync.OnceValue(maphash.MakeSeed)

func newBag() *bag { return &bag{counts: make(map[uint64]int, 1<<12)} }

func (b *bag) add(text string) {
	const mostTerms = 1 << 20
	seed := bagSeed()
	for w := range wordsOf(text) {
		b.total++
		hash := maphash.Bytes(seed, w.term)
		if at, known := b.counts[hash]; known {
			b.text[at] = min(b.text[at]+1, 1<<(levels-1))
		} else if len(b.counts) < mostTerms {
			b.text = append(append(b.text, w.term...), '#', 1, ' ')
			b.counts[hash] = len(b.text) - 2
		}
	}
}

// finish returns the text to index.
func (b *bag) finish() string {
	for _, at := range b.counts {
		b.text[at] = '0' + byte(bits.Len8(b.text[at])-1)
	}
	return string(b.text)
}

// textsOf yields what a step can be found by, with where each text is. Keys are left for last, as they make poor snippets.
func textsOf(step *timeline.Step) iter.Seq2[string, string] {
	return func(yield func(text, place string) bool) {
		more := yield(step.Tool, "tool")
		var keys []string
		look := func(place string, payload wire.JSON) {
			timeline.Leaves(payload, func(path timeline.Path, leaf wire.JSON) {
				// Nearly every result has "type":"text".
				more = more && (leaf == `"text"` || yield(leaf.Text(), place))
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
