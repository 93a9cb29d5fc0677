package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mcpg/target/wire"
)

// reader reads the fields of one entry. It keeps the first failure, so that a
// run of fields can be read without a check after each.
type reader struct {
	Entry
	// field is the one being expanded.
	field string
	// childEnv is the entry's own environment, once that has been read.
	childEnv map[string]string
	warnings []string
	err      error
}

func (r *reader) fail(field string, err error) {
	if r.err == nil && err != nil {
		r.err = fmt.Errorf("%s: %w", field, err)
	}
}

func (r *reader) warn(format string, args ...any) {
	const mostWarnings = 20
	text := fmt.Sprintf(format, args...)
	if len(r.warnings) < mostWarnings && !slices.Contains(r.warnings, text) {
		r.warnings = append(r.warnings, text)
	}
}

func (r *reader) server() Server {
	var server Server
	switch {
	case r.Fields == nil:
		r.err = errors.New("expected an object with a command or a url")
		return server
	case r.IsRemote():
		r.readRemote(&server)
	default:
		r.readLocal(&server)
	}
	if r.err == nil && server.Command == "" && server.URL == "" {
		r.err = errors.New("it has neither a command nor a url")
	}
	r.readTimeout(&server)
	if r.client.adjust != nil {
		r.client.adjust(r, &server)
	}
	return server
}

func (r *reader) readRemote(server *Server) {
	key := r.URLKey()
	server.URL = r.text(key)
	scheme, _, _ := strings.Cut(server.URL, "://")
	if slices.Contains([]string{"ws", "wss", "unix", "pipe"}, scheme) {
		r.fail(key, fmt.Errorf("%s:// is not supported; only stdio and HTTP servers are", scheme))
	}
	server.Headers = r.addPairs(nil, r.Keys.Headers, r.Fields[r.Keys.Headers])
	server.OAuth = r.oauthClient()
}

func (r *reader) readLocal(server *Server) {
	server.Env = r.addPairs(r.envFile(), r.Keys.Env, r.Fields[r.Keys.Env])
	for name, value := range r.Fields[r.Keys.Env].Members() {
		if value == wire.Null {
			server.Withheld = append(server.Withheld, name)
		}
	}
	if r.Keys.Args != "" {
		server.Command = r.text(r.Keys.Command)
		r.childEnv = server.Env
		server.Args = r.list(r.Keys.Args)
	} else {
		words := r.list(r.Keys.Command)
		if len(words) > 0 {
			server.Command = words[0]
			server.Args = words[1:]
		}
	}
	server.OAuth = r.OAuthClient() // a remote entry keeps its own when it is wrapped
	server.Cwd = r.filePath("cwd")
	if server.Cwd == "" && r.inProject {
		server.Cwd = r.workspace
	}
}

func (r *reader) readTimeout(server *Server) {
	switch {
	case r.client.timeoutUnit != 0:
		server.Timeout = r.duration("timeout", r.client.timeoutUnit)
	case r.Fields["timeout"].Float() >= 1000:
		// Claude Code counts milliseconds and ignores less than a second, which
		// also passes over most files of unknown clients that count seconds.
		server.Timeout = r.duration("timeout", time.Millisecond)
	}
}

func (r *reader) text(field string) string {
	value := r.Fields[field]
	if value.Present() && !value.IsString() {
		r.fail(field, errors.New("expected a string"))
	}
	return r.expand(field, value.Str())
}

// scalar also takes numbers and booleans, which people leave unquoted.
func (r *reader) scalar(field string, value wire.JSON) string {
	if value.IsObject() || value.IsArray() || value == wire.Null {
		r.fail(field, errors.New("expected a string"))
	}
	return r.expand(field, value.Text())
}

func (r *reader) list(field string) []string {
	list := r.Fields[field]
	if list.Present() && !list.IsArray() {
		r.fail(field, errors.New("expected a list of strings"))
	}
	var words []string
	for value := range list.Elements() {
		words = append(words, r.scalar(fmt.Sprintf("%s[%d]", field, len(words)), value))
	}
	return words
}

// addPairs lays an object's names and values over pairs, which may be nil. A null removes its name.
func (r *reader) addPairs(pairs map[string]string, field string, object wire.JSON) map[string]string {
	if object.Present() && !object.IsObject() {
		r.fail(field, errors.New("expected an object of names and values"))
	}
	for name, value := range object.Members() {
		if value == wire.Null {
			delete(pairs, name)
			continue
		}
		pairs = withPair(pairs, name, r.scalar(field+"."+name, value))
	}
	return pairs
}

// withPair sets a name in pairs, which may be nil.
func withPair(pairs map[string]string, name, value string) map[string]string {
	if pairs == nil {
		pairs = map[string]string{}
	}
	pairs[name] = value
	return pairs
}

func (r *reader) filePath(field string) string {
	path := r.text(field)
	if path == "" {
		return ""
	}
	return resolvePath(path, r.workspace)
}

func (r *reader) duration(field string, unit time.Duration) time.Duration {
	const longest = 365 * 24 * time.Hour // keeps the conversion from overflowing
	value := r.Fields[field]
	if value.Present() && (!value.IsNumber() || value.Float() < 0) {
		r.fail(field, errors.New("expected a number, zero or more"))
	}
	return time.Duration(min(value.Float()*float64(unit), float64(longest)))
}

// resolvePath reads a leading ~ as the home folder, and a relative path as starting from folder.
func resolvePath(path, folder string) string {
	path = ExpandHome(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

// ExpandHome replaces a leading ~ with the home folder, as a shell would.
func ExpandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~")
	if !found || rest != "" && !os.IsPathSeparator(rest[0]) {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return path
	}
	return home + rest
}
