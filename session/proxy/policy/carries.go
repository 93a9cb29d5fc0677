package policy

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"mcpg/redact"
	"mcpg/target/log/links"
	"mcpg/target/wire"
)

// argumentText is a key or a value in a call's arguments, made ready to be looked up in many sessions.
type argumentText struct {
	path   string
	text   string
	tokens []token
	// candidates are its distinctive values that count wherever a result has them as whole words.
	candidates []candidate
	// distinctive says that it has any distinctive value at all, and masked that it has a marker.
	distinctive, masked bool
}

type token struct {
	start, end int32
	// withPrevious is the hash of the text from the token before to this one.
	withPrevious uint32
}

type candidate struct {
	value  string
	pieces []uint32 // the hashes that a result with the value must have
}

// textsOf returns all the text in a call's arguments. Unlike a timeline it passes over
// nothing, as an agent could put a value in a key or under _meta.
func (h *History) textsOf(arguments wire.JSON) []argumentText {
	var texts []argumentText
	var walk func(value wire.JSON, outer string, levels int)
	walk = func(value wire.JSON, outer string, levels int) {
		wire.Walker{
			Enter: func(_ int, key string, _ byte) bool {
				if len(key) >= links.Shortest && looksLikeID(key) {
					texts = append(texts, h.newArgumentText(outer, key))
				}
				return true
			},
			Leaf: func(keys []string, leaf wire.JSON) {
				text := leaf.Text()
				if len(text) < links.Shortest {
					return
				}
				path := cmp.Or(outer, links.Path(keys).String())
				inner := embeddedJSON(text, levels)
				if inner != "" {
					walk(inner, path, levels-1)
				} else {
					texts = append(texts, h.newArgumentText(path, text))
				}
			},
		}.Walk(value)
	}
	walk(arguments, "", maxEmbedding)
	return texts
}

func (h *History) newArgumentText(path, text string) argumentText {
	a := argumentText{path: path, text: text, tokens: h.tokensOf(text), masked: redact.IsMasked(text)}
	seen := map[string]bool{}
	links.Candidates(text, func(value string, weak bool) {
		a.distinctive = true
		if weak || seen[value] || a.masked && redact.IsMasked(value) {
			return
		}
		seen[value] = true
		a.candidates = append(a.candidates, candidate{value, h.piecesOf(value)})
	})
	return a
}

func (h *History) tokensOf(text string) (found []token) {
	for start, end := range tokens(text) {
		next := token{start: int32(start), end: int32(end)}
		if len(found) > 0 {
			next.withPrevious = uint32(h.hash(text[found[len(found)-1].start:end]))
		}
		found = append(found, next)
	}
	return found
}

// piecesOf returns the hash of each pair of tokens in a value, or of its only token.
func (h *History) piecesOf(value string) (pieces []uint32) {
	all := h.tokensOf(value)
	if len(all) < 2 {
		return []uint32{uint32(h.hash(trimToTokens(value)))}
	}
	for _, t := range all[1:] {
		pieces = append(pieces, t.withPrevious)
	}
	return pieces
}

// carries reports whether a call's arguments hold a value from one of a source's results.
func (h *History) carries(from *source, call *Call, texts []argumentText) (why string, holds bool) {
	return h.check(from, func(e *evidence) finding {
		search := search{evidence: e, index: &e.results, call: call}
		for i := range texts {
			found := search.find(&texts[i])
			if found == nil {
				continue
			}
			where := "an argument"
			if texts[i].path != "" {
				where = fmt.Sprintf("the argument %q", wire.Clip(texts[i].path, 100))
			}
			return finding{fact: where + " holds a value from the result of " + e.describe(found.request)}
		}
		return finding{doubt: search.doubt(texts)}
	})
}

// search looks for one call's values in one session's results.
type search struct {
	*evidence
	index *resultIndex
	call  *Call
}

// earlier returns the result with a number, if it came before the call.
func (s search) earlier(number int32) *result {
	found := &s.index.results[number]
	if !s.precedes(found.at, s.call) {
		return nil
	}
	return found
}

