package schema

import (
	"slices"
	"strings"

	"mcpg/target/wire"
)

// LoadState is the inverse of [BuildArguments]. A value that its control
// cannot hold is kept in [ModeJSON], and keys that the form lacks in Extra.
// Redacted strings are left out: unset in a control, and "" within JSON text.
func LoadState(form Field, arguments wire.JSON) State {
	root := newNode(arguments)
	if !root.raw.Present() {
		return State{}
	}
	state, _ := load(form, root)
	return state
}

// How badly a value fits a field, which decides among variants.
const (
	misfitKey   = 1 // a key too many or too few
	misfitValue = 10
	misfitTag   = 1000
)

func load(field Field, value *node) (state State, misfit int) {
	raw := value.json()
	switch {
	case raw == "" && (field.Required || field.Fixed):
		return State{}, misfitKey
	case raw == "":
		return State{}, 0
	case raw.IsString() && isRedacted(raw):
		return State{Redacted: true}, 0
	case raw == wire.Null && field.Nullable:
		return State{Mode: ModeNull}, 0
	}
	if state, misfit, ok := loadControl(field, value); ok {
		state.Mode = ModeValue
		return state, misfit
	}
	state = jsonState(value)
	state.Mode = ModeJSON
	if field.Fixed {
		return state, misfitTag
	}
	return state, misfitValue
}

// loadControl puts a value in a field's control, if that can hold it.
func loadControl(field Field, value *node) (state State, misfit int, ok bool) {
	raw := value.raw
	switch field.Control {
	case ControlText:
		// Inputs drop or rewrite the line ends that they were not made for.
		return State{Text: raw.Str()}, 0, raw.IsString() && !strings.ContainsAny(raw.Str(), "\r\n")
	case ControlMultiline:
		return State{Text: raw.Str()}, 0, raw.IsString() && !strings.Contains(raw.Str(), "\r")
	case ControlNumber:
		return State{Text: string(raw)}, 0, raw.IsNumber()
	case ControlInteger:
		return State{Text: string(raw)}, 0, typeOf(raw) == typeInteger
	case ControlBoolean, ControlChoice:
		for _, option := range field.Options {
			if raw.Equal(wire.JSON(option.Value)) {
				return State{Text: option.Value}, 0, true
			}
		}
		return State{}, 0, false
	case ControlList, ControlMultiChoice:
		state, misfit = loadItems(*field.Item, value)
		return state, misfit, raw.IsArray() && (field.Control == ControlList || areTicks(state.Items))
	case ControlObject:
		state, misfit = loadObject(field, value)
		return state, misfit, raw.IsObject()
	case ControlVariant:
		return loadVariant(field, value)
	}
	// Any value fits, so a variant with real controls is given the edge.
	return jsonState(value), misfitKey, true
}

func loadItems(item Field, array *node) (state State, misfit int) {
	for _, value := range array.list() {
		row, rowMisfit := load(item, value)
		state.Items = append(state.Items, row)
		misfit += rowMisfit
	}
	return state, misfit
}

// areTicks reports whether each row is an option, and none is there twice.
func areTicks(rows []State) bool {
	seen := map[string]bool{}
	return !slices.ContainsFunc(rows, func(row State) bool {
		repeat := seen[row.Text]
		seen[row.Text] = true
		return repeat || row.Mode != ModeValue
	})
}

func loadObject(field Field, value *node) (state State, misfit int) {
	state.Children = map[string]State{}
	for _, child := range field.Children {
		childState, childMisfit := load(child, value.get(child.Name))
		if value.get(child.Name) != nil {
			state.Children[child.Name] = childState
		}
		misfit += childMisfit
	}
	var extra object
	for _, name := range value.keys() {
		if _, held := state.Children[name]; !held {
			extra.add(name, value.value(name))
			misfit += misfitKey
		}
	}
	if rest := extra.json(); rest != wire.EmptyObject {
		text := jsonState(newNode(rest))
		state.Extra, state.Redacted = text.Text, text.Redacted
	}
	return state, misfit
}

func loadVariant(field Field, value *node) (best State, least int, found bool) {
	for i, variant := range field.Variants {
		state, misfit, ok := loadControl(variant, value)
		if ok && (!found || misfit < least) {
			state.Variant = i
			best, least, found = state, misfit, true
		}
	}
	return best, least, found
}

func jsonState(value *node) State {
	return State{Text: blankRedacted(value).Indent(), Redacted: isRedacted(value.raw)}
}

func blankRedacted(value *node) wire.JSON {
	switch {
	case !isRedacted(value.raw):
		return value.raw
	case value.raw.IsObject():
		var members object
		for _, name := range value.keys() {
			members.add(name, blankRedacted(value.get(name)))
		}
		return members.json()
	case value.raw.IsArray():
		var items []wire.JSON
		for _, item := range value.list() {
			items = append(items, blankRedacted(item))
		}
		return wire.Array(items)
	}
	return `""`
}
