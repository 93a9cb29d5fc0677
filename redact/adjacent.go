package redact

import "strings"

// adjacentValue finds a value that follows its name without an assignment sign:
// in a call, a row of a table, a command, a directive or a sentence.
func (s *scanner) adjacentValue(text string, n name) int {
	if at(text, n.end) == '(' {
		return s.stringAt(text, n.end+1, n.doubted()) // setPassword("…")
	}
	closed := afterName(text, n)
	near := window(text, closed, maxReach)
	next := skip(near, closed, blank)
	rest := near[next:]
	switch {
	case at(rest, 0) == ',' && n.isQuoted(text):
		return s.nextArgument(text, skip(near, next+1, space), n)
	case hasAnyPrefix(rest, "|| ", "?? ", "or ", ") or ", ") || ", ") ?? "):
		return s.fallbackValue(text, next, n)
	case at(rest, 0) == '|' && next > closed, hasAnyPrefix(rest, ",", "|") && startsLine(text, n):
		return s.wordAt(text, skip(near, next+1, blank), n.doubted()) // | password | … |
	case newline.has(at(rest, 0)) && (n.strength == strong || n.kind == kindAPIKey) && n.kind != kindCookie && n.kind != kindAuthorization:
		n.strength = qualified // a page's caption, above its value
		return s.valueOnNextLine(text, n, next)
	case next == closed:
		return n.end
	case next > closed+1 && n.strength == vague && n.kind != kindKey && startsLine(text, n) && isGeneratedToken(near[next:skipUntil(near, next, space)]):
		return s.wordAt(text, next, n) // a table of names and values, lined up with spaces
	case takesValue(n.text):
		return s.flagValue(text, next, n)
	case n.text == "password" && isNetrcEntry(text, n.start):
		return s.netrcPassword(text, next)
	case quote.has(at(rest, 0)) && isSQLPassword(text, n):
		return s.quotedValue(text, next, assignment{name: n, isTight: true})
	}
	return s.statedValue(text, next, n)
}

// nextArgument scans the string at i, which follows the string n as in set("X-Api-Key", "…").
func (s *scanner) nextArgument(text string, i int, n name) int {
	opener := at(text, skipBack(text, n.start, nameChar|quote|space, maxReach)-1)
	n = n.doubted()
	if strings.IndexByte("([{", opener) < 0 && n.kind != kindCustom {
		n.strength = qualified // more likely a list of names
	}
	return s.stringAt(text, afterValueKeyword(text, i), n)
}

// afterValueKeyword skips the keyword at i if it says that the value follows, as
// in add_argument("--password", default="…") and fill_in "Password", with: "…".
func afterValueKeyword(text string, i int) int {
	near := window(text, i, maxNameLength)
	end := skip(near, i, nameChar)
	if !isOneOf(near[i:end], "default", "value", "with", "fallback") {
		return i
	}
	return skip(near, end, blank|equals|colon)
}

// stringAt scans the string at i, if there is one.
func (s *scanner) stringAt(text string, i int, n name) int {
	open, ok := openingQuote(text, i)
	if !ok {
		return n.end
	}
	end := s.quotedValue(text, open, assignment{name: n})
	if end == open+1 {
		return n.end // it is no credential
	}
	return end
}

// wordAt scans the string or the bare word at i.
func (s *scanner) wordAt(text string, i int, n name) int {
	if quote.has(at(text, i)) {
		return s.stringAt(text, i, n)
	}
	return s.bareValue(text, assignment{name: n, valueStart: i})
}

// fallbackValue scans the default in process.env.API_KEY || "…".
func (s *scanner) fallbackValue(text string, operator int, n name) int {
	operator = skip(text, operator+1, blank)
	return s.stringAt(text, skip(text, skipUntil(text, operator, blank), blank), n.doubted())
}

func startsLine(text string, n name) bool {
	return n.start == 0 || newline.has(text[n.start-1])
}

// flagValue scans the word after --password.
func (s *scanner) flagValue(text string, start int, n name) int {
	if at(text, start) == '-' {
		return n.end
	}
	return s.scanValue(text, assignment{name: n, valueStart: start, isSpaced: true})
}

// isNetrcEntry reports whether "machine H login U" or "default login U" comes before offset i.
func isNetrcEntry(text string, i int) bool {
	before := text[max(0, i-maxReach):i]
	if !strings.Contains(before, "login") {
		return false
	}
	words := strings.Fields(before)
	wordBack := func(n int) string {
		if n > len(words) {
			return ""
		}
		return words[len(words)-n]
	}
	return wordBack(2) == "login" && (wordBack(4) == "machine" || wordBack(3) == "default")
}

