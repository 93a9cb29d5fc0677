package config

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mcpg/target/wire"
)

// Fields are the members of an object. Of two with one name the later counts, as it does for the clients.
type Fields map[string]wire.JSON

func fieldsOf(object wire.JSON) Fields { return maps.Collect(object.Members()) }

// Entry is one server as a file has it, with nothing expanded.
type Entry struct {
	// Key is the client's name for the server. Name is the same, unless the file
	// has several by that name: then it is KEY@FOLDER or KEY@user.
	Key, Name string
	// Path leads from the top of the file to Fields, by keys and list positions.
	Path   []string
	Fields Fields // nil if the entry is not an object
	Keys   Keys

	origin
	alias  string
	inputs wire.JSON // VS Code's list of values to prompt for
	// offSwitch is the setting outside the entry that turns it off, if any.
	offSwitch string
}

// Client returns the client whose entry this is.
func (e Entry) Client() *Client { return e.client }

// IsRemote reports whether the entry is reached by URL. Its type matters only
// when it has a command as well.
func (e Entry) IsRemote() bool {
	if !e.Fields[e.URLKey()].Present() {
		return false
	}
	transport := e.Fields["type"].Str()
	return !e.Fields[e.Keys.Command].Present() || transport != "" && transport != e.Keys.Stdio
}

// URLKey returns the key that holds a remote entry's address.
func (e Entry) URLKey() string {
	for _, key := range []string{"httpUrl", "serverUrl", "uri"} {
		if e.Fields[key].Present() {
			return key
		}
	}
	return "url"
}

// OffSwitch returns the setting that keeps the client from starting the server, or "".
func (e Entry) OffSwitch() string {
	switch {
	case e.Fields["enabled"] == "false":
		return "enabled = false"
	case e.Fields["disabled"].Bool():
		return "disabled = true"
	}
	return e.offSwitch
}

// entriesOf returns a file's entries, sorted by name.
func entriesOf(top Fields, from origin) []Entry {
	var entries []Entry
	mcp := fieldsOf(top["mcp"])
	switch from.client.ID {
	case "codex":
		entries = from.entriesIn(top["mcp_servers"], "", "mcp_servers")
	case "goose":
		entries = slices.DeleteFunc(from.entriesIn(top["extensions"], "", "extensions"), isBuiltIntoGoose)
	case "opencode":
		entries = from.entriesIn(top["mcp"], "", "mcp")
	case "zed":
		entries = from.entriesIn(top["context_servers"], "", "context_servers")
	default:
		entries = slices.Concat(
			from.entriesIn(top["mcpServers"], top["inputs"], "mcpServers"),
			from.entriesIn(top["servers"], top["inputs"], "servers"),
			from.entriesIn(mcp["servers"], mcp["inputs"], "mcp", "servers"),
			from.entriesIn(top["mcp.servers"], top["mcp.inputs"], "mcp.servers"),
		)
	}
	if len(entries) == 0 && from.allowsFlat() && isFlat(top) {
		entries = from.flatEntries(top)
	}
	if from.client.ID == "gemini" {
		applyGeminiLists(entries, mcp)
	}
	if top["projects"].IsObject() || filepath.Base(from.path) == ".claude.json" {
		entries = withClaudeProjects(entries, top["projects"], from)
	}
	makeNamesUnique(entries)
	slices.SortFunc(entries, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

// entriesIn returns the entries in an object of them by name, or in a list of them that have a "name".
func (o origin) entriesIn(container, inputs wire.JSON, path ...string) []Entry {
	var entries []Entry
	byName := fieldsOf(container)
	for _, key := range slices.Sorted(maps.Keys(byName)) {
		entries = append(entries, o.newEntry(key, byName[key], append(slices.Clone(path), key)))
	}
	for i, item := range slices.Collect(container.Elements()) {
		name := item.Get("name").Text()
		if name == "" {
			name = item.Get("uses").Text() // Continue's reference to a server that is defined elsewhere
		}
		if name != "" {
			entries = append(entries, o.newEntry(name, item, append(slices.Clone(path), strconv.Itoa(i))))
		}
	}
	for i := range entries {
		entries[i].inputs = inputs
	}
	return entries
}

func (o origin) newEntry(key string, value wire.JSON, path []string) Entry {
	entry := Entry{Key: key, Name: key, Path: path, Keys: o.client.Keys(), origin: o}
	if value.IsObject() {
		entry.Fields = fieldsOf(value)
	}
	// Zed's older form is "command": {"path", "args", "env"}.
	if o.client.ID == "zed" && entry.Fields["command"].IsObject() {
		entry.offSwitch = entry.OffSwitch()
		entry.Path = append(entry.Path, "command")
		entry.Fields = fieldsOf(entry.Fields["command"])
		entry.Keys.Command = "path"
	}
	return entry
}

func (o origin) allowsFlat() bool {
	return o.client.ID == "unknown" || filepath.Base(o.path) == ".mcp.json"
}

// isFlat reports whether the servers are at the top of the file, as in a plugin's .mcp.json.
func isFlat(top Fields) bool {
	for key, value := range top {
		// A file such as package.json has other things there too.
		if key == "mcpServers" || key == "servers" || !value.IsObject() && key != "$schema" {
			return false
		}
	}
	return slices.ContainsFunc(slices.Collect(maps.Values(top)), func(value wire.JSON) bool {
		return value.Get("command").IsString() || value.Get("url").IsString()
	})
}

func (o origin) flatEntries(top Fields) []Entry {
	var entries []Entry
	for key, value := range top {
		if value.IsObject() {
			entries = append(entries, o.newEntry(key, value, []string{key}))
		}
	}
	return entries
}

// makeNamesUnique leaves a name to the first entry that has it, and calls the others NAME@FOLDER.
func makeNamesUnique(entries []Entry) {
	taken := map[string]bool{}
	uses := map[string]int{}
	for i := range entries {
		entry := &entries[i]
		qualified := entry.Key + "@" + filepath.Base(entry.workspace)
		for taken[entry.Name] {
			uses[qualified]++
			entry.Name = qualified
			if uses[qualified] > 1 {
				entry.Name = fmt.Sprintf("%s-%d", qualified, uses[qualified])
			}
		}
		taken[entry.Name] = true
	}
}
