package wrap

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"mcpg/target"
	"mcpg/target/config"
)

// placed is a config entry together with its place in the file's text.
type placed struct {
	config.Entry
	*document
	object  *node
	command commandLine
}

var errLayout = errors.New("it is written in a way that cannot be edited and then restored exactly, such as with a YAML anchor; " +
	"write its command and arguments out plainly")

func (d *document) place(entry config.Entry) placed {
	return placed{Entry: entry, document: d, object: cmp.Or(d.root.find(entry.Path), &node{}), command: commandOf(entry)}
}

// member returns the entry's member with a key, if its value is of the given kind.
func (p placed) member(key string, want kind) (*member, error) {
	m := p.object.byKey[key]
	if m == nil || m.value.kind != want {
		return nil, errLayout
	}
	return m, nil
}

// wordList returns the list that holds the entry's arguments, and how many words of its command line come before it.
func (p placed) wordList() (m *member, before int, err error) {
	if p.Keys.Args == "" {
		m, err = p.member(p.Keys.Command, list)
		return m, 0, err
	}
	m, err = p.member(p.Keys.Args, list)
	return m, 1, err
}

// wrap returns the edits that put the recorder in front of an entry's server,
// or else why the entry is left alone.
func (r Recorder) wrap(p placed) ([]edit, error) {
	for _, word := range []string{r.Program, r.library(), r.Policy, r.Centre.URL, p.Key} {
		if p.Expands(word) {
			return nil, fmt.Errorf("its client would take part of %q for a variable", word)
		}
	}
	switch {
	case p.IsRemote() && !r.Remote:
		return nil, errors.New("it has a URL; add --remote to wrap it too")
	case p.IsRemote():
		return r.wrapRemote(p)
	case p.command.isWrapped():
		return r.update(p)
	}
	if err := refuseLocal(p); err != nil {
		return nil, err
	}
	return r.wrapLocal(p)
}

// refuseLocal returns why a recorder would break an entry that has a command, if it would.
func refuseLocal(p placed) error {
	if len(p.command) == 0 || p.command[0] == "" {
		return errors.New("it has no command")
	}
	program := p.command[0]
	firstWord, _, hasSpace := strings.Cut(program, " ")
	environment := cmp.Or(p.Fields["environment_id"].Str(), p.Fields["experimental_environment"].Str(), "local")
	parsed, err := target.FromWords(p.command)
	switch {
	case p.command.isRecorder():
		return errors.New("it has a recorder that was added by hand, which is left as it is")
	case p.Keys.Args != "" && !p.Fields[p.Keys.Command].IsString():
		return errors.New("its command is not a string")
	case p.Fields["sandboxEnabled"].Bool():
		return errors.New("it runs in a sandbox, where the recorder could not write to the library")
	case environment != "local" || p.Fields["remote"].Bool():
		return errors.New("it runs on another machine")
	case hasSpace && !strings.ContainsAny(firstWord, `/\$`):
		return errors.New("its command holds its arguments too; move them to a list of their own")
	case err != nil || parsed.Command != program || len(p.command) == 1 && target.IsTarget(program):
		return fmt.Errorf("record would not take %q for a program; give its full path", program)
	}
	return nil
}

// words returns the recorder's arguments, up to "--" and quoted for the file.
func (r Recorder) words(server string, more ...string) []string {
	words := []string{"inspector", "record", libraryFlag, r.library(), serverFlag, server}
	if r.Policy != "" {
		words = append(words, policyFlag, r.Policy)
	}
	if r.Centre.URL != "" {
		words = append(words, pushFlag, r.Centre.URL)
	}
	return quote(slices.Concat(words, more, []string{"--"})...)
}

func (r Recorder) wrapLocal(p placed) ([]edit, error) {
	program := quote(r.Program)
	if p.Keys.Args == "" {
		words, _, err := p.wordList()
		if err != nil {
			return nil, err
		}
		return []edit{p.insertItems(words.value, 0, append(program, r.words(p.Key)...))}, nil
	}
	command, err := p.member(p.Keys.Command, scalar)
	if err != nil {
		return nil, err
	}
	// The old command moves into the arguments as it was written, with its quotes and variables.
	oldCommand := p.written(command.value)
	args := p.object.byKey[p.Keys.Args]
	var argsEdit edit
	switch {
	case args == nil && p.Fields[p.Keys.Args] == "":
		argsEdit = p.insertList(command, p.Keys.Args, append(r.words(p.Key), oldCommand))
	case args == nil:
		return nil, errLayout // they are merged in from elsewhere in a YAML file
	case len(args.value.items) > 0:
		argsEdit = p.insertItems(args.value, 0, append(r.words(p.Key), oldCommand))
	case args.value.kind == list:
		argsEdit = p.insertItems(args.value, 0, append(r.words(p.Key, wasNote(p.Keys.Args, "[]")...), oldCommand))
	case args.value.kind == scalar && !p.Fields[p.Keys.Args].Present():
		note := wasNote(p.Keys.Args, args.value.text)
		argsEdit = replace(args.value, p.spaceIfBare(args)+bracketed(append(r.words(p.Key, note...), oldCommand)))
	case args.value.kind == opaque:
		return nil, errLayout
	default:
		return nil, errors.New("its arguments are not a list")
	}
	return []edit{replace(command.value, program[0]), argsEdit}, nil
}

