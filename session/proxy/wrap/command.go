package wrap

import (
	"cmp"
	"slices"
	"strings"

	"mcpg/target/config"
	"mcpg/target/wire"
)

// The flags of record that a wrapped entry uses. Entries are stored in users'
// files, so these keep their meaning in every release.
const (
	libraryFlag   = "--library"
	serverFlag    = "--server"
	policyFlag    = "--policy"
	pushFlag      = "--push"
	headerEnvFlag = "--header-env"
	bearerEnvFlag = "--bearer-env"
	// wasFlag takes KEY=OLD, and tells unwrap what KEY replaced. record ignores it.
	wasFlag = "--was"
)

// commandLine is an entry's program and arguments, with no variable expanded.
type commandLine []string

func commandOf(entry config.Entry) commandLine {
	var words commandLine
	command := entry.Fields[entry.Keys.Command]
	items := command
	if entry.Keys.Args != "" && command.Present() {
		words = append(words, command.Text())
		items = entry.Fields[entry.Keys.Args]
	}
	for item := range items.Elements() {
		words = append(words, item.Text())
	}
	return words
}

// isRecorder reports whether the command is mcpg's record, whatever the program is called.
func (c commandLine) isRecorder() bool {
	return len(c) > 3 && c[1] == "inspector" && c[2] == "record"
}

// isWrapped reports whether the command is a recorder in the form that wrap writes.
func (c commandLine) isWrapped() bool {
	return c.isRecorder() && len(c.server()) > 0 && c.valueAt(libraryFlag) > 0 && c.valueAt(serverFlag) > 0
}

// recorderWords returns the words before "--".
func (c commandLine) recorderWords() []string {
	return c[:max(slices.Index(c, "--"), 0)]
}

// server returns the words after "--".
func (c commandLine) server() commandLine {
	dashes := slices.Index(c, "--")
	if dashes < 0 {
		return nil
	}
	return c[dashes+1:]
}

// valueAt returns the position of the value that counts for a flag, or 0.
func (c commandLine) valueAt(flag string) int {
	words := c.recorderWords()
	for i := len(words) - 1; i > 0; i-- {
		if words[i-1] == flag {
			return i
		}
	}
	return 0
}

// value returns the value of a flag, or "".
func (c commandLine) value(flag string) string {
	at := c.valueAt(flag)
	if at == 0 {
		return ""
	}
	return c[at]
}

func (c commandLine) values(flag string) []string {
	var values []string
	words := c.recorderWords()
	for i := 1; i < len(words); i++ {
		if words[i-1] == flag {
			values = append(values, words[i])
		}
	}
	return values
}

// was returns what a key replaced when the entry was wrapped.
func (c commandLine) was(key string) (old string, found bool) {
	for _, note := range c.values(wasFlag) {
		if old, ok := strings.CutPrefix(note, key+"="); ok {
			return old, true
		}
	}
	return "", false
}

func wasNote(key, old string) []string { return []string{wasFlag, key + "=" + old} }

// destination returns the server that an entry leads to, through a recorder or not.
func destination(entry config.Entry) commandLine {
	command := commandOf(entry)
	switch {
	case entry.IsRemote():
		return commandLine{entry.Fields[entry.URLKey()].Text()}
	case command.isWrapped():
		return command.server()
	}
	return command
}

// nameInRules returns the name that a policy knows an entry's server by, once it is wrapped.
func nameInRules(entry config.Entry) string {
	command := commandOf(entry)
	if !command.isRecorder() {
		return entry.Key
	}
	return cmp.Or(command.value(serverFlag), entry.Key)
}

// isEmptyObject reports whether a value is absent, or an object with no members.
func isEmptyObject(value wire.JSON) bool { return !value.Present() || value.Compact() == "{}" }