func (s *scanner) netrcPassword(text string, start int) int {
	end := skipUntil(text, start, space)
	value := text[start:end]
	if !isPlaceholder(value) && !opensPhrase(value) && !isDescriptive(value) {
		s.addNamed(text, start, end, meaning{strong, kindPassword})
	}
	return end
}

// statedValue scans what follows a name after a space, as in "ENV API_KEY …",
// "your API key is …", "Password for admin: …" and "secret set API_KEY --value …".
func (s *scanner) statedValue(text string, next int, n name) int {
	line := text[:lineEnd(text, next, maxNameLength)]
	rest := line[next:]
	isStated := true
	switch {
	case hasAnyPrefix(rest, "is:") && endsLine(text, next+len("is:")):
		return max(n.end, s.valueOnNextLine(text, n, next+len("is:")))
	case hasAnyPrefix(rest, "is ", "is: ", "was ", "to ", "--value ", "--body "):
		next = skip(line, skipUntil(line, next, blank), blank)
	case hasAnyPrefix(rest, "for ", "of ", "(") && strings.Contains(rest, ": "):
		next = skip(line, next+strings.Index(rest, ": ")+1, blank)
	case hasAnyPrefix(rest, "for ", "of ") && strings.Contains(rest, " is "):
		next = skip(line, next+strings.Index(rest, " is ")+len(" is"), blank)
	default:
		isStated = false
	}
	isSpecific := isStated || n.strength >= setting || n.kind == kindAPIKey || n.isChosenByPeople()
	if !isSpecific || n.kind == kindKey || n.kind == kindCookie {
		return n.end
	}
	start := skip(line, next, quote)
	schemeLength, _ := n.scheme(line[start:])
	end := bareValueEnd(text, start+schemeLength, assignment{})
	word := text[start+schemeLength : end]
	// A hyphen makes it a description, such as base64-encoded.
	expectsValue := isStated || start > next || isDirective(text, n) || strings.HasSuffix(text[:n.start], "with ")
	isChosen := n.kind == kindPassword && expectsValue && isChosenPassword(word) && !strings.Contains(word, "-")
	if !isCode(word) && !opensPhrase(word) && (isChosen || isGeneratedToken(word)) {
		s.addNamed(text, start, end, n.meaning)
	} else if end-start <= maxReach {
		return n.end
	}
	return end
}

// isDirective reports whether n opens a line of a configuration file, as in
// "requirepass …", or is a variable, as in "ENV DB_PASSWORD …".
func isDirective(text string, n name) bool {
	return isUpperSnake(n.text) || consistsOf(text[lineStart(text, n.start, maxReach):n.start], blank)
}

// stringInStatement is the last resort. It takes a string that looks like a credential
// from the rest of the statement that has its name:
//
//	api_key: str = Field(default="…")     SetBasicAuth("bob", "…")
//	string ApiKey { get; set; } = "…"     variable "db_password" { default = "…" }
func (s *scanner) stringInStatement(text string, n name) int {
	const reach = 2 * maxNameLength
	takesLogin := containsAnyFold(lastWord(n.text), "auth", "credential") && hasAnyPrefix(text[n.end:], "(", "=(", " = (")
	switch {
	case takesLogin:
		n.kind = kindPassword
	case n.kind == kindCookie || n.kind == kindKey || n.strength < setting && at(text, n.end) != '"':
		return n.end
	}
	n.strength = qualified
	near := window(text, n.end, reach)
	depth := 0
	isAssigned := false
	for i := afterName(text, n); i < len(near); i++ {
		c := near[i]
		switch {
		case c == '(' || c == '{':
			depth++
			isAssigned = isAssigned || c == '(' && takesLogin
		case c == ')' || c == '}':
			depth = max(0, depth-1)
		case c == '=':
			isAssigned = true
		case depth == 0 && (delimiter | newline).has(c), c == '>':
			return n.end
		case quote.has(c):
			end := closingQuote(window(text, i, 4*maxReach), i)
			if isAssigned && at(text, end) == c && !namesOtherValue(text, n.end, i) && n.coversInText(n.text, text[i+1:end]) {
				s.addNamed(text, i+1, end, n.meaning)
				return end
			}
			i = end
		}
	}
	return n.end
}

// namesOtherValue reports whether the string at open has a name of its own after from, as in id="…".
func namesOtherValue(text string, from, open int) bool {
	signEnd := skipBack(text, open, blank, open-from)
	end := skipBack(text, signEnd, blank|equals|colon|quote, signEnd-from)
	word := lastWord(text[from:end])
	isNamed := strings.ContainsAny(text[end:signEnd], "=:") && len(word) > 1
	return isNamed && !isOneOf(word, "default", "value", "content", "val")
}
