package target

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mcpg/target/config"
	"mcpg/target/wire"
)

const forms = "stdio:COMMAND, http(s)://URL, recording:PATH, config:FILE#NAME, a JSON object or demo"

// Parse reads a target as users write it. config:FILE without a name stands for
// the file's one server.
func Parse(text string) (Spec, error) {
	specs, _, err := ParseAll(text)
	if err != nil {
		return Spec{}, err
	}
	if len(specs) > 1 {
		return Spec{}, fmt.Errorf("%s has several servers; add #NAME for one of: %s", text, names(specs))
	}
	return specs[0], specs[0].Validate()
}

// ParseAll is Parse where config:FILE stands for all of the file's servers,
// usable or not. whole says that it did.
func ParseAll(text string) (specs []Spec, whole bool, err error) {
	text = strings.TrimSpace(text)
	scheme, rest, _ := strings.Cut(text, ":")
	var spec Spec
	switch scheme = strings.ToLower(scheme); {
	case text == "demo":
		spec.Demo = true
	case strings.HasPrefix(text, "{"):
		spec, err = parseJSON(text)
	case scheme == "http" || scheme == "https":
		spec.URL = text
	case scheme == "stdio":
		spec, err = ParseCommand(rest)
	case scheme == "recording" && rest != "":
		spec.Path = expandHome(rest)
	case scheme == "config" && rest != "":
		path, name := splitConfig(rest)
		specs, err = parseConfig(path, name)
		return specs, name == "", err
	default:
		err = fmt.Errorf("%q is not a target%s; a target is %s", wire.Clip(text, 80), guess(text), forms)
	}
	if err == nil {
		err = spec.Validate()
	}
	return []Spec{spec}, false, err
}

// IsTarget reports whether text is in one of the forms of a target, valid or not.
func IsTarget(text string) bool {
	scheme, _, found := strings.Cut(text, ":")
	return text == "demo" || strings.HasPrefix(strings.TrimSpace(text), "{") ||
		found && slices.Contains([]string{"http", "https", "stdio", "recording", "config"}, strings.ToLower(scheme))
}

// guess proposes the target that a person may have meant.
func guess(text string) string {
	host, _, _ := strings.Cut(text, "/")
	program, _, _ := strings.Cut(text, " ")
	_, port, _ := net.SplitHostPort(host)
	_, notProgram := exec.LookPath(program)
	var meant string
	switch extension := filepath.Ext(text); {
	case port != "" && strings.Trim(port, "0123456789") == "":
		meant = "http://" + text
	case notProgram == nil:
		meant = "stdio:" + text
	case extension == ".jsonl" || extension == ".ndjson" || extension == ".gz":
		meant = "recording:" + text
	case extension == ".json" || extension == ".toml" || strings.Contains(text, "#"):
		meant = "config:" + text
	default:
		return ""
	}
	return " (did you mean " + ShellJoin([]string{meant}) + "?)"
}

// expandHome does what the shell would have, had the path not followed a colon.
func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}

func parseJSON(text string) (Spec, error) {
	if _, err := wire.ParseJSON(text); err != nil {
		return Spec{}, fmt.Errorf("the target is %w", err)
	}
	var spec Spec
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(&spec)
	if wrongType, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Spec{}, fmt.Errorf("in the target, %q cannot be a JSON %s", wrongType.Field, wrongType.Value)
	}
	if err != nil {
		return Spec{}, fmt.Errorf("the target has an %s; its fields are name, url, bearer, headers, ca_cert, command, args, env, cwd, path, protocol_version and timeout_ms",
			strings.TrimPrefix(err.Error(), "json: "))
	}
	return spec, nil
}

// splitConfig cuts FILE#NAME. Either may hold a #, so the longest FILE that exists is taken.
func splitConfig(text string) (path, name string) {
	path = expandHome(text)
	for at := len(path); at >= 0; at = strings.LastIndex(path[:at], "#") {
		if _, err := os.Stat(path[:at]); err == nil {
			return path[:at], strings.TrimPrefix(path[at:], "#")
		}
	}
	path, name, _ = strings.Cut(path, "#")
	return path, name
}

func parseConfig(path, name string) ([]Spec, error) {
	servers, err := config.Load(path)
	if err != nil {
		return nil, err
	}
	var specs []Spec
	for _, server := range servers {
		spec := Spec{
			Name: server.Name, URL: server.URL, Bearer: server.Bearer, Headers: server.Headers, Command: server.Command,
			Args: server.Args, Env: server.Env, Cwd: server.Cwd, TimeoutMs: int(server.Timeout.Milliseconds()),
		}
		if server.Err != nil {
			spec.Unusable = fmt.Errorf("%s: %w", path, server.Err)
		}
		if name != "" && server.Name == name {
			return []Spec{spec}, spec.Validate()
		}
		specs = append(specs, spec)
	}
	if name != "" {
		return nil, fmt.Errorf("%s has no server %q; it has: %s", path, name, names(specs))
	}
	return specs, nil
}

func names(specs []Spec) string {
	all := make([]string, len(specs))
	for i, spec := range specs {
		all[i] = spec.Name
	}
	return strings.Join(all, ", ")
}
