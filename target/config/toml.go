package config

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"mcpg/target/wire"
)

// tomlTable holds tables, slices of values, and the scalars of toml.Unmarshal.
type tomlTable map[string]any

// tomlReader builds tables from the library's parser. toml.Unmarshal would do that,
// but it compares each key with all earlier ones, which takes hours for a large file.
type tomlReader struct {
	parser unstable.Parser
	root   tomlTable
	table  tomlTable // the one under the last header
	// headers has the keys of the [table] headers so far, apart from those inside an array of tables.
	headers map[string]bool
}

// decodeTOML returns the file's mcp_servers table, and none of its other settings.
func decodeTOML(text string) (wire.JSON, error) {
	root := tomlTable{}
	r := &tomlReader{root: root, table: root, headers: map[string]bool{}}
	err := r.read(text)
	if problem, ok := errors.AsType[*unstable.ParserError](err); ok {
		start := r.parser.Shape(r.parser.Range(problem.Highlight)).Start
		return "", fmt.Errorf("line %d, column %d: %s", start.Line, start.Column, problem.Message)
	}
	if err != nil {
		return "", err
	}
	servers := map[string]wire.JSON{}
	tables, _ := root["mcp_servers"].(tomlTable) // anything else holds no servers
	for name, table := range tables {
		// An entry with inf or nan, which JSON lacks, becomes null and fails alone.
		encoded, _ := json.Marshal(table)
		servers[name] = wire.JSON(encoded)
	}
	return wire.EmptyObject.With("mcp_servers", wire.Marshal(servers)), nil
}

func (r *tomlReader) read(text string) error {
	r.parser.Reset([]byte(text))
	for r.parser.NextExpression() {
		expression := r.parser.Expression()
		var err error
		if expression.Kind == unstable.KeyValue {
			err = r.addPair(r.table, expression)
		} else {
			err = r.openTable(expression)
		}
		if err != nil {
			return err
		}
	}
	return r.parser.Error()
}

func (r *tomlReader) givenTwice(key *unstable.Node) error {
	return unstable.NewParserError(r.parser.Raw(key.Raw), "the key %q is given twice", key.Data)
}

// tomlPlace is where a dotted key leads.
type tomlPlace struct {
	parent  tomlTable
	key     *unstable.Node // the last part
	path    string
	inArray bool // the way there leads through an array of tables
}

// follow goes down from a table by all but the last part of an expression's key, and adds the tables that are missing.
func (r *tomlReader) follow(table tomlTable, expression *unstable.Node) (tomlPlace, error) {
	place := tomlPlace{parent: table}
	var names []string
	for parts := expression.Key(); parts.Next(); {
		place.key = parts.Node()
		name := string(place.key.Data)
		names = append(names, name)
		if len(names) > deepestJSON {
			return place, unstable.NewParserError(r.parser.Raw(place.key.Raw), "a key has more than %d parts", deepestJSON)
		}
		if parts.IsLast() {
			break
		}
		if place.parent[name] == nil {
			place.parent[name] = tomlTable{}
		}
		switch next := place.parent[name].(type) {
		case tomlTable:
			place.parent = next
		case []tomlTable:
			place.parent = next[len(next)-1]
			place.inArray = true
		default:
			return place, r.givenTwice(place.key)
		}
	}
	place.path = strings.Join(names, "\x00")
	return place, nil
}

// openTable reads a [table] or [[array of tables]] header.
func (r *tomlReader) openTable(header *unstable.Node) error {
	place, err := r.follow(r.root, header)
	if err != nil {
		return err
	}
	name := string(place.key.Data)
	existing := place.parent[name]
	array, isArray := existing.([]tomlTable)
	table, isTable := existing.(tomlTable)
	r.table = tomlTable{}
	switch {
	case header.Kind == unstable.ArrayTable && (existing == nil || isArray):
		place.parent[name] = append(array, r.table)
	case header.Kind == unstable.Table && existing == nil:
		place.parent[name] = r.table
	case header.Kind == unstable.Table && isTable && !r.headers[place.path]:
		r.table = table // an earlier header below it has made it
	default:
		return r.givenTwice(place.key)
	}
	r.headers[place.path] = !place.inArray
	return nil
}

func (r *tomlReader) addPair(table tomlTable, pair *unstable.Node) error {
	place, err := r.follow(table, pair)
	if err != nil {
		return err
	}
	name := string(place.key.Data)
	if place.parent[name] != nil {
		return r.givenTwice(place.key)
	}
	place.parent[name], err = r.value(pair.Value())
	return err
}

func (r *tomlReader) value(node *unstable.Node) (any, error) {
	switch node.Kind {
	case unstable.String:
		return string(node.Data), nil
	case unstable.InlineTable:
		table := tomlTable{}
		for pairs := node.Children(); pairs.Next(); {
			if err := r.addPair(table, pairs.Node()); err != nil {
				return nil, err
			}
		}
		return table, nil
	case unstable.Array:
		items := []any{}
		for children := node.Children(); children.Next(); {
			item, err := r.value(children.Node())
			if err != nil {
				return nil, err
			}
			items = append(items, item)
		}
		return items, nil
	default:
		// The library knows how numbers, booleans and dates are spelled.
		var pair struct{ Value any }
		if err := toml.Unmarshal(append([]byte("Value = "), node.Data...), &pair); err != nil {
			return nil, unstable.NewParserError(r.parser.Raw(node.Raw), "%s", strings.TrimPrefix(err.Error(), "toml: "))
		}
		return pair.Value, nil
	}
}
