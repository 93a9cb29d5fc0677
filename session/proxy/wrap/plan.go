package wrap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpg/target/config"
	"mcpg/target/oauth"
)

// Selection says which entries to change.
type Selection struct {
	// Files are config files; All stands for those that Configs finds. Give one.
	Files []string
	All   bool
	// Only, if not empty, names the servers.
	Only []string
}

// Change is an entry that is rewritten.
type Change struct {
	File string `json:"file"`
	Name string `json:"name"`
	// Library is where a wrapped entry records.
	Library string `json:"library,omitempty"`
	// Push is the team's library that it also sends to.
	Push string `json:"push,omitempty"`
	// Login is the command that signs in to a remote server for which no credential is known.
	Login string `json:"login,omitempty"`

	server string // the name that rules know it by
}

// Skip is an entry that is left alone. With no name it is a whole file.
type Skip struct {
	File   string `json:"file"`
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Plan is what wrap or unwrap does to a set of files.
type Plan struct {
	Changed []Change `json:"changed"`
	Skipped []Skip   `json:"skipped"`
	// Restart names the clients that have to read their configs again.
	Restart  []string `json:"restart,omitempty"`
	Warnings []string `json:"warnings,omitempty"`

	// TokenSaved says that Apply has saved the token for a centre.
	TokenSaved bool `json:"tokenSaved,omitempty"`

	recorder *Recorder // nil for unwrap
	rewrites []rewrite
	failures []error
	// recorded holds the names, as rules know them, of the servers that were wrapped already.
	recorded []string
}

// rewrite is the new text of one file.
type rewrite struct {
	stored  *storedFile
	before  version
	text    string
	changes []Change
}

func newPlan(selection Selection, editEntry editor, recorder *Recorder) (*Plan, error) {
	files, err := selection.files()
	if err != nil {
		return nil, err
	}
	p := &Plan{Skipped: []Skip{}, recorder: recorder}
	var entries []config.Entry
	for _, found := range files {
		stored, before, err := readVersion(found.Path)
		if err == nil && !selection.All {
			err = before.file.NeedEntries()
		}
		if err != nil && !selection.All {
			return nil, err
		}
		if err != nil {
			// One client's broken file must not stop the others from being changed.
			p.failures = append(p.failures, err)
			p.skip(found.Path, "", err)
			continue
		}
		entries = append(entries, before.file.Entries...)
		p.planFile(rewrite{stored: stored, before: before}, selection, p.editorFor(found.Scope, editEntry))
	}
	p.summarize()
	return p, selection.checkNames(entries)
}

func readVersion(path string) (*storedFile, version, error) {
	stored, err := readFile(path)
	if err != nil {
		return nil, version{}, err
	}
	parsed, err := parseVersion(path, stored.text)
	return stored, parsed, err
}

// editorFor keeps wrap --all out of the files that are not the user's own.
func (p *Plan) editorFor(scope config.Scope, editEntry editor) editor {
	reason := map[config.Scope]string{
		config.Plugin: "an update of its plugin would undo the change; name the file to wrap it anyway",
		config.System: "its file is for all of this machine's users; name the file to wrap it anyway",
	}[scope]
	if p.recorder == nil || reason == "" {
		return editEntry
	}
	return func(placed) ([]edit, error) { return nil, errors.New(reason) }
}

func (p *Plan) planFile(file rewrite, selection Selection, editEntry editor) {
	path := file.stored.path
	entries := file.before.file.Entries
	var planned []entryEdits
	refusals := map[int]error{}
	for position, entry := range entries {
		if commandOf(entry).isRecorder() {
			p.recorded = append(p.recorded, nameInRules(entry))
		}
		if !selection.includes(entry) {
			continue
		}
		edits, err := editEntry(file.before.place(entry))
		refusals[position] = cmp.Or(err, errLayout) // until its edits prove sound
		if err == nil {
			planned = append(planned, entryEdits{position, edits})
		}
	}
	planned, file.text = file.before.soundEdits(planned, p.recorder != nil)
	for _, change := range planned {
		delete(refusals, change.position)
		file.changes = append(file.changes, p.describeChange(path, entries[change.position]))
	}
	for _, position := range slices.Sorted(maps.Keys(refusals)) {
		p.skip(path, entries[position].Name, refusals[position])
	}
	if len(planned) > 0 {
		p.rewrites = append(p.rewrites, file)
	}
}

func (p *Plan) describeChange(path string, entry config.Entry) Change {
	change := Change{File: path, Name: entry.Name, server: nameInRules(entry)}
	if p.recorder != nil {
		change.Library = cmp.Or(p.recorder.Library, describe(entry).Library, p.recorder.defaultLibrary)
		change.Push = cmp.Or(p.recorder.Centre.URL, describe(entry).Push)
		change.Login = loginCommand(entry)
	}
	return change
}

func (p *Plan) skip(path, name string, reason error) {
	p.Skipped = append(p.Skipped, Skip{File: path, Name: name, Reason: reason.Error()})
}

// summarize fills in what follows from the rewrites.
func (p *Plan) summarize() {
	p.Changed = []Change{}
	p.Restart = nil
	p.Warnings = nil
	for _, file := range p.rewrites {
		p.Changed = append(p.Changed, file.changes...)
		client := file.before.file.Client
		if !slices.Contains(p.Restart, client.Title) {
			p.Restart = append(p.Restart, client.Title)
		}
		if p.recorder != nil && file.before.file.InProject {
			p.Warnings = append(p.Warnings, file.stored.path+" is part of a project, and wrapping puts this machine's paths in it; unwrap it before you commit")
		}
	}
	if p.recorder != nil && p.recorder.rules != nil {
		p.warnOfUnknownServers()
	}
}

// warnOfUnknownServers catches a rule that names a mistyped or skipped server, and so would never apply.
func (p *Plan) warnOfUnknownServers() {
	names := slices.Clone(p.recorded)
	for _, change := range p.Changed {
		names = append(names, change.server)
	}
	for _, name := range p.recorder.rules.UnknownServers(names) {
		p.Warnings = append(p.Warnings, fmt.Sprintf("the policy names the server %q, and none is recorded under that name here; its rules see only servers that are", name))
	}
}

// Apply writes the files. The entries of one that cannot be written move to
// Skipped, and Err tells of it. An error from Apply means that nothing was written.
func (p *Plan) Apply() error {
	var libraryErr error
	if p.recorder != nil && slices.ContainsFunc(p.Changed, func(c Change) bool { return c.Library == p.recorder.library() }) {
		libraryErr = prepareLibrary(p.recorder.library())
	}
	if libraryErr != nil && p.recorder.Policy != "" {
		return fmt.Errorf("%w; a server under a policy would not start, so nothing was changed", libraryErr)
	}
	if p.recorder != nil && p.recorder.Centre.URL != "" {
		if err := oauth.SaveCentre(context.Background(), p.recorder.Centre); err != nil {
			return fmt.Errorf("cannot save the token, so nothing was changed: %w", err)
		}
		p.TokenSaved = true
	}
	var written []rewrite
	for _, file := range p.rewrites {
		err := file.stored.write(file.text)
		if err == nil {
			written = append(written, file)
			continue
		}
		p.failures = append(p.failures, err)
		for _, change := range file.changes {
			p.skip(change.File, change.Name, err)
		}
	}
	p.rewrites = written
	p.summarize()
	if libraryErr != nil {
		p.Warnings = append(p.Warnings, libraryErr.Error()+"; the servers will work, but nothing will be recorded")
	}
	return nil
}

// Err tells of the files that could not be read or written.
func (p *Plan) Err() error { return errors.Join(p.failures...) }

func (s Selection) files() ([]config.Found, error) {
	if s.All == (len(s.Files) > 0) {
		return nil, errors.New("name the config files, or give --all for those that mcpg inspector clients lists")
	}
	if s.All {
		return config.Find(), nil
	}
	var files []config.Found
	for _, path := range s.Files {
		path = config.ExpandHome(strings.TrimPrefix(path, "config:"))
		if !slices.ContainsFunc(files, func(earlier config.Found) bool { return sameFile(earlier.Path, path) }) {
			files = append(files, config.Found{Path: path})
		}
	}
	return files, nil
}

func (s Selection) includes(entry config.Entry) bool {
	return len(s.Only) == 0 || slices.Contains(s.Only, entry.Name) || slices.Contains(s.Only, entry.Key)
}

// checkNames catches a mistyped name, which would otherwise look like success.
func (s Selection) checkNames(entries []config.Entry) error {
	for _, name := range s.Only {
		if !slices.ContainsFunc(entries, Selection{Only: []string{name}}.includes) {
			return fmt.Errorf("no server is named %q, so nothing was changed", name)
		}
	}
	return nil
}
