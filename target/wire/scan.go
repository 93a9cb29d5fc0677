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
		if c := s.text[s.pos]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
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
	if s.peek(); s.pos < len(s.text) {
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
	if s.depth++; s.depth > MaxDepth {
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
			if s.peek(); !s.accept(':') {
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
	for s.pos++; ; {
		s.pos += plainLength(s.text[s.pos:])
		if s.accept('"') {
			return nil
		}
		if !s.accept('\\') || s.pos == len(s.text) {
			return s.unexpected()
		}
		if unescaped[s.text[s.pos]] != 0 {
			s.pos++
		} else if _, ok := hexEscape(s.text[s.pos-1:]); ok {
			s.pos += len("u0000")
		} else {
			return s.unexpected()
		}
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
		_ = s.accept('+') || s.accept('-')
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

// plainLength counts the leading bytes that stand for themselves in a JSON
// string: all but quotes, backslashes and controls. It tests eight at a time.
func plainLength(text string) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	n := 0
	for ; len(text)-n >= 8; n += 8 {
		b := text[n : n+8]
		word := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		borrows := (word - ones*' ') | (word ^ ones*'"' - ones) | (word ^ ones*'\\' - ones)
		if special := borrows &^ word & highs; special != 0 {
			return n + bits.TrailingZeros64(special)/8
		}
	}
	for n < len(text) && text[n] >= ' ' && text[n] != '"' && text[n] != '\\' {
		n++
	}
	return n
}
