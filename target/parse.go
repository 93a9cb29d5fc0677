package target

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mcpg/target/config"
	"mcpg/target/wire"
)

const forms = "stdio:COMMAND, http(s)://URL, recording:PATH, config:FILE#NAME, @NAME, a JSON object or demo"

// Parse reads a target as users write it. config:FILE without a name stands for
// the file's one enabled server.
func Parse(text string) (Spec, error) {
	specs, _, err := ParseAll(text)
	if err != nil {
		return Spec{}, err
	}
	return Choose(text, specs)
}

// Choose returns the one target among those that ParseAll made of text.
func Choose(text string, specs []Spec) (Spec, error) {
	enabled := slices.DeleteFunc(slices.Clone(specs), func(spec Spec) bool { return spec.Entry.Disabled })
	if len(enabled) == 1 {
		specs = enabled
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
	scheme = strings.ToLower(scheme)
	var spec Spec
	switch {
	case text == "demo":
		spec.Demo = true
	case strings.HasPrefix(text, "@") && text != "@":
		spec.Connection = text[1:]
		spec.Name = spec.Connection
	case strings.HasPrefix(text, "{"):
		spec, err = parseJSON(text)
	case scheme == "http" || scheme == "https":
		spec.URL = text
	case scheme == "stdio":
		spec, err = ParseCommand(rest)
	case scheme == "recording" && rest != "":
		spec.Path = config.ExpandHome(rest)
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
	_, isConnection := ConnectionNamed(text)
	return text == "demo" || isConnection || strings.HasPrefix(strings.TrimSpace(text), "{") ||
		found && slices.Contains([]string{"http", "https", "stdio", "recording", "config"}, strings.ToLower(scheme))
}

// guess proposes the target that a person may have meant.
func guess(text string) string {
	host, _, _ := strings.Cut(text, "/")
	program, _, _ := strings.Cut(text, " ")
	_, port, _ := net.SplitHostPort(host)
	_, lookErr := exec.LookPath(program)
	extension := filepath.Ext(text)
	var meant string
	switch {
	case port != "" && strings.Trim(port, "0123456789") == "":
		meant = "http://" + text
	case lookErr == nil:
		meant = "stdio:" + text
	case extension == ".jsonl" || extension == ".ndjson" || extension == ".gz":
		meant = "recording:" + text
	case slices.Contains([]string{".json", ".jsonc", ".toml", ".yaml", ".yml"}, extension) || strings.Contains(text, "#"):
		meant = "config:" + text
	default:
		return ""
	}
	return " (did you mean " + ShellJoin([]string{meant}) + "?)"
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
		return Spec{}, fmt.Errorf("the target has an %s; its fields are name, url, bearer, headers, ca_cert, tls_client_cert, tls_client_key, wait_ms, command, args, env, cwd, path, connection, protocol_version and timeout_ms",
			strings.TrimPrefix(err.Error(), "json: "))
	}
	return spec, nil
}
