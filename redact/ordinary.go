package redact

import "strings"

// This file recognises what stands after a credential's name without being a
// credential: code, prose, captions and placeholders.

// isProse reports whether word, which ends at end and follows "name:", begins
// a description rather than being a value.
func isProse(text string, end int, word string) bool {
	if word == "" || isDescriptive(word) {
		return true
	}
	next := skip(text, end, blank)
	closesQuote := quote.has(at(text, end)) && !letter.has(at(text, end+1))
	startsComment := next > end && at(text, next) == '#'
	if next == len(text) || newline.has(text[next]) || closesQuote || startsComment {
		return false
	}
	lastPart := word[strings.LastIndexAny(word, "-/")+1:]
	isCompound := len(lastPart) > 2 && len(lastPart) < len(word) && consistsOf(lastPart, lower) // base64-encoded
	isWords := consistsOf(word, letter|hyphen|underscore|plusOrSlash|dot) || isCompound
	isForeign := classesIn(word)&digit == 0 && word[0] >= 0x80
	return len(word) < 4 || isForeign || isWords && !hasRandomRun(word, 12)
}

// isDescriptive recognises a word that says what a value is, or what became of it.
func isDescriptive(word string) bool {
	return isOneOf(strings.TrimRight(word, "?!:"),
		"str", "string", "bytes", "int", "integer", "number", "bool", "boolean", "any", "unknown", "object",
		"text", "secretstr", "required", "optional", "missing", "invalid", "incorrect", "expired", "empty",
		"unset", "hidden", "redacted", "denied", "failed", "ok", "token", "key", "bearer", "basic", "value",
		"oauth", "oauth2", "base64", "sha256", "jwt", "credentials", "never", "void", "n/a", "|", ">", "-")
}

// isTypeName recognises the name of a type in an annotation.
func isTypeName(word string) bool {
	if isDescriptive(word) || isOneOf(word, "buffer", "uint8array", "varchar", "uint32", "uint64", "int32", "int64") {
		return true
	}
	for _, ending := range [...]string{"Type", "String", "Str", "Options", "Config", "Like", "Object", "Provider", "Function", "Callback", "Schema"} {
		if strings.HasSuffix(word, ending) {
			return true
		}
	}
	return false
}

// isCode recognises a call, a cast, an index, a generic type, a pointer or a member of an object.
func isCode(word string) bool {
	if strings.HasPrefix(word, "(*") && strings.Contains(word, ")(") {
		return true // a cast to a pointer
	}
	operand := strings.TrimLeft(word, "*&!@$_-(")
	if operand != word && (operand == "" || isIdentifier(operand) && mentionsCredential(operand)) {
		return true
	}
	end := skip(operand, 0, alnum|underscore|dot)
	head := operand[:end]
	rest := operand[end:]
	if end == 0 || digit.has(head[0]) {
		isArrayType := at(word, 0) == '[' && at(word, skip(word, 1, digit)) == ']'
		return isArrayType || hasAnyPrefix(word, "/^", "/(")
	}
	if hasAnyPrefix(rest, "?.", "!.", "->", "::", ")(", ").") && isIdentifier(head) {
		return true
	}
	opener := strings.IndexByte("([<{", at(rest, 0))
	if opener >= 0 {
		isClosed := strings.IndexByte(rest, ")]>}"[opener]) >= 0
		argument := strings.TrimLeft(rest[1:], "*&[]")
		takesName := isIdentifier(argument[:skip(argument, 0, alnum|underscore|dot)])
		isQualified := strings.ContainsAny(head, "._") || word[0] == '_'
		return len(rest) == 1 || rest == "()" || isQualified || isIdentifier(head) && (isClosed || takesName || len(head) >= 16)
	}
	object, _, isMember := strings.Cut(head, ".")
	return isMember && isOneOf(object, "self", "this", "process", "os", "env", "config", "cfg", "settings", "args", "options", "opts", "var", "exports")
}

// isIdentifier reports whether word is made of words as a program's names are.
// Digits count only in terms such as base64 and sha256, since hunter2 is a password.
func isIdentifier(word string) bool {
	if word == "" || !consistsOf(word, alnum|underscore|dot) || digit.has(word[0]) {
		return false
	}
	return isWordy(word)
}

