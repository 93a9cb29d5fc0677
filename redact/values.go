package redact

import "strings"

// This file judges a value by what its name says and by what it looks like.

// covers reports whether value is a credential in a message's own JSON, where a
// name is surely a name and its value surely data. It leaves only what cannot be one.
func (m meaning) covers(value string) bool {
	switch {
	case m.kind == kindCustom:
		return true
	case m.strength == qualified:
		return isGeneratedToken(value) || m.kind == kindPassword && isChosenPassword(value) && !consistsOf(value, lower|digit|hyphen|underscore)
	case m.strength == vague:
		return looksLikeCredential(value, m.kind)
	case m.strength == setting:
		return len(value) >= minKnownLength && m.coversSetting(value) && !isSentence(value, m.kind) && !isPlaceholder(value) &&
			(m.kind != kindKey || !isWordy(value) && !isVersion(value) && !isDottedName(value))
	case m.strength != strong:
		return false
	case strings.HasPrefix(value, markerPrefix):
		return true // another tool's marker is replaced by one that can be read
	case m.kind == kindPassword:
		return !isBlankedOut(value) && !isWordForPassword(value) && !isCaption(value)
	}
	length, _ := m.scheme(value)
	isRange := isVersion(value) && !consistsOf(value, alnum)
	return !isPlaceholder(value) && !isRange && !isDescriptive(value) && !isSentence(value[length:], m.kind)
}

// isWordForPassword recognises the caption of a password's field in a table of translations.
func isWordForPassword(value string) bool {
	switch value {
	case "Password", "Passwort", "Kennwort", "Mot de passe", "Contraseña", "Senha", "Wachtwoord", "Hasło", "Пароль", "密码", "密碼", "パスワード", "비밀번호":
		return true
	}
	return false
}

// isCaptionOf recognises a word of the name itself, as in "resetPassword": "Reset".
func isCaptionOf(name, value string) bool {
	return len(value) >= 3 && upper.has(value[0]) && consistsOf(value[1:], lower) && hasPrefixFold(name, value)
}

// isCaption recognises a sentence about a password, such as "Forgot your password?".
func isCaption(value string) bool {
	return isSentence(value, kindPassword) && mentionsCredential(value) && !lower.has(value[0]) && classesIn(value)&digit == 0
}

// coversInText is covers for a value in a file or in prose, where the names of
// credentials also stand before constants, captions and examples.
func (m meaning) coversInText(name, value string) bool {
	if !m.covers(value) || isPlaceholder(value) {
		return false
	}
	if m.kind == kindCustom {
		return true
	}
	length, _ := m.scheme(value)
	value = value[length:]
	switch {
	case isLiteral(value) || isTemplate(value) || isVersion(value) || isSentence(value, m.kind) || isDescriptive(value):
		return false
	case isPattern(value) || classesIn(value)&alnum == 0 && value[0] < 0x80 && len(value) < minKnownLength:
		return false
	case m.kind == kindCookie:
		return isCookie(value)
	case m.kind == kindPrivateKey:
		isPhrase := strings.Count(value, " ") >= 11
		return !isPath(value) && !isFileName(value) && (isPhrase || !isWordy(value)) && len(value) >= minKnownLength
	case isPath(value) && (!m.isChosenByPeople() || strings.Count(value, "/") > 1), hasAnyPrefix(value, "http://", "https://") && !LooksGenerated(value):
		return false
	case !isWordy(value):
		return true
	case m.kind == kindAuthorization && length == 0:
		return false
	}
	return !isNameOrExample(value, name, m)
}

// isNameOrExample recognises words that name a credential or stand in for one, as in
// TOKEN_FIELD = "access_token" and api_key = "dummy-value".
func isNameOrExample(value, name string, m meaning) bool {
	folded := foldName(value)
	switch {
	case len(folded) >= 3 && strings.Contains(foldName(name), folded):
		return true
	case hasAnyPrefix(folded, "example", "dummy", "fake", "sample", "mock", "placeholder", "insert", "replace"):
		return true
	case isUpperSnake(value) && strings.Contains(value, "_"):
		return true // the name of a variable
	case m.isChosenByPeople():
		return strings.HasSuffix(folded, foldName(name)) && len(name) > len("password")
	}
	return mentionsCredential(value) && !strings.Contains(folded, "secret")
}

// isChosenByPeople reports whether such a credential may be made of words.
func (m meaning) isChosenByPeople() bool { return m.kind == kindPassword || m.kind == kindSecret }

// isCookie reports whether a Cookie header holds more than preferences such as theme=dark.
func isCookie(header string) bool {
	for cookie := range strings.SplitSeq(header, ";") {
		name, value, isPair := strings.Cut(strings.TrimSpace(cookie), "=")
		switch {
		case !isPair || strings.Trim(value, "=") == "":
			if looksLikeToken(name) && !isNumber(name) {
				return true
			}
		case isPlaceholder(value) || isCookieAttribute(name):
		case looksLikeToken(value) || mentionsCredential(name) || containsAnyFold(name, "sess", "sid", "jwt", "login"):
			return true
		}
	}
	return false
}

func isCookieAttribute(name string) bool {
	return isOneOf(name, "expires", "domain", "path", "max-age", "samesite")
}

// coversSetting reports whether the value of a header, flag or variable is a credential, however short.
func (m meaning) coversSetting(value string) bool {
	switch {
	case m.strength == qualified:
		return m.covers(value)
	case m.strength < setting || isLiteral(value) || isVariable(value):
		return false
	}
	return m.strength == strong || !isPath(value) && !strings.Contains(value, "://")
}

