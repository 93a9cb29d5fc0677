// Package redact replaces credentials with markers such as [redacted:bearer:1]
// and leaves every other byte as it is.
//
// A credential is recognised in four ways: it was supplied to reach a server
// (wayin.go), it is a value learnt earlier (known.go), it belongs to a name that
// says so (members.go for JSON, named.go for other text), or it has a well-known
// shape (shapes.go, vendor.go). cues.go holds the one pass that starts the finders
// for text, and values.go and ordinary.go judge what they find.
package redact

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// Kinds that more than one rule produces.
const (
	kindAPIKey        = "api-key"
	kindAuthorization = "authorization"
	kindBasic         = "basic"
	kindBearer        = "bearer"
	kindCookie        = "cookie"
	kindCustom        = "custom"
	kindKey           = "key"
	kindPassword      = "password"
	kindPrivateKey    = "private-key"
	kindSecret        = "secret"
	kindToken         = "token"
)

// KindSetting marks a value that was masked only because it stood in a server's
// URL or in a request's header. Nothing says that it is a credential.
const KindSetting = "setting"

// A Redactor masks credentials and gives each value one marker, so every file
// needs its own. It is safe for concurrent use.
type Redactor struct {
	mu         sync.Mutex
	scan       scanner
	markers    map[string]string // by credential
	lastNumber int
	// unguessable lists the masked values that may be given a fingerprint.
	unguessable []MaskedValue
	// guessable lists the values that were learnt on the way, and may not be given one.
	guessable []string
}

// New returns a Redactor that, besides the built-in rules, masks the values
// under the given names and the matches of the given regular expressions.
func New(keys, patterns []string) (*Redactor, error) {
	r := &Redactor{markers: map[string]string{}}
	for _, key := range keys {
		folded := foldName(key)
		if folded != "" {
			r.scan.customNames = append(r.scan.customNames, folded)
		}
	}
	for _, pattern := range patterns {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("redaction pattern `%s`: %w", pattern, err)
		}
		r.scan.patterns = append(r.scan.patterns, re)
	}
	return r, nil
}

// Frame redacts a JSON-RPC message, a batch, or broken text that stands in
// their place. The fields that route a message are never masked.
func (r *Redactor) Frame(body string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.redact(body, func() { r.scan.document(body, inMessage) })
}

// Text redacts free text: a line of stderr, a URL, an error message. A private
// key may be spread over successive calls, one line in each.
func (r *Redactor) Text(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	keyLine := r.scan.followPrivateKey(text)
	return r.redact(text, func() {
		r.scan.add(text, keyLine.start, keyLine.end, kindPrivateKey)
		r.scan.document(text, elsewhere)
	})
}

// Header redacts the value of a response's header, keeping a scheme such as Bearer.
func (r *Redactor) Header(name, value string) string {
	if strings.EqualFold(name, "Mcp-Session-Id") {
		return value
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if isChallengeHeader(name) {
		return r.redact(value, func() { r.scan.knownValues(value) })
	}
	return r.redactSetting(name, value)
}

// Reserve makes new markers take numbers above n, which keeps them apart from
// those already in a file.
func (r *Redactor) Reserve(n int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lastNumber = max(r.lastNumber, n)
}

func isChallengeHeader(name string) bool {
	return strings.EqualFold(name, "WWW-Authenticate") || strings.EqualFold(name, "Proxy-Authenticate")
}

// redactSetting redacts the value of a header, flag or environment variable.
func (r *Redactor) redactSetting(name, value string) string {
	r.learnSetting(name, value)
	return r.redact(value, func() {
		m := r.scan.classifySetting(name)
		if m.coversSetting(value) {
			r.scan.addNamed(value, 0, len(value), m)
		}
		r.scan.document(value, elsewhere)
	})
}

// redact masks the hits that find reports in text.
func (r *Redactor) redact(text string, find func()) string {
	defer r.scan.reset()
	find()
	if len(r.scan.hits) == 0 {
		return text
	}
	hits := disjoint(text, r.scan.hits)
	if r.learnFromHits(hits) {
		// The same text may repeat what it has just taught.
		r.scan.hits = r.scan.hits[:0]
		find()
		hits = disjoint(text, r.scan.hits)
	}
	return r.replace(text, hits)
}

func (r *Redactor) replace(text string, hits []hit) string {
	if len(hits) == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text) + 32)
	copied := 0
	for _, h := range hits {
		out.WriteString(text[copied:h.start])
		out.WriteString(h.quote)
		out.WriteString(r.marker(h.kind, h.value))
		out.WriteString(h.quote)
		copied = h.end
	}
	out.WriteString(text[copied:])
	return out.String()
}

// marker returns the marker of value, whose kind is settled at first sight.
func (r *Redactor) marker(kind, value string) string {
	marker, ok := r.markers[value]
	if !ok {
		if learnt, ok := r.scan.known.kinds[value]; ok {
			kind = learnt
		}
		r.lastNumber++
		marker = markerPrefix + ":" + kind + ":" + strconv.Itoa(r.lastNumber) + "]"
		value = strings.Clone(value)
		r.markers[value] = marker
		r.listIfUnguessable(marker, value)
	}
	return marker
}
