package target

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"unicode"

	"github.com/kballard/go-shellquote"
)

// ParseCommand reads a command line with shell quoting and no expansion.
// Leading NAME=value words set the command's environment.
func ParseCommand(line string) (Spec, error) {
	words, err := splitWords(line, runtime.GOOS)
	if err != nil {
		return Spec{}, fmt.Errorf("the server's command cannot be split into words: %s", strings.ToLower(err.Error()))
	}
	return FromWords(words)
}

func splitWords(line, goos string) ([]string, error) {
	if goos == "windows" {
		line = keepBackslashes(line)
	}
	return shellquote.Split(line)
}

// keepBackslashes doubles each backslash that a POSIX shell would take for an
// escape, since on Windows it separates folders. Outside quotes \' stays an
// apostrophe, which is how ShellJoin writes one.
func keepBackslashes(line string) string {
	var out strings.Builder
	var quote byte
	for i := 0; i < len(line); i++ {
		c := line[i]
		switch {
		case quote == 0 && strings.HasPrefix(line[i:], `\'`):
			out.WriteByte(c)
			i++
		case c == '\\' && quote != '\'':
			out.WriteByte(c)
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case c == quote:
			quote = 0
		}
		out.WriteByte(line[i])
	}
	return out.String()
}

// FromWords is ParseCommand for words that a shell has split already.
func FromWords(words []string) (Spec, error) {
	var spec Spec
	for len(words) > 0 {
		name, value, found := strings.Cut(words[0], "=")
		if !found || !isVariableName(name) {
			break
		}
		if spec.Env == nil {
			spec.Env = map[string]string{}
		}
		spec.Env[name] = value
		words = words[1:]
	}
	if len(words) == 0 || words[0] == "" {
		return Spec{}, errors.New("the target names no command; write it as 'stdio:COMMAND ARG…'")
	}
	spec.Command = words[0]
	spec.Args = words[1:]
	return spec, nil
}

func isVariableName(name string) bool {
	return name != "" && !unicode.IsDigit(rune(name[0])) && hasOnlyAlphanumericsOr(name, "_")
}

func hasOnlyAlphanumericsOr(text, others string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(others, r)
	})
}

// ShellJoin quotes words so that a POSIX shell reads them back as they are.
func ShellJoin(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || !hasOnlyAlphanumericsOr(word, "@%+=:,./_-") {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
