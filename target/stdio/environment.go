package stdio

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// variableName returns the name in NAME=value, in capitals on Windows, which ignores case.
func variableName(variable, goos string) string {
	name, _, _ := strings.Cut(variable, "=")
	if goos == "windows" {
		return strings.ToUpper(name)
	}
	return name
}

// without removes the named variables from an environment.
func without(environ, names []string, goos string) []string {
	removed := map[string]bool{}
	for _, name := range names {
		removed[variableName(name, goos)] = true
	}
	// An empty environment must not be nil, which os/exec takes for this process's.
	kept := []string{}
	for _, variable := range environ {
		if !removed[variableName(variable, goos)] {
			kept = append(kept, variable)
		}
	}
	return kept
}

// lookPath finds the program on a PATH that the command sets for itself, as a
// shell would; os/exec only knows this process's.
func lookPath(command Command, goos string) string {
	program := command.Argv[0]
	if filepath.Base(program) != program {
		return program
	}
	for _, variable := range slices.Backward(command.Env) {
		if variableName(variable, goos) != "PATH" {
			continue
		}
		_, path, _ := strings.Cut(variable, "=")
		for _, dir := range filepath.SplitList(path) {
			found, err := exec.LookPath(filepath.Join(dir, program))
			if err == nil && filepath.IsAbs(found) {
				return found
			}
		}
		break
	}
	return program
}
