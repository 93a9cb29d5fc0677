package session

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpg/target"
	"mcpg/target/base/fault"
	"mcpg/target/base/version"
	"mcpg/target/remote"
	"mcpg/target/shared"
	"mcpg/target/stdio"
	"mcpg/target/wire"
)

// discoverWait is how long server/discover may go unanswered before initialize is tried beside it.
const discoverWait = 1500 * time.Millisecond

// ClientInfo is how this program introduces itself.
func ClientInfo() wire.JSON {
	return wire.EmptyObject.With("name", wire.Quote(clientName)).With("version", wire.Quote(version.Name()))
}

func userAgent() string { return clientName + "/" + version.Name() }

// establish returns a connection that has shaken hands. It waits for an HTTP
// server to come up for as long as the target says.
func (s *Session) establish(ctx context.Context) (*conn, error) {
	var c *conn
	err := remote.UntilAnswered(ctx, s.spec.Wait(), func() (err error) {
		c, err = s.establishOnce(ctx)
		return err
	})
	return c, err
}

func (s *Session) establishOnce(ctx context.Context) (*conn, error) {
	pinned := s.spec.ProtocolVersion != "" && s.spec.ProtocolVersion != "auto"
	c, err := s.dial()
	if err != nil {
		return nil, err
	}
	past, knowsPast := c.target.(target.Historian)
	held, isHeld := c.target.(*shared.Target)
	switch {
	case isHeld:
		err = c.handshakeWithHolder(ctx, held)
	case pinned:
		err = c.handshakeIn(ctx, s.spec.ProtocolVersion)
	case knowsPast:
		var version string
		version, err = past.Version(ctx)
		if err == nil {
			err = c.handshakeIn(ctx, version)
		}
	default:
		// A gateway may deny server/discover whatever the token, so a saved login
		// is renewed only once initialize has been denied too.
		err = c.detect(remote.WithoutRenewal(ctx))
		if fault.Is(err, fault.AuthRequired) && s.hasLogin() {
			err = c.detect(ctx)
		}
		// Some servers of the older era exit on a method that they do not know.
		if _, died := errors.AsType[*stdio.Death](err); died {
			c.close()
			c, err = s.dial()
			if err != nil {
				return nil, err
			}
			err = c.legacyHandshake(ctx, wire.LatestLegacy, false)
		}
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// handshakeIn does the handshake of one revision, and accepts no other.
func (c *conn) handshakeIn(ctx context.Context, version string) error {
	if !wire.IsModern(version) {
		return c.legacyHandshake(ctx, version, true)
	}
	info, err := c.discover(ctx, version)
	if notModern(err) {
		err = fault.New(fault.Protocol, "the server does not speak %s, so try --protocol-version auto: %w", version, err)
	}
	if fault.Is(err, fault.AuthRequired) {
		err = fmt.Errorf("server/discover was denied (if a gateway allows only older methods, try --protocol-version auto): %w", err)
	}
	return c.finishHandshake(ctx, handshakeReply{info, err})
}

// olderOnly is a server's word that it supports only revisions of the older era.
type olderOnly struct{ supported []string }

func (e *olderOnly) Error() string { return "it supports " + strings.Join(e.supported, ", ") }

// notModern reports whether a failed server/discover leaves the older handshake worth trying.
func notModern(err error) bool {
	if _, ok := errors.AsType[*olderOnly](err); ok {
		return true
	}
	refusal, refused := errors.AsType[*wire.RPCError](err)
	if refused && refusal.Modern() {
		return false
	}
	return fault.Is(err, fault.JSONRPC) || fault.Is(err, fault.HTTP) || fault.Is(err, fault.Protocol)
}

type handshakeReply struct {
	info wire.ServerInfo
	err  error
}

// detect finds the server's era. Silence may be an older server that ignores
// the probe or a newer one that is slow to start, so the probe stays open
// while the older handshake is tried.
func (c *conn) detect(ctx context.Context) error {
	probing, stop := context.WithCancel(ctx)
	defer stop()
	probe := make(chan handshakeReply, 1)
	go func() {
		info, err := c.discover(probing, wire.Modern)
		probe <- handshakeReply{info, err}
	}()

	version := wire.LatestLegacy
	select {
	case reply := <-probe:
		if fault.Is(reply.err, fault.AuthRequired) {
			return c.handshakeAfterDenial(ctx, reply.err)
		}
		// A server that drops the connection on the probe gets the older handshake too.
		dropped := c.overHTTP() && fault.Is(reply.err, fault.Unreachable)
		if !notModern(reply.err) && !dropped || c.life.Err() != nil {
			return c.finishHandshake(ctx, reply)
		}
		if older, ok := errors.AsType[*olderOnly](reply.err); ok {
			version = newestShared(older.supported)
			if version == "" {
				return fault.New(fault.Protocol, "the server and mcpg share no protocol version: %w", older)
			}
		}
		return c.legacyHandshake(ctx, version, false)
	case <-time.After(min(discoverWait, c.session.Timeout()/2)):
	}

	info, err := c.initialize(ctx, version, false)
	// A server that speaks both eras answers both, in either order.
	wait := 100 * time.Millisecond
	if notModern(err) || wire.RPCCode(err) == wire.CodeUnsupportedVersion {
		wait = discoverWait
	}
	select {
	case reply := <-probe:
		if reply.err == nil {
			info, err = reply.info, nil
		}
	case <-time.After(wait):
	}
	return c.finishHandshake(ctx, handshakeReply{info, err})
}

// handshakeAfterDenial tries the older handshake after server/discover was
// denied, which a gateway does to every method that it does not know.
func (c *conn) handshakeAfterDenial(ctx context.Context, denial error) error {
	err := c.legacyHandshake(ctx, wire.LatestLegacy, false)
	switch {
	case err == nil, ctx.Err() != nil, challengeIn(err).Answerable():
		return err
	case fault.Is(err, fault.AuthRequired):
		return denial
	}
	// Either may be the cause: a server of the newer era need not know initialize.
	return fmt.Errorf("initialize failed (%s), and to server/discover %w", err.Error(), denial)
}

func newestShared(supported []string) string {
	for _, version := range wire.Revisions {
		if slices.Contains(supported, version) {
			return version
		}
	}
	return ""
}

func stringsIn(list wire.JSON) (values []string) {
	for value := range list.Elements() {
		values = append(values, value.Str())
	}
	return values
}

func (c *conn) discover(ctx context.Context, version string) (wire.ServerInfo, error) {
	ask := func() (wire.JSON, []string, error) {
		result, err := c.roundTrip(ctx, &operation{}, c.nextID(), "server/discover", c.session.Envelop(version, ""))
		refusal, ok := errors.AsType[*wire.RPCError](err)
		if ok && refusal.Code == wire.CodeUnsupportedVersion {
			return "", stringsIn(refusal.Data.Get("supported")), err
		}
		return result, stringsIn(result.Get("supportedVersions")), err
	}
	result, supported, err := ask()
	if err != nil && slices.Contains(supported, version) {
		result, supported, err = ask() // it refused a version and named the same; the specification says to retry
	}
	switch {
	case len(supported) > 0 && !slices.Contains(supported, version):
		return wire.ServerInfo{}, &olderOnly{supported}
	case err != nil:
		return wire.ServerInfo{}, err
	case len(supported) == 0:
		return wire.ServerInfo{}, fault.New(fault.Protocol, "the answer to server/discover has no supportedVersions")
	}
	info := wire.ParseServerInfo(result)
	info.ProtocolVersion = version
	return info, nil
}

func (c *conn) initialize(ctx context.Context, version string, insist bool) (wire.ServerInfo, error) {
	params := wire.EmptyObject.With("protocolVersion", wire.Quote(version)).
		With("capabilities", c.session.capabilities(version)).With("clientInfo", ClientInfo())
	result, err := c.roundTrip(ctx, &operation{}, c.nextID(), "initialize", c.session.withOwnMeta(params))
	info := wire.ParseServerInfo(result)
	switch {
	case insist && wire.RPCCode(err) == wire.CodeUnsupportedVersion:
		err = fault.New(fault.Protocol, "the server does not speak %s, so try --protocol-version auto: %w", version, err)
	case err != nil, info.ProtocolVersion == version:
	case info.ProtocolVersion == "":
		err = fault.New(fault.Protocol, "the answer to initialize has no protocolVersion: %s", c.session.excerpt(string(result), 200))
	case !slices.Contains(wire.Revisions, info.ProtocolVersion) || wire.IsModern(info.ProtocolVersion):
		err = fault.New(fault.Protocol, "the server answered initialize with protocol version %q; mcpg speaks %s",
			info.ProtocolVersion, strings.Join(wire.Revisions, ", "))
	case insist:
		err = fault.New(fault.Protocol, "the server does not speak %s and offers %s; pin that, or use --protocol-version auto", version, info.ProtocolVersion)
	}
	return info, err
}

// legacyHandshake does the older era's handshake.
func (c *conn) legacyHandshake(ctx context.Context, version string, insist bool) error {
	info, err := c.initialize(ctx, version, insist)
	return c.finishHandshake(ctx, handshakeReply{info, err})
}

// finishHandshake keeps what the server said of itself and tells it to begin, unless its reply is an error.
func (c *conn) finishHandshake(ctx context.Context, reply handshakeReply) error {
	if reply.err != nil {
		return reply.err
	}
	c.mu.Lock()
	c.server = reply.info
	c.mu.Unlock()
	if c.modern() {
		return nil
	}
	if err := c.notify(ctx, "notifications/initialized", ""); err != nil {
		return err
	}
	// A recording's logs are what they are, and asking would repeat those that came with the answer.
	// A holder has asked already, and passes on the levels that each caller wants.
	level := c.session.options.LogLevel
	if level != "" && c.session.Live() && !c.session.Held() && reply.info.Capabilities.Get("logging") != "" {
		brief, stop := context.WithTimeout(ctx, discoverWait)
		defer stop()
		// Logs are an extra: a server that refuses them is still worth talking to.
		_, _ = c.roundTrip(brief, &operation{}, c.nextID(), "logging/setLevel", wire.EmptyObject.With("level", wire.Quote(level)))
	}
	return nil
}

// renew replaces an expired HTTP session, unless another request already has.
func (c *conn) renew(ctx context.Context, expired int) error {
	if c.session.options.Router != nil {
		return c.expire()
	}
	c.renewing.Lock()
	defer c.renewing.Unlock()
	c.mu.Lock()
	stale, version := c.generation == expired, c.server.ProtocolVersion
	c.mu.Unlock()
	if !stale {
		return nil
	}
	err := c.legacyHandshake(ctx, version, false)
	if err == nil {
		c.mu.Lock()
		c.generation++
		c.mu.Unlock()
	}
	return err
}
