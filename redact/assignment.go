package redact

import "strings"

// An assignment is a name with a sign, such as ':' or '=', before its value.
type assignment struct {
	name
	valueStart int
	isTight    bool // NAME=value, as prose never has it
	isSpaced   bool // name = value, as code has it
	isQuery    bool // ?name=value
	isJSON     bool // "name":
}

// isVariable reports whether a is a line of a printed environment or a .env file.
func (a assignment) isVariable() bool {
	return a.isTight && !a.isQuery && isUpperSnake(a.text)
}

// assignedValue finds the value in name=value and name: value, in any language.
func (s *scanner) assignedValue(text string, n name) int {
	a, ok := parseAssignment(text, n)
	if !ok {
		return n.end
	}
	end := s.scanValue(text, a)
	switch {
	case end > a.valueStart:
		return end
	case endsLine(text, end):
		return s.valueOnNextLine(text, a.name, end)
	}
	return n.end
}

func parseAssignment(text string, n name) (assignment, bool) {
	closed := afterName(text, n)
	sign := skip(window(text, closed, maxReach), closed, blank)
	if equalsSign, ok := skipType(text, closed, sign); ok {
		return assignment{name: n, valueStart: skip(text, equalsSign+1, blank), isSpaced: true}, true
	}
	length := signLength(text[sign:])
	if length == 0 {
		return assignment{}, false
	}
	after := sign + length
	if strings.HasPrefix(text[after:], "** ") {
		after += len("**") // **Password:** value
	}
	if n.strength == vague && (at(n.text, 0) == '-' || strings.HasPrefix(n.text, "X-")) {
		n.strength = setting
	}
	a := assignment{name: n, valueStart: skip(text, after, blank)}
	isColon := text[sign] == ':' && length == 1
	a.isSpaced = !isColon && sign > closed
	a.isTight = text[sign] == '=' && !a.isSpaced && a.valueStart == sign+1
	a.isQuery = a.isTight && (at(text, n.start-1) == '?' || at(text, n.start-1) == '&')
	a.isJSON = isColon && at(text, n.end) == '"'
	isEmpty := text[sign] == '=' && length == 1 && !a.isSpaced && !a.isTight // PASSWORD= next
	isChoice := isColon && sign > closed && followsQuestionMark(text, n)     // ok ? password : other
	return a, !isEmpty && !isChoice
}

// signLength returns the length of the assignment sign that starts text, or 0.
func signLength(text string) int {
	switch {
	case hasAnyPrefix(text, "==", "::", "://"):
		return 0
	case hasAnyPrefix(text, "||=", "??="):
		return 3
	case hasAnyPrefix(text, "=>", ":=", "?=", "<- "):
		return 2
	case hasAnyPrefix(text, "=", ":"):
		return 1
	}
	return 0
}

func followsQuestionMark(text string, n name) bool {
	return at(text, skipBack(text, n.start, blank|quote, maxNameLength)-1) == '?'
}

// skipType returns the offset of the '=' in `name: Type = "value"` and
// `name Type = "value"`. The name ends at closed, and next is what follows it.
func skipType(text string, closed, next int) (int, bool) {
	hasColon := at(text, next) == ':'
	if hasColon {
		next++
	} else if next == closed {
		return 0, false
	}
	line := text[:lineEnd(text, next, maxNameLength)]
	end := next
	for end < len(line) && ((nameChar | blank).has(line[end]) || strings.IndexByte("[]<>|?&*'", line[end]) >= 0) {
		end++
	}
	if at(line, end) != '=' || !blank.has(line[end-1]) && !quote.has(at(line, end+1)) {
		return 0, false
	}
	annotation := strings.TrimSpace(line[next:end])
	_, isString := openingQuote(text, skip(text, end+1, blank))
	return end, isString && namesTextType(annotation)
}

// namesTextType recognises string, Optional[str], &'static str, []byte and their like.
func namesTextType(annotation string) bool {
	return containsAnyFold(annotation, "str", "byte", "char", "text", "final", "any") && strings.Count(annotation, " ") <= 4
}

// scanValue scans the value of a, and returns how far it has read.
func (s *scanner) scanValue(text string, a assignment) int {
	start := a.valueStart
	if open, ok := openingQuote(text, start); ok {
		return s.quotedValue(text, open, a)
	}
	if at(text, start) == '[' && quote.has(at(text, start+1)) {
		return s.quotedList(text, start+1, a)
	}
	if end, ok := s.blockScalar(text, a); ok {
		return end
	}
	if open, ok := wrappedString(text, start); ok {
		a.name = a.doubted()
		return s.quotedValue(text, open, a)
	}
	return s.bareValue(text, a)
}

// openingQuote returns the quote of a string at i, which may have a prefix as in b"…".
func openingQuote(text string, i int) (int, bool) {
	if strings.IndexByte("bruL@N", at(text, i)) >= 0 {
		i++
	}
	if hasAnyPrefix(text[min(i, len(text)):], `"""`, `'''`) {
		i += 2
	}
	return i, quote.has(at(text, i))
}

// wrappedString returns the quote in a conversion such as SecretStr("…") or []byte("…").
func wrappedString(text string, start int) (int, bool) {
	line := window(text, start, maxNameLength)
	end := start
	for (nameChar | blank).has(at(line, end)) || strings.IndexByte("[]:", at(line, end)) >= 0 {
		end++
	}
	isConversion := at(text, end) == '(' && containsAnyFold(text[start:end], "str", "byte", "secret", "some", "buffer")
	return end + 1, isConversion && quote.has(at(text, end+1))
}

func (s *scanner) quotedList(text string, open int, a assignment) int {
	for quote.has(at(text, open)) {
		s.quotedValue(text, open, a)
		end := min(closingQuote(text, open)+1, len(text))
		open = skip(text, end, blank|delimiter)
	}
	return open
}

// quotedValue scans the string whose opening quote is at open.
func (s *scanner) quotedValue(text string, open int, a assignment) int {
	start := open + 1
	end := closingQuote(text, open)
	if end == len(text) {
		end = skipUntil(text, start, newline)
	}
	value := text[start:end]
	// In input("Password: ") the quote closes a string, and code follows.
	first := at(value, 0)
	closesString := !a.isJSON && (first == ')' || (space|delimiter).has(first) && !a.isTight || isConcatenation(value))
	if closesString || !a.coversInText(a.text, value) {
		return start
	}
	added := s.addNamed(text, start, end, a.meaning)
	if added != nil {
		if text[open] == '"' {
			added.value = jsonEscapes.decode(added.value)
		}
		added.learnable = added.learnable || a.isVariable() && isSecretVariable(a.meaning, added.value)
	}
	return end
}

// isConcatenation recognises the code between the strings of "password=" + x + "&".
func isConcatenation(value string) bool {
	trimmed := strings.TrimSpace(value)
	return at(trimmed, 0) == '+' && (trimmed != value || !LooksGenerated(value)) || hasAnyPrefix(value, ", ", ",\n", " . ", " % ", "\n", ";\n")
}

// isSecretVariable reports whether the value of NAME=value is worth looking for elsewhere.
func isSecretVariable(m meaning, value string) bool {
	if m.strength == strong {
		return !isPlainWord(value) && !mentionsCredential(value)
	}
	return m.kind != kindKey && LooksGenerated(value)
}
