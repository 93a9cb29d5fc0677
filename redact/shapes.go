package redact

import (
	"encoding/base64"
	"strings"
)

// shapes finds the credentials that need no name.
func (s *scanner) shapes(text string) { s.followCues(text, findURL) }

// bearerToken finds the token after the word "Bearer" at text[wordStart:wordEnd].
func (s *scanner) bearerToken(text string, wordStart, wordEnd int) int {
	if alnum.has(at(text, wordStart-1)) || !blank.has(at(text, wordEnd)) {
		return wordEnd
	}
	start := skip(text, wordEnd, blank)
	end := skip(text, start, tokenChar)
	isParameter := at(text, end) == '=' && at(text, end+1) != '=' && consistsOf(text[start:end], lower|underscore)
	if isParameter || strings.HasSuffix(text[start:end], "...") {
		return end // Bearer realm="...", or a shortened example
	}
	end = skip(text, end, equals)
	end = skipBack(text, end, dot, end-start)
	if looksLikeToken(text[start:end]) {
		s.addNamed(text, start, end, meaning{strong, kindBearer})
	}
	return end
}

// basicLogin finds user:password in Base64 after the word "Basic".
func (s *scanner) basicLogin(text string, wordStart, start int) int {
	end := skip(text, skip(text, start, base64Std), equals)
	encoded := text[start:end]
	if alnum.has(at(text, wordStart-1)) || len(encoded) < minKnownLength || isPlainWord(encoded) {
		return end
	}
	login, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return end
	}
	isBinary := strings.ContainsFunc(string(login), func(r rune) bool { return r < ' ' || r > '~' })
	if !isBinary && strings.Contains(string(login), ":") {
		s.addNamed(text, start, end, meaning{strong, kindBasic})
	}
	return end
}

// webToken finds a JWT or JWE at the eyJ that its header starts with.
func (s *scanner) webToken(text string, start int) int {
	const minHeader, signedParts, encryptedParts = 10, 3, 5
	if !strings.HasPrefix(text[start:], "eyJ") || base64URL.has(at(text, start-1)) {
		return start
	}
	end := skip(text, start, base64URL)
	if end-start < minHeader {
		return end
	}
	hasClaims := strings.HasPrefix(text[end:], ".eyJ")
	maxParts := encryptedParts
	if hasClaims {
		maxParts = signedParts
	}
	parts := 1
	for parts < maxParts && at(text, end) == '.' {
		// Only the second part, a JWE's key, may be empty.
		isEmptyKey := parts == 1 && at(text, end+1) == '.'
		if !base64URL.has(at(text, end+1)) && !isEmptyKey {
			break
		}
		end = skip(text, end+1, base64URL)
		parts++
	}
	if hasClaims || parts >= signedParts {
		s.add(text, start, end, "jwt")
	}
	return end
}
