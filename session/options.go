package session

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpg/target/log/recording"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

const clientName = "mcpg-inspector"

// DefaultTimeoutMs is how long a request may go without a sign of life.
const DefaultTimeoutMs = 30_000

// Limits that are asked to be higher stop here, short of overflow.
const (
	longestTimeoutMs  = 1<<31 - 1
	largestFrameLimit = 1 << 30
)

// Options say how a session behaves. The zero value is usable.
type Options struct {
	Matching      replay.Options
	MaxFrameBytes int
	Redaction     recording.Redaction
	// LogLevel asks a server that offers logging for messages of this level and above.
	LogLevel string
	// Stubs answer the server's questions; those they leave go to Ask, if set.
	Stubs Stubs
	Ask   Asker
	// Without names those of OptionalCapabilities that are not offered.
	Without []string
	// Meta is an object whose members are added to the _meta of every request.
	Meta wire.JSON
	// MaxTime ends a call after this long, whatever its progress. Zero is no limit.
	MaxTime time.Duration
	// SignIn sends a person to an authorization URL, when a saved login has ended
	// or needs more scope. If it is nil the request fails; see NeedsLogin.
	SignIn func(authorizationURL string)
	// WarnOfShapes has OnWarning told of results that real clients would refuse.
	WarnOfShapes bool
	// Record is the path of a recording to write.
	Record string
	// Browse is for a face that stays open: the session keeps a Log, indexes
	// and follows a recording in the background, and listens for list changes.
	Browse bool
	// ShowsApps offers the MCP Apps extension, for a face that can show them.
	ShowsApps bool
	// Watch has the files and folders at whose change a stdio server is restarted.
	Watch []string
	// Router is set by the holder of a connection.
	Router Router

	// The hooks may be nil. They run on the session's goroutines, and hold up
	// its traffic until they return.
	OnWire         func(wire.Frame)   // each frame, redacted
	OnMessage      func(wire.Message) // each of the server's, even a malformed one, before it is acted on
	OnNotification func(wire.Message)
	OnWarning      func(string)
	OnChange       func()        // Status has changed
	OnProcess      func(pid int) // a stdio server has started, or with 0 has ended
}

func (o Options) validate() error {
	if o.LogLevel != "" && !slices.Contains(wire.LogLevels, o.LogLevel) {
		return fmt.Errorf("--log-level must be off or one of %s, not %q", strings.Join(wire.LogLevels, ", "), o.LogLevel)
	}
	for _, name := range o.Without {
		if !slices.Contains(OptionalCapabilities, name) {
			return fmt.Errorf("--without takes one of %s, not %q", strings.Join(OptionalCapabilities, ", "), name)
		}
	}
	return o.Matching.Validate()
}
