package rerun

import (
	"slices"
	"strings"
	"unicode"

	"mcpg/session/analysis/timeline"
	"mcpg/target/log/links"
	"mcpg/target/wire"
)

// renames replaces values where they stand in a text as whole words. Unlike
// a strings.Replacer, it takes one more value at no cost. The zero value is ready.
type renames struct {
	to map[string]string
	// lengths holds, by a value's first bytes, the lengths to try, longest last.
	lengths map[string][]int
}

func (r *renames) add(from, to string) {
	if from == to || len(from) < links.Shortest {
		return
	}
	if r.to == nil {
		r.to = map[string]string{}
		r.lengths = map[string][]int{}
	}
	r.to[from] = to
	start := from[:links.Shortest]
	at, known := slices.BinarySearch(r.lengths[start], len(from))
	if !known {
		r.lengths[start] = slices.Insert(r.lengths[start], at, len(from))
	}
}

func (r *renames) inText(text string) string {
	if len(r.to) == 0 {
		return text
	}
	var out strings.Builder
	copied := 0
	for at := 0; at+links.Shortest <= len(text); at++ {
		length := r.lengthAt(text, at)
		if length > 0 {
			out.WriteString(text[copied:at] + r.to[text[at:at+length]])
			copied = at + length
			at = copied - 1
		}
	}
	return out.String() + text[copied:]
}

// lengthAt returns the length of the longest value that starts at a place, or 0.
func (r *renames) lengthAt(text string, at int) int {
	if splitsWord(text, at) {
		return 0
	}
	for _, length := range slices.Backward(r.lengths[text[at:at+links.Shortest]]) {
		end := at + length
		if end <= len(text) && !splitsWord(text, end) && r.to[text[at:end]] != "" {
			return length
		}
	}
	return 0
}

func splitsWord(text string, at int) bool {
	return at > 0 && at < len(text) && links.IsWordByte(text[at-1]) && links.IsWordByte(text[at])
}

// in replaces the values in all the keys, strings and numbers of a JSON value.
func (r *renames) in(value wire.JSON) wire.JSON {
	if len(r.to) == 0 {
		return value
	}
	return value.Rewrite(func(leaf wire.JSON) wire.JSON {
		if leaf.IsString() {
			return requoted(leaf, r.inText(leaf.Str()))
		}
		renamed := r.to[string(leaf)]
		if renamed == "" {
			return leaf
		}
		return numberOrString(renamed)
	})
}

// requoted returns text as a JSON string, spelt as it was if it has not changed.
func requoted(was wire.JSON, text string) wire.JSON {
	if text == was.Str() {
		return was
	}
	return wire.Quote(text)
}

func numberOrString(text string) wire.JSON {
	number, err := wire.ParseJSON(text)
	if err == nil && number.IsNumber() {
		return number
	}
	return wire.Quote(text)
}

// looksLikeID tells an id from other things that calls hand on, such as a name, an address or an amount.
func looksLikeID(use timeline.Use) bool {
	if strings.ContainsFunc(use.Value, unicode.IsSpace) || strings.Contains(use.Value, "@") {
		return false
	}
	if namesID(use.From) || namesID(use.To) {
		return true
	}
	hasLetter := strings.ContainsFunc(use.Value, unicode.IsLetter)
	hasDigit := strings.ContainsFunc(use.Value, unicode.IsDigit)
	// Versions, times and file names have digits too.
	return hasLetter && hasDigit && !strings.ContainsAny(use.Value, ".:")
}

// namesID reports whether the last key of a path is one that ids are kept under.
func namesID(path string) bool {
	key := strings.TrimRight(path, ".0123456789")
	key = strings.TrimSuffix(key[strings.LastIndex(key, ".")+1:], "s")
	if strings.HasSuffix(key, "Id") || strings.HasSuffix(key, "ID") {
		return true
	}
	word := strings.ToLower(key[strings.LastIndexAny(key, "_-")+1:])
	return slices.Contains([]string{"id", "uid", "uuid", "guid", "pid", "handle", "cursor", "ref"}, word)
}

// couldSucceed reports whether a value could be a new id in the place of an old one, and is not a word such as "FAILED".
func couldSucceed(old, value string) bool {
	isComplaint := slices.ContainsFunc([]string{"error", "fail", "invalid", "unknown", "denied", "undefined"}, func(word string) bool {
		return strings.Contains(strings.ToLower(value), word)
	})
	if isComplaint || strings.ContainsFunc(value, unicode.IsSpace) {
		return false
	}
	if numberOrString(old).IsNumber() && numberOrString(value).IsNumber() {
		return numberOrString(value).Float() > 0
	}
	return len(value) == len(old) || links.Distinctive(value) && strings.ContainsFunc(value, unicode.IsDigit)
}
