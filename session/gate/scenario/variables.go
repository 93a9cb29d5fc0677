package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"mcpg/session/schema"
	"mcpg/target/wire"
)

// envPrefix starts the name of a variable that comes from the environment.
const envPrefix = "env:"

// part is some text of a template, or a variable's name.
type part struct {
	text       string
	isVariable bool
}

// splitTemplate cuts a text at each ${name}. $${ stands for ${ itself.
func splitTemplate(text string) ([]part, error) {
	var parts []part
	for {
		before, after, found := strings.Cut(text, "${")
		if !found {
			return append(parts, part{text: text}), nil
		}
		if strings.HasSuffix(before, "$") {
			parts = append(parts, part{text: before + "{"})
			text = after
			continue
		}
		name, rest, closed := strings.Cut(after, "}")
		if !closed || !isName(strings.TrimPrefix(name, envPrefix)) {
			return nil, fmt.Errorf("${ starts a variable, as in ${name} or ${env:NAME}, but is followed by %q; write $${ for the characters themselves", wire.Clip(after, 30))
		}
		parts = append(parts, part{text: before}, part{text: name, isVariable: true})
		text = rest
	}
}

func isName(text string) bool {
	isOther := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-' }
	return text != "" && !strings.ContainsFunc(text, isOther)
}

// soleVariable returns the name in a value that is a string of only ${name}.
func soleVariable(template wire.JSON) (name string, ok bool) {
	parts, _ := splitTemplate(template.Str()) // Parse has checked it
	if len(parts) != 3 || !parts[1].isVariable || parts[0].text != "" || parts[2].text != "" {
		return "", false
	}
	return parts[1].text, true
}

// variable is a variable's value.
type variable struct {
	value wire.JSON
	// untyped is set for text from the command line, the environment or a match, which may spell a number.
	untyped bool
}

// variables holds values by name. One from the environment is under env:NAME.
type variables map[string]variable

// Inputs are the values that a scenario gets from outside.
type Inputs struct {
	Variables map[string]string
	// Env looks up ${env:NAME}. If it is nil, no such variable is set.
	Env func(name string) (string, bool)
}

// Needs returns the names of the variables that must come from outside, with env: before those
// of the environment. It leaves out any that only the file's target uses.
func (f *File) Needs() []string {
	names := []string{}
	for _, used := range f.inputUses() {
		names = append(names, used.name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (f *File) inputUses() []use {
	uses := slices.Clone(f.rootUses)
	for _, test := range f.Tests {
		uses = append(uses, test.inputs...)
	}
	return uses
}

// bind finds the value of each variable that is used.
func (f *File) bind(uses []use, inputs Inputs) (variables, error) {
	bound := variables{}
	for _, used := range uses {
		name, isEnv := strings.CutPrefix(used.name, envPrefix)
		text, given := inputs.Variables[used.name]
		if isEnv && !given && inputs.Env != nil {
			text, given = inputs.Env(name)
		}
		switch {
		case isEnv && text == "":
			// CI systems give an empty text for a secret that they do not have.
			return nil, fmt.Errorf("%s: line %d: the environment variable %s is not set, or is empty", f.Path, used.line, name)
		case !given:
			return nil, fmt.Errorf("%s: line %d: unknown variable ${%s}; %s", f.Path, used.line, name, f.adviseOn(name, inputs))
		}
		bound[used.name] = variable{value: wire.Quote(text), untyped: true}
	}
	return bound, nil
}

func (f *File) adviseOn(name string, inputs Inputs) string {
	known := slices.Sorted(maps.Keys(inputs.Variables))
	for _, test := range f.Tests {
		for _, s := range test.steps {
			for _, c := range s.captures {
				known = append(known, c.name)
			}
		}
	}
	meant := schema.Closest(name, known)
	if meant != "" && meant != name {
		return "did you mean ${" + meant + "}?"
	}
	return "capture it in an earlier step of the same test, or give it with --var " + name + "=VALUE"
}

// text fills in a template.
func (v variables) text(template string) string {
	return v.escaped(template, func(text string) string { return text })
}

// escaped fills in a template with what escape makes of each value.
func (v variables) escaped(template string, escape func(string) string) string {
	if !strings.Contains(template, "${") {
		return template
	}
	parts, _ := splitTemplate(template) // Parse has checked it
	var out strings.Builder
	for _, part := range parts {
		if part.isVariable {
			out.WriteString(escape(v[part.text].value.Text()))
		} else {
			out.WriteString(part.text)
		}
	}
	return out.String()
}

// value fills in the strings of a template. A string that is only ${name} takes the variable's type,
// or if that has none, the type of what stands in the same place in like.
func (v variables) value(template, like wire.JSON) wire.JSON {
	if !strings.Contains(string(template), "${") {
		return template
	}
	return v.node(template.Tree(), like.Tree())
}

func (v variables) node(template, like wire.Node) wire.JSON {
	switch {
	case template.IsObject():
		others := like.ByKey()
		var object wire.Object
		for _, member := range template.Children {
			key := v.text(member.Key)
			object.Add(key, v.node(member, others[key]))
		}
		return object.JSON()
	case template.IsArray():
		items := make([]wire.JSON, len(template.Children))
		for i, item := range template.Children {
			var other wire.Node
			if i < len(like.Children) {
				other = like.Children[i]
			}
			items[i] = v.node(item, other)
		}
		return wire.Array(items)
	case !template.IsString():
		return template.JSON
	}
	name, isSole := soleVariable(template.JSON)
	if !isSole {
		return wire.Quote(v.text(template.Str()))
	}
	found := v[name]
	if found.untyped && like.Present() && !like.IsString() {
		parsed, err := wire.ParseJSON(found.value.Str())
		if err == nil {
			return parsed
		}
	}
	return found.value
}
