package schema

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"mcpg/target/wire"
)

// word is one KEY=VALUE, KEY:=JSON, KEY@FILE or KEY:=@FILE.
type word struct {
	key, text string
	isJSON    bool
	path      string // of the file that text comes from, if any
}

// parseWord splits a word. Only one without "=" is KEY@FILE, so a key or value may hold an @.
func parseWord(text string) (word, error) {
	if strings.HasPrefix(text, "{") {
		return word{}, fmt.Errorf("%s is not KEY=VALUE; give a whole JSON object after --args", shorten(text))
	}
	key, value, hasValue := strings.Cut(text, "=")
	w := word{text: value}
	w.key, w.isJSON = strings.CutSuffix(key, ":")
	if w.isJSON && strings.HasPrefix(value, "@") {
		w.path = value[len("@"):]
	}
	if !hasValue && text != "" {
		// An @ at the start is part of the key, as in JSON-LD's @graph.
		rest, path, _ := strings.Cut(text[1:], "@")
		w = word{key: text[:1] + rest, path: path}
	}
	if w.key == "" || !hasValue && w.path == "" {
		return word{}, fmt.Errorf("%q is not an argument: write KEY=VALUE or KEY:=JSON, or KEY@FILE for a file's text", text)
	}
	if !utf8.ValidString(w.key) || w.path == "" && !utf8.ValidString(w.text) {
		return word{}, fmt.Errorf("argument %q is not UTF-8, which JSON cannot carry", w.key)
	}
	return w, nil
}

// isFileText reports whether the word is KEY@FILE, whose text is one value however it looks.
func (w word) isFileText() bool { return w.path != "" && !w.isJSON }

// Arguments builds an object from command-line words laid over base, which is
// an object or absent. KEY=VALUE is typed by the schema, and guessed as JSON
// where it says nothing; KEY:=JSON is taken as is. A dotted key reaches a
// nested property, and repeating a key appends to an array. Of the schema's
// constraints only types are enforced: the rest are for [Validate].
func Arguments(inputSchema, base wire.JSON, words []string) (wire.JSON, error) {
	return ArgumentsWithFiles(inputSchema, base, words, nil)
}

// ArgumentsWithFiles is [Arguments] that also takes KEY@FILE, for a file's text
// or its Base64 where the schema asks for that, and KEY:=@FILE for its JSON.
func ArgumentsWithFiles(inputSchema, base wire.JSON, words []string, files Files) (wire.JSON, error) {
	arguments := cmp.Or(newNode(base).raw, wire.EmptyObject)
	if !arguments.IsObject() {
		return "", fmt.Errorf("the arguments must be a JSON object, not %s", typeOf(arguments))
	}
	var keys []string
	byKey := map[string][]word{}
	for _, text := range words {
		w, err := parseWord(text)
		if err != nil {
			return "", err
		}
		if w.path != "" {
			content, given := files[w.path]
			if !given {
				return "", fmt.Errorf("argument %s: a value cannot come from a file here; write KEY=VALUE or KEY:=JSON", w.key)
			}
			w.text = content
		}
		keys = append(keys, w.key)
		byKey[w.key] = append(byKey[w.key], w)
	}
	d := newDocument(inputSchema)
	root := d.alternatives(d.rootShape())
	if !typesOf(root).has(typeObject) {
		root = []shape{nil}
	}
	for name, value := range arguments.Members() {
		if byKey[name] == nil {
			root = d.variantsWith(root, name, value.Text())
		}
	}
	keys = distinct(keys)
	for _, key := range keys {
		root = d.variantsWith(root, key, byKey[key][0].text)
	}
	for _, key := range keys {
		path, shapes := d.locate(root, key)
		value, err := d.wordsValue(shapes, byKey[key])
		if err == nil {
			arguments, err = withPath(arguments, path, value)
		}
		if err != nil {
			return "", fmt.Errorf("argument %s: %w", key, err)
		}
	}
	return arguments, nil
}

// variantsWith drops the variants whose const or enum rules out a member's
// value, so that kind=a decides how the other words are typed.
func (d *document) variantsWith(variants []shape, name, text string) []shape {
	kept := slices.DeleteFunc(slices.Clone(variants), func(variant shape) bool {
		member := d.member(variant, name)
		return member.values() != nil && listedValue([]shape{member}, text) == ""
	})
	if len(kept) == 0 {
		return variants
	}
	return kept
}

// locate splits a dotted key into property names, and finds the last one's shapes.
func (d *document) locate(objects []shape, key string) (path []string, shapes []shape) {
	for !anyLists(objects, key) {
		name := leadingName(objects, key)
		members := d.memberAlternatives(objects, name)
		if name == "" || len(name)+1 >= len(key) || !typesOf(members).has(typeObject) {
			break
		}
		path = append(path, name)
		objects = members
		key = key[len(name)+1:]
	}
	return append(path, key), d.memberAlternatives(objects, key)
}

