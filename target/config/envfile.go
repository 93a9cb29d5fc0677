package config

import "strings"

// envFile returns the variables in the entry's envFile, if it has one.
func (r *reader) envFile() map[string]string {
	path := r.filePath("envFile")
	if path == "" {
		return nil
	}
	text, err := fileText(path)
	r.fail("envFile", err)
	env, ignoredLines := parseEnvFile(text)
	if ignoredLines > 0 {
		// The lines are not quoted, since they may be parts of secrets.
		r.warn("envFile: %d of the lines in %s are not NAME=value, and are ignored", ignoredLines, path)
	}
	return env
}

// parseEnvFile reads a file as VS Code does. The dotenv libraries differ from
// it: they expand $NAME, take \t for a tab, and refuse a name with a hyphen.
func parseEnvFile(text string) (env map[string]string, ignoredLines int) {
	env = map[string]string{}
	for line := range strings.FieldsFuncSeq(text, func(c rune) bool { return c == '\n' || c == '\r' }) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		name, value, found := cutUnquoted(strings.TrimPrefix(line, "export "), "=:")
		if !found || name == "" {
			ignoredLines++
			continue
		}
		value, _, _ = cutUnquoted(value, "#")
		env[name] = unquoteEnvValue(value)
	}
	return env, ignoredLines
}

const envQuotes = "\"'`"

// cutUnquoted cuts text at the first of the separators that is outside quotes, and trims both parts.
func cutUnquoted(text, separators string) (before, after string, found bool) {
	var quote rune
	for i, c := range text {
		switch {
		case quote != 0:
			if c == quote && text[i-1] != '\\' {
				quote = 0
			}
		case strings.ContainsRune(envQuotes, c):
			quote = c
		case strings.ContainsRune(separators, c):
			return strings.TrimSpace(text[:i]), strings.TrimSpace(text[i+1:]), true
		}
	}
	return text, "", false
}

func unquoteEnvValue(value string) string {
	last := len(value) - 1
	if last < 1 || value[0] != value[last] || !strings.Contains(envQuotes, value[:1]) {
		return value
	}
	if value[0] != '"' {
		return value[1:last]
	}
	return strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(value[1:last])
}
