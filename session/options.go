package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/target"
	"mcpg/target/recording"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

// Version is this program's version, set by the linker in a release.
var Version = "dev"

const clientName = "mcpg-inspector"

// DefaultTimeoutMs is how long a request may go without a sign of life.
const DefaultTimeoutMs = 30_000

// Limits that are asked to be higher stop here, short of overflow.
const (
	longestTimeoutMs  = 1<<31 - 1
	largestFrameLimit = 1 << 30
)

// LogLevels are the levels that a server can be asked to log at, least severe first.
var LogLevels = []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}

// Options say how a session behaves. The zero value is usable.
type Options struct {
	Match         replay.Match
	MaxFrameBytes int
	Redaction     Redaction
	// LogLevel asks a server that offers logging for messages of this level and above.
	LogLevel string
	// Stubs answer the server's questions; those they leave go to Ask, if set.
	Stubs Stubs
	Ask   Asker
	// SignIn sends a person to an authorization URL, when a saved login has ended
	// or needs more scope. If it is nil the request fails; see NeedsLogin.
	SignIn func(authorizationURL string)
	// Record is the path of a recording to write.
	Record string
	// Browse is for a face that stays open: the session keeps a Log, indexes
	// and follows a recording in the background, and listens for list changes.
	Browse bool

	// The hooks may be nil. They run on the session's goroutines, and hold up
	// its traffic until they return.
	OnWire         func(wire.Frame) // each frame, redacted
	OnNotification func(wire.Message)
	OnWarning      func(string)
	OnChange       func() // Status has changed
}

func (o Options) validate() error {
	if o.LogLevel != "" && !slices.Contains(LogLevels, o.LogLevel) {
		return fmt.Errorf("--log-level must be off or one of %s, not %q", strings.Join(LogLevels, ", "), o.LogLevel)
	}
	return o.Match.Validate()
}

// Redaction names what to mask beyond what always is.
type Redaction struct {
	Keys, Patterns []string
}

// NewRedactor returns a redactor for one file. It knows the credentials in
// this process's environment, which a server inherits.
func (r Redaction) NewRedactor() (*redact.Redactor, error) {
	redactor, err := redact.New(r.Keys, r.Patterns)
	if err != nil {
		return nil, err
	}
	redactor.LearnEnviron(os.Environ())
	return redactor, nil
}

// OpenRecording opens a recording for reading; see recording.Open.
func (r Redaction) OpenRecording(path string) (*recording.Log, error) {
	redactor, err := r.NewRedactor()
	if err != nil {
		return nil, err
	}
	return recording.Open(path, redactor)
}

// AsksForMore reports whether anything is to be masked beyond what always is.
func (r Redaction) AsksForMore() bool { return len(r.Keys)+len(r.Patterns) > 0 }

// OpenMasked is OpenRecording for those who pass on what they read: the keys and
// patterns are masked in a file that this program wrote, too.
func (r Redaction) OpenMasked(ctx context.Context, path string) (*recording.Log, error) {
	stricter, err := r.NewRedactor()
	if err != nil {
		return nil, err
	}
	log, err := Redaction{}.OpenRecording(path)
	if err != nil || !r.AsksForMore() {
		return log, err
	}
	if err := log.MaskMore(ctx, stricter); err != nil {
		return nil, errors.Join(err, log.Close())
	}
	return log, nil
}

// NewHeader returns the header for a new recording of a target, owned by the system user.
func NewHeader(name string, description target.Description) recording.Header {
	name = cmp.Or(name, "target-1")
	header := recording.NewHeader(recording.Target{ID: name, Name: name, Spec: wire.Marshal(description)})
	header.Owner = SystemUser()
	return header
}

// SystemUser is the name of whoever runs this process, or "" if it has none.
func SystemUser() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return ""
}
