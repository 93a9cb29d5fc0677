package redact

import "strings"

// maxLevels bounds the memory for open containers; deeper ones share a level.
const maxLevels = 512

// A level is an open object or array.
type level struct {
	place   place
	isArray bool
	key     string  // of the current member; an array has the key that it is under
	meaning meaning // of key
	owner   meaning // of the name that an object is under

	inSchema bool // where a name declares a property, and holds no value
	inFields bool // an item of a form's "fields"
	isRow    bool // an array in an array

	record // of an object
	list   // of an array
}

// opensJSON reports whether a text that begins at start is worth lexing.
func opensJSON(text string, start int) bool {
	if at(text, start) == '"' {
		return skip(text, closingQuote(text, start)+1, space) == len(text)
	}
	return at(text, start) == '{' || at(text, start) == '['
}

// nextObject returns the offset of the next `{"key":`, or len(text).
func nextObject(text string, from int) int {
	for i := indexFrom(text, from, '{'); i >= 0; i = indexFrom(text, i+1, '{') {
		open := skip(text, i+1, space)
		if at(text, open) == '"' && at(text, skip(text, closingQuote(text, open)+1, space)) == ':' {
			return i
		}
	}
	return len(text)
}

// closingQuote returns the offset of the quote that matches the one at open,
// or len(text).
func closingQuote(text string, open int) int {
	for i := indexFrom(text, open+1, text[open]); i >= 0; i = indexFrom(text, i+1, text[open]) {
		run := i
		for text[run-1] == '\\' {
			run--
		}
		if (i-run)%2 == 0 {
			return i
		}
	}
	return len(text)
}

// json scans the JSON value at start, without checking its grammar, and returns
// how far it is done and how far it read. They differ if something else turns
// up, which leaves an unfinished member for the caller to scan as plain text.
func (s *scanner) json(text string, start int, root place) (done, read int) {
	base := len(s.levels)
	s.levels = append(s.levels, level{place: root, isArray: true})
	defer s.closeLevels(base)

	done = start
	depth := 0
	for i := start; i < len(text); {
		switch text[i] {
		case ' ', '\t', '\r', '\n', ':':
			i++
			continue
		case ',':
			s.top().index++
			i++
			continue
		case '{', '[':
			depth++
			s.openLevel(text[i] == '[', depth)
			i++
			continue
		case '}', ']':
			if depth <= maxLevels {
				s.closeLevels(base + depth)
			}
			depth--
			i++
		case '"':
			end := closingQuote(text, i)
			next := skip(text, end+1, space)
			if at(text, next) == ':' {
				s.setKey(jsonEscapes.decode(text[i+1 : end]))
				i = next + 1
				continue
			}
			s.stringValue(text, span{i + 1, end})
			i = min(end+1, len(text))
		default:
			end := skip(text, i, tokenChar)
			if !isJSONScalar(text[i:end]) || !endsJSONValue(text, end) {
				return done, i
			}
			if !letter.has(text[i]) {
				s.numberValue(text, span{i, end})
			}
			i = end
		}
		done = i
		if depth == 0 {
			return done, done
		}
	}
	return done, len(text)
}

func isJSONScalar(word string) bool {
	if word == "true" || word == "false" || word == "null" {
		return true
	}
	word = strings.TrimPrefix(word, "-")
	end := skip(word, 0, digit)
	return end > 0 && (end == len(word) || strings.Trim(word[end:], "0123456789+-.eE") == "")
}

func endsJSONValue(text string, end int) bool {
	c := at(text, skip(text, end, space))
	return c == ',' || c == '}' || c == ']' || c == 0
}

func (s *scanner) top() *level { return &s.levels[len(s.levels)-1] }

func (s *scanner) setKey(key string) {
	current := s.top()
	current.key = key
	current.meaning = s.keyMeaning(current.owner, key)
}

func (s *scanner) openLevel(isArray bool, depth int) {
	parent := s.top()
	opensSchema := strings.HasSuffix(parent.key, "putSchema") || parent.key == "requestedSchema"
	opened := level{
		isArray:  isArray,
		inSchema: parent.inSchema || opensSchema,
		inFields: parent.isArray && parent.key == "fields",
		isRow:    isArray && parent.isArray && depth > 1,
	}
	if !opened.inSchema {
		opened.owner = parent.meaning
	}
	if isArray {
		opened.key = parent.key
		opened.meaning = parent.meaning
	}
	if parent.isArray {
		opened.place = parent.place.item()
	} else {
		opened.place = parent.place.child(parent.key)
	}
	if depth > maxLevels {
		opened.place = elsewhere
		*parent = opened
		return
	}
	s.levels = append(s.levels, opened)
}

// closeLevels keeps the first n levels, and lets go of the text in the others.
func (s *scanner) closeLevels(n int) {
	clear(s.levels[n:])
	s.levels = s.levels[:n]
}
