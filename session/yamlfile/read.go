// Package yamlfile reads YAML files that people write, strictly: whatever is not understood
// is an error that gives its line. It also writes JSON values as such files.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"sort"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"mcpg/session/schema"
	"mcpg/target/wire"
)

// Parse returns the one document of a text, with its aliases replaced by what they stand for.
// It is nil if the text holds only comments.
func Parse(text string) (*yaml.Node, error) {
	found, err := documents(text)
	if err != nil {
		return nil, syntaxMistake(text, err)
	}
	if len(found) == 0 {
		return nil, nil
	}
	for _, extra := range found[1:] {
		if extra.Content[0].Tag != "!!null" {
			return nil, Mistake(extra, "the file must be one YAML document, and a second starts here")
		}
	}
	budget := 1<<20 + 10*len(text)
	if err := resolveAliases(found[0], 0, &budget); err != nil {
		return nil, err
	}
	return found[0].Content[0], nil
}

func documents(text string) ([]*yaml.Node, error) {
	var found []*yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		document := new(yaml.Node)
		err := decoder.Decode(document)
		if errors.Is(err, io.EOF) {
			return found, nil
		}
		if err != nil {
			return nil, err
		}
		found = append(found, document)
	}
}

// syntaxMistake gives the line by which a text has gone wrong. The YAML reader
// names no line, or one near the start of the list that the mistake is in.
func syntaxMistake(text string, problem error) error {
	lines := strings.SplitAfter(text, "\n")
	at := sort.Search(len(lines)-1, func(last int) bool {
		_, err := documents(strings.Join(lines[:last+1], ""))
		return err != nil && err.Error() == problem.Error()
	})
	reason := regexp.MustCompile(`^yaml: (line \d+: )?`).ReplaceAllString(problem.Error(), "")
	return fmt.Errorf("line %d: %s; check the indentation and brackets, and quote a value that has punctuation, as in '*_file'", at+1, reason)
}

// resolveAliases spends budget on each node and byte, as often as aliases repeat them.
func resolveAliases(node *yaml.Node, depth int, budget *int) error {
	*budget -= 1 + len(node.Value)
	if *budget < 0 {
		return Mistake(node, "aliases make the file more than 10 times as large, which is the limit")
	}
	if depth > wire.MaxDepth {
		return Mistake(node, "values are nested more than %d deep, which is the limit", wire.MaxDepth)
	}
	for i, child := range node.Content {
		if child.Kind == yaml.AliasNode {
			node.Content[i] = child.Alias
		}
		if err := resolveAliases(node.Content[i], depth+1, budget); err != nil {
			return err
		}
	}
	return nil
}

// Mistake returns an error that starts with a node's line.
func Mistake(at *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", at.Line, fmt.Sprintf(format, args...))
}

// Entries visits a mapping's own entries, and then those that it merges in with <<.
func Entries(node *yaml.Node, visit func(key, value *yaml.Node) error) error {
	return visitEntries(node, map[string]bool{}, visit)
}

func visitEntries(node *yaml.Node, visited map[string]bool, visit func(key, value *yaml.Node) error) error {
	if node.Kind != yaml.MappingNode {
		return Mistake(node, "expected names with values, as in {name: value}")
	}
	var merged []*yaml.Node
	own := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		switch {
		case key.Kind != yaml.ScalarNode:
			return Mistake(key, "a name must be text; quote it if it has punctuation")
		case own[key.Value]:
			return Mistake(key, "%q is given twice", key.Value)
		case key.Tag == "!!merge":
			merged = OneOrMore(value)
		case !visited[key.Value]:
			visited[key.Value] = true
			if err := visit(key, value); err != nil {
				return err
			}
		}
		own[key.Value] = true
	}
	for _, other := range merged {
		if err := visitEntries(other, visited, visit); err != nil {
			return err
		}
	}
	return nil
}

// Fields gives each entry of a mapping to the function of its name.
func Fields(node *yaml.Node, known map[string]func(*yaml.Node) error) error {
	return Entries(node, func(key, value *yaml.Node) error {
		parse, ok := known[key.Value]
		if !ok {
			return Unknown(key, "field", slices.Sorted(maps.Keys(known)))
		}
		return parse(value)
	})
}

// Unknown returns the error for a word that is none of names. noun says what they are.
func Unknown(word *yaml.Node, noun string, names []string) error {
	meant := schema.Closest(word.Value, names)
	if meant != "" {
		return Mistake(word, "unknown %s %q; did you mean %q?", noun, word.Value, meant)
	}
	return Mistake(word, "unknown %s %q; the %ss here are %s", noun, word.Value, noun, strings.Join(names, ", "))
}

// OneOrMore returns the items of a list, or any other value as a list of one.
func OneOrMore(node *yaml.Node) []*yaml.Node {
	if node.Kind == yaml.SequenceNode {
		return node.Content
	}
	return []*yaml.Node{node}
}

// Text reads a scalar that is not empty.
func Text(node *yaml.Node, into *string) error {
	if node.Kind != yaml.ScalarNode || node.Value == "" {
		return Mistake(node, "expected some text here; quote it if it has punctuation")
	}
	*into = node.Value
	return nil
}

// Choice reads one of some words.
func Choice[T ~string](node *yaml.Node, into *T, allowed ...T) error {
	if !slices.Contains(allowed, T(node.Value)) {
		return Mistake(node, "%q is not one of %v", node.Value, allowed)
	}
	*into = T(node.Value)
	return nil
}

// Bool reads true or false.
func Bool(node *yaml.Node, into *bool) error {
	if node.Tag != "!!bool" {
		return Mistake(node, "expected true or false")
	}
	*into = strings.EqualFold(node.Value, "true")
	return nil
}

// Duration reads a length of time above zero.
func Duration(node *yaml.Node, into *time.Duration) (err error) {
	*into, err = time.ParseDuration(node.Value)
	if err != nil || *into <= 0 {
		return Mistake(node, "%q is not a length of time, such as 30s or 2m", node.Value)
	}
	return nil
}

// JSON returns a value as JSON. A number keeps its digits, and one that JSON
// would spell otherwise, such as 007 or 0x1F, is text.
func JSON(node *yaml.Node) (wire.JSON, error) {
	text, err := appendJSON(nil, node)
	return wire.JSON(text), err
}

func appendJSON(out []byte, node *yaml.Node) (_ []byte, err error) {
	start := len(out) + 1
	separate := func() {
		if len(out) > start {
			out = append(out, ',')
		}
	}
	switch node.Kind {
	case yaml.MappingNode:
		out = append(out, '{')
		err = Entries(node, func(key, value *yaml.Node) error {
			separate()
			out = append(out, wire.Quote(key.Value)+":"...)
			out, err = appendJSON(out, value)
			return err
		})
		return append(out, '}'), err
	case yaml.SequenceNode:
		out = append(out, '[')
		for _, item := range node.Content {
			separate()
			out, err = appendJSON(out, item)
			if err != nil {
				return nil, err
			}
		}
		return append(out, ']'), nil
	default:
		return append(out, scalarJSON(node)...), nil
	}
}

func scalarJSON(node *yaml.Node) wire.JSON {
	switch {
	case node.Tag == "!!null":
		return wire.Null
	case node.Tag == "!!bool":
		return wire.JSON(strings.ToLower(node.Value))
	case isNumber(node.Value) && (node.Style == 0 || node.Tag != "!!str"):
		return wire.JSON(node.Value)
	}
	return wire.Quote(node.Value)
}

func isNumber(text string) bool {
	if !wire.JSON(text).IsNumber() {
		return false
	}
	_, err := wire.ParseJSON(text)
	return err == nil
}
