package wrap

import "github.com/pelletier/go-toml/v2/unstable"

func (d *document) parseTOML() (*node, error) {
	root := newObject()
	table := root
	var parser unstable.Parser
	parser.Reset([]byte(d.text))
	for parser.NextExpression() {
		expression := parser.Expression()
		switch expression.Kind {
		case unstable.Table:
			table = tableAt(root, tomlKeys(expression))
		case unstable.ArrayTable:
			table = newObject() // no server is kept in one
		case unstable.KeyValue:
			d.addTOMLPair(table, expression, true)
		default:
		}
	}
	return root, parser.Error()
}

func tomlKeys(expression *unstable.Node) []*node {
	var keys []*node
	for parts := expression.Key(); parts.Next(); {
		keys = append(keys, tomlScalar(parts.Node()))
	}
	return keys
}

// tableAt follows the parts of a dotted key, and adds the tables that are not there yet.
func tableAt(table *node, keys []*node) *node {
	for _, key := range keys {
		if table.byKey[key.text] == nil {
			table.add(&member{start: key.start, key: key, value: newObject()})
		}
		table = table.byKey[key.text].value
		if table.kind != object {
			return newObject()
		}
	}
	return table
}

func (d *document) addTOMLPair(table *node, pair *unstable.Node, ownLine bool) {
	keys := tomlKeys(pair)
	last := keys[len(keys)-1]
	value := d.tomlValue(pair.Value())
	// The parser gives no place for an array, but the pair ends where its value does.
	equalsSign := d.skipBlank(last.end)
	value.start = d.skipBlank(equalsSign + 1)
	value.end = int(pair.Raw.Offset + pair.Raw.Length)
	tableAt(table, keys[:len(keys)-1]).add(&member{start: keys[0].start, key: last, value: value, ownLine: ownLine})
}

func (d *document) tomlValue(value *unstable.Node) *node {
	switch value.Kind {
	case unstable.InlineTable:
		table := newObject()
		for pairs := value.Children(); pairs.Next(); {
			d.addTOMLPair(table, pairs.Node(), false)
		}
		return table
	case unstable.Array:
		array := &node{kind: list}
		for items := value.Children(); items.Next(); {
			array.items = append(array.items, d.tomlValue(items.Node()))
		}
		return array
	default:
		return tomlScalar(value)
	}
}

func tomlScalar(value *unstable.Node) *node {
	return &node{kind: scalar, start: int(value.Raw.Offset), end: int(value.Raw.Offset + value.Raw.Length), text: string(value.Data)}
}
