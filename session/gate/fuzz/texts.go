package fuzz

import (
	"cmp"
	"encoding/base64"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode/utf8"

	"mcpg/target/wire"
)

const (
	// longText is the length of a long string where the schema sets no limit.
	longText = 10_000
	// longestText bounds a string, whatever limits the schema has.
	longestText = 100_000
)

// oddTexts are what people and models really type, and programs forget. None is written to attack anything.
var oddTexts = []string{
	"naïve 日本語 😀", " ", "two words", "one\ntwo", "0", "-1", "O'Brien", "a (b", "50%", `say "a"`, `a\b`, "1.5", "null", "A", "שלום", "e\u0301", "a\tb", "a,b", "a.invalid",
}

// formatSamples has valid texts of each format, the plainest first.
var formatSamples = map[string][]string{
	"date":         {"2024-01-15", "2024-02-29", "1969-12-31", "0001-01-01", "9999-12-31"},
	"date-time":    {"2024-01-15T12:00:00Z", "2024-02-29T23:59:59.999+05:30", "1969-12-31T23:59:59Z", "9999-12-31T23:59:59Z"},
	"time":         {"12:00:00Z", "00:00:00Z", "23:59:59.999+05:30"},
	"duration":     {"PT1S", "PT0S"},
	"uuid":         {"123e4567-e89b-42d3-a456-426614174000", "00000000-0000-0000-0000-000000000000"},
	"regex":        {"a", "", "^a+$"},
	"json-pointer": {"/a", "", "/a/0"},
	"byte":         {"YQ==", "", "/+8="},
	"base64":       {"YQ==", "", "/+8="},
}

// addressSamples has valid texts for each role, the plainest first.
var addressSamples = map[role][]string{
	roleURL:   {"https://example.invalid/", "http://example.invalid", "https://example.invalid:8443/a%20b?c=d&c=e#f", "ftp://example.invalid/a"},
	roleHost:  {"example.invalid", "a.b-c.example.invalid", strings.Repeat("a", 63) + ".invalid"},
	roleEmail: {"a@example.invalid", "first.last+tag@mail.example.invalid"},
}

func (f *form) format() string {
	return cmp.Or(f.Keyword("format").Str(), f.Keyword("contentEncoding").Str())
}

func (f *form) samples() []string {
	if f.at.role.isAddress() {
		return addressSamples[f.at.role]
	}
	return formatSamples[f.format()]
}

// hasFormat reports whether a value is certain to have the form's format, which a validator does not check.
func (f *form) hasFormat(value wire.JSON) bool {
	text := value.Str()
	format := f.format()
	switch {
	case format == "" || slices.ContainsFunc(f.Values(), value.Equal) || slices.ContainsFunc(f.examples(), value.Equal):
		return true
	case value.IsNumber():
		return fitsNumberFormat(format, value.Float())
	case !value.IsString() || slices.Contains([]string{"password", "text", "textarea", "path", "binary"}, format):
		return true
	case format == "byte" || format == "base64":
		_, err := base64.StdEncoding.DecodeString(text)
		return err == nil && !strings.Contains(text, "\n")
	case strings.HasPrefix(format, "ipv"):
		return false // no address is under .invalid
	}
	return slices.Contains(f.samples(), text)
}

// examples returns the schema's own default and examples.
func (f *form) examples() []wire.JSON {
	if !f.at.tool.useExamples {
		return nil
	}
	var examples []wire.JSON
	for _, example := range slices.AppendSeq([]wire.JSON{f.Keyword("default")}, f.Keyword("examples").Elements()) {
		if example != "" && f.Holds(example) && f.at.mayBeSent(example) {
			examples = append(examples, example.Compact())
		}
	}
	return examples
}

