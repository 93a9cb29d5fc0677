package schema

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mcpg/target/wire"
)

// Control is the kind of input that a field is edited with.
type Control string

// The controls. [State] says where each keeps its value.
const (
	ControlText        Control = "text"
	ControlMultiline   Control = "multiline" // text that is likely to be long; any text can hold lines
	ControlNumber      Control = "number"
	ControlInteger     Control = "integer"
	ControlBoolean     Control = "boolean"
	ControlChoice      Control = "choice"
	ControlMultiChoice Control = "multi-choice"
	ControlList        Control = "list"
	ControlObject      Control = "object"
	ControlVariant     Control = "variant"
	ControlJSON        Control = "json"
)

// Field describes one input of a form, and the inputs within it. JSON values
// are held as text, so that a browser cannot round their numbers.
type Field struct {
	Name        string  `json:"name,omitempty"` // the key in its object
	Title       string  `json:"title,omitempty"`
	Description string  `json:"description,omitempty"`
	Control     Control `json:"control"`
	Required    bool    `json:"required,omitempty"`
	Nullable    bool    `json:"nullable,omitempty"`
	Secret      bool    `json:"secret,omitempty"` // typing should be hidden
	// Fixed marks a variant's tag: its one option is sent without being chosen.
	Fixed bool `json:"fixed,omitempty"`
	// Open marks an object whose schema asks for members beyond its Children.
	Open bool `json:"open,omitempty"`

	Default string   `json:"default,omitempty"` // JSON text, to show and never to send
	Format  string   `json:"format,omitempty"`  // such as "date" or "uri"
	Hints   []string `json:"hints,omitempty"`   // limits in words: "at least 1"

	Options  []Option `json:"options,omitempty"`  // boolean, choice, multi-choice
	Children []Field  `json:"children,omitempty"` // object
	Item     *Field   `json:"item,omitempty"`     // list, multi-choice
	Variants []Field  `json:"variants,omitempty"` // variant; each has a Title, and none is a variant
}

// Option is one value on offer.
type Option struct {
	Label string `json:"label"`
	Value string `json:"value"` // JSON text
}

// Past these limits, objects and lists are edited as JSON.
const (
	maxFormDepth  = 8
	maxFormFields = 2000
	maxVariants   = 32
)

// Form models the form for a schema. Recursion, and whatever else has no
// control of its own, ends in a [ControlJSON] field.
func Form(schema wire.JSON) Field {
	m := modeller{document: newDocument(schema)}
	return m.field("", m.rootShape())
}

type modeller struct {
	*document
	fields    int
	ancestors []shape // of each enclosing object or list, the schemas that give it parts
}

// kind is one type that a field's value may have, other than null.
type kind struct {
	shape   shape
	types   typeSet
	options []Option
}

func (m *modeller) field(name string, s shape) Field {
	m.fields++
	alternatives := m.alternatives(s)
	types := typesOf(alternatives)
	var field Field
	kinds := m.kinds(s, alternatives)
	switch {
	case len(kinds) == 1:
		field = m.control(name, kinds[0])
		if kinds[0].options == nil {
			s = kinds[0].shape // the words may be on the branch that is not null
		}
	case len(kinds) == 0 || len(kinds) > maxVariants:
		field.Control = ControlJSON
	default:
		field.Control = ControlVariant
		for _, k := range kinds {
			field.Variants = append(field.Variants, m.variant(name, k, len(s)))
		}
	}
	field.Name = name
	field.Nullable = types.has(typeNull) && types != typeAny
	m.annotate(&field, s)
	return field
}

// kinds sorts a field's alternatives into the controls that they need: one for
// all listed values, one for each scalar type, one for each object or array.
func (m *modeller) kinds(common shape, alternatives []shape) []kind {
	if common.get("properties") != nil && !slices.ContainsFunc(alternatives, func(s shape) bool { return s[len(common):].get("properties") != nil }) {
		alternatives = []shape{common} // the branches only say which fields go together
	}
	var kinds []kind
	for _, s := range alternatives {
		types := s.types()
		if types == typeAny {
			return nil
		}
		if s.values() != nil {
			kinds = addOptions(kinds, s, options(s, s[len(common):]))
			continue
		}
		for _, single := range (types &^ typeNull).each() {
			same := slices.IndexFunc(kinds, func(k kind) bool { return k.types == single })
			if same >= 0 && !single.has(typeObject|typeArray) {
				kinds[same].shape = common // one branch's limits would mislead
			} else {
				kinds = append(kinds, kind{shape: s, types: single})
			}
		}
	}
	return kinds
}

