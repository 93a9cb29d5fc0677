package runid

import (
	"slices"
	"strings"
)

var (
	shells = []string{"sh", "bash", "dash", "ash", "zsh", "ksh", "fish", "csh", "tcsh", "nu", "busybox", "cmd", "powershell", "pwsh"}

	// launchers start another program on their parent's behalf. Claude Desktop puts disclaimer before each server.
	launchers = []string{
		"env", "sudo", "doas", "nice", "nohup", "setsid", "stdbuf", "time", "timeout", "caffeinate", "disclaimer",
		"npx", "npm", "npx-cli", "npm-cli", "pnpm", "pnpx", "yarn", "corepack", "bunx", "cross-env",
		"uv", "uvx", "pipx", "poetry", "pdm", "conda", "go", "cargo",
		"mise", "asdf", "volta", "direnv", "dotenv", "dotenvx", "op", "doppler", "infisical", "aws-vault",
	}

	// interpreters are launchers when the script that they run is one.
	interpreters = []string{"node", "nodejs", "bun", "python"}

	// systemParents start, or take over, processes that have nothing to do with each other.
	systemParents = []string{"init", "systemd", "launchd", "services", "svchost", "cron", "crond"}
)

// isLauncher reports whether a command line only starts a program for some other process.
func isLauncher(words []string) bool {
	if len(words) == 0 {
		return false
	}
	name := programName(words[0])
	operands := slices.DeleteFunc(slices.Clone(words[1:]), isOption)
	switch {
	case slices.Contains(shells, name):
		// A shell with no command or script is one that a person types in, and so is the client.
		return len(operands) > 0
	case slices.Contains(interpreters, strings.TrimRight(name, "0123456789.")):
		return len(operands) > 0 && slices.Contains(launchers, programName(operands[0]))
	case name == "mcpg":
		return slices.Contains(operands, "record")
	}
	// npm rewrites its command line as one word, such as "npm exec server".
	return slices.Contains(launchers, name) || strings.HasPrefix(words[0], "npm ")
}

func adoptsOrphans(words []string) bool {
	return len(words) > 0 && slices.Contains(systemParents, programName(words[0]))
}

func isOption(word string) bool { return word == "" || word[0] == '-' }

// programName returns the name in a path of any system, in lower case and without its extension.
func programName(path string) string {
	name := strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:])
	for _, extension := range []string{".exe", ".js", ".cjs", ".mjs"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}
