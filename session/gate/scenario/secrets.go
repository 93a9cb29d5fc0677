package scenario

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mcpg/target/base/fault"
	"mcpg/target/wire"
)

// secrets are the values from the environment, which are never shown.
type secrets struct {
	values   []string
	replacer *strings.Replacer
	// pairs has each spelling of a value, and then its name.
	pairs []string
}

func (v variables) secrets() secrets {
	var found secrets
	names := map[string]string{} // by each spelling of a value
	for _, name := range slices.Sorted(maps.Keys(v)) {
		if !strings.HasPrefix(name, envPrefix) {
			continue
		}
		value := v[name].value.Str()
		found.values = append(found.values, value)
		for _, spelling := range spellingsOf(value) {
			names[spelling] = "${" + name + "}"
		}
	}
	// The longest first, as one value may begin with another.
	longestFirst := func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }
	for _, spelling := range slices.SortedFunc(maps.Keys(names), longestFirst) {
		found.pairs = append(found.pairs, spelling, names[spelling])
	}
	found.replacer = strings.NewReplacer(found.pairs...)
	return found
}

// spellingsOf returns a value as it is, and as JSON, a URL or a pattern would hold it.
func spellingsOf(value string) []string {
	unquoted := func(text string) string { return text[1 : len(text)-1] }
	inJSON := unquoted(string(wire.Quote(value)))
	htmlSafe, _ := json.Marshal(value) // a string cannot fail
	return []string{
		value, cmp.Or(strings.TrimSpace(value), value), inJSON, unquoted(string(wire.Quote(inJSON))), unquoted(string(htmlSafe)),
		url.QueryEscape(value), url.PathEscape(value), regexp.QuoteMeta(value), unquoted(strconv.QuoteToASCII(value)),
	}
}

// hideInText puts each secret's name in the place of its value.
// A message may have cut a value short, so its start is hidden too where an ellipsis follows.
func (s secrets) hideInText(text string) string {
	parts := strings.Split(s.replacer.Replace(text), "…")
	for i, part := range parts[:len(parts)-1] {
		parts[i] = s.hideAtEnd(part)
	}
	return strings.Join(parts, "…")
}

// hideAtEnd hides the longest start of a secret that a text ends with.
func (s secrets) hideAtEnd(text string) string {
	// A shorter start tells little, and ends many a text by chance.
	const shortest = 3
	hidden, longest := text, shortest-1
	for pair := range slices.Chunk(s.pairs, 2) {
		spelling, name := pair[0], pair[1]
		for length := min(len(spelling), len(text)); length > longest; length-- {
			before, found := strings.CutSuffix(text, spelling[:length])
			if found {
				hidden, longest = before+name, length
			}
		}
	}
	return hidden
}

// hideInError is hideInText for an error, whose code stays.
func (s secrets) hideInError(err error) error {
	if err == nil || len(s.values) == 0 {
		return err
	}
	return fault.New(fault.CodeOf(err), "%s", s.hideInText(err.Error()))
}

// hideInValue is hideInText for each key, string and number of a value, and for JSON that a string holds.
func (s secrets) hideInValue(value wire.JSON) wire.JSON {
	if len(s.values) == 0 {
		return value
	}
	return value.Rewrite(s.hideInScalar)
}

func (s secrets) hideInScalar(scalar wire.JSON) wire.JSON {
	// Servers differ in which characters they escape, so such JSON is decoded.
	inner := scalar.Embedded()
	if strings.Contains(string(inner), `\`) {
		hidden := s.hideInValue(inner)
		if !hidden.Equal(inner) {
			return wire.Quote(string(hidden))
		}
	}
	hidden := s.hideInText(scalar.Text())
	if hidden == scalar.Text() {
		return scalar
	}
	return wire.Quote(hidden)
}
