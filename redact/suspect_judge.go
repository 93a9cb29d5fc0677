package redact

import (
	"slices"
	"strings"
)

const (
	// A longer value is content, such as a file in Base64, unless its label says otherwise.
	longestUnlabelled = 200
	longestLabelled   = 4096
	shortestBare      = 20
)

// A hint is what the words before a value say of it.
type hint uint8

const (
	noHint       hint = iota
	ordinaryHint      // an id, a hash or a cursor
	faintHint         // "key" or "code", which often name ordinary things
	secretHint
)

// eachSuspect reports the values in text that look generated and secret.
func eachSuspect(text string, report func(where span, labelled bool)) {
	judge := func(where span) {
		value := text[where.start:where.end]
		if len(value) > longestLabelled || !LooksGenerated(value) && !isPasswordShaped(value) || isObjectName(text, where.end) {
			return
		}
		label := hintBefore(text, where.start)
		if label == noHint {
			label = hintInPrefix(value)
		}
		if looksSecret(value, label) && !isEncodedContent(text, where) {
			report(where, label != noHint)
		}
	}
	for word := range longWords(text) {
		if isPasswordShaped(text[word.start:word.end]) {
			judge(word)
			continue
		}
		for token := range tokensIn(text, word) {
			if !hasFolders(text[token.start:token.end]) {
				judge(token)
				continue
			}
			for segment := range partsOf(text, token, "/") {
				judge(segment)
			}
		}
	}
}

// looksSecret judges a value that looks generated.
func looksSecret(value string, label hint) bool {
	switch {
	case label == ordinaryHint, isFileName(value) && isOneCase(value):
		return false
	case label == secretHint:
		return true
	case len(value) > longestUnlabelled, isFileName(value), isUUID(value), !IsUnguessable(value) && !isPasswordShaped(value):
		return false
	case label == faintHint, isPasswordShaped(value):
		return true
	}
	// With no label, only what is random for a long stretch, and unlike a hash or an id, is worth a look.
	const ulidLength = 26
	random := longestRun(value, base64URL|plusOrSlash)
	core := longestRun(value, alnum)
	if isOneCase(core) {
		return len(core) > ulidLength && !isHex(strings.TrimPrefix(core, "0x")) && randomness(core) >= len(core)/2
	}
	return len(random) >= shortestBare && randomness(random)*2 >= min(len(random), 48)
}

func isOneCase(value string) bool { return classesIn(value)&letter != letter }

func longestRun(text string, c class) string {
	longest := ""
	for start := 0; start < len(text); {
		end := skip(text, start, c)
		if end-start > len(longest) {
			longest = text[start:end]
		}
		start = end + 1
	}
	return longest
}

// isPasswordShaped recognises what a password generator makes: both cases, digits and symbols, with no syntax.
func isPasswordShaped(word string) bool {
	const longest = 64
	if len(word) > longest || classesIn(word)&alnum != alnum || strings.ContainsAny(word, "(){}[]<>/=:,;.|") {
		return false
	}
	const symbols = "!@#$%^&*"
	isPercentEncoded := percentEscapes.decode(word) != word
	if isPercentEncoded || !strings.ContainsAny(strings.Trim(word, "!*#$?"), symbols) {
		return false
	}
	return LooksGenerated(strings.Join(strings.FieldsFunc(word, func(r rune) bool { return strings.ContainsRune(symbols, r) }), ""))
}

// hasFolders tells a path or URL from Base64, which has slashes too.
func hasFolders(token string) bool {
	if len(token) > longestLabelled || strings.HasPrefix(token, "sha") && hintInPrefix(token) == ordinaryHint {
		return false
	}
	for segment := range strings.SplitSeq(token, "/") {
		isWord := len(segment) >= 3 && consistsOf(segment, lower) && len(token) <= longestUnlabelled
		if isWord || !consistsOf(segment, base64Std|equals) {
			return strings.Contains(token, "/")
		}
	}
	return false
}

