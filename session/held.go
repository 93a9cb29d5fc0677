package session

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/shared"
	"mcpg/target/wire"
)

// This file is the caller's side of a connection that another process holds. relay.go is the holder's.

// holderSettings are those of connect's settings that hold for its callers too.
type holderSettings struct {
	Stubs     Stubs
	Without   []string
	TimeoutMs int
	MaxTime   time.Duration
	OverHTTP  bool
}

// holding is what the holder said when this session last attached.
type holding struct {
	holderSettings
	tag shared.Tag
}

// Held reports whether the target is a connection that another process holds.
func (s *Session) Held() bool { return s.spec.Kind() == target.Shared }

// holder returns the zero value for any other target.
func (s *Session) holder() holding {
	held := s.holding.Load()
	if held == nil {
		return holding{}
	}
	return *held
}

// openHeldLog makes the holder's log this session's, so that a face shows every caller's frames.
func (s *Session) openHeldLog(ctx context.Context) error {
	status, err := shared.Inquire(s.spec.Connection)
	if err != nil {
		return err
	}
	s.logHolder = status.PID
	s.log, err = s.options.Redaction.OpenMasked(ctx, status.Log)
	if err != nil {
		return err
	}
	go s.follow()
	go s.attachAfterRepair()
	return nil
}

// flushHeldLog waits until the log has all that the holder has seen.
func (s *Session) flushHeldLog() {
	_, _ = shared.Inquire(s.spec.Connection) // a holder that has ended has written everything
	_ = s.log.Index(s.life)                  // the log keeps the error for Status
}

func (s *Session) dialHolder() (target.Target, error) {
	if s.writer != nil {
		s.spec.LearnHeldCredentials(s.redactor)
	}
	caller := shared.Caller{LogLevel: s.options.LogLevel, Stays: s.options.Browse}
	if s.options.Ask != nil {
		caller.Answers = rand.Text() // no other caller answers as this person does
	} else if s.options.Stubs.given() {
		caller.Answers = string(wire.Marshal(s.options.Stubs))
	}
	return shared.Dial(s.spec.Connection, caller, func(text string) { s.warn("%s", text) })
}

func (s Stubs) given() bool { return s.Sampling != nil || s.Elicitation != "" || len(s.Roots) > 0 }

// handshakeWithHolder speaks the revision that the holder settled on. The holder answers in the server's place.
func (c *conn) handshakeWithHolder(ctx context.Context, to *shared.Target) error {
	s := c.session
	name := s.spec.Connection
	tooLong := fault.New(fault.Timeout, "@%s was not ready within %v; allow longer with --timeout-ms", name, s.Timeout())
	limited, stop := context.WithTimeoutCause(ctx, s.Timeout(), tooLong)
	defer stop()
	status, err := to.Attached(limited)
	if err != nil {
		return err
	}
	pinned := cmp.Or(s.spec.ProtocolVersion, "auto")
	if pinned != "auto" && pinned != status.ProtocolVersion {
		return fault.New(fault.Protocol, "@%s speaks %s; to speak %s, give --protocol-version to connect", name, status.ProtocolVersion, pinned)
	}
	if s.logHolder != 0 && s.logHolder != status.PID {
		return fmt.Errorf("@%s has been opened anew, with another log; add it as a new target", name)
	}
	held := &holding{tag: status.Tag}
	if err := json.Unmarshal([]byte(status.Settings), &held.holderSettings); err != nil {
		return fmt.Errorf("cannot read the settings of @%s: %w", name, err)
	}
	if !held.Stubs.Elicitation.Present() {
		held.Stubs.Elicitation = ""
	}
	if len(s.options.Stubs.Roots) > 0 && !wire.IsModern(status.ProtocolVersion) {
		s.warn("the server of @%s may keep the roots that it has, or never ask for any; give --root to connect", name)
	}
	for _, capability := range s.options.Without {
		// In the older era capabilities are declared once, in the handshake.
		if !wire.IsModern(status.ProtocolVersion) && !slices.Contains(held.Without, capability) {
			s.warn("the server of @%s has been offered %s already; give --without to connect", name, capability)
		}
	}
	s.holding.Store(held)
	return c.handshakeIn(ctx, status.ProtocolVersion)
}

// attachAfterRestart keeps a face that stays open on a connection whose server was restarted by --watch.
func (s *Session) attachAfterRestart(cause error) {
	if s.Held() && s.options.Browse && errors.Is(cause, shared.ErrRestarted) {
		s.ConnectSoon(s.life)
	}
}

// attachAfterRepair brings back a face whose server had died, once --watch starts that server again.
// A face that has failed has no link to the holder, so a new frame in the log is its only sign of that.
func (s *Session) attachAfterRepair() {
	for {
		grown := s.log.Changed()
		if s.Status().State == Failed && s.holderHasServer() {
			_ = s.Connect(s.life) // Status has the error
		}
		select {
		case <-grown:
		case <-s.life.Done():
			return
		}
	}
}

// holderHasServer reports whether the holder of this session's log has a server that runs or is starting.
func (s *Session) holderHasServer() bool {
	status, err := shared.Inquire(s.spec.Connection)
	return err == nil && status.PID == s.logHolder && status.State != string(Failed)
}

// loggedToken returns a progress token as the session's log has it.
func (s *Session) loggedToken(token wire.JSON) wire.JSON {
	if !s.Held() {
		return token
	}
	return s.holder().tag.Mark(token)
}

// listForLookup is Known. Of a held connection it takes the holder's copy of the list, which
// saves asking the server before every call. A name that the copy lacks is looked for in a fresh list.
func (s *Session) listForLookup(ctx context.Context, surface wire.Surface, name string) ([]wire.JSON, error) {
	if !s.Held() {
		return s.Known(ctx, surface)
	}
	items, err := s.Known(shared.WithCachedLists(ctx), surface)
	if err != nil || define(surface, items, name).Item != "" {
		return items, err
	}
	return s.List(ctx, surface)
}
