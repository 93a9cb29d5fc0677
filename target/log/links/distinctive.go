// Package links says which values are distinctive enough to be followed from a
// result into a later call. A timeline's links and a policy's carries both use it.
package links

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// A value is distinctive only if its length in bytes is within these.
const (
	Shortest = 5
	Longest  = 1024
)

// longestCommonWord is the most letters that a word can have and still be met by chance.
const longestCommonWord = 12

// commonValues have the shape of a name, yet turn up in any session.
var commonValues = []string{
	"base64", "sha256", "sha512", "utf-16", "iso-8859-1", "float64", "oauth2", "x86_64", "python3",
	"127.0.0.1", "in_progress", "in-progress", "not_found", "read-only", "read_only",
}

// wordEndings tell a long word from a random string of letters.
var wordEndings = []string{"tion", "sion", "ment", "ing", "ed", "ly", "al", "ity", "ness", "nce", "ive", "ble", "ure"}

// Distinctive reports whether meeting a value twice is more than chance.
func Distinctive(value string) bool {
	if len(value) < Shortest || len(value) > Longest || slices.Contains(commonValues, value) {
		return false
	}
	var letters, digits, spaces, innerCapitals int
	for i, r := range value {
		switch {
		case r == ' ':
			spaces++
		case unicode.IsDigit(r):
			digits++
		case unicode.IsLetter(r):
			letters += utf8.RuneLen(r)
			if i > 0 && unicode.IsUpper(r) {
				innerCapitals++
			}
		}
	}
	family, _, _ := strings.Cut(value, "/")
	switch {
	case letters == 0:
		return digits >= Shortest && !strings.HasSuffix(value, "000") && !isDate(value)
	case digits > 0, strings.Contains(value, "@"):
		return len(value) > Shortest
	case letters+spaces == len(value) && innerCapitals == 0:
		return letters > longestCommonWord && (spaces > 0 || !endsLikeAWord(value))
	case letters == len(value):
		return letters > longestCommonWord || letters >= 8 && innerCapitals > 1 && innerCapitals < letters-1
	}
	return len(value) >= 8 && !slices.Contains([]string{"text", "application", "image", "audio"}, family)
}

func isDate(value string) bool {
	if len(value) != len(time.DateOnly) {
		return false
	}
	_, err := time.Parse(time.DateOnly, value)
	return err == nil
}

func endsLikeAWord(value string) bool {
	singular := strings.TrimSuffix(value, "s")
	return slices.ContainsFunc(wordEndings, func(ending string) bool {
		return strings.HasSuffix(value, ending) || strings.HasSuffix(singular, ending)
	})
}
