package schema

import (
	"reflect"
	"slices"
	"strings"

	"mcpg/target/wire"
)

// LoadState is the inverse of [BuildArguments]. A value that its control
// cannot hold is kept in [ModeJSON], and keys that the form lacks in Extra.
func LoadState(form Field, arguments wire.JSON) State {
	root := newNode(arguments)
	if !root.raw.Present() {
		return State{}
	}
	state, _ := load(form, root)
	return state
}

// Refit moves what was entered in one form to another, as when a server has changed its schema.
// Each value stays what it was, in a control that shows it. Only text that could not be read,
// in a field that has changed, is dropped.
func Refit(before, after Field, state State) State {
	var b builder
	refitted := LoadState(after, b.root(before, state))
	if state.Mode == ModeJSON || refitted.Children == nil {
		return refitted
	}
	fieldsBefore := map[string]Field{}
	for _, child := range before.Children {
		fieldsBefore[child.Name] = child
	}
	for _, child := range after.Children {
		entered := state.Children[child.Name]
		if entered.Mode != ModeUnset && reflect.DeepEqual(child, fieldsBefore[child.Name]) {
			refitted.Children[child.Name] = entered
		}
	}
	return refitted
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
	case raw == wire.Null && field.Nullable:
		return State{Mode: ModeNull}, 0
	}
	state, misfit, ok := loadControl(field, value)
	if ok {
		state.Mode = ModeValue
		return state, misfit
	}
	state = State{Mode: ModeJSON, Text: raw.Indent()}
	if field.Fixed {
		return state, misfitTag
	}
	return state, misfitValue
}

// loadControl puts a value in a field's control, if that can hold it.
func loadControl(field Field, value *node) (state State, misfit int, ok bool) {
	raw := value.raw
	switch field.Control {
	case ControlText, ControlMultiline:
		// Inputs rewrite a carriage return.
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
	return State{Text: raw.Indent()}, misfitKey, true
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
	var extra wire.Object
	for _, name := range value.keys() {
		if _, held := state.Children[name]; !held {
			extra.Add(name, value.value(name))
			misfit += misfitKey
		}
	}
	rest := extra.JSON()
	if rest != wire.EmptyObject {
		state.Extra = rest.Indent()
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
