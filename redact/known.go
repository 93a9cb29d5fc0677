package redact

import "strings"

const (
	// A value this long is found anywhere; a shorter one only as a whole word.
	minKnownLength = 8

	// A gram is this many bytes in a row.
	gramLength = 4
	// maxStride is how many grams of a value are indexed at most.
	maxStride = 16
)

// A knownSet holds learnt credentials, indexed so that the cost of a search
// hardly depends on their number. A search looks at one gram every stride bytes, and
// so meets one of any stride grams in a row of a value that is in the text.
type knownSet struct {
	kinds  map[string]string // by value
	short  []string
	stride int             // the number of grams in the shortest indexed value, up to maxStride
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

func (k *knownSet) add(kind, value string) {
	if value == "" || k.kinds[value] != "" || IsMasked(value) {
		return
	}
	if k.kinds == nil {
		k.kinds = map[string]string{}
		k.byGram = map[uint32][]spelling{}
		k.stride = maxStride
	}
	value = strings.Clone(value)
	k.kinds[value] = kind
	if len(value) < minKnownLength {
		k.short = append(k.short, value)
		return
	}
	k.index(value, value)
	// Percent-decoding leaves the plus that a query string has for a space.
	if strings.Contains(value, " ") {
		k.index(strings.ReplaceAll(value, " ", "+"), value)
	}
}

func (k *knownSet) index(text, value string) {
	lastOffset := len(text) - gramLength
	k.stride = min(k.stride, lastOffset+1)
	// Keys of one vendor start alike, and addresses of one domain end alike.
	if len(k.byGram[gramAt(text, lastOffset)]) > len(k.byGram[gramAt(text, 0)]) {
		lastOffset = k.stride - 1
	}
	for offset := lastOffset; offset > lastOffset-k.stride; offset-- {
		gram := gramAt(text, offset)
		hash := gramHash(gram)
		k.filter[hash/64] |= 1 << (hash % 64)
		k.byGram[gram] = append(k.byGram[gram], spelling{text, value, offset})
	}
}

// crowding returns how many indexed values share the less common end of value.
func (k *knownSet) crowding(value string) int {
	return min(len(k.byGram[gramAt(value, 0)]), len(k.byGram[gramAt(value, len(value)-gramLength)]))
}

// nextCandidate returns the first sample from i on that passes the filter, or -1.
func (k *knownSet) nextCandidate(text string, i int) int {
	stride := k.stride
	for ; i+gramLength <= len(text); i += stride {
		hash := gramHash(gramAt(text, i))
		if k.filter[hash/64]&(1<<(hash%64)) != 0 {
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
	if len(text) < minKnownLength || len(s.known.byGram) == 0 {
		return
	}
	first := len(s.hits)
	for i := s.known.nextCandidate(text, 0); i >= 0; i = s.known.nextCandidate(text, i+s.known.stride) {
		for _, candidate := range s.known.byGram[gramAt(text, i)] {
			start := i - candidate.gramOffset
			if start >= 0 && strings.HasPrefix(text[start:], candidate.text) {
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
	kept := &s.hits[last-1]
	added := s.hits[last]
	if added.start >= kept.end || kept.start >= added.end {
		return
	}
	joined := span{min(kept.start, added.start), max(kept.end, added.end)}
	if joined == added.span {
		*kept = added
	}
	kept.isJoined = kept.isJoined || joined != kept.span
	kept.span = joined
	s.hits = s.hits[:last]
}

func (s *scanner) wholeWords(text, value string) {
	for from := 0; ; {
		i := strings.Index(text[from:], value)
		if i < 0 {
			return
		}
		start := from + i
		end := start + len(value)
		if !base64URL.has(at(text, start-1)) && !base64URL.has(at(text, end)) {
			s.addKnown(span{start, end}, value)
		}
		from = start + 1
	}
}

func (s *scanner) addKnown(where span, value string) {
	s.hits = append(s.hits, hit{span: where, kind: s.known.kinds[value], value: value})
}
