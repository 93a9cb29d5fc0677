package redact

import (
	"math/rand/v2"
	"testing"
)

const (
	hexDigits = "0123456789abcdef"
	base36    = "0123456789abcdefghijklmnopqrstuvwxyz"
	base62    = base36 + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func draw(source *rand.Rand, alphabet string, length int) string {
	value := make([]byte, length)
	for i := range value {
		value[i] = alphabet[source.IntN(len(alphabet))]
	}
	return string(value)
}

func TestRandomValuesAreRecognised(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		alphabet               string
		length                 int
		generated, unguessable int // at least, of 1,000
	}{
		{base62, 12, 800, 0},
		{base62, 16, 950, 950},
		{base62, 24, 995, 990},
		{base62 + "-_", 32, 998, 995},
		{base36, 20, 980, 970},
		{base36[10:], 32, 950, 800},
		{hexDigits, 16, 995, 0},
		{hexDigits, 32, 1000, 1000},
	} {
		generated, unguessable := 0, 0
		for range 1000 {
			value := draw(source, c.alphabet, c.length)
			if LooksGenerated(value) {
				generated++
			}
			if IsUnguessable(value) {
				unguessable++
			}
		}
		if generated < c.generated || unguessable < c.unguessable || c.unguessable == 0 && unguessable > 0 {
			t.Errorf("%d of %s: %d look generated and %d unguessable", c.length, c.alphabet, generated, unguessable)
		}
	}
}

func TestWrittenValuesDoNotLookGenerated(t *testing.T) {
	for _, value := range []string{
		"", "hunter2", "getUserAccountSettingsById", "AddImportsVisitor", "XMLHttpRequestUpload", "Q3Report2024FinalV2b",
		"2026-07-28T10:15:00.000Z", "1766747091000000000", "v1.22.3-rc.1+build5", "x86_64-unknown-linux-gnu",
		"TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256", "application/vnd.api+json", "correct-horse-battery-staple",
		"00000000-0000-0000-0000-000000000000", "a1a1a1a1a1a1a1a1a1a1a1a1", "[redacted:api-key:12]", "see " + random,
		"oauth-protected-resource", "Summer2024!Winter2025", "streamable-http", "us-east-1.amazonaws.com",
	} {
		if LooksGenerated(value) || IsUnguessable(value) {
			t.Errorf("%q looks generated", value)
		}
	}
}

func TestUnguessable(t *testing.T) {
	for value, want := range map[string]bool{
		"123e4567-e89b-12d3-a456-426614174000": true,
		"doc_" + random[:20]:                   true,
		githubPAT:                              true,
		"production-database-" + random[:10]:   false,
		"Tr0ub4dor&3x9Z":                       false,
	} {
		if got := IsUnguessable(value); got != want {
			t.Errorf("%q: got %v", value, got)
		}
	}
}
