package redact

import "strings"

const maxNameLength = 64

// An assignment is a name and a ':' or '=' in plain text.
type assignment struct {
	meaning
	name       string
	valueStart int
	isTight    bool // NAME=value, as prose never has it
	isSpaced   bool // name = value, as code has it
	isQuery    bool
	isJSON     bool // "name":
}

// assignments finds the values of credential names.
func (s *scanner) assignments(text string) {
	for _, sign := range [...]byte{':', '='} {
		for i := indexFrom(text, 0, sign); i >= 0; {
			next := i + 1
			if a, ok := s.parseAssignment(text, i); ok {
				next = max(next, s.assignedValue(text, a))
			}
			i = indexFrom(text, next, sign)
		}
	}
}

// parseAssignment reads around the ':' or '=' at sign.
func (s *scanner) parseAssignment(text string, sign int) (assignment, bool) {
	nameEnd := skipBack(text, sign, blank, maxNameLength)
	isSpaced := nameEnd < sign
	if at(text, nameEnd-1) == ']' {
		nameEnd--
	}
	closer := at(text, nameEnd-1)
	if quote.has(closer) {
		nameEnd--
	}
	nameStart := skipBack(text, nameEnd, nameChar, maxNameLength)
	name := text[nameStart:nameEnd]
	m := s.classify(name)
	if name == "sig" && at(text, nameStart-1) == '&' {
		m = meaning{strong, kindSecret} // of a signed URL
	}
	if m.strength < vague || strings.HasSuffix(text[:nameStart], markerPrefix+":") {
		return assignment{}, false
	}
	after := sign + 1
	switch text[sign:min(sign+2, len(text))] {
	case "==", "::":
		return assignment{}, false
	case ":/":
		if at(text, sign+2) == '/' {
			return assignment{}, false
		}
	case "=>", ":=":
		after++
	}
	if m.strength == vague && (at(name, 0) == '-' || strings.HasPrefix(name, "X-")) {
		m.strength = setting
	}
	a := assignment{meaning: m, name: name, valueStart: skip(text, after, blank)}
	a.isTight = text[sign] == '=' && !isSpaced && a.valueStart == sign+1
	a.isSpaced = text[sign] == '=' && isSpaced
	a.isQuery = a.isTight && (at(text, nameStart-1) == '?' || at(text, nameStart-1) == '&')
	a.isJSON = text[sign] == ':' && closer == '"'
	// In "PASSWORD= next" the value is empty.
	return a, text[sign] == ':' || isSpaced || a.valueStart == after
}

// assignedValue scans the value of a and returns where to look for the next.
func (s *scanner) assignedValue(text string, a assignment) int {
	start := a.valueStart
	switch c := at(text, start); {
	case quote.has(c):
		return s.quotedValue(text, start, a)
	case c == 'b' && quote.has(at(text, start+1)):
		return s.quotedValue(text, start+1, a)
	case c == '[' && quote.has(at(text, start+1)):
		for start++; quote.has(at(text, start)); {
			end := closingQuote(text, start)
			s.quotedValue(text, start, a)
			start = skip(text, min(end+1, len(text)), blank|delimiter)
		}
		return start
	case a.strength == setting && strings.HasPrefix(text[skip(text, start, alnum):], "://"):
		return start
	case a.strength == vague:
		end := skip(text, skip(text, start, tokenChar), equals)
		end = skipBack(text, end, dot, end-start)
		if at(text, end) != '(' && at(text, end) != ':' && !isCode(text[start:end]) && a.covers(text[start:end]) {
			s.addNamed(text, start, bareValueEnd(text, start, a), a.meaning)
			return s.hits[len(s.hits)-1].end
		}
		return start
	}
	return s.bareValue(text, a)
}

func (s *scanner) quotedValue(text string, open int, a assignment) int {
	start, end := open+1, closingQuote(text, open)
	if end == len(text) {
		end = skipUntil(text, start, newline)
	}
	value := text[start:end]
	// In input("Password: ") the quote closes a string, and code follows.
	closesPrompt := !a.isJSON && !a.isTight && (space|delimiter).has(at(value, 0)) || at(value, 0) == ')' && !a.isJSON
	if closesPrompt || !a.covers(value) || isPlaceholder(value) {
		return start
	}
	first := len(s.hits)
	s.addNamed(text, start, end, a.meaning)
	if len(s.hits) > first && text[open] == '"' {
		s.hits[first].value = jsonEscapes.decode(s.hits[first].value)
	}
	return end
}

// bareValue scans a value without quotes under a name that is not vague.
func (s *scanner) bareValue(text string, a assignment) int {
	start := a.valueStart
	schemeLength, _ := authScheme(text[start:])
	if a.kind == kindPassword {
		schemeLength = 0
	}
	end := bareValueEnd(text, start+schemeLength, a)
	word := text[start+schemeLength : end]
	switch {
	case isPlaceholder(word) || isLiteral(word) || isCode(word) || opensPhrase(word) || !a.covers(word):
		return end
	case a.kind == kindCookie && !a.isTight && strings.Contains(word, "="):
		end = headerEnd(text, end)
	case schemeLength > 0:
		if at(text, end) == '"' && strings.HasSuffix(word, "=") && letter.has(at(text, end+1)) && isPlainWord(word[:len(word)-1]) {
			end = skipUntil(text, end, newline) // Digest username="...", response="..."
		} else if !looksLikeToken(word) && isProse(text, end, word) {
			return end
		}
	case a.isTight:
		if !a.isQuery && repeatsName(word, a.name) && consistsOf(word, letter|underscore|dot) {
			return end
		}
	case a.isSpaced && consistsOf(strings.Replace(word, "(", "", 1), letter|underscore|dot) && !hasRandomRun(word, 12),
		isProse(text, end, word), repeatsName(word, a.name):
		return end
	}
	s.addNamed(text, start, end, a.meaning)
	added := &s.hits[len(s.hits)-1]
	if a.isQuery {
		added.value = percentEscapes.decode(added.value)
	}
	if a.isJSON && isJSONScalar(word) {
		added.quote = `"`
	}
	return end
}

// bareValueEnd returns the end of the value without quotes that begins at start.
func bareValueEnd(text string, start int, a assignment) int {
	// A printed environment has nothing but the value on the rest of the line.
	isVariable := a.isTight && !a.isQuery && consistsOf(a.name, upper|digit|underscore)
	end := start
	for ; end < len(text); end++ {
		c, next := text[end], at(text, end+1)
		endsHere := delimiter.has(c) && (!isVariable || !alnum.has(next) || at(text, skip(text, end+1, nameChar)) == '=')
		if endsHere || (space | quote).has(c) || c == '\\' && (next == '"' || next == 'n' || next == '\\') || c == '#' && a.isQuery {
			break
		}
	}
	// Closing punctuation belongs to what surrounds the value.
	if value := text[start:end]; !isVariable && !strings.ContainsAny(value, "([{<") && !strings.HasSuffix(value, "...") {
		end = start + len(strings.TrimRight(value, ")]}>.:"))
	}
	return end
}

// headerEnd returns the end of a header's line, or of the quotes around it.
func headerEnd(text string, i int) int {
	for i < len(text) && !newline.has(text[i]) && text[i] != '\\' {
		if text[i] == '"' && text[i-1] == '=' {
			i = min(skipUntil(text, i+1, quote|newline), len(text)-1)
		} else if quote.has(text[i]) {
			break
		}
		i++
	}
	return i
}
