package schema

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"mcpg/target/base/textfile"
	"mcpg/target/wire"
)

// Files holds the bytes of the files that words name, by path. This package reads
// none itself, so only a face that takes paths from its own user can send one.
type Files map[string]string

// FileNamedBy returns the path in a word of the form KEY@FILE or KEY:=@FILE.
func FileNamedBy(text string) (path string, ok bool) {
	w, err := parseWord(text)
	return w.path, err == nil && w.path != ""
}

// fileValue reads the word's file as one of the given shapes.
func (w word) fileValue(shapes []shape) (wire.JSON, error) {
	encoding := base64AskedBy(shapes)
	if encoding != nil && !w.isJSON {
		return wire.Quote(encoding.EncodeToString([]byte(w.text))), nil
	}
	text, err := textfile.ReadAll(w.path, strings.NewReader(w.text))
	if err != nil {
		return "", err
	}
	switch {
	case utf8.ValidString(text):
	case w.isJSON:
		return "", fmt.Errorf("%s is not UTF-8; save it as that", w.path)
	default:
		return "", fmt.Errorf("%s is not UTF-8 text, and the schema does not ask for Base64; if the tool wants that, encode the file first", w.path)
	}
	types := typesOf(shapes)
	if !w.isJSON && (types == 0 || types.has(typeString)) {
		return wire.Quote(text), nil
	}
	parsed, err := parseTyped(text)
	switch {
	case err != nil:
		return "", fmt.Errorf("%s: %w", w.path, err)
	case w.isJSON || types.has(typeOf(parsed)):
		return parsed, nil
	}
	return "", fmt.Errorf("expected %s, but %s holds %s; to send it anyway, write %s:=@FILE", types, w.path, typeOf(parsed), w.key)
}

// base64AskedBy returns the encoding that a string's schema names, or nil.
func base64AskedBy(shapes []shape) *base64.Encoding {
	for _, s := range shapes {
		names := []string{strings.ToLower(s.value("contentEncoding").Str()), s.value("format").Str()}
		switch {
		case slices.Contains(names, "base64url"):
			return base64.URLEncoding
		case slices.Contains(names, "base64"), slices.Contains(names, "byte"):
			return base64.StdEncoding
		}
	}
	return nil
}