// spaceIfBare returns the space that a value needs after a YAML key which had none.
func (p placed) spaceIfBare(m *member) string {
	if m.value.start == m.value.end {
		return " "
	}
	return ""
}

// update brings a wrapped entry in line with the options that were given. It
// keeps the entry's own library, policy and centre if none was, and its program while that exists.
func (r Recorder) update(p placed) ([]edit, error) {
	words, before, err := p.wordList()
	if err != nil {
		return nil, err
	}
	var edits []edit
	if isMissingProgram(p.Entry) {
		program := words.value.items[0]
		if before > 0 {
			program = p.object.find([]string{p.Keys.Command})
		}
		edits = append(edits, replace(cmp.Or(program, &node{}), quote(r.Program)[0]))
	}
	var added []string
	for _, option := range [][2]string{{libraryFlag, r.Library}, {policyFlag, r.Policy}, {pushFlag, r.Centre.URL}} {
		flag, wanted := option[0], option[1]
		at := p.command.valueAt(flag)
		switch {
		case wanted == "" || p.command.value(flag) == wanted:
		case at > 0:
			edits = append(edits, replace(words.value.items[at-before], quote(wanted)[0]))
		default:
			added = append(added, flag, wanted)
		}
	}
	if added != nil {
		dashes := len(p.command.recorderWords())
		edits = append(edits, p.insertItems(words.value, dashes-before, quote(added...)))
	}
	if len(edits) == 0 {
		return nil, errors.New("it is wrapped already")
	}
	return edits, nil
}

// isMissingProgram reports whether mcpg has moved since the entry was wrapped.
func isMissingProgram(entry config.Entry) bool {
	program := commandOf(entry)[0]
	_, err := os.Stat(program)
	return err != nil && strings.ContainsAny(program, `/\`) && !entry.Expands(program) && program[0] != '~'
}

// unwrap returns the edits that take the recorder out of an entry, or else why it is left alone.
func unwrap(p placed) ([]edit, error) {
	switch {
	case !p.command.isRecorder():
		return nil, errors.New("it is not wrapped")
	case !p.command.isWrapped():
		return nil, errors.New("it has a recorder that was added by hand, which is left as it is")
	}
	for _, word := range p.command.recorderWords() {
		flag, _, _ := strings.Cut(word, "=")
		if slices.Contains([]string{"--env", "--cwd", "--header", "--bearer"}, flag) {
			return nil, fmt.Errorf("its server would lose the recorder's %s; move that setting into the entry first", flag)
		}
	}
	words, before, err := p.wordList()
	if err != nil {
		return nil, err
	}
	if urlKey, wasRemote := p.command.was(p.Keys.Command); wasRemote {
		return unwrapRemote(p, words, urlKey)
	}
	serverAt := len(p.command.recorderWords()) + 1 - before
	if before == 0 {
		return p.removeItems(words.value, serverAt), nil
	}
	command, err := p.member(p.Keys.Command, scalar)
	if err != nil {
		return nil, err
	}
	restored := replace(command.value, p.written(words.value.items[serverAt]))
	if len(p.command.server()) > 1 {
		return append(p.removeItems(words.value, serverAt+1), restored), nil
	}
	return append(p.restoreNoArguments(words), restored), nil
}

// restoreNoArguments puts back the way in which an entry had no arguments: no key, an empty list or a null.
func (p placed) restoreNoArguments(args *member) []edit {
	old, hadKey := p.command.was(p.Keys.Args)
	value := args.value
	switch {
	case !hadKey:
		return p.removeMember(p.object, args)
	case old == "[]" && !value.dashed && value.items[0].start == value.start+1:
		return p.removeItems(value, len(value.items))
	case value.dashed || old == "":
		return []edit{{args.key.end, value.end, strings.TrimSpace(": " + old)}}
	}
	return []edit{replace(value, old)}
}
