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
	verb := map[string]string{"tools.call": "call", "prompts.get": "prompt", "resources.read": "read"}[op]
	method := strings.ReplaceAll(op, ".", "/")
	words := []string{"mcpg", "inspector", verb, description.String()}
	subject, arguments := wire.Subject(method, params), params.Get("arguments")
	switch {
	case verb == "":
		words[2], words = "send", append(words, method, "--params", string(params.Compact()))
		subject = ""
	case arguments.Present() && !arguments.Equal(wire.EmptyObject):
		words = append(words, "--args", string(arguments.Compact()))
	}
	for _, flag := range []struct{ name, value, usual string }{
		{"--cwd", description.Cwd, ""}, {"--ca-cert", t.settings.CACert, ""}, {"--protocol-version", t.settings.ProtocolVersion, "auto"},
		{"--timeout-ms", strconv.FormatInt(t.Timeout().Milliseconds(), 10), strconv.Itoa(session.DefaultTimeoutMs)},
	} {
		if flag.value != "" && flag.value != flag.usual {
			words = append(words, flag.name, flag.value)
		}
	}
	var secrets string
	if description.BearerConfigured {
		secrets += ` --bearer "$MCPG_INSPECTOR_BEARER"`
	}
	for _, name := range description.HeaderNames {
		secrets += " --header " + fromShell(name)
	}
	for _, name := range description.EnvNames {
		secrets += " --env " + fromShell(name)
	}
	// A server chooses its tools' names, and one must not pass for a flag.
	if strings.HasPrefix(subject, "-") {
		return target.ShellJoin(words) + secrets + " -- " + target.ShellJoin([]string{subject})
	}
	if subject != "" {
		words = append(words[:4:4], append([]string{subject}, words[4:]...)...)
	}
	return target.ShellJoin(words) + secrets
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
