package foreign

import (
	"errors"
	"time"

	"mcpg/target/wire"
)

// toolscore reads a document of tool calls and their responses. It has no
// clock, so every request stands at the epoch, and a response at its duration.
type toolscore struct {
	*capture
	format string
}

func newToolscore(c *capture, source *Source) *toolscore {
	c.Tool, c.Untimed = "Toolscore", true
	t := &toolscore{capture: c}
	source.member = func(key string, value wire.JSON) {
		switch key {
		case "format":
			t.format = value.Str()
		case "server_command":
			c.command(value)
		}
	}
	return t
}

func (t *toolscore) add(message wire.JSON) error {
	// Many other documents have "messages". Their "format" may come last, or never.
	isRPC := message.Get("jsonrpc") != "" || message.Get("method") != "" || message.Get("result") != "" || message.Get("error") != ""
	if t.format != "mcp" && !isRPC {
		return ErrUnknown
	}
	if !message.IsObject() {
		return errors.New("not a JSON-RPC message")
	}
	if message.Get("method") != "" {
		return t.Frame(frameOf(message, true, unknownTime()))
	}
	return t.Frame(frameOf(message.With("duration", ""), false, timeAfter(unknownTime(), message.Get("duration"), time.Second)))
}

// finish checks the format, which may stand after the messages.
func (t *toolscore) finish() error {
	if t.format != "mcp" {
		return ErrUnknown
	}
	return nil
}
