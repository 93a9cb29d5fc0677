package redact

import "strings"

// shapes finds the credentials that need no name. Each finder jumps between the
// occurrences of one byte, which is many times faster than reading them all.
func (s *scanner) shapes(text string) {
	s.findAt(text, '_', vendorToken)
	s.findAt(text, '-', dashedShape)
	if strings.IndexByte(text, '.') >= 0 { // spares base64 data a stop at every J
		s.findAt(text, 'J', webToken)
		s.findAt(text, '.', vendorToken)
	}
	s.findAt(text, 'I', cloudKey)
	s.bearerTokens(text)
	s.urlPasswords(text)
}

// findAt tries match at each anchor byte. An empty kind means no match, and
// the span is then what need not be tried again.
func (s *scanner) findAt(text string, anchor byte, match func(text string, i int) (found span, kind string)) {
	for i := indexFrom(text, 0, anchor); i >= 0; {
		found, kind := match(text, i)
		if kind != "" {
			s.add(text, found.start, found.end, kind)
		}
		i = indexFrom(text, max(i+1, found.end), anchor)
	}
}

func dashedShape(text string, i int) (span, string) {
	if at(text, i+1) == '-' {
		return privateKey(text, i)
	}
	return vendorToken(text, i)
}

func (s *scanner) bearerTokens(text string) {
	const tail = "earer" // of either letter case
	for from := 0; ; {
		i := strings.Index(text[from:], tail)
		if i < 0 {
			return
		}
		word := from + i - 1
		from += i + len(tail)
		if toLower(at(text, word)) != 'b' || alnum.has(at(text, word-1)) || !blank.has(at(text, from)) {
			continue
		}
		start := skip(text, from, blank)
		end := skip(text, start, tokenChar)
		if at(text, end) == '=' && !alnum.has(at(text, end+1)) && at(text, end+1) != '"' || at(text, end+1) == '=' {
			end = skip(text, end, equals)
		}
		isParameter := at(text, end) == '=' && consistsOf(text[start:end], lower|underscore)
		if at(text, end) == '=' && !isParameter {
			end++
		}
		if isParameter || strings.HasSuffix(text[start:end], "...") {
			continue
		}
		end = skipBack(text, end, dot, end-start)
		if looksLikeToken(text[start:end]) {
			s.addNamed(text, start, end, meaning{strong, kindBearer})
		}
	}
}

// webToken matches a JWT or JWE at the J of the eyJ that its header starts with.
func webToken(text string, i int) (span, string) {
	start := i - 2
	if start < 0 || text[start:i] != "ey" || base64URL.has(at(text, start-1)) {
		return span{}, ""
	}
	const minHeader, maxParts = 10, 5
	end := skip(text, start, base64URL)
	if end-start < minHeader {
		return span{}, ""
	}
	hasClaims := strings.HasPrefix(text[end:], ".eyJ")
	parts := 1
	for parts < maxParts && at(text, end) == '.' && (base64URL.has(at(text, end+1)) || parts == 1 && at(text, end+1) == '.') {
		end = skip(text, end+1, base64URL)
		if parts++; hasClaims && parts == 3 {
			break
		}
	}
	if parts < 3 && !hasClaims {
		return span{}, ""
	}
	return span{start, end}, "jwt"
}

// cloudKey matches an AWS key id or a Google API key at the I of its prefix.
func cloudKey(text string, i int) (span, string) {
	var start, length int
	var body class
	var kind string
	switch {
	case i >= 1 && strings.HasPrefix(text[i-1:], "AIza"):
		start, length, body, kind = i-1, 39, base64URL, "google-api-key"
	case i >= 2 && (strings.HasPrefix(text[i-2:], "AKIA") || strings.HasPrefix(text[i-2:], "ASIA")):
		start, length, body, kind = i-2, 20, upper|digit, "aws-access-key"
	default:
		return span{}, ""
	}
	end := start + length
	if end > len(text) || (base64Std | base64URL).has(at(text, start-1)) || !consistsOf(text[start:end], body) ||
		base64URL.has(at(text, end)) || at(text, end) == '+' {
		return span{}, ""
	}
	return span{start, end}, kind
}
