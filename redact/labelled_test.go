package redact

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"
)

// Each text is tried as a line of stderr and as the text of a tool's result.
func TestLabelledTexts(t *testing.T) {
	data, err := os.ReadFile("testdata/labelled.txt")
	if err != nil {
		t.Fatal(err)
	}
	source := rand.New(rand.NewPCG(1, 2))
	planted := map[string][]string{
		"key":      {draw(source, base62, 24), draw(source, hexDigits, 32), draw(source, base62+"-_", 40) + "x"},
		"password": {draw(source, base62, 20), "Tr0ub4dor!3x", "Winter2026"},
		"plain":    {""},
	}
	for line := range strings.Lines(string(data)) {
		label, shape, _ := strings.Cut(strings.TrimRight(line, "\r\n"), " ")
		for _, value := range planted[label] {
			text := strings.NewReplacer(`\n`, "\n", `\t`, "\t", "§", value).Replace(shape)
			for _, input := range []string{text, `{"text":` + quoted(text) + `}`} {
				got := newRedactor(t).Text(input)
				if label == "plain" && got != input || label != "plain" && strings.Contains(got, value) {
					t.Errorf("%s: got %q", label, got)
				}
				expect(t, newRedactor(t).Text(got), got)
			}
		}
	}
}
