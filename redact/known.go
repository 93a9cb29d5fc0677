package redact

import "strings"

const (
	// A value this long is found anywhere; a shorter one only as a whole word.
	minKnownLength = 8

	// Sampling a gram at every stride bytes meets one of the first stride grams
	// of every value that is long enough.
	gramLength = 4
	stride     = minKnownLength - gramLength + 1
)

// A knownSet holds learnt credentials, indexed so that the cost of a search
// hardly depends on their number.
type knownSet struct {
	kinds  map[string]string // by value
	short  []string
	filter [1 << 10]uint64 // a bit for the hash of each gram in byGram
	byGram map[uint32][]spelling
}

// A spelling is one way for a known value to appear, seen from one of its grams.
type spelling struct {
	text, value string
	gramOffset  int
}

func gramAt(text string, i int) uint32 {
	b := text[i : i+gramLength]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}

func gramHash(gram uint32) uint32 { return gram * 0x9e3779b1 >> 16 }

// add reports whether value is new to the set.
func (k *knownSet) add(kind, value string) bool {
	if value == "" || k.kinds[value] != "" || IsMasked(value) {
		return false
	}
	if k.kinds == nil {
		k.kinds, k.byGram = map[string]string{}, map[uint32][]spelling{}
	}
	value = strings.Clone(value)
	k.kinds[value] = kind
	if len(value) < minKnownLength {
		k.short = append(k.short, value)
		return true
	}
	k.index(value, value)
	// Percent-decoding leaves the plus that a query string has for a space.
	if inQuery := strings.ReplaceAll(value, " ", "+"); inQuery != value {
		k.index(inQuery, value)
	}
	return true
}

func (k *knownSet) index(text, value string) {
	for offset := range stride {
		gram := gramAt(text, offset)
		hash := gramHash(gram)
		k.filter[hash/64] |= 1 << (hash % 64)
		k.byGram[gram] = append(k.byGram[gram], spelling{text, value, offset})
	}
}

// nextCandidate returns the first sample from i on that passes the filter, or -1.
func (k *knownSet) nextCandidate(text string, i int) int {
	for ; i+gramLength <= len(text); i += stride {
		if hash := gramHash(gramAt(text, i)); k.filter[hash/64]&(1<<(hash%64)) != 0 {
			return i
		}
	}
	return -1
}

// knownValues finds the learnt credentials in text.
func (s *scanner) knownValues(text string) {
	for _, value := range s.known.short {
		s.wholeWords(text, value)
	}
	if len(s.known.byGram) == 0 {
		return
	}
	first := len(s.hits)
	for i := s.known.nextCandidate(text, 0); i >= 0; i = s.known.nextCandidate(text, i+stride) {
		for _, candidate := range s.known.byGram[gramAt(text, i)] {
			if start := i - candidate.gramOffset; start >= 0 && strings.HasPrefix(text[start:], candidate.text) {
				s.addKnown(span{start, start + len(candidate.text)}, candidate.value)
				s.joinLastHits(first)
			}
		}
	}
}

// joinLastHits joins the last two hits from index first on if they overlap, so
// that repetitive values in repetitive text do not pile up.
func (s *scanner) joinLastHits(first int) {
	last := len(s.hits) - 1
	if last <= first {
		return
	}
	kept, added := &s.hits[last-1], s.hits[last]
	if added.start >= kept.end || kept.start >= added.end {
		return
	}
	joined := span{min(kept.start, added.start), max(kept.end, added.end)}
	if joined == added.span {
		*kept = added
	}
	kept.span, s.hits = joined, s.hits[:last]
}

func (s *scanner) wholeWords(text, value string) {
	for from := 0; ; {
		i := strings.Index(text[from:], value)
		if i < 0 {
			return
		}
		start, end := from+i, from+i+len(value)
		if !base64URL.has(at(text, start-1)) && !base64URL.has(at(text, end)) {
			s.addKnown(span{start, end}, value)
		}
		from = start + 1
	}
}

func (s *scanner) addKnown(where span, value string) {
	s.hits = append(s.hits, hit{span: where, kind: s.known.kinds[value], value: value})
}
