package target

import (
	"io"
	"strings"

	"mcpg/redact"
	"mcpg/target/shared"
	"mcpg/target/stdio"
)

// ConnectionNamed returns the NAME of a text of the form @NAME.
func ConnectionNamed(text string) (name string, ok bool) {
	name, ok = strings.CutPrefix(text, "@")
	return name, ok && shared.CheckName(name) == nil
}

// LearnHeldCredentials teaches a redactor the credentials that only the holder of a
// connection knows, which its server may repeat, and connect's --redact-key and --redact-pattern.
// It does nothing for another target.
func (s Spec) LearnHeldCredentials(redactor *redact.Redactor) {
	if s.Kind() != Shared {
		return
	}
	redactor.Adopt(shared.Credentials(s.Connection))
}

// startShared returns a connection in the form of a stdio server.
func (s Spec) startShared() (*stdio.Server, error) {
	if _, err := shared.Inquire(s.Connection); err != nil {
		return nil, err
	}
	return stdio.EmbedProgram(func(stdin io.ReadCloser, stdout, stderr io.WriteCloser) int {
		return shared.ServeLines(s.Connection, stdin, stdout, stderr)
	}), nil
}