// find returns a result that shares a value with an argument, or nil.
func (s search) find(a *argumentText) *result {
	if len(s.index.results) == 0 {
		return nil
	}
	for _, c := range a.candidates {
		found := s.resultWith(c)
		if found != nil {
			return found
		}
	}
	found := s.resultValueIn(a)
	if found != nil {
		return found
	}
	return s.maskedValueIn(a)
}

// resultWith finds a result that has an argument's value as whole words, as a timeline's link does.
func (s search) resultWith(c candidate) *result {
	span := resultRange{0, math.MaxInt32}
	for _, piece := range c.pieces {
		has, known := s.index.pieces[piece]
		if !known {
			return nil
		}
		span = resultRange{max(span.first, has.first), min(span.last, has.last)}
	}
	for number := span.first; number <= span.last; number++ {
		found := s.earlier(number)
		if found == nil || hasAsWords(found.text, c.value) {
			return found
		}
	}
	return nil
}

func hasAsWords(text, value string) bool {
	for from := 0; ; {
		at := strings.Index(text[from:], value)
		if at < 0 {
			return false
		}
		start := from + at
		if !splitsWord(text, start) && !splitsWord(text, start+len(value)) {
			return true
		}
		from = start + 1
	}
}

func splitsWord(text string, at int) bool {
	return at > 0 && at < len(text) && links.IsWordByte(text[at-1]) && links.IsWordByte(text[at])
}

// resultValueIn finds a result's value inside an argument, such as a name of two words in a letter.
func (s search) resultValueIn(a *argumentText) *result {
	history := s.session.history
	for first, start := range a.tokens {
		for last := first; last < len(a.tokens); last++ {
			value := a.text[start.start:a.tokens[last].end]
			if last > first {
				_, someResultHasPair := s.index.pieces[a.tokens[last].withPrevious]
				if !someResultHasPair || len(value) > s.index.longestValue {
					break
				}
			}
			if len(value) < links.Shortest {
				continue
			}
			number, known := s.index.values[history.hash(value)]
			if known && s.earlier(number) != nil {
				return s.earlier(number)
			}
		}
	}
	return nil
}

// maskedValueIn finds a value that is masked in a result: by its fingerprint, or within one recording by its marker.
func (s search) maskedValueIn(a *argumentText) *result {
	if len(s.index.masked) == 0 {
		return nil
	}
	if a.masked && s.session == s.call.Session {
		for _, marker := range redact.Markers(a.text) {
			found := s.resultWithMarker(a.text[marker.Start:marker.End])
			if found != nil && marker.N != 0 {
				return found
			}
		}
	}
	insideToken := func(at int) bool {
		return at > 0 && at < len(a.text) && isLetterOrDigit(a.text[at-1]) && isLetterOrDigit(a.text[at])
	}
	fingerprints := s.session.fingerprints
	for length := range fingerprints.Lengths() {
		for start := 0; start+length <= len(a.text); start++ {
			if insideToken(start) || insideToken(start+length) {
				continue
			}
			marker, known := fingerprints.MarkerOf(a.text[start : start+length])
			if known && s.resultWithMarker(marker) != nil {
				return s.resultWithMarker(marker)
			}
		}
	}
	return nil
}

func (s search) resultWithMarker(marker string) *result {
	number, known := s.index.masked[marker]
	if !known {
		return nil
	}
	return s.earlier(number)
}

// doubt says why arguments in which nothing was found might hold a value all the same.
func (s search) doubt(texts []argumentText) string {
	var distinctive, masked bool
	for _, a := range texts {
		distinctive = distinctive || a.distinctive || len(a.text) > links.Longest
		masked = masked || a.masked
	}
	if !distinctive {
		return ""
	}
	if s.index.gap != nil && s.precedes(s.index.gap.at, s.call) {
		return s.index.gap.why
	}
	markers := s.index.uncomparable
	if masked {
		markers = s.index.masked // a marker in one recording cannot be compared with one in another
	}
	first := int32(math.MaxInt32)
	for _, number := range markers {
		first = min(first, number)
	}
	if len(markers) == 0 || s.earlier(first) == nil {
		return ""
	}
	return "the result of " + s.describe(s.earlier(first).request) + " has a masked value that cannot be compared with the arguments"
}