// leadingName returns the longest listed name that starts a dotted key, or
// else the key's first segment.
func leadingName(objects []shape, key string) string {
	for {
		dot := strings.LastIndexByte(key, '.')
		if dot < 0 {
			return key
		}
		key = key[:dot]
		if anyLists(objects, key) {
			return key
		}
	}
}

func withPath(parent wire.JSON, path []string, value wire.JSON) (wire.JSON, error) {
	if len(path) == 1 {
		return parent.With(path[0], value), nil
	}
	child := parent.Get(path[0])
	if child.Present() && !child.IsObject() {
		return "", fmt.Errorf("%s is already %s, not an object", path[0], typeOf(child))
	}
	child, err := withPath(child, path[1:], value)
	return parent.With(path[0], child), err
}

// wordsValue returns the value of all the words that have one key.
func (d *document) wordsValue(shapes []shape, words []word) (wire.JSON, error) {
	types := typesOf(shapes)
	isArray := types.has(typeArray) && types != typeAny
	isItem := isArray && words[0].isFileText() && !types.has(typeString) && typesOf(d.itemAlternatives(shapes)).has(typeString)
	if len(words) == 1 && !isItem {
		value, err := words[0].value(shapes)
		if err == nil || !isArray || words[0].isJSON {
			return value, err
		}
	}
	if !isArray {
		return "", errors.New("it is given more than once, and the schema does not make it an array")
	}
	itemShapes := d.itemAlternatives(shapes)
	var items []wire.JSON
	for _, w := range words {
		if !w.isFileText() && strings.HasPrefix(strings.TrimSpace(w.text), "[") {
			w.isJSON = true
		}
		value, err := w.value(itemShapes)
		switch {
		case err != nil:
			return "", err
		case value.IsArray():
			items = slices.AppendSeq(items, value.Elements())
		default:
			items = append(items, value)
		}
	}
	return wire.Array(items), nil
}

// value reads the word as one of the given shapes.
func (w word) value(shapes []shape) (wire.JSON, error) {
	if w.path != "" {
		return w.fileValue(shapes)
	}
	parsed, err := parseTyped(w.text)
	if w.isJSON {
		return parsed, err
	}
	listed := listedValue(shapes, w.text)
	if listed != "" {
		return listed, nil
	}
	types := cmp.Or(typesOf(shapes), typeAny)
	// Where a string will do, quotes and the word null are part of the text.
	literal := types
	if types != typeAny && types.has(typeString) {
		literal &^= typeString | typeNull
	}
	start := strings.TrimSpace(w.text)
	switch {
	case err == nil && literal.has(typeOf(parsed)):
		return parsed, nil
	case types.has(typeString):
		return wire.Quote(w.text), nil
	case err != nil && (strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[")):
		return "", fmt.Errorf("expected %s: %w", types, err)
	}
	return "", fmt.Errorf("expected %s, not %q; to send another type anyway, write %s:=JSON", types, shorten(w.text), w.key)
}

// listedValue returns the enum or const value that is spelled as text,
// preferring a string.
func listedValue(shapes []shape, text string) wire.JSON {
	var found wire.JSON
	for _, s := range shapes {
		for _, value := range s.values() {
			if value.raw.Text() == text && !found.IsString() {
				found = value.raw
			}
		}
	}
	return found
}

// PromptSchema returns a prompt definition's arguments as an object schema of strings.
func PromptSchema(prompt wire.JSON) wire.JSON {
	var properties wire.Object
	var required []wire.JSON
	for argument := range prompt.Get("arguments").Elements() {
		name := argument.Get("name")
		if !name.IsString() {
			continue
		}
		properties.Add(name.Str(), stringSchema.With("title", argument.Get("title")).With("description", argument.Get("description")))
		if argument.Get("required").Bool() {
			required = append(required, name)
		}
	}
	return objectSchema(properties.JSON(), required)
}

const stringSchema wire.JSON = `{"type":"string"}`

// objectSchema types unlisted keys as strings, so that they are never guessed as JSON.
// They are marked as deprecated, so that a form does not ask for them.
func objectSchema(properties wire.JSON, required []wire.JSON) wire.JSON {
	schema := wire.JSON(`{"type":"object"}`).With("properties", properties)
	if required != nil {
		schema = schema.With("required", wire.Array(required))
	}
	return schema.With("additionalProperties", stringSchema.With("deprecated", "true"))
}

// WithDefaults fills in the absent top-level properties that have defaults,
// as a client does when it accepts an elicitation.
func WithDefaults(schema, content wire.JSON) wire.JSON {
	if !content.Present() {
		content = wire.EmptyObject
	}
	if !content.IsObject() {
		return content
	}
	d := newDocument(schema)
	root := d.rootShape()
	for _, name := range root.names() {
		fallback := d.member(root, name).value("default")
		if fallback != "" && content.Get(name) == "" {
			content = content.With(name, fallback.Compact())
		}
	}
	return content
}
