package service

import (
	"strconv"
	"strings"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/wire"
)

// Command returns the command line that does what an operation does. It names
// the target's headers and variables, but takes their values from the shell.
func (t *Target) Command(op string, params wire.JSON) string {
	description := t.Description()
	verb, subject, flags := verbFor(op, params)
	flags = append(flags, t.settingFlags()...)
	start := []string{"mcpg", "inspector", verb, description.String()}
	// A server chooses its tools' names, and one must not be taken for a flag.
	if strings.HasPrefix(subject, "-") {
		return target.ShellJoin(append(start, flags...)) + secretFlags(description) + " -- " + target.ShellJoin([]string{subject})
	}
	if subject != "" {
		start = append(start, subject)
	}
	return target.ShellJoin(append(start, flags...)) + secretFlags(description)
}

// verbFor returns the verb for an operation, the word that follows its target, and the flags that carry the params.
func verbFor(op string, params wire.JSON) (verb, subject string, flags []string) {
	switch op {
	case OpCallTool:
		verb = "call"
	case OpGetPrompt:
		verb = "prompt"
	case OpReadResource:
		verb = "read"
	default:
		return "send", MethodOf(op), []string{"--params", string(params.Compact())}
	}
	arguments := params.Get("arguments")
	if arguments.Present() && !arguments.Equal(wire.EmptyObject) {
		flags = []string{"--args", string(arguments.Compact())}
	}
	return verb, wire.Subject(MethodOf(op), params), flags
}

// settingFlags returns the flags for those of the target's settings that are not the defaults.
func (t *Target) settingFlags() []string {
	var flags []string
	add := func(name, value, defaultValue string) {
		if value != "" && value != defaultValue {
			flags = append(flags, name, value)
		}
	}
	add("--cwd", t.Description().Cwd, "")
	flags = append(flags, t.TLSFlags()...)
	add("--protocol-version", t.spec.ProtocolVersion, "auto")
	add("--timeout-ms", strconv.FormatInt(t.Timeout().Milliseconds(), 10), strconv.Itoa(session.DefaultTimeoutMs))
	return flags
}

// secretFlags returns flags that read the target's credentials from the shell's variables. They are quoted already.
func secretFlags(description target.Description) string {
	var flags string
	if description.BearerConfigured {
		flags += ` --bearer "$MCPG_INSPECTOR_BEARER"`
	}
	for _, name := range description.HeaderNames {
		flags += " --header " + fromShell(name)
	}
	for _, name := range description.EnvNames {
		flags += " --env " + fromShell(name)
	}
	return flags
}

// fromShell returns NAME="$NAME", with the variable spelled as a shell allows.
func fromShell(name string) string {
	variable := strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToUpper(name))
	return target.ShellJoin([]string{name + "="}) + `"$` + variable + `"`
}
