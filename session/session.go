// Package session talks MCP to a target: it negotiates a revision, runs
// operations, answers the server's questions and keeps the log. Faces are
// handed a Session, and cannot tell whether it is live or a replay.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"mcpg/redact"
	"mcpg/target"
	"mcpg/target/base/change"
	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
	"mcpg/target/replay"
	"mcpg/target/wire"
)

// State is where a session stands with its target.
type State string

// The states.
const (
	Idle       State = "idle"
	Connecting State = "connecting"
	Ready      State = "ready"
	Failed     State = "failed"
)

// Status is a session's state, with the server's account of itself once Ready.
type Status struct {
	State State
	Info  wire.ServerInfo
	Err   error // why it Failed
	// Connection goes up with each connection made, and is 0 until the session is Ready.
	Connection int
}

// Session is the dealings with one target, across any number of connections.
// It is safe for concurrent use.
type Session struct {
	spec        target.Spec
	description target.Description
	options     Options
	redactor    *redact.Redactor
	writer      *recording.Writer // nil if nobody wants the frames
	log         *recording.Log    // nil for a live target, unless browsing
	replayIndex *replay.Index     // set for a recording
	access      access
	apps        appUse
	stderr      stderrLines
	// changedRoots is nil until SetRoots replaces those of the options.
	changedRoots atomic.Pointer[[]Root]
	// For a target that another process holds: what that said last, and the process whose log this session shows.
	holding   atomic.Pointer[holding]
	logHolder int

	life context.Context
	end  context.CancelFunc

	lastID      atomic.Int64
	connections atomic.Int64
	transition  sync.Mutex    // held while connecting or disconnecting
	moved       change.Signal // of the status

	mu      sync.Mutex
	status  Status
	conn    *conn
	abandon context.CancelFunc // gives up the connection being made
}

// New prepares a session, and opens or starts its files. It does not connect.
func New(ctx context.Context, spec target.Spec, options Options) (*Session, error) {
	if err := options.validate(); err != nil {
		return nil, err
	}
	redactor, err := options.Redaction.NewRedactor()
	if err != nil {
		return nil, err
	}
	spec.Name = cmp.Or(spec.Name, "target-1")
	options.MaxFrameBytes = min(cmp.Or(options.MaxFrameBytes, wire.DefaultMaxFrameBytes), largestFrameLimit)
	s := &Session{
		spec: spec, description: spec.Describe(redactor), options: options, redactor: redactor,
		status: Status{State: Idle}, abandon: func() {},
	}
	s.life, s.end = context.WithCancel(context.Background())
	s.openAccount()
	if spec.Kind() == target.Recording {
		err = s.openRecording(ctx)
	}
	if s.Held() && options.Browse {
		err = s.openHeldLog(ctx)
	}
	if err == nil {
		err = s.watchCode()
	}
	if err == nil {
		err = s.startWriter()
	}
	if err != nil {
		_ = s.Close() // nothing has been written
		return nil, err
	}
	return s, nil
}

func (s *Session) openRecording(ctx context.Context) (err error) {
	s.log, err = recording.Open(s.spec.Path, s.redactor)
	if err != nil {
		return err
	}
	s.replayIndex, err = replay.NewIndex(s.options.Matching, s.log)
	if err != nil {
		return err
	}
	if s.options.Browse {
		if s.options.Redaction.AsksForMore() {
			if err := s.log.MaskMore(ctx, s.redactor); err != nil {
				return err
			}
		}
		go s.follow()
		return nil
	}
	err = s.log.Index(ctx)
	warning := s.log.Status().Warning
	if warning != "" {
		s.warn("%s", warning)
	}
	return err
}

func (s *Session) follow() {
	_ = s.log.Follow(s.life) // the log keeps the error, and every replayed request reports it
}

func (s *Session) startWriter() (err error) {
	keepLog := s.options.Browse && s.log == nil
	if !keepLog && s.options.Record == "" && s.options.OnWire == nil {
		return nil
	}
	header := target.NewHeader(s.spec.Name, s.description)
	hooks := recording.Hooks{Frame: s.options.OnWire}
	hooks.Lost = func(notice string) { s.warn("%s", notice) }
	if s.options.Browse {
		hooks.Failed = func(err error) { s.warn("a recording is incomplete from here on: %v", err) }
	}
	if keepLog {
		s.writer, s.log, err = recording.NewLive(s.options.Record, header, s.redactor, hooks)
		return err
	}
	out := recording.Discard
	if s.options.Record != "" {
		out, err = recording.Create(s.options.Record)
		if err != nil {
			return err
		}
	}
	s.writer = recording.NewWriter(out, header, s.redactor, hooks)
	return nil
}

// Name is the target's name, and its id among others.
func (s *Session) Name() string { return s.spec.Name }

// Description is the target without its secrets.
func (s *Session) Description() target.Description { return s.description }

// Log returns the frames and calls of a browsing session, up to this moment.
func (s *Session) Log() *recording.Log {
	s.Flush()
	return s.log
}

// Recorded sums up the recording of a closed session.
func (s *Session) Recorded() recording.Contents { return s.writer.Contents() }

// Flush waits until every frame so far has been written and shown to OnWire.
func (s *Session) Flush() {
	if s.writer != nil {
		s.writer.Flush()
	}
	if s.logHolder != 0 {
		s.flushHeldLog()
	}
}

// Status returns where the session stands.
func (s *Session) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.status
}

func (s *Session) setStatus(status Status, c *conn) {
	s.mu.Lock()
	s.status, s.conn = status, c
	s.mu.Unlock()
	s.moved.Raise()
	s.changed()
}

func (s *Session) changed() {
	if s.options.OnChange != nil {
		s.options.OnChange()
	}
}

func (s *Session) warn(format string, args ...any) {
	if s.options.OnWarning != nil {
		s.options.OnWarning(s.redactor.Text(fmt.Sprintf(format, args...)))
	}
}

// Timeout is how long a request may go without a sign of life.
func (s *Session) Timeout() time.Duration {
	entry := s.spec.Entry
	hasStartupTimeout := entry.StartupTimeout != 0 || entry.TimeoutSparesStartup
	if hasStartupTimeout && s.Status().State == Connecting {
		return cmp.Or(entry.StartupTimeout, DefaultTimeoutMs*time.Millisecond)
	}
	return time.Duration(min(cmp.Or(s.spec.TimeoutMs, s.holder().TimeoutMs, DefaultTimeoutMs), longestTimeoutMs)) * time.Millisecond
}

// Close disconnects and finishes the recording, which is all that can fail.
func (s *Session) Close() error {
	s.end()
	s.Disconnect()
	var err error
	if s.writer != nil {
		err = s.writer.Close(nil)
		if err != nil {
			err = fmt.Errorf("the recording %s is incomplete: %w", s.options.Record, fault.Cause(err))
		}
	}
	if s.log != nil {
		err = errors.Join(err, s.log.Close())
	}
	return err
}
