package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"mcpg/target/wire"
)

// entry reads the fields of one server. It keeps the first failure, so that a
// run of fields can be read without a check after each.
type entry struct {
	fields    wire.JSON
	workspace string
	variables *variables // nil where the client expands nothing
	err       error
}

func (e *entry) fail(field string, err error) {
	if e.err == nil && err != nil {
		e.err = fmt.Errorf("%s: %w", field, err)
	}
}

// finish names the server, or replaces it with what is wrong with it.
func (e *entry) finish(name string, server Server) Server {
	switch {
	case !e.fields.IsObject():
		e.err = errors.New("expected an object with a command or a url")
	case e.err == nil && server.Command == "" && server.URL == "":
		e.err = errors.New("it has neither a command nor a url")
	}
	if e.err != nil {
		server = Server{Err: fmt.Errorf("server %q: %w", name, e.err)}
	}
	server.Name = name
	return server
}

// isRemote reports whether the entry is reached by URL. Its type matters only
// when it has a command as well.
func (e *entry) isRemote(urlField string) bool {
	if !e.fields.Get("command").Present() {
		return true
	}
	transport := e.fields.Get("type").Str()
	return transport != "" && transport != "stdio" && e.fields.Get(urlField).Present()
}

func (e *entry) expand(field, text string, childEnv map[string]string) string {
	if e.variables == nil {
		return text
	}
	expanded, err := e.variables.expand(text, childEnv)
	e.fail(field, err)
	return expanded
}

func (e *entry) text(field string) string {
	value := e.fields.Get(field)
	if value.Present() && !value.IsString() {
		e.fail(field, errors.New("expected a string"))
	}
	return e.expand(field, value.Str(), nil)
}

// scalar also takes numbers and booleans, which people leave unquoted.
func (e *entry) scalar(field string, value wire.JSON, childEnv map[string]string) string {
	if value.IsObject() || value.IsArray() || value == wire.Null {
		e.fail(field, errors.New("expected a string"))
	}
	return e.expand(field, value.Text(), childEnv)
}

func (e *entry) args(childEnv map[string]string) []string {
	list := e.fields.Get("args")
	if list.Present() && !list.IsArray() {
		e.fail("args", errors.New("expected a list of strings"))
	}
	var args []string
	for value := range list.Elements() {
		args = append(args, e.scalar(fmt.Sprintf("args[%d]", len(args)), value, childEnv))
	}
	return args
}

// addPairs lays a field's names and values over pairs, which may be nil.
func (e *entry) addPairs(pairs map[string]string, field string) map[string]string {
	object := e.fields.Get(field)
	if object.Present() && !object.IsObject() {
		e.fail(field, errors.New("expected an object of names and values"))
	}
	for name, value := range object.Members() {
		if value == wire.Null {
			delete(pairs, name)
			continue
		}
		if pairs == nil {
			pairs = map[string]string{}
		}
		pairs[name] = e.scalar(field+"."+name, value, nil)
	}
	return pairs
}

func (e *entry) path(field string) string {
	path := e.text(field)
	if path == "" {
		return ""
	}
	path, err := resolvePath(path, e.workspace)
	e.fail(field, err)
	return path
}

func (e *entry) duration(field string, unit time.Duration) time.Duration {
	const longest = 365 * 24 * time.Hour // keeps the conversion from overflowing
	value := e.fields.Get(field)
	if value.Present() && (!value.IsNumber() || value.Float() < 0) {
		e.fail(field, errors.New("expected a number, zero or more"))
	}
	return time.Duration(min(value.Float()*float64(unit), float64(longest)))
}

// resolvePath reads a leading ~ as the home folder, and a relative path as
// starting from the workspace.
func resolvePath(path, workspace string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	if filepath.IsAbs(path) {
		return path, nil
	}
	return filepath.Join(workspace, path), nil
}
