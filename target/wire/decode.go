package wire

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
	"unsafe"
)

// ScanDecoding is Scan for an object with one long string, under the given key.
// That string is decoded in the same pass that checks it, and returned; visit sees it too.
func ScanDecoding(text, long string, visit func(key string, value JSON)) (decoded string, err error) {
	s := scanner{text: text}
	if s.peek() != '{' {
		_, err := Scan(text, visit)
		return "", err
	}
	err = s.container(func(quoted JSON) (err error) {
		key := quoted.Str()
		isLong := s.peek() == '"' && key == long && decoded == ""
		start := s.pos
		if isLong {
			decoded, err = s.decodeString()
		} else {
			_, err = s.value()
		}
		if err != nil {
			return err
		}
		value := JSON(text[start:s.pos])
		if key == long && !isLong {
			decoded = value.Str() // of a repeated key, the last counts
		}
		visit(key, value)
		return nil
	})
	if err != nil {
		return "", err
	}
	return decoded, s.end()
}

// decodeString passes over the string at pos, and returns its value. It takes
// room for all the rest of the text, so it suits a string that is most of that.
func (s *scanner) decodeString() (string, error) {
	text := s.text
	at := s.pos + 1
	out := make([]byte, len(text)-at+wordBytes)
	written := 0
	for {
		// Each word is copied before it is tested, and what follows a special byte is written over later.
		for at+wordBytes <= len(text) {
			word := loadWord(text[at:])
			binary.LittleEndian.PutUint64(out[written:], word)
			special := specialBytes(word)
			if special != 0 {
				plain := bits.TrailingZeros64(special) / 8
				at += plain
				written += plain
				break
			}
			at += wordBytes
			written += wordBytes
		}
		switch {
		case at == len(text) || text[at] < ' ':
			return "", s.string() // which words the fault
		case text[at] == '"':
			s.pos = at + 1
			// Nothing else refers to out, so it need not be copied.
			return unsafe.String(&out[0], written), nil
		case text[at] != '\\':
			out[written] = text[at]
			at++
			written++
		case at+1 < len(text) && unescaped[text[at+1]] != 0:
			out[written] = unescaped[text[at+1]]
			at += 2
			written++
		default:
			r, length := unicodeEscape(text[at:])
			if length == 0 {
				return "", s.string()
			}
			at += length
			written += utf8.EncodeRune(out[written:], r)
		}
	}
}
