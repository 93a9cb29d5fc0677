package schema

import (
	"strings"

	"mcpg/target/wire"
)

// Retype gives each scalar of a value the type that the schema asks for, if it has another and
// can be read as that: 12 becomes "12" for a string, and "12" becomes 12 for a number. Digits stay as they are.
func Retype(schema, value wire.JSON) wire.JSON {
	d := newDocument(schema)
	return d.retype(d.alternatives(d.rootShape()), value.Tree())
}

func (d *document) retype(shapes []shape, value wire.Node) wire.JSON {
	types := typesOf(shapes)
	switch {
	case types == 0:
		return value.JSON
	case value.IsObject():
		for _, member := range value.Children {
			shapes = d.variantsWith(shapes, member.Key, member.Text())
		}
		var members wire.Object
		for _, member := range value.Children {
			members.Add(member.Key, d.retype(d.memberAlternatives(shapes, member.Key), member))
		}
		return members.JSON()
	case value.IsArray():
		itemShapes := d.itemAlternatives(shapes)
		items := make([]wire.JSON, len(value.Children))
		for i, item := range value.Children {
			items[i] = d.retype(itemShapes, item)
		}
		return wire.Array(items)
	case value.JSON == wire.Null || types.has(typeOf(value.JSON)):
		return value.JSON
	case types.has(typeString):
		return wire.Quote(value.Text())
	}
	parsed, err := wire.ParseJSON(strings.TrimSpace(value.Str()))
	if err == nil && parsed != wire.Null && types.has(typeOf(parsed)) {
		return parsed.Compact()
	}
	return value.JSON
}
