package redact

import "strings"

// looksLikeCredential judges a value under a vague name of the given kind.
func looksLikeCredential(value, kind string) bool {
	if length, _ := authScheme(value); length > 0 {
		return looksLikeToken(value[length:])
	}
	found := classesIn(value)
	if len(value) < minKnownLength || found&space != 0 || isPath(value) || isFileName(value) || isPlaceholder(value) {
		return false
	}
	mixed := found&letter != 0 && found&digit != 0
	if kind == kindPassword || kind == kindSecret {
		isResourceName := found&plusOrSlash != 0 || strings.HasPrefix(value, "arn:")
		return mixed && !isResourceName || hasRandomRun(value, 16)
	}
	if kind == kindKey {
		return len(value) >= 20 && consistsOf(value, base64URL|plusOrSlash|equals) &&
			!isUUID(value) && !isObjectKey(value) && hasRandomRun(value, 16)
	}
	isChainAddress := len(value) == 42 && strings.HasPrefix(value, "0x")
	return !isChainAddress && !strings.Contains(value, "://") &&
		(mixed && len(value) >= 16 || hasRandomRun(value, 12))
}

// looksLikeToken tells a token from the prose that may follow "Bearer".
func looksLikeToken(word string) bool {
	if len(word) < minKnownLength || isPlaceholder(word) || isPath(word) || classesIn(word)&space != 0 {
		return false
	}
	return classesIn(word)&digit != 0 || strings.HasSuffix(word, "=") || len(word) >= 24 || hasRandomRun(word, minKnownLength)
}

// isGenerated reports whether word, or the token after its scheme, is nothing that a person would write.
func isGenerated(word string) bool {
	length, _ := authScheme(word)
	return looksLikeCredential(word, kindToken) && hasRandomRun(word[length:], 12)
}

// hasRandomRun reports whether value has a run of letters and digits, at least
// length long, that changes between their classes more often than words do.
func hasRandomRun(value string, length int) bool {
	for start := 0; start < len(value); {
		end := skip(value, start, base64Std)
		changes := 0
		for i := start + 1; i < end; i++ {
			previous, current := classes[value[i-1]], classes[value[i]]
			if previous != current && (previous != upper || current != lower) {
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

// authScheme returns the length of the scheme and the space that open an
// Authorization value, or 0, and the kind of the credential that follows.
func authScheme(value string) (length int, kind string) {
	end := skip(value, 0, base64URL)
	length = skip(value, end, blank)
	switch scheme := value[:end]; {
	case length == end:
		return 0, ""
	case isOneOf(scheme, "bearer"):
		return length, kindBearer
	case isOneOf(scheme, "basic"):
		return length, "basic"
	case isOneOf(scheme, "token", "apikey", "api-key", "bot", "dpop", "negotiate", "ntlm", "digest", "oauth", "aws4-hmac-sha256"):
		return length, kindAuthorization
	}
	return 0, ""
}

// isPlaceholder recognises what documentation puts where a credential would be.
func isPlaceholder(value string) bool {
	length, _ := authScheme(value)
	value = value[length:]
	switch first, last := at(value, 0), at(value, len(value)-1); {
	case first == '<' && last == '>', first == '{' && last == '}', first == '[' && last == ']':
		return true
	case len(value) > 4 && isOneOf(value[:5], "your_", "your-", "your "):
		return true
	}
	return isVariable(value) || strings.HasSuffix(value, "...") || strings.Trim(value, "*.…") == "" ||
		len(value) >= 3 && strings.Trim(value, "xX") == "" || isOneOf(value, "%s", "%v", "%q", "?")
}

// isVariable recognises $NAME, ${NAME}, $(command) and %NAME%.
func isVariable(value string) bool {
	const envName = upper | digit | underscore
	switch at(value, 0) {
	case '$':
		name := value[1:]
		return at(name, 0) == '{' || at(name, 0) == '(' || consistsOf(name, envName) || consistsOf(name, lower|underscore)
	case '%':
		return len(value) > 2 && value[skip(value, 1, envName):] == "%"
	}
	return false
}

func isLiteral(value string) bool {
	return isOneOf(value, "", "true", "false", "null", "nil", "none", "undefined", "yes", "no", "on", "off", "enabled", "disabled")
}

// isPath recognises absolute and explicitly relative paths. Base64 may start
// with a slash too, but has a random run without one.
func isPath(value string) bool {
	if at(value, 0) == '/' {
		return !consistsOf(value, base64Std|equals) || len(value) < 24 || isObjectKey(value[1:]) || !hasRandomRun(value, 24)
	}
	return strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../") || strings.HasPrefix(value, "~/") ||
		letter.has(at(value, 0)) && at(value, 1) == ':' && (at(value, 2) == '\\' || at(value, 2) == '/')
}

func isFileName(value string) bool {
	start := skipBack(value, len(value), lower|digit, 7)
	return at(value, start-1) == '.' && lower.has(at(value, start))
}

// isObjectKey recognises a relative path whose first folder is a word.
func isObjectKey(value string) bool {
	folder, _, found := strings.Cut(value, "/")
	return found && (len(folder) > 2 && isPlainWord(folder) || consistsOf(folder, lower|digit|hyphen|underscore))
}

func isUUID(value string) bool {
	if len(value) != 36 || value[8] != '-' || value[13] != '-' || value[18] != '-' || value[23] != '-' {
		return false
	}
	return isHex(strings.ReplaceAll(value, "-", ""))
}

// isPlainWord reports whether value is letters in one case, or capitalised.
func isPlainWord(value string) bool {
	return letter.has(at(value, 0)) && consistsOf(value[1:], lower) || consistsOf(value, upper)
}
