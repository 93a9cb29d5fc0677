package config

import (
	"errors"
	"path/filepath"
	"slices"

	"mcpg/target/wire"
)

// UserSuffix ends the name of a user's server that the current project replaces with its own.
const UserSuffix = "@user"

// withClaudeProjects adds the servers that ~/.claude.json keeps for each
// project to the user's. The current project's come first, and so keep their names.
func withClaudeProjects(user []Entry, projects wire.JSON, from origin) []Entry {
	// Claude Code keeps a project under the root of its repository.
	folders := projectFolders()
	here := realPath(folders[0])
	root := realPath(folders[len(folders)-1])

	var current, others []Entry
	for folder, project := range projects.Members() {
		inProject := origin{client: from.client, path: from.path, workspace: folder, inProject: true}
		entries := inProject.entriesIn(fieldsOf(project)["mcpServers"], "", "projects", folder, "mcpServers")
		disabled := project.Get("disabledMcpServers")
		switchOff(entries, disabled, "the project's disabledMcpServers")
		switch realPath(folder) {
		case here:
			current = append(entries, current...)
		case root:
			current = append(current, entries...)
		default:
			others = append(others, entries...)
			continue
		}
		switchOff(user, disabled, "the project's disabledMcpServers")
	}

	replaced := map[string]bool{}
	for i, entry := range current {
		current[i].alias = entry.Key + "@" + filepath.Base(entry.workspace)
		replaced[entry.Key] = true
	}
	if filepath.Base(from.path) == ".claude.json" {
		for _, key := range sharedServers(folders) {
			replaced[key] = true
		}
	}
	for i, entry := range user {
		if replaced[entry.Key] {
			user[i].Name += UserSuffix
		}
	}
	// Another project's server must not answer to a name that means something else here.
	for i, entry := range others {
		if replaced[entry.Key] {
			others[i].Name += "@" + filepath.Base(entry.workspace)
		}
	}
	return slices.Concat(current, user, others)
}

// sharedServers returns the names in the project's .mcp.json, which also replace the user's.
func sharedServers(folders []string) []string {
	var keys []string
	for _, folder := range folders {
		file, err := Open(filepath.Join(folder, ".mcp.json"))
		if err != nil {
			continue // Claude Code takes nothing from it either
		}
		for _, entry := range file.Entries {
			keys = append(keys, entry.Key)
		}
	}
	return keys
}

// switchOff disables the entries that a list names.
func switchOff(entries []Entry, list wire.JSON, setting string) {
	names := nameSet(list)
	for i, entry := range entries {
		if names[entry.Key] {
			entries[i].offSwitch = setting
		}
	}
}

func nameSet(list wire.JSON) map[string]bool {
	names := map[string]bool{}
	for name := range list.Elements() {
		names[name.Str()] = true
	}
	return names
}

// claudeVariable also takes the editors' forms, since VS Code reads .mcp.json too.
func claudeVariable(r *reader, text string) (string, int, error) {
	reference, length := cutReference(text, "${")
	switch reference {
	case "CLAUDE_PLUGIN_ROOT":
		return filepath.Dir(r.path), length, nil
	case "CLAUDE_PROJECT_DIR":
		return r.claudeProject(), length, nil
	}
	value, length, err := commonVariable(r, text)
	if errors.Is(err, errUnset) {
		value, err = r.keepUnset(text[:length], err)
	}
	return value, length, err
}

func (r *reader) claudeProject() string {
	if r.inProject {
		return r.workspace
	}
	return absolute(".")
}

func adjustForClaudeCode(r *reader, server *Server) {
	const variable = "CLAUDE_PROJECT_DIR"
	server.TimeoutSparesStartup = server.Timeout != 0
	if server.Command != "" && server.Env[variable] == "" {
		server.Env = withPair(server.Env, variable, r.claudeProject())
	}
}
