package wire

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
)

// MaxDepth is how deeply JSON may nest.
const MaxDepth = 1000

// ErrTooDeep reports JSON nested beyond MaxDepth.
var ErrTooDeep = fmt.Errorf("JSON nested more than %d deep", MaxDepth)

// scanner validates JSON and finds its parts in one pass, without copying.
// gjson neither validates as it reads nor bounds its recursion, and
// encoding/json is several times too slow for a recording of gigabytes.
type scanner struct {
	text  string
	pos   int
	depth int
}

func (s *scanner) unexpected() error {
	if s.pos >= len(s.text) {
		return errors.New("invalid JSON: it ends too soon")
	}
	rest := s.text[s.pos:min(s.pos+12, len(s.text))]
	return fmt.Errorf("invalid JSON: unexpected %q at byte %d", rest, s.pos+1)
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.pos < len(s.text); s.pos++ {
		c := s.text[s.pos]
		if c > ' ' || c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (s *scanner) accept(c byte) bool {
	if s.pos < len(s.text) && s.text[s.pos] == c {
		s.pos++
		return true
	}
	return false
}

func (s *scanner) end() error {
	s.peek()
	if s.pos < len(s.text) {
		return s.unexpected()
	}
	return nil
}

// value passes over the next value and returns its text.
func (s *scanner) value() (JSON, error) {
	first := s.peek()
	start := s.pos
	var err error
	switch first {
	case '"':
		err = s.string()
	case '{', '[':
		err = s.container(func(JSON) error {
			_, err := s.value()
			return err
		})
	case 't':
		err = s.literal("true")
	case 'f':
		err = s.literal("false")
	case 'n':
		err = s.literal("null")
	default:
		err = s.number()
	}
	return JSON(s.text[start:s.pos]), err
}

// container walks the object or array at pos. For each entry it calls consume,
// with the quoted key if there is one, which must pass over the value.
func (s *scanner) container(consume func(key JSON) error) error {
	s.depth++
	if s.depth > MaxDepth {
		return ErrTooDeep
	}
	closer := byte(']')
	if s.text[s.pos] == '{' {
		closer = '}'
	}
	s.pos++
	for more := s.peek() != closer; more; more = s.peek() == ',' && s.accept(',') {
		var key JSON
		if closer == '}' {
			if s.peek() != '"' {
				return s.unexpected()
			}
			start := s.pos
			if err := s.string(); err != nil {
				return err
			}
			key = JSON(s.text[start:s.pos])
			s.peek()
			if !s.accept(':') {
				return s.unexpected()
			}
		}
		if err := consume(key); err != nil {
			return err
		}
	}
	if !s.accept(closer) {
		return s.unexpected()
	}
	s.depth--
	return nil
}

func (s *scanner) string() error {
	rest := s.text[s.pos+1:]
	for {
		rest = rest[plainLength(rest):]
		if len(rest) >= 2 && rest[0] == '\\' && unescaped[rest[1]] != 0 {
			rest = rest[2:]
			continue
		}
		s.pos = len(s.text) - len(rest)
		if s.accept('"') {
			return nil
		}
		if _, ok := hexEscape(rest); !ok {
			s.accept('\\')
			return s.unexpected()
		}
		rest = rest[len(`\u0000`):]
	}
}

func (s *scanner) literal(word string) error {
	if !strings.HasPrefix(s.text[s.pos:], word) {
		return s.unexpected()
	}
	s.pos += len(word)
	return nil
}

func (s *scanner) number() error {
	s.accept('-')
	valid := s.accept('0') || s.digits()
	if valid && s.accept('.') {
		valid = s.digits()
	}
	if valid && (s.accept('e') || s.accept('E')) {
		if !s.accept('+') {
			s.accept('-')
		}
		valid = s.digits()
	}
	if !valid {
		return s.unexpected()
	}
	return nil
}

func (s *scanner) digits() bool {
	start := s.pos
	for s.pos < len(s.text) && s.text[s.pos]-'0' <= 9 {
		s.pos++
	}
	return s.pos > start
}

// Strings are read a word of eight bytes at a time.
const wordBytes = 8

func loadWord(text string) uint64 {
	b := text[:wordBytes]
	return uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
		uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
}

// specialBytes is 0 if a word has no quote, backslash or control character.
// Otherwise its lowest set bit is in the first such byte.
func specialBytes(word uint64) uint64 {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// Flipping one bit makes a quote the byte just above the controls, so one subtraction finds both.
	quoteOrControl := (word ^ ones*2) - ones*0x21
	backslash := (word ^ ones*'\\') - ones
	return (quoteOrControl | backslash) &^ word & highs
}

// plainLength counts the leading bytes that stand for themselves in a JSON
// string: all but quotes, backslashes and controls.
func plainLength(text string) int {
	rest := text
	for len(rest) >= wordBytes {
		special := specialBytes(loadWord(rest))
		if special != 0 {
			return len(text) - len(rest) + bits.TrailingZeros64(special)/8
		}
		rest = rest[wordBytes:]
	}
	for rest != "" && rest[0] >= ' ' && rest[0] != '"' && rest[0] != '\\' {
		rest = rest[1:]
	}
	return len(text) - len(rest)
}
