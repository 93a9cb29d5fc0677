package links

import (
	"strings"

	"mcpg/target/wire"
)

// longestPath bounds a path's text. Each of a payload's many values may carry one.
const longestPath = 512

// Path is the keys and indexes that lead to a value.
type Path []string

// String joins the keys with dots, in a copy that does not hold on to their
// frame. A path over longestPath keeps its start and its last key.
func (p Path) String() string {
	var text strings.Builder
	for i, key := range p {
		if i > 0 {
			text.WriteByte('.')
		}
		if text.Len()+len(key) > longestPath {
			return text.String() + "…." + wire.Clip(p.Last(), longestPath)
		}
		text.WriteString(key)
	}
	return text.String()
}

// Last returns the path's last key, or "" for the value as a whole.
func (p Path) Last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// Leaves visits the strings and numbers in a value, apart from protocol
// metadata and binary content. The path is good only during the visit.
func Leaves(value wire.JSON, visit func(path Path, leaf wire.JSON)) {
	var media map[int]bool // found when it is first needed
	wire.Walker{
		Enter: func(object int, key string, first byte) bool {
			if first != '"' || key != "data" && key != "blob" {
				return key != "_meta"
			}
			if media == nil {
				media = objectsWithMediaType(value)
			}
			return !media[object]
		},
		Leaf: func(path []string, leaf wire.JSON) { visit(path, leaf) },
	}.Walk(value)
}

// objectsWithMediaType returns where each object with a mimeType starts.
func objectsWithMediaType(value wire.JSON) map[int]bool {
	found := map[int]bool{}
	wire.Walker{Enter: func(object int, key string, _ byte) bool {
		if key == "mimeType" {
			found[object] = true
		}
		return true
	}}.Walk(value)
	return found
}

// PlainTexts visits a text, or the values in it if it is JSON that may spell some with escapes.
func PlainTexts(text string, visit func(string)) {
	start := strings.TrimLeft(text, " \t\r\n")
	if start != "" && (start[0] == '{' || start[0] == '[') && strings.Contains(text, `\`) {
		inner, err := wire.ParseJSON(text)
		if err == nil {
			Leaves(inner, func(_ Path, leaf wire.JSON) { PlainTexts(leaf.Text(), visit) })
			return
		}
	}
	visit(text)
}

// IsWordByte reports whether a byte is an ASCII letter, a digit or an underscore.
func IsWordByte(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 || c == '_' }
