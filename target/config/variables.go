package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mcpg/target/base/textfile"
)

// variableSyntax expands the reference that text starts with, and returns the
// length of that reference. The length is 0 if text starts with none.
type variableSyntax func(r *reader, text string) (value string, length int, err error)

// longestReference bounds the search for a closing brace, which keeps expansion linear.
const longestReference = 4096

// expand replaces each reference in text once, in the client's syntax.
func (r *reader) expand(field, text string) string {
	if r.client.variable == nil {
		return text
	}
	return r.expandWith(r.client.variable, field, text)
}

func (r *reader) expandWith(syntax variableSyntax, field, text string) string {
	r.field = field
	var out strings.Builder
	for {
		at := strings.IndexAny(text, "${%")
		if at < 0 {
			return out.String() + text
		}
		out.WriteString(text[:at])
		text = text[at:]
		value, length, err := syntax(r, text)
		r.fail(field, err)
		if length == 0 {
			value = text[:1]
			length = 1
		}
		out.WriteString(value)
		text = text[length:]
	}
}

// Expands reports whether the entry's client would take part of a word for a variable.
func (e Entry) Expands(word string) bool {
	r := &reader{Entry: e}
	return r.expand("", word) != word || r.err != nil || len(r.warnings) > 0
}

// cutReference returns what lies between opening, which text must start with,
// and the brace that closes it. length counts both, and is 0 if either is missing.
func cutReference(text, opening string) (inside string, length int) {
	if !strings.HasPrefix(text, opening) {
		return "", 0
	}
	depth := 1
	for i := len(opening); i < min(len(text), longestReference); i++ {
		switch text[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return text[len(opening):i], i + 1
		}
	}
	return "", 0
}

// commonVariable reads the ${…} forms of Claude Code, Cursor, VS Code and Windsurf.
func commonVariable(r *reader, text string) (string, int, error) {
	reference, length := cutReference(text, "${")
	if length == 0 {
		return "", 0, nil
	}
	value, known, err := r.editorVariable(reference)
	if known {
		return value, length, err
	}
	name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(reference, "env:"), ":-")
	kind, argument, _ := strings.Cut(reference, ":")
	_, childDefines := r.childEnv[reference]
	switch {
	case hasFallback && isVariableName(name):
		value = os.Getenv(name)
		if value == "" {
			value = r.expand(r.field, fallback)
		}
	case kind == "env" && argument != "":
		value, err = requireEnv(argument)
	case kind == "file" && argument != "":
		value, err = fileText(resolvePath(argument, r.workspace))
	case isVariableName(reference) && (isSet(reference) || !childDefines):
		value, err = requireEnv(reference)
	default:
		// The rest is for the child to expand: ${1} in a shell script, or a
		// variable of the entry's own, as mcp-remote takes in a header.
		value = text[:length]
	}
	return value, length, err
}

// editorVariable expands the variables that VS Code defines, and others have taken over.
func (r *reader) editorVariable(reference string) (value string, known bool, err error) {
	kind, argument, _ := strings.Cut(reference, ":")
	switch {
	case reference == "workspaceFolder", reference == "workspaceRoot", reference == "workspaceFolder:"+filepath.Base(r.workspace):
		value = r.workspace
	case reference == "workspaceFolderBasename":
		value = filepath.Base(r.workspace)
	case reference == "userHome":
		value, err = os.UserHomeDir()
	case reference == "pathSeparator", reference == "/":
		value = string(filepath.Separator)
	case argument == "" || argument[0] == '-':
		return "", false, nil
	case kind == "input":
		value, err = r.input(argument)
	case kind == "command", kind == "config", kind == "workspaceFolder":
		err = fmt.Errorf("${%s} has a value only inside the editor", reference)
	default:
		return "", false, nil
	}
	return value, true, err
}

func (r *reader) input(id string) (string, error) {
	variable := "MCPG_INPUT_" + strings.Map(func(c rune) rune {
		if isWordCharacter(c) {
			return c
		}
		return '_'
	}, strings.ToUpper(id))
	if value, ok := os.LookupEnv(variable); ok {
		return value, nil
	}
	for input := range r.inputs.Elements() {
		fallback := input.Get("default")
		if input.Get("id").Str() == id && fallback.Present() {
			return fallback.Text(), nil
		}
	}
	return "", fmt.Errorf("${input:%s} has no default: give its value in the environment variable %s", id, variable)
}

// envOrEmpty is for clients that put nothing in the place of an unset variable.
func (r *reader) envOrEmpty(name string) string {
	if !isSet(name) {
		r.warn("%s: the environment variable %s is not set, so it is left empty, as %s does", r.field, name, r.client.Title)
	}
	return os.Getenv(name)
}

// keepUnset is for clients that leave a reference to an unset variable as it is.
// No server can be reached that way, so in a command or URL it is an error.
func (r *reader) keepUnset(written string, unset error) (string, error) {
	if r.field == r.Keys.Command || r.field == r.URLKey() {
		return "", unset
	}
	r.warn("%s: %v, so %s stays as written, as it does in %s", r.field, unset, written, r.client.Title)
	return written, nil
}

func fileText(path string) (string, error) {
	if err := CheckSize(path); err != nil {
		return "", err
	}
	text, err := textfile.Read(path)
	return strings.TrimSpace(text), err
}

var errUnset = errors.New("is not set")

func requireEnv(name string) (string, error) {
	value, ok := os.LookupEnv(name)
	if !ok {
		return "", fmt.Errorf("the environment variable %s %w", name, errUnset)
	}
	return value, nil
}

func isSet(name string) bool {
	_, set := os.LookupEnv(name)
	return set
}

func isVariableName(name string) bool {
	return name != "" && !isDigit(rune(name[0])) && leadingWord(name) == name
}

// leadingWord returns the letters, digits and underscores that text starts with.
func leadingWord(text string) string {
	rest := strings.TrimLeftFunc(text, isWordCharacter)
	return text[:len(text)-len(rest)]
}

func isWordCharacter(c rune) bool {
	return c == '_' || isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }
