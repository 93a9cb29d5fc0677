package redact

import "strings"

const (
	minGeneratedLength = 12
	// minRandomness is the score from which a stretch of text is taken for random.
	minRandomness = 10
	// minUnguessableBits is far beyond what can be searched for with a fast hash.
	minUnguessableBits = 80
)

// LooksGenerated reports whether value looks made by a machine at random, as a
// key, a token, a hash or a UUID is. Words, identifiers, dates, versions and text
// with spaces do not. It says nothing of whether the value is secret.
func LooksGenerated(value string) bool {
	if len(value) < minGeneratedLength || classesIn(value)&space != 0 || IsMasked(value) || isRepetitive(value) {
		return false
	}
	return isUUID(value) || hasLongNumber(value) || randomness(value) >= minRandomness
}

// IsUnguessable reports whether value is generated and so long that nobody
// could find it by trying candidates against a hash of it. When in doubt, it is not.
func IsUnguessable(value string) bool {
	if !LooksGenerated(value) {
		return false
	}
	if isUUID(value) {
		return true
	}
	bits := 0.0
	for start := 0; start < len(value); {
		end := skip(value, start, alnum)
		bits += randomBits(value[start:end])
		start = end + 1
	}
	return bits >= minUnguessableBits
}

// randomBits estimates the entropy of a run of letters and digits. Words have none.
func randomBits(run string) float64 {
	length := float64(len(run))
	found := classesIn(run)
	switch {
	case found == digit:
		return 3.3 * length
	case isHex(run):
		return 4 * length
	case randomness(run)*2 < min(len(run), 48):
		return 0
	case found&letter == letter:
		return 5.7 * length
	}
	return 4.7 * length
}

// randomness scores the stretch of text that reads least like words. A random
// string gains about a point for each character, and words gain none.
func randomness(text string) int {
	best, current := 0, 0
	for i := 1; i < len(text); i++ {
		current = max(0, current+pairScore(text[i-1], text[i]))
		best = max(best, current)
	}
	return best
}

// pairScore is positive for neighbours that are rare in words and identifiers.
func pairScore(first, second byte) int {
	switch {
	case !alnum.has(first):
		return 0
	case !alnum.has(second):
		return -2
	case digit.has(first) && digit.has(second):
		return 0
	case digit.has(first) || digit.has(second):
		return 2
	case lower.has(first) && upper.has(second):
		return 1
	case strings.IndexByte(commonFollowers[toLower(first)], toLower(second)) < 0:
		return 2
	case upper.has(first) && lower.has(second):
		return 0
	}
	return -1
}

// commonFollowers holds, for each letter, those that often follow it in English words.
var commonFollowers = [...]string{
	'a': "bcdfgiklmnprstuvwy",
	'b': "aceijlorsuy",
	'c': "acehiklorstuy",
	'd': "adeilorsu",
	'e': "abcdefgilmnopqrstvwxy",
	'f': "aefilorstuy",
	'g': "aeghilnorsu",
	'h': "aeiortu",
	'i': "abcdefglmnoprstvxz",
	'j': "au",
	'k': "eils",
	'l': "acdeilostuvy",
	'm': "abeimopstu",
	'n': "acdefgiklnopstuv",
	'o': "abcdfgiklmnoprstuvw",
	'p': "aehiloprstuy",
	'q': "u",
	'r': "acdefgiklmnoprstuvwy",
	's': "acefhiklmnopstuwy",
	't': "acdefhilmoprstuy",
	'u': "abcdefgilmnoprst",
	'v': "aeio",
	'w': "aehinors",
	'x': "ceipt",
	'y': "einpst",
	'z': "aei",
}

// hasLongNumber reports whether value holds 16 or more hexadecimal digits, or a
// decimal number that is longer than any timestamp.
func hasLongNumber(value string) bool {
	for start := 0; start < len(value); {
		end := skip(value, start, alnum)
		run := value[start:end]
		if isHex(run) && (len(run) >= 20 || len(run) >= 16 && classesIn(run)&letter != 0) {
			return true
		}
		start = end + 1
	}
	return false
}

func isHex(text string) bool {
	for i := range len(text) {
		c := toLower(text[i])
		if !digit.has(c) && (c < 'a' || c > 'f') {
			return false
		}
	}
	return true
}

// isRepetitive recognises filler such as 0000-0000 and a1a1a1.
func isRepetitive(value string) bool {
	const minDistinct = 6
	var seen [256]bool
	distinct := 0
	for i := 0; i < len(value) && distinct < minDistinct; i++ {
		if !seen[value[i]] {
			seen[value[i]] = true
			distinct++
		}
	}
	return distinct < minDistinct
}
