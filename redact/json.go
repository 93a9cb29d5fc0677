package redact

import "strings"

// maxLevels bounds the memory for open containers; deeper ones share a level.
const maxLevels = 512

// A level is an open object or array.
type level struct {
	place   place
	isArray bool
	key     string // of the current member; an array has the key that it is under

	owner    meaning // of the name that an object is under
	inSchema bool    // where a name declares a property, and holds no value
	items    int     // how many strings an array has had
	lastItem string

	// The halves of {"name":"Authorization","value":"..."}.
	pairName  string
	pairValue span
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
	for i, depth := start, 0; i < len(text); {
		switch c := text[i]; c {
		case ' ', '\t', '\r', '\n', ',', ':':
			i++
			continue
		case '{', '[':
			i, depth = i+1, depth+1
			s.openLevel(c == '[', depth)
			continue
		case '}', ']':
			if depth <= maxLevels {
				s.closeLevels(base + depth)
			}
			i, depth = i+1, depth-1
		case '"':
			end := closingQuote(text, i)
			if next := skip(text, end+1, space); at(text, next) == ':' {
				s.top().key = jsonEscapes.decode(text[i+1 : end])
				i = next + 1
				continue
			}
			s.stringValue(text, span{i + 1, end})
			i = min(end+1, len(text))
		default:
			end := skip(text, i, tokenChar)
			word := text[i:end]
			if !isJSONScalar(word) || !endsJSONValue(text, end) {
				return done, i
			}
			if !letter.has(c) {
				s.numberValue(text, span{i, end})
			}
			i = end
		}
		if done = i; depth == 0 {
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

func (s *scanner) openLevel(isArray bool, depth int) {
	parent := s.top()
	opened := level{isArray: isArray, inSchema: parent.inSchema || strings.HasSuffix(parent.key, "putSchema") || parent.key == "requestedSchema"}
	if isArray {
		opened.key = parent.key
	}
	if !opened.inSchema {
		opened.owner = s.memberMeaning()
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

func (s *scanner) stringValue(text string, value span) {
	current := s.top()
	m := s.memberMeaning()
	if current.isArray {
		item := text[value.start:value.end]
		if m.strength == ordinary {
			m = s.itemMeaning(item)
		}
		current.items, current.lastItem = current.items+1, item
	} else {
		s.notePair(text, value)
		if s.top().place.protects(s.top().key) {
			return
		}
	}
	s.stringUnder(m, text, value)
}

// memberMeaning returns what the names above the current value say of it. A
// user's own name covers all that is under it, but a built-in one may head a
// record, as the authorization of a payment does.
func (s *scanner) memberMeaning() meaning {
	current := s.top()
	if owner := current.owner; owner.kind == kindCustom || owner.strength >= vague && isOneOf(current.key, "value", "old", "new", "current") {
		return owner
	}
	return s.classify(current.key)
}

// itemMeaning returns what the string before an item of an array says of it, as
// in ["--token","..."] and ["x-api-key","..."].
func (s *scanner) itemMeaning(item string) meaning {
	current := s.top()
	switch name := current.lastItem; {
	case takesValue(name) && at(item, 0) != '-':
		if m := s.classifySetting(name); m.coversSetting(item) {
			return m
		}
	case current.items == 1:
		if m := s.classify(name); m.strength >= vague && isGenerated(item) {
			return m
		}
	}
	return meaning{}
}

// notePair notes a member that may be half of a name and value pair, and scans
// the value under that name once both are there.
func (s *scanner) notePair(text string, member span) {
	current := s.top()
	switch current.key {
	case "name", "Name", "key", "Key", "header":
		current.pairName = text[member.start:member.end]
	case "value", "Value":
		current.pairValue = member
	default:
		return
	}
	if value := current.pairValue; current.pairName != "" && value != (span{}) {
		current.pairValue = span{}
		if m := s.classify(current.pairName); m.strength >= vague {
			s.stringUnder(m, text, value)
		}
	}
}

// stringUnder scans the inside of a JSON string whose name has the meaning m.
func (s *scanner) stringUnder(m meaning, text string, value span) {
	isNested := s.decoding > 0
	find := func(content string) {
		switch {
		case m.strength == opaque:
			s.knownValues(content)
			s.customPatterns(content)
		case m.covers(content) && (!isNested || !isPlaceholder(content)):
			s.addWhole(content, m)
		default:
			s.content(content)
		}
	}
	first, raw := len(s.hits), text[value.start:value.end]
	switch {
	case strings.IndexByte(raw, '\\') < 0:
		find(raw)
	case s.decoded(raw, jsonEscapes, find):
	case s.decoding < maxDecoding:
		find(raw) // its escapes are all malformed
	default:
		// Too deep to look into, and so not known to be harmless.
		s.add(raw, 0, len(raw), kindSecret)
	}
	s.shift(first, value.start)
}

// addWhole reports a named value, as the kind of its shape if it has one.
func (s *scanner) addWhole(value string, m meaning) {
	s.shapes(value)
	s.addNamed(value, 0, len(value), m)
}

func (s *scanner) numberValue(text string, value span) {
	current := s.top()
	if current.place.protects(current.key) {
		return
	}
	first, number := len(s.hits), text[value.start:value.end]
	if m := s.memberMeaning(); m.strength == strong {
		s.addNamed(text, value.start, value.end, m)
	} else if len(number) >= minKnownLength && s.known.kinds[number] != "" {
		s.add(text, value.start, value.end, s.known.kinds[number])
	}
	if len(s.hits) > first {
		s.hits[first].quote = `"`
	}
}
