package scenario

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"mcpg/session/yamlfile"
	"mcpg/target/wire"
)

func (s *step) parseCaptures(node *yaml.Node) error {
	return yamlfile.Entries(node, func(key, value *yaml.Node) error {
		if !isName(key.Value) {
			return yamlfile.Mistake(key, "%q cannot name a variable; use letters, digits, _ and -", key.Value)
		}
		c := capture{name: key.Value, line: key.Line}
		err := c.parse(value)
		s.captures = append(s.captures, c)
		return err
	})
}

func (c *capture) parse(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return parsePath(node, &c.path)
	}
	err := yamlfile.Fields(node, fields{
		"from": func(node *yaml.Node) error { return parsePath(node, &c.path) },
		"match": func(node *yaml.Node) (err error) {
			var pattern string
			if err := yamlfile.Text(node, &pattern); err != nil {
				return err
			}
			c.match, err = regexp.Compile(pattern)
			if err != nil {
				return yamlfile.Mistake(node, "%v", err)
			}
			return nil
		},
	})
	if err == nil && c.path == "" {
		return yamlfile.Mistake(node, "a capture needs a path, as in {from: text, match: 'id (\\w+)'}")
	}
	return err
}

func parsePath(node *yaml.Node, into *string) error {
	if err := yamlfile.Text(node, into); err != nil {
		return err
	}
	if _, err := wire.ParseAnswerPath(*into); err != nil {
		return yamlfile.Mistake(node, "%q is not a path, such as structuredContent.items.0.id", *into)
	}
	return nil
}

func (p *parser) expectations(s *step, node *yaml.Node) error {
	if node.Kind != yaml.MappingNode || len(node.Content) == 0 {
		return yamlfile.Mistake(node, "expect takes paths with values, as in {text: {contains: Done}}")
	}
	return yamlfile.Entries(node, func(key, value *yaml.Node) (err error) {
		e := expectation{line: key.Line}
		if err := cmp.Or(parsePath(key, &e.path), p.noteVariables(key)); err != nil {
			return err
		}
		e.conditions, err = p.conditions(value)
		if err != nil {
			return err
		}
		// Any other test shows a misspelt path by failing.
		needsValue := slices.ContainsFunc(e.conditions, func(c condition) bool { return c.judge("", nil) != holds })
		meant := misspeltStart(e.path)
		if !needsValue && meant != "" {
			return yamlfile.Mistake(key, "no answer has %q, so this tests nothing; should it start with %q?", e.path, meant)
		}
		if e.path == textPath {
			e.conditions = onText(e.conditions)
		}
		s.expectations = append(s.expectations, e)
		return nil
	})
}

// conditions reads a mapping of tests, or any other value as a test that it is equal.
func (p *parser) conditions(node *yaml.Node) ([]condition, error) {
	if node.Kind != yaml.MappingNode {
		c, err := p.condition("equals", node)
		return []condition{c}, err
	}
	if len(node.Content) == 0 {
		return nil, yamlfile.Mistake(node, "{} tests nothing; for an empty object write {equals: {}}")
	}
	var conditions []condition
	err := yamlfile.Entries(node, func(key, value *yaml.Node) error {
		_, known := conditionWords[key.Value]
		if !known {
			unknown := yamlfile.Unknown(key, "test", slices.Sorted(maps.Keys(conditionWords)))
			return fmt.Errorf("%w (an object to compare with goes under equals)", unknown)
		}
		c, err := p.condition(key.Value, value)
		conditions = append(conditions, c)
		return err
	})
	return conditions, err
}

func (p *parser) condition(kind string, node *yaml.Node) (c condition, err error) {
	c.kind = kind
	if node.Tag == "!!null" && node.Value == "" {
		return c, yamlfile.Mistake(node, "a value is missing here; write null if that is meant")
	}
	if kind == "not" || kind == "length" && node.Kind == yaml.MappingNode {
		c.inner, err = p.conditions(node)
		return c, err
	}
	if err := p.value(node, &c.operand); err != nil {
		return c, err
	}
	if err := c.checkOperand(); err != nil {
		return c, yamlfile.Mistake(node, "%v", err)
	}
	return c, nil
}
