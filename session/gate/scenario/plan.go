package scenario

import (
	"fmt"
	"path/filepath"
	"strings"

	"mcpg/session"
	"mcpg/target"
)

// Plan is a file with its variables and target settled, so that running it can meet no mistake.
type Plan struct {
	// Target may be adjusted before the run.
	Target target.Spec

	file    *File
	vars    variables
	secrets secrets
	roots   []session.Root
}

// Plan settles what a file leaves open. With a target given, the file's own is not even read.
func (f *File) Plan(given *target.Spec, inputs Inputs) (*Plan, error) {
	uses := f.inputUses()
	if given == nil {
		uses = append(uses, f.targetUses...)
	}
	vars, err := f.bind(uses, inputs)
	if err != nil {
		return nil, err
	}
	plan := &Plan{file: f, vars: vars, secrets: vars.secrets()}
	for _, template := range f.roots {
		place := vars.text(template)
		if !strings.Contains(place, "://") {
			place = f.beside(place)
		}
		root, err := session.RootAt("", place)
		if err != nil {
			return nil, fmt.Errorf("%s: roots: %w", f.Path, err)
		}
		plan.roots = append(plan.roots, root)
	}
	if given != nil {
		plan.Target = *given
		return plan, nil
	}
	if f.target == "" {
		return nil, fmt.Errorf("%s names no server; add a line such as target: stdio:node server.js, or give --target", f.Path)
	}
	plan.Target, err = f.ownTarget(vars)
	if err != nil {
		return nil, plan.secrets.hideInError(fmt.Errorf("%s: line %d: %w", f.Path, f.targetLine, err))
	}
	return plan, nil
}

// beside returns the path that a path in the file stands for.
func (f *File) beside(path string) string {
	if path == "" || filepath.IsAbs(path) || strings.HasPrefix(path, "~") {
		return path
	}
	return filepath.Join(filepath.Dir(f.Path), path)
}

func (f *File) ownTarget(vars variables) (spec target.Spec, err error) {
	written := f.target.Str()
	config, isConfig := strings.CutPrefix(vars.text(written), "config:")
	switch {
	case isConfig:
		return target.Parse("config:" + f.beside(config))
	case f.target.IsObject():
		spec, err = target.Parse(string(vars.value(f.target, "")))
	case strings.HasPrefix(written, "stdio:"):
		spec, err = parseCommand(written, vars)
	default:
		spec, err = target.Parse(vars.text(written))
	}
	for _, path := range []*string{&spec.Path, &spec.Cwd, &spec.CACert, &spec.TLSClientCert, &spec.TLSClientKey} {
		*path = f.beside(*path)
	}
	if spec.Command != "" && spec.Cwd == "" {
		spec.Cwd = filepath.Dir(f.Path)
	}
	return spec, err
}

// parseCommand fills in the variables after the command is cut into words, so that no value can add a word.
func parseCommand(written string, vars variables) (target.Spec, error) {
	var pairs []string
	line := vars.escaped(written, func(value string) string {
		placeholder := fmt.Sprintf("\uE000%d\uE000", len(pairs))
		pairs = append(pairs, placeholder, value)
		return placeholder
	})
	spec, err := target.Parse(line)
	fill := strings.NewReplacer(pairs...).Replace
	spec.Command = fill(spec.Command)
	for i, arg := range spec.Args {
		spec.Args[i] = fill(arg)
	}
	for name, value := range spec.Env {
		spec.Env[name] = fill(value)
	}
	return spec, err
}
