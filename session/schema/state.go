package schema

import (
	"cmp"
	"strconv"
	"strings"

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
	Items []State `json:"items,omitempty"`
	// Variant is an index into Variants. The rest of this State is that variant's.
	Variant int `json:"variant,omitempty"`
	// Redacted says that [LoadState] left out a masked value here, which has
	// to be entered again.
	Redacted bool `json:"redacted,omitempty"`
}

// BuildArguments returns the object that a form's state stands for, or else a
// problem for each field whose text cannot be read. It does not judge values
// against the schema: that is for [Validate].
func BuildArguments(form Field, state State) (wire.JSON, []Problem) {
	state.Mode = cmp.Or(state.Mode, ModeValue)
	var r verdict
	arguments := cmp.Or(build(&r, form, state, ""), wire.EmptyObject)
	if !arguments.IsObject() {
		r.fail("", "must be an object, not %s", describe(arguments))
	}
	if r.failed() {
		return "", r.problems
	}
	return arguments, nil
}

// build returns a field's value, which is absent if there is nothing to send.
func build(r *verdict, field Field, state State, path string) wire.JSON {
	switch state.Mode {
	case ModeUnset:
		if field.Fixed && len(field.Options) == 1 {
			return wire.JSON(field.Options[0].Value)
		}
		return ""
	case ModeNull:
		return wire.Null
	case ModeJSON:
		return buildJSON(r, state.Text, path)
	case ModeValue:
		return buildControl(r, field, state, path)
	}
	r.fail(path, "has the unknown mode %q", state.Mode)
	return ""
}

func buildControl(r *verdict, field Field, state State, path string) wire.JSON {
	switch field.Control {
	case ControlText, ControlMultiline:
		return wire.Quote(state.Text)
	case ControlNumber, ControlInteger:
		return buildNumber(r, state.Text, path)
	case ControlList, ControlMultiChoice:
		var items []wire.JSON
		for i, item := range state.Items {
			value := build(r, *field.Item, item, childPath(path, strconv.Itoa(i)))
			if value != "" {
				items = append(items, value)
			}
		}
		return wire.Array(items)
	case ControlObject:
		return buildObject(r, field, state, path)
	case ControlVariant:
		if state.Variant < 0 || state.Variant >= len(field.Variants) {
			r.fail(path, "has no variant %d", state.Variant)
			return ""
		}
		return buildControl(r, field.Variants[state.Variant], state, path)
	}
	return buildJSON(r, state.Text, path)
}

// buildJSON reads blank text as nothing to send.
func buildJSON(r *verdict, text, path string) wire.JSON {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	value, err := parseTyped(text)
	if err != nil {
		r.fail(path, "has %v", err)
	}
	return value
}

func buildNumber(r *verdict, text, path string) wire.JSON {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	value, err := parseTyped(text)
	if err != nil {
		r.fail(path, "must be a number: %v", err)
	} else if !value.IsNumber() {
		r.fail(path, "must be a number, not %s", describe(value))
	}
	return value
}

func buildObject(r *verdict, field Field, state State, path string) wire.JSON {
	var members object
	sent := map[string]bool{}
	for _, child := range field.Children {
		value := build(r, child, state.Children[child.Name], childPath(path, child.Name))
		members.add(child.Name, value)
		sent[child.Name] = value != ""
	}
	extra := buildJSON(r, state.Extra, path)
	if extra != "" && !extra.IsObject() {
		r.fail(path, "must have its further members in an object, not %s", describe(extra))
	}
	for name, value := range extra.Members() {
		if sent[name] {
			r.fail(childPath(path, name), "is given twice")
		}
		members.add(name, value)
	}
	return members.json()
}
