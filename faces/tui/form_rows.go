package tui

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"mcpg/session/schema"
)

type rowKind int

const (
	textRow    rowKind = iota
	choiceRow          // one of the field's Options
	variantRow         // one of the field's Variants
	groupRow           // heads an object, a list or a multi-choice
	tickRow            // an option of a multi-choice
	addRow             // ends a list
	submitRow
)

// formRow is a line of a form: a field of the shared model, flattened.
type formRow struct {
	kind        rowKind
	label, path string
	depth       int
	field       schema.Field
	state       schema.State
	// mandatory marks a row that cannot be left out: the root, or a list's item.
	mandatory bool
	// set replaces the row's state within the whole form's.
	set func(schema.State)
	// remove, on a list's item, takes it out.
	remove func()
	// toggle is what space does on a tickRow or addRow.
	toggle func()
	ticked bool
}

// child starts a row below r. A key of "" stays on r's path.
func (r formRow) child(label, key string, field schema.Field, state schema.State, set func(schema.State)) formRow {
	return formRow{label: label, path: joined(".", r.path, key), depth: r.depth + 1, field: field, state: state, set: set}
}

// argument returns the name that completions are asked for. A list's items go by the list's.
func (r formRow) argument() string {
	if r.remove != nil {
		return strings.TrimSuffix(r.path, "."+r.label)
	}
	return r.path
}

// flatten returns the rows for a field. The root, at depth -1, has no heading.
func (r formRow) flatten() []formRow {
	control := r.field.Control
	switch {
	case r.state.Mode == schema.ModeJSON:
	case control == schema.ControlBoolean || control == schema.ControlChoice:
		r.kind = choiceRow
	case control == schema.ControlVariant:
		r.kind = variantRow
		return append([]formRow{r}, r.variantRows()...)
	case control == schema.ControlObject && r.depth < 0:
		return r.members()
	case control == schema.ControlObject:
		r.kind = groupRow
		return append([]formRow{r}, r.members()...)
	case control == schema.ControlList:
		r.kind = groupRow
		return append([]formRow{r}, r.items()...)
	case control == schema.ControlMultiChoice:
		r.kind = groupRow
		return append([]formRow{r}, r.ticks()...)
	}
	return []formRow{r}
}

func (r formRow) variantRows() []formRow {
	if r.state.Mode != schema.ModeValue {
		return nil
	}
	variant := r.field.Variants[r.state.Variant]
	inner := r.child("value", "", variant, r.state, func(state schema.State) {
		state.Variant = r.state.Variant
		state.Mode = cmp.Or(state.Mode, schema.ModeValue)
		r.set(state)
	})
	if variant.Control == schema.ControlObject {
		inner.depth = r.depth
		return inner.members()
	}
	return inner.flatten()
}

func (r formRow) members() (rows []formRow) {
	if r.state.Mode == schema.ModeNull {
		return nil
	}
	// An object whose last member is cleared is not sent either.
	store := func(state schema.State) {
		state.Mode = schema.ModeValue
		if len(state.Children) == 0 && state.Extra == "" && r.remove == nil {
			state.Mode = schema.ModeUnset
		}
		r.set(state)
	}
	for _, field := range r.field.Children {
		if field.Fixed {
			continue
		}
		rows = append(rows, r.child(cmp.Or(field.Name, `""`), field.Name, field, r.state.Children[field.Name], func(member schema.State) {
			state := r.state
			state.Children = map[string]schema.State{}
			maps.Copy(state.Children, r.state.Children)
			state.Children[field.Name] = member
			if member.Mode == schema.ModeUnset {
				delete(state.Children, field.Name)
			}
			store(state)
		}).flatten()...)
	}
	if r.state.Extra != "" || r.field.Open {
		field := schema.Field{Control: schema.ControlJSON, Description: "Members that the schema does not list, as a JSON object"}
		rows = append(rows, r.child("(others)", "", field, schema.State{Mode: schema.ModeValue, Text: r.state.Extra}, func(extra schema.State) {
			state := r.state
			state.Extra = extra.Text
			store(state)
		}))
	}
	return rows
}

func (r formRow) setItems(items []schema.State) {
	state := r.state
	state.Mode = schema.ModeValue
	state.Items = items
	if len(items) == 0 {
		state.Mode = schema.ModeUnset
	}
	r.set(state)
}

func (r formRow) items() (rows []formRow) {
	items := slices.Clone(r.state.Items)
	for i, item := range items {
		row := r.child(strconv.Itoa(i), strconv.Itoa(i), *r.field.Item, item.Present(), func(state schema.State) {
			items[i] = state
			r.setItems(items)
		})
		row.mandatory = true
		row.remove = func() { r.setItems(slices.Delete(items, i, i+1)) }
		rows = append(rows, row.flatten()...)
	}
	return append(rows, formRow{kind: addRow, label: "+ add an item", depth: r.depth + 1, toggle: func() {
		r.setItems(append(items, schema.State{}))
	}})
}

func (r formRow) ticks() (rows []formRow) {
	for _, option := range r.field.Options {
		at := slices.IndexFunc(r.state.Items, func(item schema.State) bool { return item.Text == option.Value })
		rows = append(rows, formRow{kind: tickRow, label: option.Label, depth: r.depth + 1, ticked: at >= 0, toggle: func() {
			items := slices.Clone(r.state.Items)
			if at >= 0 {
				r.setItems(slices.Delete(items, at, at+1))
			} else {
				r.setItems(append(items, schema.State{Mode: schema.ModeValue, Text: option.Value}))
			}
		}})
	}
	return rows
}

// choices returns the labels to pick from, and which is picked or -1.
func (r formRow) choices() (labels []string, picked int) {
	picked = -1
	for i, option := range r.field.Options {
		labels = append(labels, option.Label)
		if r.state.Mode == schema.ModeValue && option.Value == r.state.Text {
			picked = i
		}
	}
	for i, variant := range r.field.Variants {
		labels = append(labels, variant.Title)
		if r.state.Mode == schema.ModeValue && i == r.state.Variant {
			picked = i
		}
	}
	return labels, picked
}

// pick steps through the choices, with "not set" between the last and the first if the row may be left out.
func (r formRow) pick(step int) {
	labels, picked := r.choices()
	stops := len(labels) + 1
	next := (picked+1+step+stops)%stops - 1
	if next < 0 && r.mandatory {
		next = (picked + step + len(labels)) % len(labels)
	}
	switch {
	case next < 0:
		r.set(schema.State{})
	case r.kind == variantRow:
		r.set(schema.State{Mode: schema.ModeValue, Variant: next})
	default:
		r.set(schema.State{Mode: schema.ModeValue, Text: r.field.Options[next].Value})
	}
}

// blank steps through the ways to have no content: not sent, null, and empty.
func (r formRow) blank() {
	control := r.field.Control
	canBeEmpty := r.kind == groupRow || control == schema.ControlText || control == schema.ControlMultiline
	switch {
	case r.state.Mode == schema.ModeUnset && r.field.Nullable:
		r.set(schema.State{Mode: schema.ModeNull})
	case (r.state.Mode == schema.ModeUnset || r.state.Mode == schema.ModeNull) && canBeEmpty:
		r.set(schema.State{Mode: schema.ModeValue})
	default:
		r.set(schema.State{})
	}
}
