package wrap

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"mcpg/redact"
	"mcpg/target/config"
)

// Diff returns the plan as a unified diff, with credentials masked.
func (p *Plan) Diff() string {
	var out strings.Builder
	for _, file := range p.rewrites {
		redactor := newRedactor()
		for _, entry := range file.before.file.Entries {
			learnCredentials(redactor, entry)
		}
		path := file.stored.path
		out.WriteString(redactor.Text(udiff.Unified(path, path, file.before.text, file.text)))
	}
	return out.String()
}

// learnCredentials finds those that a single line does not give away, such as the word after "--token".
func learnCredentials(redactor *redact.Redactor, entry config.Entry) {
	for _, key := range []string{entry.Keys.Env, entry.Keys.Headers, "oauth", "auth"} {
		for name, value := range entry.Fields[key].Members() {
			if !entry.Expands(value.Text()) {
				redactor.LearnRequestHeader(name, value.Text()) // a remote entry's variables were its headers
			}
		}
	}
	words := destination(entry)
	for i, masked := range redactor.Command(words) {
		if masked != words[i] && !entry.Expands(words[i]) {
			redactor.Learn("argument", words[i])
		}
	}
}

func newRedactor() *redact.Redactor {
	redactor, _ := redact.New(nil, nil) // only a user's pattern can be refused
	return redactor
}
