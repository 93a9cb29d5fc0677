package redact

import "strings"

// This file masks what a user or a client supplies to reach a server: the URL and
// the request's headers. Nothing there says which value is the key, so each is
// masked unless it is known to be plain.

// maxQueryPairs bounds the name=value pairs that are remembered from URLs.
const maxQueryPairs = 1024

// URL redacts the address of a server: its user information, the path segments
// that look generated, and every query value that is not known to be plain.
// The values that look generated are masked in all later text too.
func (r *Redactor) URL(address string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.redactURL(address)
}

func (r *Redactor) redactURL(address string) string {
	if address == "" {
		return ""
	}
	r.learnSetting("", address)
	return r.redactSupplied(address, func() {
		r.scan.plain(address)
		r.scan.addressParts(address)
	})
}

// RequestHeader redacts the value of a header that was sent to a server. It is
// masked unless the header is one of HTTP's or the protocol's own.
func (r *Redactor) RequestHeader(name, value string) string {
	if isOneOf(name, "Mcp-Session-Id") {
		return value
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.redactRequestHeader(name, value)
}

// LearnRequestHeader learns the keys in a header that is sent to a server.
func (r *Redactor) LearnRequestHeader(name, value string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.learnSetting(name, value)
	if r.isUnknownHeader(name, value) {
		schemeLength, _ := authScheme(value)
		r.learnKeysIn(kindKey, strings.TrimSpace(value[schemeLength:]))
	}
}

// isUnknownHeader reports whether a header is known neither as a credential nor as plain.
func (r *Redactor) isUnknownHeader(name, value string) bool {
	isPlain := isPlainHeader(name) || isPlainValue(value) || hasAnyPrefix(value, "${") && isBlankedOut(value)
	return !isPlain && !r.scan.classifySetting(name).coversSetting(value)
}

func (r *Redactor) redactRequestHeader(name, value string) string {
	if isOneOf(name, "Referer") {
		return r.redactURL(value)
	}
	if !r.isUnknownHeader(name, value) {
		return r.redactSetting(name, value)
	}
	return r.redactSupplied(value, func() {
		schemeLength, _ := authScheme(value)
		r.scan.plain(value)
		r.scan.addSupplied(value, span{schemeLength, len(value)}, value[schemeLength:])
	})
}

// redactSupplied is redact for a URL or a header. It first learns the keys there.
func (r *Redactor) redactSupplied(text string, find func()) string {
	find()
	for _, h := range r.scan.hits {
		if h.kind != KindSetting {
			r.learnKeysIn(h.kind, h.value)
		}
	}
	r.scan.reset()
	return r.redact(text, find)
}

// learnKeysIn learns a value that looks generated, and each such part of a list
// like "id=…; key=…", since a server may echo one part alone.
func (r *Redactor) learnKeysIn(kind, value string) {
	if mayBeKey(value) {
		r.learnWithinLimit(kind, value, maxSuppliedValues)
	}
	for part := range strings.FieldsFuncSeq(value, func(c rune) bool { return strings.ContainsRune(` ,;:=&"`, c) }) {
		if part != strings.TrimRight(value, "=") && LooksGenerated(part) {
			r.learnWithinLimit(kind, part, maxSuppliedValues)
		}
	}
}

// addSupplied reports a value that is masked for where it stands. value is text[where] without escapes.
func (s *scanner) addSupplied(text string, where span, value string) {
	if where.start == where.end || IsMasked(text[where.start:where.end]) && text[where.start] == '[' && text[where.end-1] == ']' {
		return
	}
	kind := KindSetting
	for word := range strings.FieldsSeq(value) {
		if mayBeKey(word) {
			kind = kindKey
		}
	}
	s.hits = append(s.hits, hit{span: where, kind: kind, value: strings.Clone(value)})
}

// mayBeKey is LooksGenerated for a place where keys are expected, and so takes
// shorter and less random values too.
func mayBeKey(value string) bool {
	const minShortRandomness, minRunLength = 7, 16
	if len(value) < minKnownLength || classesIn(value)&space != 0 || isDate(value) || IsMasked(value) {
		return false
	}
	if LooksGenerated(value) {
		return true
	}
	for start := 0; start < len(value); {
		end := skip(value, start, alnum)
		run := value[start:end]
		isMixed := classesIn(run)&digit != 0 && !isWordy(run)
		if len(run) >= minRunLength && (isMixed || hasRandomRun(run, minRunLength)) || len(run) >= minKnownLength && randomness(run) >= minShortRandomness {
			return true
		}
		start = end + 1
	}
	return false
}

// IsKeyInPath reports whether URL masks this segment of a path, given with its escapes.
func IsKeyInPath(segment string) bool { return mayBeKey(percentEscapes.decode(segment)) }

// addressParts reports the parts of a server's URL that may hold a key.
func (s *scanner) addressParts(address string) {
	pathEnd := strings.IndexAny(address, "?#")
	if pathEnd < 0 {
		pathEnd = len(address)
	}
	pathStart := 0
	scheme := strings.Index(address[:pathEnd], "://")
	if scheme >= 0 {
		authority := scheme + len("://")
		pathStart = indexOrEnd(address[:pathEnd], authority, '/')
		s.suppliedLogin(address, span{authority, pathStart})
	}
	for start := pathStart; start < pathEnd; {
		end := indexOrEnd(address[:pathEnd], start, '/')
		if IsKeyInPath(address[start:end]) {
			s.addSupplied(address, span{start, end}, percentEscapes.decode(address[start:end]))
		}
		start = end + 1
	}
	for start := pathEnd + 1; start < len(address); {
		end := len(address)
		i := strings.IndexAny(address[start:], "&#")
		if i >= 0 {
			end = start + i
		}
		s.queryParameter(address, span{start, end})
		start = end + 1
	}
}

// suppliedLogin reports the password in an authority, and a user name that is a key.
func (s *scanner) suppliedLogin(address string, authority span) {
	length := strings.LastIndexByte(address[authority.start:authority.end], '@')
	if length < 0 {
		return
	}
	login := address[authority.start : authority.start+length]
	if IsMasked(login) {
		return
	}
	user, password, _ := strings.Cut(login, ":")
	if password == "" || mayBeKey(user) {
		s.addSupplied(address, span{authority.start, authority.start + len(user)}, percentEscapes.decode(user))
	}
	s.add(address, authority.start+length-len(password), authority.start+length, kindPassword)
}

func (s *scanner) queryParameter(address string, parameter span) {
	pair := address[parameter.start:parameter.end]
	name, raw, hasValue := strings.Cut(pair, "=")
	if strings.Trim(raw, "=") == "" && mayBeKey(name) {
		s.addSupplied(address, parameter, percentEscapes.decode(pair)) // ?KEY
		return
	}
	value := percentEscapes.decode(raw)
	// The server gives out a session's id, as it does in Mcp-Session-Id.
	isSession := isOneOf(name, "sessionId", "session_id")
	if !hasValue || isSession || isPlainValue(value) || isPlainParameter(name) && !mayBeKey(value) {
		return
	}
	s.addSupplied(address, span{parameter.end - len(raw), parameter.end}, value)
	if len(s.queryPairs) < maxQueryPairs && !IsMasked(raw) {
		if s.queryPairs == nil {
			s.queryPairs = map[string]bool{}
		}
		s.queryPairs[strings.Clone(pair)] = true
	}
}

// quotedQueries finds the server's query where an error or a redirect quotes it.
// Its values may be words, so they are masked only after their own names.
func (s *scanner) quotedQueries(text string) {
	for i := indexFrom(text, 0, '?'); i >= 0; i = indexFrom(text, i, '?') {
		for isFirst := true; isFirst || at(text, i) == '&'; isFirst = false {
			start := i + 1
			i = start
			for i < len(text) && !(space | quote).has(text[i]) && strings.IndexByte(`&#?<>\`, text[i]) < 0 {
				i++
			}
			pair := text[start:i]
			if !s.queryPairs[pair] {
				pair = strings.TrimRight(pair, ".,:;)]") // the sentence's own
			}
			if s.queryPairs[pair] {
				_, raw, _ := strings.Cut(pair, "=")
				end := start + len(pair)
				s.addSupplied(text, span{end - len(raw), end}, percentEscapes.decode(raw))
			}
		}
	}
}

// isPlainValue recognises a switch or a small number.
func isPlainValue(value string) bool {
	return isLiteral(value) || len(value) <= 3 && consistsOf(value, digit)
}

func isPlainParameter(name string) bool {
	return isOneOf(name, "transport", "transportType", "version", "api-version", "api_version", "v", "format", "lang", "locale",
		"mode", "toolsets", "tools", "features", "timeout")
}

// isPlainHeader recognises the request headers of HTTP, MCP and tracing that never let anyone in.
func isPlainHeader(name string) bool {
	for _, prefix := range [...]string{"Accept", "Content-", "Mcp-Param-", "Sec-Fetch-", "Sec-Ch-", "Access-Control-Request-", "If-", "X-B3-"} {
		if hasPrefixFold(name, prefix) {
			return true
		}
	}
	return isOneOf(name, "Mcp-Session-Id", "Mcp-Protocol-Version", "Mcp-Method", "Mcp-Name", "Last-Event-ID",
		"Host", "User-Agent", "Origin", "Referer", "Connection", "Keep-Alive", "Cache-Control", "Pragma", "Te", "Transfer-Encoding",
		"Upgrade", "Expect", "Range", "Date", "Priority", "Via", "Forwarded", "X-Forwarded-For", "X-Forwarded-Host",
		"X-Forwarded-Proto", "X-Forwarded-Port", "X-Real-Ip", "X-Requested-With",
		"Traceparent", "Tracestate", "B3", "Sentry-Trace", "X-Amzn-Trace-Id", "X-Cloud-Trace-Context", "X-Request-Id",
		"X-Correlation-Id", "Idempotency-Key")
}

// HoldsCredential reports whether text has the marker of a credential, as opposed
// to that of a setting, which was masked only for standing in a URL or a header.
func HoldsCredential(text string) bool {
	for _, marker := range Markers(text) {
		if marker.Kind != KindSetting {
			return true
		}
	}
	return false
}

// IsCredentialHeader reports whether a request's header, as RequestHeader left it, held a credential.
func IsCredentialHeader(name, masked string) bool {
	return HoldsCredential(masked) && !isPlainHeader(name)
}
