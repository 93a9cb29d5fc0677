package schema

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"mcpg/target/wire"
)

const headerKeyword = "x-mcp-header"

// ParamHeaders returns the Mcp-Param-* headers that mirror a tool call's
// arguments, with their values as plain text, not yet encoded. It fails if an
// x-mcp-header annotation is invalid, whatever the arguments, or if an integer
// is beyond what a header may carry. An argument that no header could hold,
// such as an object, is left for the server to refuse.
func ParamHeaders(inputSchema, arguments wire.JSON) (map[string]string, error) {
	if !strings.Contains(string(inputSchema), headerKeyword) {
		return nil, nil
	}
	m := mirror{headers: map[string]string{}, owners: map[string]string{}}
	if err := m.walk(newNode(inputSchema), newNode(arguments), "", true); err != nil {
		return nil, err
	}
	return m.headers, nil
}

type mirror struct {
	headers map[string]string
	owners  map[string]string // the path that has each lower-cased name
}

// walk visits every subschema. Direct says that only properties led to this one.
func (m mirror) walk(schema, value *node, path string, direct bool) error {
	if schema.get(headerKeyword) != nil {
		if err := m.add(schema, value.json(), path, direct && path != ""); err != nil {
			return fmt.Errorf("%s on %s: %w", headerKeyword, subject(path), err)
		}
	}
	for _, keyword := range schema.keys() {
		for name, sub := range subschemas(keyword, schema.get(keyword)) {
			var err error
			if keyword == "properties" {
				err = m.walk(sub, value.get(name), childPath(path, name), direct)
			} else {
				err = m.walk(sub, nil, childPath(path, keyword), false)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// subschemas yields the schemas under a keyword, with their names if they have any.
func subschemas(keyword string, value *node) iter.Seq2[string, *node] {
	return func(yield func(string, *node) bool) {
		switch keyword {
		case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
			for _, name := range value.keys() {
				if !yield(name, value.get(name)) {
					return
				}
			}
		case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains",
			"additionalProperties", "unevaluatedProperties", "propertyNames", "contentSchema",
			"allOf", "anyOf", "oneOf", "not", "if", "then", "else":
			for _, schema := range slices.Concat([]*node{value}, value.list()) {
				if !yield("", schema) {
					return
				}
			}
		}
	}
}

func (m mirror) add(schema *node, value wire.JSON, path string, direct bool) error {
	name := schema.value(headerKeyword).Str()
	owner, taken := m.owners[strings.ToLower(name)]
	types := declaredTypes(schema) &^ typeNull
	switch {
	case !direct:
		return errors.New("it must be on a property that is reached through properties alone")
	case name == "" || strings.TrimFunc(name, isTokenCharacter) != "":
		return fmt.Errorf("%s is not a header name", shortJSON(schema.value(headerKeyword)))
	case taken:
		return fmt.Errorf("%q is already used by %s", name, owner)
	case types == 0 || types&^(typeString|typeInteger|typeBoolean) != 0:
		return errors.New("the property's type must be string, integer or boolean")
	}
	m.owners[strings.ToLower(name)] = path
	switch typeOf(value) {
	case typeString, typeBoolean, typeFraction:
		m.headers["Mcp-Param-"+name] = value.Text()
	case typeInteger:
		number := exactNumber(value)
		if number == nil || number.Num().BitLen() > 53 {
			return fmt.Errorf("%s is beyond ±(2^53−1), the range that a header may carry", shortJSON(value))
		}
		m.headers["Mcp-Param-"+name] = number.RatString()
	}
	return nil
}

func isTokenCharacter(c rune) bool {
	return c > ' ' && c < 0x7f && !strings.ContainsRune(`"(),/:;<=>?@[\]{}`, c)
}