// looksLikeCredential judges a value whose name, of the given kind, is not enough to go by.
func looksLikeCredential(value, kind string) bool {
	length, _ := (meaning{kind: kind}).scheme(value)
	if length > 0 {
		return looksLikeToken(value[length:])
	}
	found := classesIn(value)
	if len(value) < minKnownLength || found&space != 0 || isPath(value) || isFileName(value) || isPlaceholder(value) || isDate(value) || isVersion(value) {
		return false
	}
	if strings.Contains(value, "://") || isNumber(value) || isWordy(value) && !hasRandomRun(value, 16) {
		return false
	}
	isMixed := found&letter != 0 && found&digit != 0
	switch kind {
	case kindPassword, kindSecret:
		isResourceName := found&plusOrSlash != 0 || strings.HasPrefix(value, "arn:")
		return isMixed && !isResourceName && !isConstantName(value) || hasRandomRun(value, 16) && LooksGenerated(value)
	case kindKey:
		// Hyphens may cut a key into short runs, but then it has letters of both cases.
		isRandom := hasRandomRun(value, 16) && LooksGenerated(value) || found&letter == letter && randomness(value) >= 2*minRandomness
		return len(value) >= 20 && consistsOf(value, base64URL|plusOrSlash|equals) && !isUUID(value) && !isObjectKey(value) && isRandom
	}
	isChainAddress := len(value) == 42 && strings.HasPrefix(value, "0x")
	return !isChainAddress && !strings.ContainsAny(value, `()[]{}\`) && (isMixed && len(value) >= 16 && !isConstantName(value) || LooksGenerated(value))
}

func isConstantName(value string) bool {
	return isUpperSnake(value) && strings.Contains(value, "_") && !hasRandomRun(value, 12)
}

// isChosenPassword recognises what a person picks under the usual rules: letters and digits, 8 or more.
func isChosenPassword(word string) bool { return looksLikeCredential(word, kindPassword) }

// looksLikeToken tells a token from the prose that may follow "Bearer".
func looksLikeToken(word string) bool {
	if len(word) < minKnownLength || isPlaceholder(word) || isPath(word) || classesIn(word)&space != 0 {
		return false
	}
	isLong := len(word) >= 24 && !mentionsCredential(word)
	return !isWordy(word) || strings.HasSuffix(word, "=") || isLong || hasRandomRun(word, minKnownLength) && !mentionsCredential(word)
}

// isGeneratedToken reports whether word, or what follows its scheme, is a token that no person would write.
func isGeneratedToken(word string) bool {
	length, _ := authScheme(word)
	token := word[length:]
	return looksLikeCredential(word, kindToken) && LooksGenerated(token) && consistsOf(token, tokenChar|equals|colon|percent)
}

// isDistinctive reports whether a credential is so unlike ordinary text that it
// can be masked wherever it turns up.
func isDistinctive(value string) bool {
	if LooksGenerated(value) {
		return true
	}
	found := classesIn(value)
	hasSymbol := strings.ContainsAny(strings.TrimRight(value, "!?"), "!@#$%^&*")
	return found&letter != 0 && (!isWordy(value) || hasSymbol) && !isCode(value) && !isTemplate(value) && !isConstantName(value) && !isDate(value)
}

// hasRandomRun reports whether value has a run of letters and digits, at least
// length long, that changes between their classes more often than words do.
func hasRandomRun(value string, length int) bool {
	for start := 0; start < len(value); {
		end := skip(value, start, base64Std)
		changes := 0
		for i := start + 1; i < end; i++ {
			previous := classes[value[i-1]]
			current := classes[value[i]]
			isCapitalised := previous == upper && current == lower
			if previous != current && !isCapitalised {
				changes++
			}
		}
		if end-start >= length && changes*4 >= min(end-start, 48) {
			return true
		}
		start = end + 1
	}
	return false
}

// scheme is authScheme for a value with the meaning m. A password has no scheme,
// and in an Authorization header any first word is one.
func (m meaning) scheme(value string) (length int, kind string) {
	if m.kind == kindPassword {
		return 0, ""
	}
	length, kind = authScheme(value)
	if length > 0 || m.kind != kindAuthorization {
		return length, kind
	}
	const longestScheme = 32
	end := skip(value, 0, base64URL)
	start := skip(value, end, blank)
	if end == 0 || end > longestScheme || start == end || !letter.has(value[0]) || hasRandomRun(value[:end], 16) {
		return 0, ""
	}
	token := value[start:skipUntil(value, start, space|quote)]
	if looksLikeToken(token) || strings.HasPrefix(token, markerPrefix) || startsParameters(value, start) {
		return start, kindAuthorization
	}
	return 0, ""
}

// authScheme returns the length of a well-known scheme and the space after it at
// the start of value, or 0, and the kind of the credential that follows.
func authScheme(value string) (length int, kind string) {
	end := skip(value, 0, base64URL)
	length = skip(value, end, blank)
	scheme := value[:end]
	switch {
	case length == end:
		return 0, ""
	case isOneOf(scheme, "bearer"):
		return length, kindBearer
	case isOneOf(scheme, "basic"):
		return length, kindBasic
	case isOneOf(scheme, "token", "apikey", "api-key", "bot", "dpop", "negotiate", "ntlm", "digest", "oauth", "aws4-hmac-sha256"):
		return length, kindAuthorization
	}
	return 0, ""
}

func isCommonScheme(schemeAndSpace string) bool {
	length, _ := authScheme(schemeAndSpace)
	return length > 0
}

func isUUID(value string) bool {
	if len(value) != 36 || value[8] != '-' || value[13] != '-' || value[18] != '-' || value[23] != '-' {
		return false
	}
	return isHex(strings.ReplaceAll(value, "-", ""))
}
