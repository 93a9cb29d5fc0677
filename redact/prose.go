package redact

import "strings"

// isProse reports whether word, which ends at end and follows "name:", begins
// a description or a type rather than being a value.
func isProse(text string, end int, word string) bool {
	if isDescriptive(word) {
		return true
	}
	next := skip(text, end, blank)
	closesQuote := quote.has(at(text, end)) && !letter.has(at(text, end+1))
	if next == len(text) || newline.has(text[next]) || closesQuote {
		return false
	}
	lastPart := word[strings.LastIndexAny(word, "-/")+1:]
	isWords := consistsOf(word, letter|hyphen|underscore|plusOrSlash|dot) || len(lastPart) > 2 && len(lastPart) < len(word) && consistsOf(lastPart, lower)
	isForeign := classesIn(word)&digit == 0 && word[0] >= 0x80
	return len(word) < 4 || isForeign || isWords && !hasRandomRun(word, 12)
}

func isDescriptive(word string) bool {
	return isOneOf(strings.TrimRight(word, "?!:"),
		"str", "string", "bytes", "int", "integer", "number", "bool", "boolean", "any", "unknown", "object",
		"text", "secretstr", "required", "optional", "missing", "invalid", "incorrect", "expired", "empty",
		"unset", "hidden", "redacted", "denied", "failed", "ok", "token", "key", "bearer", "basic",
		"oauth", "oauth2", "base64", "sha256", "|", ">", "-")
}

// isCode recognises a call, an index, a generic type, a pointer or a member of an object.
func isCode(word string) bool {
	if name, isPointer := strings.CutPrefix(word, "*"); isPointer {
		return consistsOf(name, letter|underscore|dot)
	}
	end := skip(word, 0, alnum|underscore|dot)
	head := word[:end]
	if end == 0 || digit.has(word[0]) {
		return false
	}
	if opener := strings.IndexByte("([<", at(word, end)); opener >= 0 {
		isClosed := strings.IndexByte(word, ")]>"[opener]) >= 0
		return end == len(word)-1 || strings.ContainsAny(head, "._") || isClosed && consistsOf(head, letter)
	}
	object, _, isMember := strings.Cut(head, ".")
	return isMember && isOneOf(object, "self", "this", "process", "os", "env", "config", "cfg", "settings", "args", "options", "opts")
}

// opensPhrase recognises the first word of an object, a remark, or a
// placeholder such as <your key>, and a value that is already masked.
func opensPhrase(word string) bool {
	switch at(word, 0) {
	case '{', '[', '(', '<':
		return classesIn(word)&digit == 0 || strings.HasPrefix(word, markerPrefix)
	}
	return word == `\`
}

// repeatsName recognises a variable that is passed on, as in password=db_password.
func repeatsName(word, name string) bool {
	last := name[skipBack(name, len(name), letter, len(name)):]
	return len(word) >= len(last) && strings.EqualFold(word[len(word)-len(last):], last) &&
		consistsOf(word, letter|underscore|dot)
}
