package redact

import (
	"regexp"
	"strings"
)

// minFindableLength is the length of the shortest text that can give a credential away: ?k=v.
const minFindableLength = 4

// A scanner collects the hits in a text. Each of its finders reports offsets
// into the string that it was given; a caller that passed on a part of its own
// text, or a decoded copy, then moves the new hits to its own offsets.
type scanner struct {
	// only, if set, spares the plain text that it does not catch, as that has been redacted before.
	only *sieve

	customNames []string // folded
	patterns    []*regexp.Regexp
	known       knownSet
	queryPairs  map[string]bool // the name=value pairs of servers' URLs
	form        formMemory

	hits         []hit
	levels       []level   // the open JSON containers
	columns      []meaning // of the last table headings in JSON
	decoding     int       // how many layers of escapes are peeled off
	buffers      [maxDecoding][]byte
	keyLinesLeft int // for how many more lines the rest of a private key is expected
}

// reset readies the scanner for another text.
func (s *scanner) reset() {
	const maxKeptHits, maxKeptBuffer = 1 << 10, 4 << 20
	s.columns = s.columns[:0]
	clear(s.hits)
	s.hits = s.hits[:0]
	if cap(s.hits) > maxKeptHits {
		s.hits = nil
	}
	for i := range s.buffers {
		if cap(s.buffers[i]) > maxKeptBuffer {
			s.buffers[i] = nil
		}
	}
}

// add reports text[start:end], unless that is empty.
func (s *scanner) add(text string, start, end int, kind string) {
	if start < end {
		// text may be a view of a decoding buffer.
		s.hits = append(s.hits, hit{span: span{start, end}, kind: kind, value: strings.Clone(text[start:end])})
	}
}

// addNamed reports the credential in text[start:end], a value that its name gave
// away. Surrounding space and an authorization scheme stay. It returns the new
// hit, or nil if nothing is left.
func (s *scanner) addNamed(text string, start, end int, m meaning) *hit {
	start = skip(text[:end], start, space)
	end = skipBack(text, end, space, end-start)
	kind := m.kind
	length, schemeKind := m.scheme(text[start:end])
	if length > 0 {
		start += length
		kind = schemeKind
	}
	if start == end {
		return nil
	}
	s.add(text, start, end, kind)
	added := &s.hits[len(s.hits)-1]
	// The user's own names are trusted with any value but a single word.
	isCustom := kind == kindCustom && !isPlainWord(added.value)
	added.learnable = m.strength == strong && (kind == kindCookie || isCustom || isDistinctive(added.value))
	return added
}

// shift moves the hits from index first on by offset.
func (s *scanner) shift(first, offset int) {
	for i := first; i < len(s.hits); i++ {
		s.hits[i].start += offset
		s.hits[i].end += offset
	}
}

// document scans any mixture of JSON and plain text. JSON that opens the text
// is taken to be at root.
func (s *scanner) document(text string, root place) {
	done, read := 0, 0
	first := skip(text, 0, space)
	if opensJSON(text, first) {
		done, read = s.json(text, first, root)
	}
	for done < len(text) {
		start := nextObject(text, read)
		firstHit := len(s.hits)
		s.plain(text[done:start])
		s.shift(firstHit, done)
		if start == len(text) {
			return
		}
		done, read = s.json(text, start, elsewhere)
	}
}

// plain scans text that is not JSON, as it stands and with escapes decoded.
func (s *scanner) plain(text string) {
	if s.only != nil && !s.only.catches(text) {
		return
	}
	s.knownValues(text)
	s.customPatterns(text)
	if len(s.customNames) > 0 {
		s.customNamed(text)
	}
	if len(text) < minFindableLength || isBlob(text) {
		return
	}
	s.followCues(text, finderCount)
	if len(s.queryPairs) > 0 {
		s.quotedQueries(text)
	}
	if strings.IndexByte(text, byte(colorEscapes)) >= 0 {
		s.decoded(text, colorEscapes, s.content)
	}
	if strings.Contains(text, "│") {
		s.decoded(text, boxLines, s.content)
	}
	if strings.IndexByte(text, '%') >= 0 {
		s.decoded(text, percentEscapes, s.percentDecoded)
	}
	if strings.IndexByte(text, '\\') >= 0 {
		s.decoded(text, jsonEscapes, s.content)
	}
}

// content scans what a JSON string holds.
func (s *scanner) content(text string) {
	// Most strings are one short word, which has no room for a name and a value, or for a shape.
	const shortestShape = 15
	if len(text) < shortestShape && consistsOf(text, nameChar|plusOrSlash) {
		s.knownValues(text)
		s.customPatterns(text)
		return
	}
	s.document(text, elsewhere)
}

func (s *scanner) percentDecoded(text string) {
	s.knownValues(text)
	s.shapes(text)
}

func (s *scanner) customPatterns(text string) {
	for _, re := range s.patterns {
		for _, match := range re.FindAllStringIndex(text, -1) {
			s.add(text, match[0], match[1], kindCustom)
		}
	}
}
