package wrap

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

func (d *document) parseYAML() (*node, error) {
	var parsed yaml.Node
	err := yaml.Unmarshal([]byte(d.text), &parsed)
	if err != nil || len(parsed.Content) == 0 {
		return &node{}, err
	}
	return d.yamlNode(parsed.Content[0], &cursor{text: d.text, line: 1, column: 1}), nil
}

// cursor turns the parser's lines and columns into offsets. It only moves forwards, so the text is read once.
type cursor struct {
	text                 string
	offset, line, column int
}

func (c *cursor) advanceTo(line, column int) int {
	for c.offset < len(c.text) && (c.line < line || c.line == line && c.column < column) {
		character, size := utf8.DecodeRuneInString(c.text[c.offset:])
		if strings.HasPrefix(c.text[c.offset:], "\r\n") {
			size = 2
		}
		c.offset += size
		c.column++
		if strings.ContainsRune("\n\r\u0085\u2028\u2029", character) {
			c.line++
			c.column = 1
		}
	}
	return c.offset
}

func (d *document) yamlNode(parsed *yaml.Node, at *cursor) *node {
	start := at.advanceTo(parsed.Line, parsed.Column)
	// An edit under an anchor would also change every place that refers to it.
	if parsed.Anchor != "" || parsed.Kind == yaml.AliasNode {
		return &node{start: start, end: start}
	}
	bracketed := parsed.Style&yaml.FlowStyle != 0
	var n *node
	end := start + 1
	switch parsed.Kind {
	case yaml.MappingNode:
		n = newObject()
		for i := 0; i+1 < len(parsed.Content); i += 2 {
			key := d.yamlNode(parsed.Content[i], at)
			value := d.yamlNode(parsed.Content[i+1], at)
			n.add(&member{start: key.start, key: key, value: value, ownLine: !bracketed})
			end = value.end
		}
	case yaml.SequenceNode:
		n = &node{kind: list, dashed: !bracketed}
		for _, content := range parsed.Content {
			item := d.yamlNode(content, at)
			n.items = append(n.items, item)
			end = item.end
		}
	default:
		return d.yamlScalar(parsed, start)
	}
	if bracketed {
		end = d.closingBracket(end) + 1
	}
	n.start = start
	n.end = min(end, len(d.text))
	return n
}

// closingBracket returns the offset of the bracket that follows a list's last item.
func (d *document) closingBracket(itemEnd int) int {
	comma, found := d.commaAfter(itemEnd)
	if found {
		return d.skipBlank(comma + 1)
	}
	return d.skipBlank(itemEnd)
}

// yamlScalar finds where a scalar ends, which the parser does not tell. One that
// is folded over several lines without quotes is opaque.
func (d *document) yamlScalar(parsed *yaml.Node, start int) *node {
	rest := d.text[start:]
	n := &node{kind: scalar, start: start, text: parsed.Value}
	switch {
	case parsed.Style == yaml.DoubleQuotedStyle && strings.HasPrefix(rest, `"`):
		n.end = start + quotedLength(rest, `\\`, `\"`)
	case parsed.Style == yaml.SingleQuotedStyle && strings.HasPrefix(rest, `'`):
		n.end = start + quotedLength(rest, `''`)
	case parsed.Style == 0 && strings.HasPrefix(rest, parsed.Value):
		n.end = start + len(parsed.Value)
	default:
		n.kind = opaque
		n.end = start
	}
	return n
}

// quotedLength returns the length of the quoted string that text starts with. Each escape is two bytes.
func quotedLength(text string, escapes ...string) int {
	for i := 1; i < len(text); i++ {
		escaped := false
		for _, escape := range escapes {
			escaped = escaped || strings.HasPrefix(text[i:], escape)
		}
		if escaped {
			i++
		} else if text[i] == text[0] {
			return i + 1
		}
	}
	return len(text)
}
