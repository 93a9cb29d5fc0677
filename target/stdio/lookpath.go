package stdio

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// lookPath finds the program on a PATH that the command sets for itself, as a
// shell would; os/exec only knows this process's.
func lookPath(command Command) string {
	program := command.Argv[0]
	for _, variable := range slices.Backward(command.Env) {
		path, ok := strings.CutPrefix(variable, "PATH=")
		if !ok || filepath.Base(program) != program {
			continue
		}
		for _, dir := range filepath.SplitList(path) {
			if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(found) {
				return found
			}
		}
		break
	}
	return program
}
