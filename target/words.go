package target

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/kballard/go-shellquote"
)

// ParseCommand reads a command line with shell quoting and no expansion.
// Leading NAME=value words set the command's environment.
func ParseCommand(line string) (Spec, error) {
	words, err := shellquote.Split(line)
	if err != nil {
		return Spec{}, fmt.Errorf("the server's command cannot be split into words: %s", strings.ToLower(err.Error()))
	}
	return FromWords(words)
}

// FromWords is ParseCommand for words that a shell has split already.
func FromWords(words []string) (Spec, error) {
	var spec Spec
	for ; len(words) > 0; words = words[1:] {
		name, value, found := strings.Cut(words[0], "=")
		if !found || !isVariableName(name) {
			break
		}
		if spec.Env == nil {
			spec.Env = map[string]string{}
		}
		spec.Env[name] = value
	}
	if len(words) == 0 || words[0] == "" {
		return Spec{}, errors.New("the target names no command; write it as 'stdio:COMMAND ARG…'")
	}
	spec.Command, spec.Args = words[0], words[1:]
	return spec, nil
}

func isVariableName(name string) bool {
	return name != "" && !unicode.IsDigit(rune(name[0])) &&
		!strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// ShellJoin quotes words so that a POSIX shell reads them back as they are.
func ShellJoin(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if word == "" || strings.ContainsFunc(word, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@%+=:,./_-", r)
		}) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