// isObjectName reports whether the text that ends at an offset is a key in JSON. Keys are never masked.
func isObjectName(text string, end int) bool {
	return strings.HasPrefix(strings.TrimLeft(text[end:min(end+8, len(text))], `\`), `":`)
}

// isEncodedContent recognises Base64 that is a file, or a line of one, and public keys.
func isEncodedContent(text string, where span) bool {
	value := text[where.start:where.end]
	for _, magic := range [...]string{"iVBORw0KGg", "/9j/", "R0lGOD", "UklGR", "JVBERi", "UEsDB", "PHN2Zy", "H4sI", "AAAA"} {
		if strings.HasPrefix(value, magic) {
			return true
		}
	}
	const reach = 100
	before := text[max(0, where.start-reach):where.start]
	after := text[where.end:min(where.end+reach, len(text))]
	if strings.HasSuffix(before, `"data":"`) && strings.Contains(before+after, `"mimeType"`) {
		return true
	}
	if !consistsOf(value, base64Std|equals) {
		return false
	}
	for _, lineBreak := range [...]string{"\n", "\r\n", `\n`, `\r\n`, `\\n`, `\\r\\n`} {
		nextLine, endsLine := strings.CutPrefix(after, lineBreak)
		if endsLine && isWrappedLine(value) && skip(nextLine, 0, base64Std|equals) >= minWordLength {
			return true
		}
		lastLine, startsLine := strings.CutSuffix(before, lineBreak)
		start := skipBack(lastLine, len(lastLine), base64Std, reach)
		if at(lastLine, start-1) == '\\' {
			start++ // the n of the line break before it
		}
		if startsLine && start <= len(lastLine) && isWrappedLine(lastLine[start:]) {
			return true
		}
	}
	return false
}

// isWrappedLine recognises a full line of Base64, at the widths that encoders use.
func isWrappedLine(line string) bool {
	return slices.Contains([]int{60, 64, 70, 76}, len(line)) && !isOneCase(line)
}

// hintBefore reads the name before a value, and in prose the few words before that.
func hintBefore(text string, start int) hint {
	const longestGap, longestName, mostNames = 12, 60, 4
	end := start
	for end > 0 && start-end < longestGap && !alnum.has(text[end-1]) {
		end--
	}
	gap := text[end:start]
	if strings.Contains(gap, ",") && strings.Contains(gap, `"`) {
		return hintOfArray(text, start)
	}
	for range mostNames {
		nameStart := skipBack(text, end, base64URL, longestName)
		found := hintInName(text[nameStart:end])
		if found != noHint || at(text, nameStart-1) != ' ' {
			return found
		}
		end = nameStart - 1
	}
	return noHint
}

// hintOfArray reads the name of the array of strings that a value is in, if that starts nearby.
func hintOfArray(text string, start int) hint {
	const reach = 1000
	from := max(0, start-reach)
	open := strings.LastIndexAny(text[from:start], "[]{}")
	if open < 0 || text[from+open] != '[' {
		return noHint
	}
	end := skipBack(text, from+open, quote|blank|colon, 8)
	return hintInName(text[skipBack(text, end, base64URL, 60):end])
}

func hintInName(name string) hint {
	words := wordsOfName(name)
	if len(words) == 0 || len(name) > shortestBare && LooksGenerated(name) {
		return noHint
	}
	has := func(wanted ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return isOneOf(strings.TrimSuffix(word, "s"), wanted...) || isOneOf(word, wanted...)
		})
	}
	last := strings.TrimSuffix(words[len(words)-1], "s")
	switch {
	case isOneOf(last, "id", "uuid", "guid", "oid", "cid", "sha", "sha1", "sha256", "sha384", "sha512", "md5", "h1", "hash", "hashe", "digest",
		"checksum", "integrity", "etag", "commit", "revision", "rev", "version", "ref", "fingerprint", "blob", "base64", "nonce", "state",
		"traceparent", "tracestate", "baggage", "boundary", "challenge", "slug", "addres"),
		has("cursor", "page", "next", "skip", "continuation", "pagination", "progress", "sync", "public", "publishable", "idempotency", "cache"):
		return ordinaryHint
	case has("token", "secret", "password", "passwd", "pass", "pwd", "passphrase", "credential", "bearer", "auth", "authorization",
		"apikey", "cookie", "private", "license", "licence"):
		return secretHint
	case has("key", "code", "session", "signature", "sig", "access", "seed", "salt", "invite", "webhook"):
		return faintHint
	}
	return noHint
}

// hintInPrefix reads the words that a value starts with, as in acme_live_… and cus_….
func hintInPrefix(value string) hint {
	end := skip(value, 0, lower|digit)
	if at(value, end) != '_' && at(value, end) != '-' {
		return noHint
	}
	if isOneOf(value[:end], "sha1", "sha256", "sha384", "sha512", "toolu", "srvtoolu", "msg", "req", "call", "chatcmpl", "resp", "run", "asst",
		"thread", "file", "cus", "ch", "pi", "pm", "sub", "evt", "in", "prod", "price", "acct", "txn", "user", "usr", "org", "doc", "ord", "order", "pk") {
		return ordinaryHint
	}
	prefix := value[:skip(value, 0, lower|hyphen|underscore)]
	if slices.ContainsFunc(wordsOfName(prefix), func(word string) bool { return isOneOf(word, "sk", "pat", "tok", "token", "key", "secret", "live") }) {
		return faintHint
	}
	return noHint
}

// wordsOfName splits snake_case, kebab-case and camelCase, into lower case.
func wordsOfName(name string) []string {
	var words []string
	for start := skipUntil(name, 0, alnum); start < len(name); {
		end := skip(name, skip(name, start, upper), lower|digit)
		words = append(words, strings.ToLower(name[start:end]))
		start = skipUntil(name, end, alnum)
	}
	return words
}
