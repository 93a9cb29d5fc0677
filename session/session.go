// Package session talks MCP to a target: it negotiates a revision, runs
// operations, answers the server's questions and keeps the log. Faces are
// handed a Session, and cannot tell whether it is live or a replay.
package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"mcpg/redact"
	"mcpg/target"
	"mcpg/target/base/change"
	"mcpg/target/base/fault"
	"mcpg/target/log/recording"
	"mcpg/target/replay"
	"mcpg/target/shared"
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

// Connect makes the session Ready, if it is not.
func (s *Session) Connect(ctx context.Context) error {
	s.transition.Lock()
	defer s.transition.Unlock()
	return s.connect(ctx)
}

// ConnectSoon is Connect in the background. Status tells how it went, and
// operations wait for it.
func (s *Session) ConnectSoon(ctx context.Context) {
	s.transition.Lock()
	if s.Status().State != Ready {
		s.setStatus(Status{State: Connecting}, nil)
	}
	go func() {
		defer s.transition.Unlock()
		_ = s.connect(ctx) // Status has the error
	}()
}

func (s *Session) connect(ctx context.Context) error {
	if s.life.Err() != nil {
		return fault.New(fault.Unreachable, "%w", wire.ErrClosed)
	}
	if s.Status().State == Ready {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()
	s.mu.Lock()
	s.abandon = cancel
	s.mu.Unlock()
	s.setStatus(Status{State: Connecting}, nil)
	for _, warning := range s.spec.Entry.Warnings {
		s.warn("server %q: %s", s.spec.Name, warning)
	}

	c, err := signingIn(ctx, s, func() (*conn, error) { return s.establish(ctx) })
	if err != nil && errors.Is(context.Cause(ctx), shared.ErrRestarted) {
		return err // the next start follows, and operations go on waiting for that
	}
	if err != nil {
		err = s.explain(err)
		s.setStatus(Status{State: Failed, Err: err}, nil)
		return err
	}
	s.setStatus(Status{State: Ready, Info: c.info(), Connection: int(s.connections.Load())}, c)
	go s.failWhenLost(c)
	if s.options.Browse || s.options.Router != nil {
		c.listenForChanges()
	}
	return nil
}

// failWhenLost marks the session Failed if its connection ends by itself.
func (s *Session) failWhenLost(c *conn) {
	<-c.life.Done()
	_ = c.target.Close() // it has failed already
	s.mu.Lock()
	current := s.conn == c
	if current {
		s.status, s.conn = Status{State: Failed, Info: s.status.Info, Err: s.explain(context.Cause(c.life))}, nil
	}
	s.mu.Unlock()
	if current {
		s.attachAfterRestart(context.Cause(c.life))
		s.changed()
	}
}

// dial opens a connection that has not shaken hands yet.
func (s *Session) dial() (*conn, error) {
	if err := s.spec.Validate(); err != nil {
		return nil, err
	}
	to, err := s.openTarget()
	if err != nil {
		return nil, err
	}
	s.watchProcess(to)
	label := ""
	n := s.connections.Add(1)
	if n > 1 {
		label = strconv.FormatInt(n, 10)
	}
	return newConn(s, to, label), nil
}

func (s *Session) openTarget() (target.Target, error) {
	if s.replayIndex != nil {
		return replay.NewTarget(s.replayIndex, func(caveat replay.Caveat) { s.warn("%s", caveat.Message) }), nil
	}
	if s.Held() {
		return s.dialHolder()
	}
	return target.Dial(s.spec, userAgent(), s.options.MaxFrameBytes)
}

// ready returns the connection, waiting for one that is being made.
func (s *Session) ready(ctx context.Context) (*conn, error) {
	for moved := s.moved.Next(); s.Status().State == Connecting && s.life.Err() == nil; moved = s.moved.Next() {
		select {
		case <-moved:
		case <-s.life.Done():
		case <-ctx.Done():
			return nil, s.explain(ctx.Err())
		}
	}
	return s.connection()
}

// connection returns the present connection, or why there is none.
func (s *Session) connection() (*conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conn != nil {
		return s.conn, nil
	}
	return nil, cmp.Or(s.status.Err, fault.New(fault.Unreachable, "%s is not connected; connect it first", s.spec.Name))
}

// Disconnect makes the session Idle, and ends any process that it started. The log stays.
func (s *Session) Disconnect() {
	s.mu.Lock()
	s.abandon()
	s.mu.Unlock()
	s.transition.Lock()
	defer s.transition.Unlock()
	s.mu.Lock()
	c := s.conn
	s.mu.Unlock()
	s.setStatus(Status{State: Idle}, nil)
	if c != nil {
		c.close()
	}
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
