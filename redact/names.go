package redact

import "strings"

// A strength is how firmly a name says that its value is a credential.
type strength uint8

const (
	ordinary strength = iota
	opaque            // a cursor: it looks like a credential and is none
	vague             // only if the value looks like one
	setting           // a vague name of a header, flag or environment variable
	strong
)

// A meaning is what a name says about its value.
type meaning struct {
	strength strength
	kind     string
}

const kindKey = "key"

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
	'h': {{"auth", meaning{vague, kindToken}}},
	'l': {{"credential", meaning{vague, kindSecret}}},
	'n': {
		{"authorization", meaning{strong, kindAuthorization}},
		{"accesstoken", meaning{strong, kindToken}},
		{"refreshtoken", meaning{strong, kindToken}},
		{"authtoken", meaning{strong, kindToken}},
		{"apitoken", meaning{strong, kindToken}},
		{"bearertoken", meaning{strong, kindBearer}},
		{"sessiontoken", meaning{strong, kindToken}},
		{"securitytoken", meaning{strong, kindToken}},
		{"privatetoken", meaning{strong, kindToken}},
		{"secrettoken", meaning{strong, kindToken}},
		{"pagetoken", meaning{strength: opaque}},
		{"nexttoken", meaning{strength: opaque}},
		{"paginationtoken", meaning{strength: opaque}},
		{"continuationtoken", meaning{strength: opaque}},
		{"synctoken", meaning{strength: opaque}},
		{"progresstoken", meaning{strength: opaque}},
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
		{"apikeys", meaning{strong, kindAPIKey}},
		{"credentials", meaning{vague, kindSecret}},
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
var harmlessKeys = [...]string{
	"public", "pub", "publishable", "idempotency", "primary", "foreign", "partition", "sort", "row",
	"cache", "object", "s3", "project", "issue", "routing", "websocket", "host", "gpg",
}

// classify returns the meaning of a name in JSON or in text.
func (s *scanner) classify(name string) meaning {
	for _, custom := range s.customNames {
		if rest, ok := cutFoldedSuffix(name, custom); ok && startsWord(name, len(rest)) {
			return meaning{strong, kindCustom}
		}
	}
	last := toLower(at(name, len(name)-1))
	if int(last) >= len(nameRules) {
		return meaning{}
	}
	secondLast := toLower(at(name, len(name)-2))
	for i := range nameRules[last] {
		rule := &nameRules[last][i]
		if rule.suffix[len(rule.suffix)-2] != secondLast {
			continue // most names are turned away here, cheaply
		}
		rest, ok := cutFoldedSuffix(name, rule.suffix)
		switch {
		case !ok:
		case rule.strength != vague:
			return rule.meaning
		case !startsWord(name, len(rest)) || name == "PWD" || rule.kind == kindKey && isHarmlessKey(rest):
			return meaning{}
		case rest != "" && consistsOf(name, upper|digit|underscore):
			return meaning{setting, rule.kind}
		default:
			return rule.meaning
		}
	}
	return meaning{}
}

// classifySetting returns the meaning of the name of a header, flag or
// environment variable, where vague names count.
func (s *scanner) classifySetting(name string) meaning {
	m := s.classify(name)
	if m.strength == ordinary {
		// API_KEY_2 and DB_PASSWORD_PROD are what they are without the last word.
		stem := name[:skipBack(name, len(name), alnum, len(name))]
		if last := name[len(stem):]; consistsOf(last, digit) || isOneOf(last, "prod", "production", "staging", "dev", "test", "value") {
			m = s.classify(strings.TrimRight(stem, "_-"))
		}
	}
	if m.strength == vague {
		m.strength = setting
	}
	return m
}

func isHarmlessKey(qualifier string) bool {
	for _, word := range harmlessKeys {
		if rest, ok := cutFoldedSuffix(qualifier, word); ok && startsWord(qualifier, len(rest)) {
			return true
		}
	}
	return false
}

// covers reports whether value, under a name with this meaning, is a credential.
func (m meaning) covers(value string) bool {
	switch m.strength {
	case strong:
		return true
	case setting:
		return len(value) >= minKnownLength && m.coversSetting(value)
	case vague:
		return looksLikeCredential(value, m.kind)
	}
	return false
}

// coversSetting is covers for a header, flag or variable, however short.
func (m meaning) coversSetting(value string) bool {
	if m.strength < setting || isLiteral(value) || isVariable(value) {
		return false
	}
	return m.strength == strong || !isPath(value) && !strings.Contains(value, "://")
}

// foldName lowers a name and drops its separators.
func foldName(name string) string {
	var folded []byte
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
		if i--; i < 0 || toLower(name[i]) != suffix[j] {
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