// counts returns the bounds that a pair such as minLength and maxLength gives. most is -1 if there is none up to ceiling.
func (f *form) counts(suffix string, ceiling int) (least, most int) {
	most = -1
	for _, limit := range f.Limits("min" + suffix) {
		least = max(least, int(min(limit.Float(), float64(ceiling))))
	}
	for _, limit := range f.Limits("max" + suffix) {
		count := limit.Float()
		if count >= 0 && count <= float64(ceiling) && (most < 0 || int(count) < most) {
			most = int(count)
		}
	}
	return least, most
}

func (f *form) fitsText(text string) bool {
	least, most := f.counts("Length", longestText)
	length := utf8.RuneCountInString(text)
	return length >= least && (most < 0 || length <= most) && f.Matches(text) && isHarmless(f.at.role, text)
}

func (f *form) simplestText() string {
	least, _ := f.counts("Length", longestText)
	candidates := append(slices.Clone(f.samples()), f.textOfLength(max(least, 1)))
	for _, example := range f.examples() {
		candidates = append(candidates, example.Str())
	}
	// The same draws every time, so that the simplest value does not depend on the seed.
	random := rand.New(rand.NewPCG(1, 1))
	candidates = append(candidates, f.fromPattern(nil, 0), f.fromPattern(nil, least), f.fromPattern(nil, least/2))
	for range 20 {
		candidates = append(candidates, f.fromPattern(random, least))
	}
	at := slices.IndexFunc(candidates, f.fitsText)
	return candidates[max(at, 0)]
}

// textOfLength returns a plain text that suits the place's role, of that length or as near as the role allows.
func (f *form) textOfLength(length int) string {
	before, after := "", ""
	switch f.at.role {
	case roleURL:
		before = "https://example.invalid/"
	case roleHost:
		after = "a.invalid"
	case roleEmail:
		after = "a@example.invalid"
	}
	return before + strings.Repeat("a", max(0, length-len(before)-len(after))) + after
}

// textEdges returns texts at and beyond the form's limits, the most telling first.
func (f *form) textEdges() []wire.JSON {
	least, most := f.counts("Length", longestText)
	texts := []string{"", f.textOfLength(longText)}
	if most >= 0 {
		texts = append(texts, f.textOfLength(most), f.textOfLength(most+1))
	}
	if least > 0 {
		texts = append(texts, f.textOfLength(least), f.textOfLength(least-1))
	}
	if f.Keyword("pattern") != "" {
		texts = append(texts, f.fromPattern(nil, 0), f.fromPattern(nil, 100))
	}
	texts = append(texts, f.samples()...)
	for _, odd := range oddTexts {
		texts = append(texts, f.around(odd, least, most))
	}
	if f.at.role == roleURL {
		texts = append(texts, "example.invalid")
	}
	edges := make([]wire.JSON, len(texts))
	for i, text := range texts {
		edges[i] = wire.Quote(text)
	}
	return edges
}

// around brings a text within the limits on its length, and into an address if the place takes one.
func (f *form) around(text string, least, most int) string {
	switch f.at.role {
	case roleURL:
		return "https://example.invalid/" + text
	case roleHost:
		return text + ".invalid"
	case roleEmail:
		return text + "@example.invalid"
	}
	runes := []rune(text + strings.Repeat("a", max(0, least-utf8.RuneCountInString(text))))
	if most > 0 && len(runes) > most {
		runes = runes[len(runes)-most:]
	}
	return string(runes)
}

func (f *form) randomText(random *rand.Rand) string {
	least, most := f.counts("Length", longestText)
	switch {
	case len(f.samples()) > 0:
		return pick(random, f.samples())
	case f.Keyword("pattern") != "":
		return f.fromPattern(random, least)
	}
	alphabet := []rune(pick(random, []string{"abcdefghijklmnopqrstuvwxyz", "abcXYZ 019-_", "0123456789", "aé日😀 "}))
	runes := make([]rune, 1+random.IntN(pick(random, []int{4, 16, 16, 300})))
	for i := range runes {
		runes[i] = pick(random, alphabet)
	}
	return f.around(string(runes), least, most)
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }
