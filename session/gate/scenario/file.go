// Package scenario runs tests of a server that are written in YAML: calls in order, values
// that are carried from one result to later calls, and what each result must be.
package scenario

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"mcpg/target/base/fault"
	"mcpg/target/base/glob"
	"mcpg/target/base/textfile"
	"mcpg/target/wire"
)

// File is a scenario file, read and checked.
type File struct {
	// Path names the file in reports. Its target and roots are relative to it.
	Path  string
	Tests []Test

	target     wire.JSON // a string, or the JSON form of a target
	targetLine int
	roots      []string
	// targetUses and rootUses are the variables in those two.
	targetUses, rootUses []use
}

// Test is steps that run in order, on a connection of their own.
type Test struct {
	Name  string
	Line  int
	steps []step
	// inputs are the variables that no step of the test captures before they are used.
	inputs []use
}

// use is a variable, and a line that it is on.
type use struct {
	name string
	line int
}

// The verbs of a step.
const (
	verbCall   = "call"
	verbRead   = "read"
	verbPrompt = "prompt"
	verbList   = "list"
)

type step struct {
	line          int
	verb, subject string
	arguments     wire.JSON
	// asWritten keeps the schema from changing the types of the arguments.
	asWritten bool
	// elicit and sampling are lists of answers, in the order of the questions.
	elicit, sampling wire.JSON
	within           time.Duration
	outcomes         []outcome
	check            strictness
	captures         []capture
	expectations     []expectation
	// withinLine and outcomeLine are the step's own line where it leaves those out.
	withinLine, outcomeLine int
}

// outcome is how a step may end.
type outcome string

const (
	outcomeOK            outcome = "ok"
	outcomeToolError     outcome = "tool_error"
	outcomeProtocolError outcome = "protocol_error" // a JSON-RPC error
	outcomeRefused       outcome = "refused"        // either of those, except an internal error
)

// strictness says what a step checks besides its expectations.
type strictness string

const (
	checkNone     strictness = "none"
	checkResult   strictness = "result"   // its shape, and the tool's outputSchema
	checkMessages strictness = "messages" // and all else that the server sends meanwhile
)

type capture struct {
	name, path string
	line       int
	match      *regexp.Regexp // nil to take the whole value
}

type expectation struct {
	path       string
	line       int
	conditions []condition
}

// Load reads scenario files, and the .yaml and .yml files in and below folders.
func Load(paths []string) ([]*File, error) {
	var files []*File
	for _, path := range paths {
		found, err := scenarioPaths(path)
		if err != nil {
			return nil, err
		}
		for _, name := range found {
			text, err := textfile.Read(name)
			if err != nil {
				return nil, err
			}
			file, err := Parse(name, text)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
		}
	}
	return files, nil
}

func scenarioPaths(top string) ([]string, error) {
	info, err := os.Stat(top)
	if err != nil || !info.IsDir() {
		return []string{top}, nil // reading it gives the error
	}
	var found []string
	// With the separator, a link to a folder is followed.
	start := top + string(filepath.Separator)
	err = filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("cannot read %s: %w", path, fault.Cause(err))
		}
		ignored := path != start && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules")
		extension := strings.ToLower(filepath.Ext(path))
		switch {
		case ignored && entry.IsDir():
			return fs.SkipDir
		case !ignored && !entry.IsDir() && (extension == ".yaml" || extension == ".yml"):
			found = append(found, path)
		}
		return nil
	})
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("there are no tests: %s has no .yaml or .yml file", top)
	}
	return found, err
}

// Only returns the files with just those of their tests whose names match a glob.
func Only(files []*File, pattern string) ([]*File, error) {
	var kept []*File
	for _, file := range files {
		part := *file
		part.Tests = slices.DeleteFunc(slices.Clone(file.Tests), func(test Test) bool { return !glob.Match(pattern, test.Name) })
		if len(part.Tests) > 0 {
			kept = append(kept, &part)
		}
	}
	if len(kept) == 0 {
		return nil, errors.New("there are no tests whose whole name matches " + string(wire.Quote(pattern)) + "; * stands for any text")
	}
	return kept, nil
}
