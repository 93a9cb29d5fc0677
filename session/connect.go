package session

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/replay"
	"mcpg/target/shared"
	"mcpg/target/wire"
)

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