func addOptions(kinds []kind, s shape, options []Option) []kind {
	if options == nil {
		return kinds
	}
	at := slices.IndexFunc(kinds, func(k kind) bool { return k.options != nil })
	if at >= 0 {
		kinds[at].options = append(kinds[at].options, options...)
		return kinds
	}
	return append(kinds, kind{shape: s, options: options})
}

// options labels a shape's listed values by enumNames, by the title of the
// branch that holds a lone value, or else by their text.
func options(s, branch shape) []Option {
	values, labels := s.values(), s.get("enumNames").strings()
	title := branch.value("title").Str()
	if len(values) == 1 && title != "" {
		labels = []string{title}
	}
	var options []Option
	for i, value := range values {
		if value.raw == wire.Null {
			continue
		}
		compact := value.raw.Compact()
		option := Option{Label: cmp.Or(compact.Text(), `""`), Value: string(compact)}
		if i < len(labels) {
			option.Label = labels[i]
		}
		options = append(options, option)
	}
	return options
}

func (m *modeller) control(name string, k kind) Field {
	switch k.types {
	case typeString:
		return textField(name, k.shape)
	case typeNumber:
		return Field{Control: ControlNumber}
	case typeInteger:
		return Field{Control: ControlInteger}
	case typeBoolean:
		return Field{Control: ControlBoolean, Options: []Option{{"true", "true"}, {"false", "false"}}}
	case typeObject, typeArray:
		return m.container(k)
	}
	return Field{Control: ControlChoice, Options: k.options}
}

func (m *modeller) container(k kind) Field {
	structure := slices.DeleteFunc(slices.Clone(k.shape), func(schema *node) bool {
		return schema.get("properties") == nil && schema.get("items") == nil
	})
	recursive := slices.ContainsFunc(m.ancestors, func(ancestor shape) bool { return slices.Equal(ancestor, structure) })
	if recursive || len(m.ancestors) == maxFormDepth || m.fields > maxFormFields {
		return Field{Control: ControlJSON}
	}
	m.ancestors = append(m.ancestors, structure)
	defer func() { m.ancestors = m.ancestors[:len(m.ancestors)-1] }()
	if k.types == typeArray {
		return m.list(k.shape)
	}
	return m.object(k.shape)
}

func (m *modeller) list(s shape) Field {
	item := m.field("", m.item(s))
	switch {
	case item.Control == ControlJSON:
		return Field{Control: ControlJSON}
	case item.Control == ControlChoice && !item.Nullable:
		return Field{Control: ControlMultiChoice, Options: item.Options, Item: &item}
	}
	return Field{Control: ControlList, Item: &item}
}

func (m *modeller) object(s shape) Field {
	names, required := s.names(), s.required()
	// At the root, no properties means no arguments; deeper down it means a map.
	if names == nil && len(m.ancestors) > 1 || len(names) > maxFormFields {
		return Field{Control: ControlJSON}
	}
	field := Field{Control: ControlObject, Open: s.invitesOthers()}
	for _, name := range names {
		child := m.field(name, m.member(s, name))
		child.Required = required[name]
		field.Children = append(field.Children, child)
	}
	return field
}

// variant models one kind among several. The first common parts of its shape
// belong to the field as a whole.
func (m *modeller) variant(name string, k kind, common int) Field {
	field := m.control(name, k)
	if k.options != nil {
		field.Title = "choice"
		return field
	}
	branch := k.shape[common:]
	m.annotate(&field, branch)
	var names []string
	for i, child := range field.Children {
		names = append(names, child.Name)
		if child.Control == ControlChoice && len(child.Options) == 1 && !child.Nullable && (child.Required || child.Default != "") {
			field.Children[i].Fixed = true
			field.Title = cmp.Or(field.Title, child.Options[0].Label)
		}
	}
	reference := branch.value("$ref").Str()
	if strings.Contains(reference, "/") {
		field.Title = cmp.Or(field.Title, path.Base(reference))
	}
	typeName, _ := k.types.name()
	field.Title = cmp.Or(field.Title, abbreviate(names, maxSignatureWords, ", "), typeName)
	return field
}
