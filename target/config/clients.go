package config

import "time"

// Client is a program that has a config file, and its ways of reading it.
type Client struct {
	ID    string // as --json gives it
	Title string // as people know it

	// variable expands the reference at the start of a text. It is nil if the client expands nothing.
	variable variableSyntax
	// timeoutUnit is what an entry's "timeout" counts. Zero stands for Claude Code's rule.
	timeoutUnit time.Duration
	// adjust, if set, applies what is particular to the client to a server that has been read.
	adjust func(*reader, *Server)
}

// The clients. Unknown stands for a file that neither its name nor its shape
// gives away; it is read with every ${…} syntax, as they do not clash.
var (
	Unknown       = &Client{ID: "unknown", Title: "the client", variable: commonVariable}
	ClaudeCode    = &Client{ID: "claude-code", Title: "Claude Code", variable: claudeVariable, adjust: adjustForClaudeCode}
	ClaudeDesktop = &Client{ID: "claude-desktop", Title: "Claude Desktop"}
	Cline         = &Client{ID: "cline", Title: "Cline", variable: commonVariable, timeoutUnit: time.Second}
	Codex         = &Client{ID: "codex", Title: "Codex", adjust: adjustForCodex}
	Continue      = &Client{ID: "continue", Title: "Continue", variable: continueVariable, adjust: adjustForContinue}
	Copilot       = &Client{ID: "copilot", Title: "Copilot", variable: commonVariable}
	Cursor        = &Client{ID: "cursor", Title: "Cursor", variable: commonVariable}
	Gemini        = &Client{ID: "gemini", Title: "Gemini CLI", variable: geminiVariable, timeoutUnit: time.Millisecond, adjust: adjustForGemini}
	Goose         = &Client{ID: "goose", Title: "Goose", timeoutUnit: time.Second, adjust: adjustForGoose}
	Opencode      = &Client{ID: "opencode", Title: "opencode", variable: opencodeVariable, timeoutUnit: time.Millisecond}
	VSCode        = &Client{ID: "vscode", Title: "VS Code", variable: vscodeVariable, adjust: adjustForVSCode}
	Windsurf      = &Client{ID: "windsurf", Title: "Windsurf", variable: commonVariable}
	Zed           = &Client{ID: "zed", Title: "Zed", timeoutUnit: time.Second}
)

// Keys are a client's names for the parts of an entry.
type Keys struct {
	Command string
	Args    string // empty where Command is a list of the program and its arguments
	Env     string
	Headers string
	// Stdio is the value of "type" in an entry that has a command.
	Stdio string
}

// Keys returns the client's names for the parts of an entry.
func (c *Client) Keys() Keys {
	keys := Keys{Command: "command", Args: "args", Env: "env", Headers: "headers", Stdio: "stdio"}
	switch c.ID {
	case "codex":
		keys.Headers = "http_headers"
	case "goose":
		keys.Command = "cmd"
		keys.Env = "envs"
	case "opencode":
		keys.Args = ""
		keys.Env = "environment"
		keys.Stdio = "local"
	}
	return keys
}
