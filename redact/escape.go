package redact

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// maxDecoding bounds the layers of escapes, and with them the recursion.
const maxDecoding = 8

// An escaping is a way to spell bytes, named by the byte that starts an escape.
type escaping byte

const (
	jsonEscapes    escaping = '\\'
	percentEscapes escaping = '%'
	colorEscapes   escaping = '\x1b' // a logger's colours, which spell nothing
	boxLines       escaping = 0xe2   // the first byte of a table's drawn lines, which spell | and -
)

// decoded runs find on raw without its escapes and maps the hits back to raw.
// It does nothing, and returns false, if there is nothing that it can decode.
func (s *scanner) decoded(raw string, e escaping, find func(text string)) bool {
	if s.decoding == maxDecoding {
		return false
	}
	buffer := e.appendDecoded(slices.Grow(s.buffers[s.decoding][:0], len(raw)), raw)
	s.buffers[s.decoding] = buffer
	if len(buffer) == len(raw) {
		return false
	}
	first := len(s.hits)
	s.decoding++
	// A view avoids a copy of every escaped string. It is safe because deeper
	// layers have buffers of their own, and hits clone what they keep.
	find(unsafe.String(unsafe.SliceData(buffer), len(buffer)))
	s.decoding--
	e.mapBack(raw, s.hits[first:])
	return true
}

func (e escaping) decode(raw string) string {
	if strings.IndexByte(raw, byte(e)) < 0 {
		return raw
	}
	return string(e.appendDecoded(nil, raw))
}

func (e escaping) appendDecoded(out []byte, raw string) []byte {
	for {
		i := indexFrom(raw, 0, byte(e))
		if i < 0 {
			return append(out, raw...)
		}
		var width int
		out, width = e.appendEscape(append(out, raw[:i]...), raw[i:])
		raw = raw[i+width:]
	}
}

// appendEscape decodes the escape that starts raw and returns its width there.
// A malformed one stands for itself.
func (e escaping) appendEscape(out []byte, raw string) (_ []byte, width int) {
	if e == colorEscapes {
		end := skip(raw, min(2, len(raw)), digit|delimiter)
		if at(raw, 1) == '[' && at(raw, end) == 'm' {
			return out, end + 1
		}
		return append(out, raw[0]), 1
	}
	if e == boxLines {
		return appendBoxLine(out, raw)
	}
	if e == percentEscapes {
		if b, ok := parseHex(raw, 1, 2); ok {
			return append(out, byte(b)), 3
		}
		return append(out, raw[0]), 1
	}
	c := at(raw, 1)
	switch c {
	case '"', '\\', '/':
		return append(out, c), 2
	case 'b', 'f', 'n', 'r', 't':
		return append(out, "\b\f\n\r\t"[strings.IndexByte("bfnrt", c)]), 2
	case 'u':
		r, ok := parseHex(raw, 2, 4)
		if !ok {
			break
		}
		low, ok := parseHex(raw, 8, 4)
		if ok && raw[6:8] == `\u` {
			pair := utf16.DecodeRune(r, low)
			if pair != utf8.RuneError {
				return utf8.AppendRune(out, pair), 12
			}
		}
		return utf8.AppendRune(out, r), 6
	}
	return append(out, raw[0]), 1
}

// appendBoxLine is appendEscape for the characters that draw a table in a terminal.
func appendBoxLine(out []byte, raw string) (_ []byte, width int) {
	r, width := utf8.DecodeRuneInString(raw)
	switch {
	case r == '│' || r == '┃':
		return append(out, '|'), width
	case '─' <= r && r <= '╿':
		return append(out, '-'), width
	}
	return append(out, raw[0]), 1
}

func parseHex(text string, start, digits int) (n rune, ok bool) {
	for i := start; i < start+digits; i++ {
		c := toLower(at(text, i))
		switch {
		case digit.has(c):
			n = n<<4 | rune(c-'0')
		case 'a' <= c && c <= 'f':
			n = n<<4 | rune(c-'a'+10)
		default:
			return 0, false
		}
	}
	return n, true
}

// mapBack moves hits from offsets in the decoded text to offsets in raw. A hit
// never splits an escape: it grows to take in the whole of it.
func (e escaping) mapBack(raw string, hits []hit) {
	if len(hits) == 0 {
		return
	}
	type edge struct {
		offset *int
		isEnd  bool
	}
	edges := make([]edge, 0, 2*len(hits))
	for i := range hits {
		h := &hits[i]
		edges = append(edges, edge{&h.start, false}, edge{&h.end, true})
		h.quote = strings.ReplaceAll(strings.ReplaceAll(h.quote, `\`, `\\`), `"`, `\"`)
	}
	slices.SortFunc(edges, func(a, b edge) int { return *a.offset - *b.offset })

	var scratch [utf8.UTFMax]byte
	rawAt, decodedAt, lastWidth := 0, 0, 0
	for _, edge := range edges {
		for rawAt < len(raw) {
			size, width := 1, 1 // of this byte or escape, decoded and in raw
			if raw[rawAt] == byte(e) {
				var bytes []byte
				bytes, width = e.appendEscape(scratch[:0], raw[rawAt:])
				size = len(bytes)
			}
			// An escape that spells nothing stays outside the hit.
			if decodedAt >= *edge.offset && (size > 0 || edge.isEnd) {
				break
			}
			rawAt += width
			decodedAt += size
			lastWidth = width
		}
		if decodedAt > *edge.offset && !edge.isEnd {
			*edge.offset = rawAt - lastWidth
		} else {
			*edge.offset = rawAt
		}
	}
}
