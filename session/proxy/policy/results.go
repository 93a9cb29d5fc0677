package policy

import (
	"fmt"
	"hash/maphash"
	"iter"
	"strings"
	"unicode/utf8"

	"mcpg/redact"
	"mcpg/target/log/links"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

// resultIndex holds the text of one session's results, so that finding a value
// takes about as long however many there are. The zero value is empty.
type resultIndex struct {
	results []result
	// pieces holds, by its hash, which results have a token or a pair of neighbouring tokens.
	pieces map[uint32]resultRange
	// values holds, by its hash, the first result with a value that counts even inside a longer argument.
	values       map[uint64]int32
	longestValue int

	// masked holds the first result with each marker, and uncomparable those markers that have no fingerprint.
	masked, uncomparable map[string]int32
	// gap is the first result that could not be kept whole.
	gap *gap
}

type result struct {
	request earlierRequest
	at      moment
	text    string // its keys and values, each with a NUL after it
}

type resultRange struct{ first, last int32 }

type gap struct {
	at  moment
	why string
}

// These are about what an entry of a map, and a result beyond its text, take in memory.
const (
	entryBytes  = 32
	resultBytes = 128
)

// leadBytes is how much of a text that is too long to be a value stands for it.
const leadBytes = 256

func (x *resultIndex) noteGap(frame *wire.Frame, why string) {
	if x.gap == nil {
		x.gap = &gap{momentOf(frame), why}
	}
}

// add keeps the answer to a request.
func (x *resultIndex) add(s *Session, request earlierRequest, frame *wire.Frame, m wire.Message) {
	if frame.Truncated {
		x.noteGap(frame, "a result was over the frame size limit, and is not recorded whole")
	}
	if x.pieces == nil {
		x.pieces = map[uint32]resultRange{}
		x.values = map[uint64]int32{}
		x.masked = map[string]int32{}
		x.uncomparable = map[string]int32{}
	}
	a := addition{index: x, session: s, number: int32(len(x.results))}
	if m.Kind == wire.Malformed {
		a.addText(frame.Body, false) // some client may read it all the same
	} else {
		for _, payload := range []wire.JSON{m.Result, m.Error, m.Params} {
			a.addJSON(payload, maxEmbedding)
		}
	}
	if s.history.room < 0 {
		x.noteGap(frame, fmt.Sprintf("the run's results are over the limit of %d MiB", historyMiB))
	}
	if a.text.Len() > 0 {
		s.history.room -= resultBytes
		x.results = append(x.results, result{request, momentOf(frame), a.text.String()})
	}
}

// recognise notes that a marker's fingerprint has been read, which may be after the marker.
func (x *resultIndex) recognise(marker string, fingerprints *recording.Fingerprints) {
	if fingerprints.Length(marker) > 0 {
		delete(x.uncomparable, marker)
	}
}

// addition is one result on its way into an index.
type addition struct {
	index   *resultIndex
	session *Session
	number  int32
	text    strings.Builder
}

func (a *addition) addJSON(value wire.JSON, levels int) {
	wire.Walker{Enter: func(_ int, key string, _ byte) bool {
		if len(key) >= links.Shortest {
			a.addText(key, false)
		}
		return key != "_meta"
	}}.Walk(value)
	links.Leaves(value, func(_ links.Path, leaf wire.JSON) {
		text := leaf.Text()
		inner := embeddedJSON(text, levels)
		if inner != "" {
			a.addJSON(inner, levels-1)
		} else {
			a.addText(text, true)
		}
	})
}

// embeddedJSON returns the array or object that a text is, unless no more levels may be opened.
func embeddedJSON(text string, levels int) wire.JSON {
	start := wire.JSON(strings.TrimSpace(text))
	if levels == 0 || !start.IsArray() && !start.IsObject() {
		return ""
	}
	inner, err := wire.ParseJSON(string(start))
	if err != nil {
		return ""
	}
	return inner
}

func (a *addition) addText(text string, isValue bool) {
	history := a.session.history
	text = strings.TrimSpace(text)
	if len(text) < links.Shortest || history.room < 0 {
		return
	}
	history.room -= len(text)
	a.text.WriteString(text)
	a.text.WriteByte(0)
	for _, marker := range redact.Markers(text) {
		a.addMarker(text[marker.Start:marker.End])
	}

	previous := -1
	leadStart, leadEnd := 0, 0
	for start, end := range tokens(text) {
		if history.room < 0 {
			return
		}
		a.addPiece(text[start:end])
		if previous >= 0 {
			a.addPiece(text[previous:end])
		} else {
			leadStart = start
		}
		if previous < 0 || end-leadStart <= leadBytes {
			leadEnd = end
		}
		previous = start
	}
	if len(text) > links.Longest && leadEnd-leadStart > leadBytes/2 {
		a.addValue(text[leadStart:leadEnd])
	}
	links.Candidates(text, func(value string, weak bool) {
		isPlainKey := !isValue && len(value) == len(text) && !looksLikeID(value)
		value = trimToTokens(value)
		if !weak && !isPlainKey && links.Distinctive(value) && !strings.HasPrefix(value, "redacted:") {
			a.addValue(value)
		}
	})
	for start, end := range links.Names(text) {
		name := text[start:end]
		if isValue && links.StandsAlone(text, start, end) && links.Distinctive(name) {
			a.addValue(name)
		}
	}
}

// looksLikeID tells a key that is data from one that a schema chose.
func looksLikeID(key string) bool { return strings.ContainsAny(key, "0123456789@") }

func (a *addition) addPiece(piece string) {
	hash := uint32(a.session.history.hash(piece))
	span, known := a.index.pieces[hash]
	if !known {
		span.first = a.number
		a.session.history.room -= entryBytes
	}
	span.last = a.number
	a.index.pieces[hash] = span
}

func (a *addition) addValue(value string) {
	hash := a.session.history.hash(value)
	if _, known := a.index.values[hash]; !known {
		a.index.values[hash] = a.number
		a.index.longestValue = max(a.index.longestValue, min(len(value), links.Longest))
		a.session.history.room -= entryBytes
	}
}

func (a *addition) addMarker(marker string) {
	if _, known := a.index.masked[marker]; known {
		return
	}
	marker = strings.Clone(marker)
	a.index.masked[marker] = a.number
	a.session.history.room -= 2 * entryBytes
	if a.session.fingerprints.Length(marker) == 0 {
		a.index.uncomparable[marker] = a.number
	}
}

func (h *History) hash(text string) uint64 { return maphash.String(h.seed, text) }

func isLetterOrDigit(c byte) bool { return c != '_' && links.IsWordByte(c) }

// tokens yields the start and end of each run of ASCII letters and digits, and of
// each character beyond ASCII, since some scripts have no spaces.
func tokens(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start := 0; start < len(text); {
			end := start + 1
			switch {
			case text[start] >= utf8.RuneSelf:
				_, size := utf8.DecodeRuneInString(text[start:])
				end = start + size
			case isLetterOrDigit(text[start]):
				for end < len(text) && isLetterOrDigit(text[end]) {
					end++
				}
			default:
				start++
				continue
			}
			if !yield(start, end) {
				return
			}
			start = end
		}
	}
}

// trimToTokens returns a text from its first token to its last.
func trimToTokens(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return r < utf8.RuneSelf && !isLetterOrDigit(byte(r)) })
}
