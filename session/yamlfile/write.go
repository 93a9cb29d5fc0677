package yamlfile

import (
	"io"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"mcpg/target/wire"
)

// longestFlow is the size of the largest JSON that is written on one line.
const longestFlow = 72

// Write writes an object as YAML that Parse and JSON read back as the same value, below a comment.
func Write(out io.Writer, comment string, value wire.JSON) error {
	root := nodeOf(value.Compact().Tree(), "")
	root.Style = 0
	printable := strings.Map(func(r rune) rune {
		if r != '\n' && !unicode.IsPrint(r) {
			return unicode.ReplacementChar
		}
		return r
	}, comment)
	for line := range strings.Lines(printable) {
		if _, err := io.WriteString(out, "# "+strings.TrimSuffix(line, "\n")+"\n"); err != nil {
			return err
		}
	}
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		return err
	}
	return encoder.Close()
}

// nodeOf puts a short value on one line, unless it is one of a list of objects, which read better one below the other.
func nodeOf(value wire.Node, parent wire.JSON) *yaml.Node {
	if value.IsString() {
		return textNode(value.Str())
	}
	if !value.IsObject() && !value.IsArray() {
		return &yaml.Node{Kind: yaml.ScalarNode, Value: string(value.JSON)}
	}
	node := &yaml.Node{Kind: yaml.SequenceNode}
	if value.IsObject() {
		node.Kind = yaml.MappingNode
	}
	holdsObjects := false
	written := map[string]bool{}
	for _, child := range value.Children {
		if written[child.Key] {
			continue // YAML allows no repeated key
		}
		if value.IsObject() {
			written[child.Key] = true
			node.Content = append(node.Content, textNode(child.Key))
		}
		node.Content = append(node.Content, nodeOf(child, value.JSON))
		holdsObjects = holdsObjects || child.IsObject()
	}
	isListedObject := value.IsObject() && parent.IsArray()
	if len(value.JSON) <= longestFlow && !holdsObjects && !isListedObject {
		node.Style = yaml.FlowStyle
	}
	return node
}

func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	// A block of lines cannot be relied on to keep space at its start, or unusual line breaks.
	unusual := strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })
	if unusual || isNumber(text) || text == "<<" || strings.TrimLeft(text, " \n") != text {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
