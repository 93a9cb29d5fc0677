package redact

import "strings"

// A strength is how firmly a name says that its value is a credential.
type strength uint8

const (
	ordinary  strength = iota
	opaque             // a cursor: it looks like a credential and is none
	qualified          // a credential's name with more words after it: only if the value looks generated
	vague              // only if the value looks like one
	setting            // a vague name of a header, flag or environment variable
	strong
)

// A meaning is what a name says about its value.
type meaning struct {
	strength strength
	kind     string
}

func (m meaning) namesCredential() bool { return m.strength >= qualified }

type nameRule struct {
	suffix string
	meaning
}

// nameRules lists the endings of names by their last letter. The first that
// matches decides, and a vague one must be a word of its own.
var nameRules = [...][]nameRule{
	'd': {
		{"password", meaning{strong, kindPassword}},
		{"passwd", meaning{strong, kindPassword}},
		{"pwd", meaning{vague, kindPassword}},
	},
	'e': {
		{"cookie", meaning{strong, kindCookie}},
		{"passphrase", meaning{strong, kindPassword}},
		{"secretkeybase", meaning{strong, kindSecret}},
		{"amzsignature", meaning{strong, kindSecret}},
		{"googsignature", meaning{strong, kindSecret}},
	},
	'h': {
		{"masterauth", meaning{strong, kindPassword}},
		{"auth", meaning{vague, kindToken}},
	},
	'k': {{"psk", meaning{vague, kindPassword}}},
	'l': {{"credential", meaning{vague, kindSecret}}},
	'n': {
		{"authorization", meaning{strong, kindAuthorization}},
		{"accesstoken", meaning{strong, kindToken}},
		{"refreshtoken", meaning{strong, kindToken}},
		{"authtoken", meaning{strong, kindToken}},
		{"apitoken", meaning{strong, kindToken}},
		{"bearertoken", meaning{strong, kindBearer}},
		{"identitytoken", meaning{strong, kindToken}},
		{"sessiontoken", meaning{strong, kindToken}},
		{"securitytoken", meaning{strong, kindToken}},
		{"privatetoken", meaning{strong, kindToken}},
		{"secrettoken", meaning{strong, kindToken}},
		{"idempotencytoken", meaning{}},
		{"token", meaning{vague, kindToken}},
	},
	'r': {
		{"cursor", meaning{strength: opaque}},
		{"codeverifier", meaning{strong, kindSecret}},
		{"bearer", meaning{vague, kindBearer}},
	},
	's': {
		{"passwords", meaning{strong, kindPassword}},
		{"secrets", meaning{vague, kindSecret}},
		{"apikeys", meaning{strong, kindAPIKey}},
		{"credentials", meaning{vague, kindSecret}},
		{"requirepass", meaning{strong, kindPassword}},
		{"storepass", meaning{strong, kindPassword}},
		{"sshpass", meaning{vague, kindPassword}},
		{"pass", meaning{vague, kindPassword}},
	},
	't': {
		{"clientsecret", meaning{strong, kindSecret}},
		{"apisecret", meaning{strong, kindSecret}},
		{"appsecret", meaning{strong, kindSecret}},
		{"consumersecret", meaning{strong, kindSecret}},
		{"signingsecret", meaning{strong, kindSecret}},
		{"webhooksecret", meaning{strong, kindSecret}},
		{"secret", meaning{vague, kindSecret}},
		{"pat", meaning{vague, kindToken}},
	},
	'y': {
		{"apikey", meaning{strong, kindAPIKey}},
		{"privatekey", meaning{strong, kindPrivateKey}},
		{"secretkey", meaning{strong, kindSecret}},
		{"secretaccesskey", meaning{strong, kindSecret}},
		{"encryptionkey", meaning{strong, kindSecret}},
		{"subscriptionkey", meaning{strong, kindAPIKey}},
		{"key", meaning{vague, kindKey}},
	},
}

// harmlessKeys are the words before "key" that make it no credential.
var harmlessKeys = []string{
	"public", "pub", "publishable", "idempotency", "primary", "foreign", "partition", "sort", "row",
	"cache", "object", "s3", "project", "issue", "routing", "websocket", "host", "gpg",
}

// positionTokens are the words before "token" that make it a place in a list or a stream.
var positionTokens = []string{
	"progress", "page", "paging", "pagination", "next", "prev", "previous", "continuation", "continue", "skip", "resume", "resumption",
	"delta", "sync", "scroll", "cursor", "marker", "forward", "backward", "starting",
}

// classify returns the meaning of a name in JSON or in text.
func (s *scanner) classify(name string) meaning {
	name = name[max(0, len(name)-2*maxNameLength):]
	if s.isCustomName(name) {
		return meaning{strong, kindCustom}
	}
	if m, ok := classifyEnding(name); ok {
		return m
	}
	return classifySuffixed(name)
}

func (s *scanner) isCustomName(name string) bool {
	for _, custom := range s.customNames {
		rest, ok := cutFoldedSuffix(name, custom)
		if ok && startsWord(name, len(rest)) {
			return true
		}
	}
	return false
}

// classifyEnding returns the meaning of a name's last words, if a rule has them.
func classifyEnding(name string) (meaning, bool) {
	last := toLower(at(name, len(name)-1))
	if int(last) >= len(nameRules) {
		return meaning{}, false
	}
	secondLast := toLower(at(name, len(name)-2))
	for i := range nameRules[last] {
		rule := &nameRules[last][i]
		if rule.suffix[len(rule.suffix)-2] != secondLast {
			continue // most names are turned away here, cheaply
		}
		if rest, ok := cutFoldedSuffix(name, rule.suffix); ok {
			return rule.meaningOf(name, rest), true
		}
	}
	return meaning{}, false
}

