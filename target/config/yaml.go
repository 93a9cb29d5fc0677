package config

import (
	"encoding/json"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"mcpg/target/wire"
)

// deepestYAML bounds nesting, and with it an alias that holds itself.
const deepestYAML = 100

var errAliases = errors.New("it is nested too deeply, or its aliases expand too far")

// decodeYAML converts nodes, not decoded values, so that a version 1.10 or a
// code 007 reaches the server as it was written.
func decodeYAML(text string) (wire.JSON, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return "", errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(document.Content) == 0 {
		return "", nil
	}
	converter := yamlConverter{budget: 1<<20 + 10*len(text)}
	if err := converter.value(document.Content[0], 0); err != nil {
		return "", err
	}
	return wire.JSON(converter.out), nil
}

type yamlConverter struct {
	out    []byte
	budget int // the nodes and bytes that may still be visited
}

func (c *yamlConverter) spend(node *yaml.Node, depth int) error {
	c.budget -= 1 + len(node.Value)
	if c.budget < 0 || depth > deepestYAML {
		return errAliases
	}
	return nil
}

func (c *yamlConverter) value(node *yaml.Node, depth int) error {
	if err := c.spend(node, depth); err != nil {
		return err
	}
	switch node.Kind {
	case yaml.AliasNode:
		return c.value(node.Alias, depth+1)
	case yaml.MappingNode:
		c.out = append(c.out, '{')
		err := c.members(node, map[string]bool{}, depth)
		c.out = append(c.out, '}')
		return err
	case yaml.SequenceNode:
		c.out = append(c.out, '[')
		for i, item := range node.Content {
			if i > 0 {
				c.out = append(c.out, ',')
			}
			if err := c.value(item, depth+1); err != nil {
				return err
			}
		}
		c.out = append(c.out, ']')
	default:
		c.out = append(c.out, yamlScalar(node)...)
	}
	return nil
}

// members writes a mapping's own keys, and then those that it merges in with <<.
func (c *yamlConverter) members(mapping *yaml.Node, written map[string]bool, depth int) error {
	var merged []*yaml.Node
	own := map[string]bool{}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		key, value := mapping.Content[i], mapping.Content[i+1]
		if err := c.spend(key, depth); err != nil {
			return err
		}
		switch {
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			merged = append(merged, value.Content...)
		case key.Tag == "!!merge":
			merged = append(merged, value)
		case own[key.Value]:
			return errors.New("the key " + string(wire.Quote(key.Value)) + " is given twice")
		case !written[key.Value]:
			if len(written) > 0 {
				c.out = append(c.out, ',')
			}
			own[key.Value] = true
			written[key.Value] = true
			c.out = append(wire.AppendQuoted(c.out, key.Value), ':')
			if err := c.value(value, depth+1); err != nil {
				return err
			}
		}
	}
	for _, source := range merged {
		if source.Kind == yaml.AliasNode {
			source = source.Alias
		}
		if err := c.members(source, written, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func yamlScalar(node *yaml.Node) wire.JSON {
	switch node.ShortTag() {
	case "!!null":
		return wire.Null
	case "!!bool":
		return wire.JSON(strings.ToLower(node.Value))
	case "!!int", "!!float":
		if json.Valid([]byte(node.Value)) {
			return wire.JSON(node.Value)
		}
	}
	return wire.Quote(node.Value)
}
