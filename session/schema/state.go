package schema

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mcpg/target/wire"
)

// Mode says what a field contributes to the arguments.
type Mode string

// The modes. Editing a field puts it and the fields around it in ModeValue.
const (
	ModeUnset Mode = ""      // nothing is sent
	ModeNull  Mode = "null"  // null is sent
	ModeValue Mode = "value" // the control's value is sent
	ModeJSON  Mode = "json"  // Text is sent as JSON, whatever the control
)

// State is what has been entered in a [Field]. The zero State is an untouched
// form. Parts that the mode or control does not use are ignored, so a face may
// keep them for when the person switches back.
type State struct {
	Mode Mode `json:"mode,omitempty"`
	// Text is what was typed, or the Value of a boolean's or choice's Option.
	Text string `json:"text,omitempty"`
	// Children holds an object's fields by name, and Extra the JSON text of an
	// object with any further members.
	Children map[string]State `json:"children,omitempty"`
	Extra    string           `json:"extra,omitempty"`
	// Items holds a list's rows, or a row for each ticked option of a multi-choice.
	// A row is never left out: an unset one counts as ModeValue.
	Items []State `json:"items,omitempty"`
	// Variant is an index into Variants. The rest of this State is that variant's.
	Variant int `json:"variant,omitempty"`
}

// BuildArguments returns the object that a form's state stands for, or else a
// problem for each field whose text cannot be read. It does not judge values
// against the schema: that is for [Validate].
func BuildArguments(form Field, state State) (wire.JSON, []Problem) {
	var b builder
	arguments := b.root(form, state)
	if b.failed() {
		return "", b.problems
	}
	return arguments, nil
}

// PreviewArguments is [BuildArguments] for showing: what is typed unseen stays unseen.
func PreviewArguments(form Field, state State) wire.JSON {
	b := builder{hideSecrets: true}
	return b.root(form, state)
}

// builder turns states into values. A value is absent if its field is unset or has a problem.
type builder struct {
	verdict
	hideSecrets bool
}

func (b *builder) root(form Field, state State) wire.JSON {
	isRaw := state.Mode == ModeJSON || form.Control == ControlJSON
	if isRaw && isBlank(state.Text) {
		return wire.EmptyObject
	}
	arguments := b.field(form, state.Present(), "")
	if arguments != "" && !arguments.IsObject() {
		b.fail("", "must be an object, not %s", describe(arguments))
	}
	return arguments
}

// Present returns the state of a field that cannot be left out: the root, or a list's row.
func (s State) Present() State {
	s.Mode = cmp.Or(s.Mode, ModeValue)
	return s
}

func (b *builder) field(field Field, state State, path string) wire.JSON {
	switch state.Mode {
	case ModeUnset:
		if field.Fixed && len(field.Options) == 1 {
			return wire.JSON(field.Options[0].Value)
		}
		return ""
	case ModeNull:
		return wire.Null
	case ModeJSON:
		return b.json(state.Text, path)
	case ModeValue:
		return b.control(field, state, path)
	}
	b.fail(path, "has the unknown mode %q", state.Mode)
	return ""
}

func (b *builder) control(field Field, state State, path string) wire.JSON {
	switch field.Control {
	case ControlText, ControlMultiline:
		if field.Secret && b.hideSecrets && state.Text != "" {
			return `"••••••••"`
		}
		return wire.Quote(state.Text)
	case ControlNumber, ControlInteger:
		return b.number(state.Text, path)
	case ControlBoolean, ControlChoice:
		return b.choice(field.Options, state.Text, path)
	case ControlList, ControlMultiChoice:
		return b.list(*field.Item, state.Items, path)
	case ControlObject:
		return b.object(field, state, path)
	case ControlVariant:
		if state.Variant < 0 || state.Variant >= len(field.Variants) {
			b.fail(path, "has no variant %d", state.Variant)
			return ""
		}
		return b.control(field.Variants[state.Variant], state, path)
	}
	return b.json(state.Text, path)
}

const needsValue = "is blank; give it a value, or take it out"

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

func (b *builder) json(text, path string) wire.JSON {
	if isBlank(text) {
		b.fail(path, needsValue)
		return ""
	}
	value, err := parseTyped(text)
	if err != nil {
		b.fail(path, "has %v", err)
	}
	return value
}

func (b *builder) number(text, path string) wire.JSON {
	if isBlank(text) {
		b.fail(path, needsValue)
		return ""
	}
	value, err := wire.ParseJSON(asJSONNumber(strings.TrimSpace(text)))
	if err != nil || !value.IsNumber() {
		b.fail(path, "must be a number, such as 12 or -0.5")
		return ""
	}
	return value
}

// asJSONNumber respells what people write and JSON refuses, such as .5, 5., +5 and 05. It changes no other digit.
func asJSONNumber(text string) string {
	parts := decimalPattern().FindStringSubmatch(text)
	if parts == nil {
		return text
	}
	sign, whole, fraction, exponent := parts[1], parts[2], strings.TrimSuffix(parts[3], "."), parts[4]
	if whole == "" && fraction == "" {
		return text
	}
	return strings.TrimPrefix(sign, "+") + cmp.Or(strings.TrimLeft(whole, "0"), "0") + fraction + exponent
}

var decimalPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([+-]?)(\d*)(\.\d*)?([eE][+-]?\d+)?$`) })

// choice refuses a value that is not on offer, since no face could show it as chosen.
func (b *builder) choice(options []Option, text, path string) wire.JSON {
	if slices.ContainsFunc(options, func(option Option) bool { return option.Value == text }) {
		return wire.JSON(text)
	}
	b.fail(path, "has nothing chosen; choose a value, or take it out")
	return ""
}

func (b *builder) list(item Field, rows []State, path string) wire.JSON {
	var items []wire.JSON
	for i, row := range rows {
		value := b.field(item, row.Present(), childPath(path, strconv.Itoa(i)))
		if value != "" {
			items = append(items, value)
		}
	}
	return wire.Array(items)
}

func (b *builder) object(field Field, state State, path string) wire.JSON {
	var members wire.Object
	sent := map[string]bool{}
	for _, child := range field.Children {
		value := b.field(child, state.Children[child.Name], childPath(path, child.Name))
		members.Add(child.Name, value)
		sent[child.Name] = value != ""
	}
	if isBlank(state.Extra) {
		return members.JSON()
	}
	extra := b.json(state.Extra, path)
	if extra != "" && !extra.IsObject() {
		b.fail(path, "must have its further members in an object, not %s", describe(extra))
	}
	for name, value := range extra.Members() {
		if sent[name] {
			b.fail(childPath(path, name), "is given twice")
			continue
		}
		members.Add(name, value)
	}
	return members.JSON()
}