// meaningOf returns the meaning of a name that is rest followed by the rule's suffix.
func (rule *nameRule) meaningOf(name, rest string) meaning {
	switch {
	case rule.strength != vague:
		return rule.meaning
	case rule.suffix == "token" && endsWithWord(rest, positionTokens):
		return meaning{strength: opaque}
	case !startsWord(name, len(rest)) || name == "PWD" || rule.kind == kindKey && endsWithWord(rest, harmlessKeys):
		return meaning{}
	case rest != "" && isUpperSnake(name):
		return meaning{setting, rule.kind}
	}
	return rule.meaning
}

// classifySuffixed returns the meaning of a name that goes on after the words for a
// credential, as API_KEY_PROD and dbPassword2 do.
func classifySuffixed(name string) meaning {
	const maxSuffixWords = 3
	if !mayHoldCredentialWord(name) {
		return meaning{}
	}
	stem := name
	for range maxSuffixWords {
		word := lastWord(stem)
		stem = stem[:len(stem)-len(word)]
		stem = stem[:skipBack(stem, len(stem), separator, len(stem))]
		if word == "" || stem == "" {
			break
		}
		m, ok := classifyEnding(stem)
		if ok && m.namesCredential() {
			return m.withSuffix(stem, name[len(stem):])
		}
	}
	return meaning{}
}

// mayHoldCredentialWord turns most names away cheaply. The words that take a suffix
// (key, token, pass, pwd, secret, auth, cookie, pat) each have one of a few pairs of letters.
func mayHoldCredentialWord(name string) bool {
	const lowerCase = 0x20
	for i := 1; i < len(name); i++ {
		switch uint16(name[i-1]|lowerCase)<<8 | uint16(name[i]|lowerCase) {
		case 'k'<<8 | 'e', 's'<<8 | 's', 'w'<<8 | 'd', 'c'<<8 | 'r', 'a'<<8 | 'u', 'o'<<8 | 'k', 'p'<<8 | 'a':
			return true
		}
	}
	return false
}

// withSuffix returns what is left of the meaning of stem when suffix follows it.
func (m meaning) withSuffix(stem, suffix string) meaning {
	isVariant := true
	for suffix != "" {
		word := lastWord(suffix)
		if word == "" || namesProperty(word) {
			return meaning{}
		}
		isVariant = isVariant && namesVariant(word)
		suffix = strings.TrimRight(suffix[:len(suffix)-len(word)], "_-. \t")
	}
	isSpecific := m.strength == strong && m.kind != kindCookie && m.kind != kindAuthorization
	isCompound := m.kind != kindKey && m.strength < strong && (lastWord(stem) != stem || isUpperSnake(stem))
	switch {
	case isVariant:
		return m
	case isSpecific || isCompound:
		return meaning{qualified, m.kind}
	}
	return meaning{}
}

// namesVariant recognises a word that tells one credential from another of its kind.
func namesVariant(word string) bool {
	return consistsOf(word, digit) || isOneOf(word, "prod", "production", "staging", "stage", "dev", "development", "test", "live",
		"local", "qa", "uat", "sandbox", "value", "old", "new", "confirm", "confirmation", "plain", "plaintext", "raw", "v", "string", "data")
}

// namesProperty recognises a word that makes a name one of something about a credential.
func namesProperty(word string) bool {
	return isOneOf(word, "id", "ids", "uuid", "guid", "sid", "name", "names", "file", "path", "dir", "url", "uri", "endpoint", "arn", "ref",
		"type", "hash", "digest", "sha", "md", "fingerprint", "checksum", "prefix", "suffix", "hint", "length", "len", "size", "at",
		"address", "version", "header", "field", "label", "pattern", "regex", "format", "chars", "alphabet", "public", "error", "oid",
		"index", "count", "hasher", "hashers", "validators", "encoder")
}

// lastWord returns the last word or number of a name, in any naming style.
func lastWord(name string) string {
	end := len(name)
	if digit.has(at(name, end-1)) {
		return name[skipBack(name, end, digit, end):]
	}
	start := skipBack(name, end, lower, end)
	if start == end {
		return name[skipBack(name, end, upper, end):]
	}
	return name[skipBack(name, start, upper, 1):]
}

// classifySetting returns the meaning of the name of a header, flag or
// environment variable, where vague names count.
func (s *scanner) classifySetting(name string) meaning {
	m := s.classify(name)
	if m.strength == vague {
		m.strength = setting
	}
	return m
}

func endsWithWord(name string, words []string) bool {
	for _, word := range words {
		rest, ok := cutFoldedSuffix(name, word)
		if ok && startsWord(name, len(rest)) {
			return true
		}
	}
	return false
}

// foldName lowers a name and drops its separators.
func foldName(name string) string {
	folded := make([]byte, 0, 32) // room on the stack for most names
	for _, b := range []byte(name) {
		if !separator.has(b) {
			folded = append(folded, toLower(b))
		}
	}
	return string(folded)
}

// cutFoldedSuffix is strings.CutSuffix for a folded suffix, blind to the letter
// case and the separators in name.
func cutFoldedSuffix(name, suffix string) (rest string, ok bool) {
	i := len(name)
	for j := len(suffix) - 1; j >= 0; j-- {
		for i > 0 && separator.has(name[i-1]) {
			i--
		}
		i--
		if i < 0 || toLower(name[i]) != suffix[j] {
			return name, false
		}
	}
	return name[:i], true
}

// startsWord reports whether a word of name starts at i, in any naming style.
func startsWord(name string, i int) bool {
	before := at(name, i-1)
	return !letter.has(before) || upper.has(name[i]) && (lower.has(before) || lower.has(at(name, i+1)))
}
