package config

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mcpg/target/base/textfile"
	"mcpg/target/wire"
)

// variables expands ${…} references. The clients' syntaxes do not clash, so
// one expander serves them all and a file works under any name.
type variables struct {
	workspace string
	inputs    wire.JSON // VS Code's list of values to prompt for
}

// expand replaces each reference in text once. An unset ${NAME} that childEnv
// defines stays as written: programs such as mcp-remote expand it themselves.
func (v *variables) expand(text string, childEnv map[string]string) (string, error) {
	var out strings.Builder
	for {
		before, rest, _ := strings.Cut(text, "${")
		reference, after, closed := cutReference(rest)
		if !closed {
			return out.String() + text, nil
		}
		value, err := v.lookup(reference, childEnv)
		if err != nil {
			return "", err
		}
		out.WriteString(before + value)
		text = after
	}
}

// cutReference splits text at the brace that closes an open reference.
func cutReference(text string) (reference, after string, closed bool) {
	depth := 1
	for i, c := range text {
		switch c {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return text[:i], text[i+1:], true
			}
		}
	}
	return "", "", false
}

func (v *variables) lookup(reference string, childEnv map[string]string) (string, error) {
	switch reference {
	case "workspaceFolder", "workspaceRoot":
		return v.workspace, nil
	case "workspaceFolderBasename":
		return filepath.Base(v.workspace), nil
	case "userHome":
		return os.UserHomeDir()
	case "pathSeparator", "/":
		return string(filepath.Separator), nil
	}
	if name, fallback, ok := strings.Cut(strings.TrimPrefix(reference, "env:"), ":-"); ok && isVariableName(name) {
		if value := os.Getenv(name); value != "" {
			return value, nil
		}
		return v.expand(fallback, childEnv)
	}
	if kind, argument, ok := strings.Cut(reference, ":"); ok {
		switch kind {
		case "env":
			return requireEnv(argument)
		case "input":
			return v.input(argument)
		case "file":
			return v.file(argument)
		case "command", "config", "workspaceFolder":
			return "", fmt.Errorf("${%s} has a value only inside the editor", reference)
		}
	}
	if isVariableName(reference) {
		value, err := requireEnv(reference)
		if _, defined := childEnv[reference]; err == nil || !defined {
			return value, err
		}
	}
	// What remains is the child's business, such as ${1} in a shell script.
	return "${" + reference + "}", nil
}

func (v *variables) input(id string) (string, error) {
	variable := "MCPG_INPUT_" + strings.Map(func(c rune) rune {
		if isWordCharacter(c) {
			return c
		}
		return '_'
	}, strings.ToUpper(id))
	if value, ok := os.LookupEnv(variable); ok {
		return value, nil
	}
	for input := range v.inputs.Elements() {
		if fallback := input.Get("default"); input.Get("id").Str() == id && fallback.Present() {
			return fallback.Text(), nil
		}
	}
	return "", fmt.Errorf("${input:%s} has no default: give its value in the environment variable %s", id, variable)
}

func (v *variables) file(path string) (string, error) {
	path, err := resolvePath(path, v.workspace)
	if err != nil {
		return "", err
	}
	text, err := textfile.Read(path)
	return strings.TrimSpace(text), err
}

func requireEnv(name string) (string, error) {
	value, ok := os.LookupEnv(name)
	if !ok {
		return "", fmt.Errorf("the environment variable %s is not set", name)
	}
	return value, nil
}

func isVariableName(name string) bool {
	return name != "" && !isDigit(rune(name[0])) && strings.TrimFunc(name, isWordCharacter) == ""
}

func isWordCharacter(c rune) bool {
	return c == '_' || isDigit(c) || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func isDigit(c rune) bool { return '0' <= c && c <= '9' }
