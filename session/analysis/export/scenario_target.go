package export

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/target"
	"mcpg/target/wire"
)

// ScenarioTarget returns a scenario's target for the JSON of a target's description.
// What a description leaves out or masks is taken from the environment.
func ScenarioTarget(description wire.JSON) wire.JSON {
	return newScenarioValues(nil).targetTemplate(description, "")
}

// targetTemplate is absent if the description is not enough to reach the server.
func (v *scenarioValues) targetTemplate(description wire.JSON, workDir string) wire.JSON {
	var d target.Description
	err := json.Unmarshal([]byte(description), &d)
	// Markers without a number cannot be told apart.
	if err != nil || d.String() == "" || strings.Contains(string(description), "[redacted]") {
		return ""
	}
	if d.Command != "" {
		d.Cwd = below(workDir, d.Cwd)
	}
	if d.Path != "" {
		d.Path = below(workDir, d.Path)
	}
	var written wire.JSON
	switch {
	case d.URL != "" && (d.BearerConfigured || len(d.HeaderNames) > 0):
		written = v.requestTemplate(wire.Marshal(target.Spec{URL: d.URL})).With("headers", v.fromEnv(d.HeaderNames))
		if d.BearerConfigured {
			written = written.With("bearer", v.envVariable("BEARER_TOKEN"))
		}
	case d.Command != "" && (d.Cwd != "" || len(d.EnvNames) > 0):
		written = v.requestTemplate(wire.Marshal(target.Spec{Command: d.Command, Args: d.Args, Cwd: d.Cwd}))
		written = written.With("env", v.fromEnv(d.EnvNames))
	default:
		written = v.requestTemplate(wire.Quote(d.String()))
	}
	if redact.IsMasked(string(written)) {
		return ""
	}
	return written
}

// below returns a path as seen from a folder. It is empty for the current folder.
func below(folder, path string) string {
	if filepath.IsAbs(path) || strings.HasPrefix(path, "~") {
		return path
	}
	joined := filepath.ToSlash(filepath.Join(folder, path))
	if joined == "." {
		return ""
	}
	return joined
}

// fromEnv returns an object that takes the value of each key from the environment.
func (v *scenarioValues) fromEnv(keys []string) wire.JSON {
	punctuation := regexp.MustCompile(`\W`)
	var object members
	for _, key := range keys {
		object.add(key, v.envVariable(strings.ToUpper(punctuation.ReplaceAllString(key, "_"))))
	}
	return object.json()
}

func (v *scenarioValues) envVariable(name string) wire.JSON {
	if !slices.Contains(v.env, name) {
		v.env = append(v.env, name)
	}
	return wire.Quote("${env:" + name + "}")
}
