package redact

import "strings"

// bareValue scans a value without quotes, and returns how far it has read.
func (s *scanner) bareValue(text string, a assignment) int {
	start := a.valueStart
	schemeLength, _ := a.scheme(window(text, start, maxReach)[start:])
	wordStart := start + schemeLength
	end := bareValueEnd(text, wordStart, a)
	word := text[wordStart:end]

	isCredential := false
	switch {
	case isPlaceholder(word) || isLiteral(word) || opensPhrase(word):
	case schemeLength > 0 && startsParameters(text, wordStart):
		end = parametersEnd(text, wordStart)
		isCredential = !isTemplate(text[wordStart:end])
	case isCode(word) || !a.isTight && isYAMLTag(text, end, word):
	case schemeLength > 0:
		isCredential = looksLikeToken(word) || a.strength >= setting && isCommonScheme(text[start:wordStart]) && !isProse(text, end, word)
	case a.kind == kindCookie && !a.isTight && strings.Contains(word, "="):
		end = headerEnd(text, end)
		isCredential = a.coversInText(a.text, text[start:end])
	case a.isVariable() && a.strength == setting && a.kind == kindKey:
		// In a program such a constant holds the name of something, but in an environment it is a key.
		isCredential = len(word) >= minKnownLength && a.coversSetting(word) && !isConstantName(word) && !isVersion(word)
	default:
		isCredential = a.coversInText(a.text, word) && !a.isExpression(text, end, word)
	}
	if !isCredential {
		// A short text is read again, since it may hold another name.
		if end-start <= maxReach {
			return start
		}
		return end
	}
	added := s.addNamed(text, start, end, a.meaning)
	if added != nil {
		if a.isQuery {
			added.value = percentEscapes.decode(added.value)
		}
		if a.isJSON && isJSONScalar(word) {
			added.quote = `"`
		}
		added.learnable = added.learnable || a.isVariable() && isSecretVariable(a.meaning, word)
	}
	return end
}

// isExpression reports whether a word without quotes, which ends at end, is part
// of a program or a sentence rather than a value.
func (a assignment) isExpression(text string, end int, word string) bool {
	switch {
	case a.isQuery || LooksGenerated(word) && !strings.Contains(word, ".") && !mentionsCredential(word):
		return false
	case a.isSpaced && hasAnyPrefix(word, "*", "&") && isIdentifier(word[1:]):
		return true // cfg.Password = *given
	case isNumber(word):
		return !a.takesNumber(word)
	case a.kind == kindCustom:
		return !a.isTight && isProse(text, end, word)
	case a.isVariable():
		return repeatsName(word, a.text)
	case isNumberedVariable(word, a.text) && (!a.isChosenByPeople() || at(text, end) == ',' || a.isSpaced && strings.Contains(word, ".")):
		return true
	case at(text, a.start-1) == ':' && at(text, a.valueStart-1) == ':' && isIdentifier(strings.ReplaceAll(word, ":", "_")):
		return true // user:password:group:home
	case !isIdentifier(word):
		return !a.isTight && isProse(text, end, word)
	case repeatsName(word, a.text) || isTypeName(word) || a.isSpaced:
		return true
	}
	rest := strings.TrimLeft(window(text, end, maxNameLength)[end:], " \t")
	isInList := hasAnyPrefix(rest, ", ", ",\n", ",\r", ")", "}", ";\n", ";\r", "]", "(", ":") || rest == "," || rest == ";"
	if a.isTight {
		// Both connect(password=pw) and a logged User(password=swordfish) look like this.
		return isInList && (!isPlainWord(word) || len(word) < 6 || mentionsCredential(word))
	}
	isMember := strings.Contains(word, ".") && mentionsCredential(word)
	return isInList || isMember || isProse(text, end, word) || !a.isChosenByPeople() && len(word) < 12
}

// isNumberedVariable recognises rsa2048PrivateKey and keys.key2 after a name that ends in "key".
func isNumberedVariable(word, name string) bool {
	last := strings.ToLower(lastWord(strings.TrimRight(name, "0123456789")))
	return last != "" && consistsOf(word, alnum|underscore|dot) && indexFold(lastWord(strings.TrimRight(word, "0123456789")), last) == 0
}

// takesNumber tells a numeric password from a constant such as ERROR_BAD_PASSWORD = 86.
func (a assignment) takesNumber(number string) bool {
	switch {
	case a.kind == kindCustom:
		return true
	case !consistsOf(number, digit):
		return false
	case a.kind == kindPassword && a.strength == strong:
		isConstant := a.isSpaced && upper.has(at(a.text, 0)) && len(a.text) > len("password")
		return len(number) >= 4 && (!isConstant || len(number) >= 6)
	}
	return a.isTight && len(number) >= 4 || len(number) >= 12
}

// bareValueEnd returns the end of the value without quotes that begins at start.
func bareValueEnd(text string, start int, a assignment) int {
	isVariable := a.isVariable()
	end := start
	for end < len(text) && !endsBareValue(text, end, isVariable) {
		if a.isQuery && text[end] == '#' {
			break
		}
		end++
	}
	value := text[start:end]
	if isVariable || strings.ContainsAny(value, "([{<") || strings.HasSuffix(value, "...") {
		return end
	}
	// Closing punctuation belongs to what surrounds the value.
	return start + len(strings.TrimRight(strings.TrimSuffix(value, "**"), ")]}>.:"))
}

func endsBareValue(text string, i int, isVariable bool) bool {
	c := text[i]
	next := at(text, i+1)
	switch {
	case (space | quote).has(c):
		return true
	case c == '\\':
		return next == '"' || next == 'n' || next == '\\'
	case c == '<':
		return next == '/' || hasPrefixFold(text[i:], "<br")
	case !delimiter.has(c):
		return false
	case !isVariable || !alnum.has(next):
		return true
	}
	// A variable's value may hold a delimiter, unless another assignment follows it.
	return at(text, skip(text, i+1, nameChar)) == '='
}

// startsParameters recognises what follows the scheme in Digest username="…", response="…".
func startsParameters(text string, start int) bool {
	end := skip(text, start, letter|underscore)
	value := at(text, end+1)
	isKnownName := isOneOf(text[start:end], "token", "key", "credential", "id", "username", "apikey", "sig", "signature")
	return end > start && at(text, end) == '=' && (value == '"' && alnum.has(at(text, end+2)) && isPlainWord(text[start:end]) ||
		isKnownName && alnum.has(value) || hasPrefixFold(text[start:], "oauth_"))
}

func parametersEnd(text string, start int) int {
	end := headerEnd(text, start)
	return skipBack(text, end, blank, end-start)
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