// isWordy reports whether text has no random stretch, and no digits but those of technical terms.
func isWordy(text string) bool {
	for start := skipUntil(text, 0, digit); start < len(text); {
		end := skip(text, start, digit)
		if !endsWithTechnicalTerm(text[:end]) {
			return false
		}
		start = skipUntil(text, end, digit)
	}
	return !LooksGenerated(text)
}

func endsWithTechnicalTerm(text string) bool {
	for _, term := range [...]string{
		"base64", "b64", "base32", "utf8", "utf-8", "utf16", "sha1", "sha256", "sha384", "sha512", "md5", "x509", "oauth2", "oauth1",
		"int8", "int16", "int32", "int64", "25519", "pkcs1", "pkcs7", "pkcs8", "pkcs12", "p256", "p384", "aes128", "aes256", "http2", "win32", "v1", "v2", "v3",
	} {
		if len(text) >= len(term) && strings.EqualFold(text[len(text)-len(term):], term) {
			return true
		}
	}
	return false
}

// opensPhrase recognises the first word of an object, a remark, or a
// placeholder such as <your key>, and a value that is already masked.
func opensPhrase(word string) bool {
	switch at(word, 0) {
	case '{', '[', '(', '<':
		return classesIn(word)&digit == 0 || strings.HasPrefix(word, markerPrefix) || isWordy(word)
	}
	return word == `\`
}

// repeatsName recognises a variable that is passed on, as in password=db_password.
func repeatsName(word, name string) bool {
	last := lastWord(name)
	return len(word) >= len(last) && strings.EqualFold(word[len(word)-len(last):], last) && isIdentifier(word)
}

// mentionsCredential reports whether text has a word that the names of credentials have.
func mentionsCredential(text string) bool {
	return containsAnyFold(text, "pass", "pwd", "secret", "token", "key", "auth", "cookie", "cred")
}

// isSentence tells a caption or a message from a passphrase, which is words too.
func isSentence(value, kind string) bool {
	if !strings.Contains(strings.TrimSpace(value), " ") {
		return false
	}
	for word := range strings.FieldsSeq(value) {
		isCoded := len(word) >= 6 && classesIn(word)&letter != 0 && !isWordy(word) && !strings.HasSuffix(word, "-bit")
		if isCoded || LooksGenerated(word) || kind == kindCookie && strings.Contains(word, "=") {
			return false
		}
	}
	if kind != kindPassword && kind != kindSecret {
		// A recovery phrase is words too, but has no grammar.
		first := value[:skip(value, 0, letter)]
		isCapitalised := upper.has(value[0]) && isPlainWord(first) && classesIn(value)&lower != 0
		return isCapitalised || value[0] >= 0x80 || !consistsOf(value, alnum|blank) ||
			containsAnyFold(value, " a ", "the ", " to ", " of ", " for ", " is ", "your ", " key", " token")
	}
	startsSentence := upper.has(value[0]) || value[0] >= 0x80
	endsSentence := strings.ContainsAny(value[len(value)-1:], ".?:")
	return startsSentence && endsSentence || containsAnyFold(value, "passw", "passphrase", "mot de passe", "contraseña") ||
		startsSentence && containsAnyFold(value, " the ", " your ", " must ", " to ", " of ", " for ") || hasPrefixFold(value, "the ")
}

// isPlaceholder recognises what documentation puts where a credential would be.
func isPlaceholder(value string) bool {
	length, _ := authScheme(value)
	value = value[length:]
	if length > 0 && (isDescriptive(value) || isWordy(value) && mentionsCredential(value)) {
		return true // Bearer token
	}
	isEnclosed := at(value, 0) == '{' && at(value, len(value)-1) == '}' || at(value, 0) == '[' && at(value, len(value)-1) == ']'
	isInstruction := hasPrefixFold(value, "your") && (separator.has(at(value, 4)) || isWordy(value))
	isCrossedOut := len(value) >= 3 && strings.Trim(value, "xX-") == ""
	saysMasked := isOneOf(strings.Trim(value, "*_"), "redacted", "masked", "hidden") && !letter.has(at(value, 0))
	return saysMasked || isEnclosed && randomness(value) < minRandomness || isInstruction || isCrossedOut || isBlankedOut(value) || isVariable(value) ||
		strings.HasSuffix(value, "...") || strings.HasSuffix(value, "…") || isOneOf(value, "%s", "%v", "%q", "?")
}

// isBlankedOut recognises the placeholders that nobody would choose as a password.
func isBlankedOut(value string) bool {
	last := at(value, len(value)-1)
	return at(value, 0) == '<' && last == '>' || hasAnyPrefix(value, "${", "{{") && last == '}' || strings.Trim(value, "*.…") == ""
}

// isTemplate reports whether a program is still to fill in a part of value.
func isTemplate(value string) bool {
	for _, hole := range [...]string{"${", "{{", "#{", "%s", "%v", "%q", "%(", "{}"} {
		if strings.Contains(value, hole) {
			return isWordy(value) || strings.HasPrefix(value, hole) && !LooksGenerated(value)
		}
	}
	return false
}

// isPattern recognises a regular expression, and bytes that are spelt as escapes.
func isPattern(value string) bool {
	return hasAnyPrefix(value, `\x`, `\U0`) || containsAnyFold(value, "(?:", "[0-9", "[a-z", "[^", `\s+`, `\d+`, `\w+`)
}

// isVariable recognises $NAME, ${NAME}, $(command) and %NAME%.
func isVariable(value string) bool {
	switch at(value, 0) {
	case '$':
		name := value[1:]
		return at(name, 0) == '{' || at(name, 0) == '(' || isUpperSnake(name) || consistsOf(name, lower|underscore)
	case '%':
		return len(value) > 2 && value[skip(value, 1, upper|digit|underscore):] == "%"
	}
	return false
}

func isLiteral(value string) bool {
	return isOneOf(value, "", "true", "false", "null", "nil", "none", "undefined", "yes", "no", "on", "off", "enabled", "disabled")
}

// isNumber recognises a decimal number, and a hexadecimal one of up to 64 bits.
func isNumber(word string) bool {
	if hasPrefixFold(word, "0x") {
		return len(word) <= len("0x")+16 && isHex(word[2:])
	}
	return word != "" && consistsOf(strings.TrimPrefix(word, "-"), digit)
}

// isVersion recognises a version or a range of them, as a manifest has after a package's name.
func isVersion(value string) bool {
	if hasAnyPrefix(value, "workspace:", "npm:", "file:", "catalog:") || value == "latest" {
		return true
	}
	number := strings.TrimLeft(value, "^~<>=v ")
	major := skip(number, 0, digit)
	if major == 0 || major > 4 {
		return false
	}
	if major == len(number) {
		return len(number) < len(value)
	}
	return at(number, major) == '.' && (digit.has(at(number, major+1)) || at(number, major+1) == 'x') && !LooksGenerated(value)
}

// isDate recognises a text that starts as 2026-07-28 does.
func isDate(value string) bool {
	return skip(value, 0, digit) == 4 && at(value, 4) == '-' && skip(value, 5, digit) == 7 && at(value, 7) == '-'
}

// isPath recognises absolute and explicitly relative paths. Base64 may start
// with a slash too, but has a random run without one.
func isPath(value string) bool {
	if at(value, 0) == '/' {
		return !consistsOf(value, base64Std|equals) || len(value) < 24 || isObjectKey(value[1:]) || !hasRandomRun(value, 24)
	}
	hasDrive := letter.has(at(value, 0)) && hasAnyPrefix(value[1:], `:\`, ":/")
	return hasDrive || hasAnyPrefix(value, "./", "../", "~/")
}

func isFileName(value string) bool {
	const longestExtension = 7
	start := skipBack(value, len(value), lower|digit, longestExtension)
	return at(value, start-1) == '.' && lower.has(at(value, start))
}

// isDottedName recognises the name of a property, such as fs.s3.consistent.
func isDottedName(value string) bool {
	return strings.Count(value, ".") >= 2 && lower.has(value[0]) && consistsOf(value, nameChar) && !LooksGenerated(value)
}

// isYAMLTag recognises a word such as !Ref, which ends at end and says how to read what follows it.
func isYAMLTag(text string, end int, word string) bool {
	return at(word, 0) == '!' && consistsOf(word[1:], letter|underscore) && !endsLine(text, end)
}

// isObjectKey recognises a relative path whose first folder is a word.
func isObjectKey(value string) bool {
	folder, _, found := strings.Cut(value, "/")
	return found && (len(folder) > 2 && isPlainWord(folder) || consistsOf(folder, lower|digit|hyphen|underscore))
}

// isPlainWord reports whether value is letters in one case, or capitalised.
func isPlainWord(value string) bool {
	return letter.has(at(value, 0)) && consistsOf(value[1:], lower) || consistsOf(value, upper)
}
