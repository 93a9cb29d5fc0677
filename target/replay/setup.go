package replay

import (
	"context"
	"slices"

	"mcpg/target/wire"
)

// setUp answers the requests that set up or keep a connection, in the caller's
// era. These are all that a replay makes up. For any other it returns nothing.
func (p *Player) setUp(ctx context.Context, request wire.Message) ([]Reply, error) {
	switch request.Method {
	case "initialize", "server/discover", "ping", "logging/setLevel":
	default:
		return nil, nil
	}
	if _, err := p.index.Version(ctx); err != nil {
		return nil, err
	}
	known, err := p.index.handshake()
	if err != nil {
		return nil, err
	}
	result := wire.EmptyObject
	switch request.Method {
	case "initialize":
		result = p.initialize(request, known)
	case "server/discover":
		result = p.discover(known)
	case "logging/setLevel":
		level := request.Params.Get("level").Str()
		if !known.info.Capabilities.Get("logging").Present() {
			return nil, nil
		}
		if !slices.Contains(wire.LogLevels, level) {
			refusal := &wire.RPCError{Code: wire.CodeInvalidParams, Message: "there is no log level " + string(wire.Quote(wire.Clip(level, 80)))}
			return []Reply{{Message: wire.NewError(request.ID, refusal)}}, nil
		}
		p.mu.Lock()
		p.logLevel = level
		p.mu.Unlock()
	}
	isStateless := request.Params.Get("_meta", wire.MetaVersion) != "" && request.Method != "initialize"
	if isStateless && request.Method != known.method {
		result = withStatelessFields(request.Method, result, known.info.ServerInfo)
	} else if isStateless {
		result = withStatelessFields(request.Method, result, "")
	}
	return []Reply{{Message: wire.NewResult(request.ID, result)}}, nil
}

// emptySubscription acknowledges a subscription and grants none of it, for
// when the recordings have nothing to send on one.
func emptySubscription(id wire.JSON) wire.JSON {
	params := wire.EmptyObject.With("_meta", wire.EmptyObject.With(wire.MetaSubscriptionID, id)).With("notifications", wire.EmptyObject)
	return wire.NewRequest("", "notifications/subscriptions/acknowledged", params)
}

func (p *Player) initialize(request wire.Message, known handshake) wire.JSON {
	version := request.Params.Get("protocolVersion").Str()
	if wire.IsModern(version) || !slices.Contains(wire.Revisions, version) {
		version = known.version
	}
	if wire.IsModern(version) {
		version = wire.LatestLegacy
	}
	p.mu.Lock()
	p.revision = version
	p.mu.Unlock()
	result := p.describeServer(request.Method, known)
	if known.method != request.Method {
		result = result.With("serverInfo", known.info.ServerInfo)
	}
	return result.With("protocolVersion", wire.Quote(version))
}

func (p *Player) discover(known handshake) wire.JSON {
	const method = "server/discover"
	result := p.describeServer(method, known)
	if known.method != method {
		result = result.With("_meta", wire.EmptyObject.With(wire.MetaServerInfo, known.info.ServerInfo))
	}
	if known.method != method || p.options.AsServer || !wire.IsModern(known.version) {
		result = result.With("supportedVersions", wire.Marshal(wire.Revisions))
	}
	return result
}

// describeServer returns the recorded result of a handshake method, or else the members that both methods share.
func (p *Player) describeServer(method string, known handshake) wire.JSON {
	result := known.result
	capabilities := known.info.Capabilities
	if known.method != method {
		result = wire.EmptyObject
		capabilities = capabilitiesAcrossEras(capabilities)
		if known.info.Instructions != "" {
			result = result.With("instructions", wire.Quote(known.info.Instructions))
		}
	}
	if p.options.RecordedFeaturesOnly {
		capabilities = p.index.withoutUnrecorded(capabilities)
	}
	return result.With("capabilities", capabilities)
}

// wantedLogLevel returns the least severe log level that a request's caller wants, or "" for none.
func (p *Player) wantedLogLevel(request wire.Message) string {
	if wire.IsModern(p.Revision(request)) {
		return request.Params.Get("_meta", wire.MetaLogLevel).Str()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.logLevel == "" {
		return wire.LogLevels[0] // the older era logs unasked
	}
	return p.logLevel
}
