package replay

import (
	"context"
	"slices"
	"strings"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

func modern(request wire.Message) bool { return request.Params.Get("_meta", wire.MetaVersion) != "" }

// modernise adds the envelope that the stateless era requires of a result.
func modernise(method string, result wire.JSON) wire.JSON {
	add := func(key string, value wire.JSON) {
		if result.IsObject() && result.Get(key) == "" {
			result = result.With(key, value)
		}
	}
	add("resultType", `"complete"`)
	switch method {
	case "server/discover", "tools/list", "prompts/list", "resources/list", "resources/templates/list", "resources/read":
		add("ttlMs", "0")
		add("cacheScope", `"private"`)
	}
	return result
}

// Version returns the recorded protocol revision, or the last of the older era
// if the file does not tell.
func (t *Tape) Version(ctx context.Context) (string, error) {
	err := t.await(ctx, func() bool {
		handshake := t.log.Handshake()
		return handshake.Initialize != 0 || handshake.Discover != 0
	})
	if version := t.log.Handshake().Version; version != "" {
		return version, err
	}
	return wire.LatestLegacy, err
}

// greet answers the handshake and ping, in the era that the request speaks.
func (t *Tape) greet(ctx context.Context, request wire.Message) (answer wire.JSON, ok bool, err error) {
	result := wire.EmptyObject
	switch request.Method {
	case "ping":
	case "initialize", "server/discover":
		if result, err = t.introduction(ctx, request); err != nil {
			return "", false, err
		}
	default:
		return "", false, nil
	}
	if modern(request) {
		result = modernise(request.Method, result)
	}
	return wire.NewResult(request.ID, result), true, nil
}

func (t *Tape) introduction(ctx context.Context, request wire.Message) (wire.JSON, error) {
	version, err := t.Version(ctx)
	if err != nil {
		return "", err
	}
	handshake := t.log.Handshake()
	source := handshake.Initialize
	if handshake.Discover != 0 && (source == 0 || wire.IsModern(version)) {
		source = handshake.Discover
	}
	result := wire.EmptyObject
	var info wire.ServerInfo
	if source == 0 {
		info, err = t.infer()
	} else {
		call := t.log.Call(source)
		var recorded wire.Message
		recorded, err = t.log.Message(call.Response)
		if info = wire.ParseServerInfo(recorded.Result); call.Method == request.Method {
			result = recorded.Result
		}
	}
	if err != nil {
		return "", err
	}
	if result == wire.EmptyObject {
		result = t.compose(request.Method, info)
	}
	if request.Method == "server/discover" {
		if !wire.IsModern(version) {
			result = result.With("supportedVersions", wire.Marshal(wire.Revisions))
		}
		return result, nil
	}
	asked := request.Params.Get("protocolVersion").Str()
	if asked == version || slices.Contains(wire.Revisions, asked) && !wire.IsModern(asked) {
		version = asked
	} else if wire.IsModern(version) {
		version = wire.LatestLegacy
	}
	return result.With("protocolVersion", wire.Quote(version)), nil
}

// compose words what is known of the server as the result of a handshake method.
func (t *Tape) compose(method string, info wire.ServerInfo) wire.JSON {
	if info.ServerInfo == "" {
		info.ServerInfo = wire.EmptyObject.With("name", wire.Quote(t.log.Header().Target.Name)).With("version", `"unknown"`)
	}
	result := wire.EmptyObject.With("capabilities", info.Capabilities)
	if info.Instructions != "" {
		result = result.With("instructions", wire.Quote(info.Instructions))
	}
	if method == "initialize" {
		return result.With("serverInfo", info.ServerInfo)
	}
	return result.With("supportedVersions", wire.Marshal(wire.Revisions)).
		With("_meta", wire.EmptyObject.With(wire.MetaServerInfo, info.ServerInfo))
}

// infer describes a server whose handshake is not in the file by what it answered.
func (t *Tape) infer() (wire.ServerInfo, error) {
	capabilities := map[string]wire.JSON{}
	var sample calls.Ref
	t.log.Calls(func(table *calls.Table) {
		for id := calls.ID(1); int(id) <= table.Len(); id++ {
			call := table.Call(id)
			if call.FromServer || call.Outcome != calls.OK && call.Outcome != calls.ToolError {
				continue
			}
			sample = call.Response
			switch family, _, _ := strings.Cut(call.Method, "/"); family {
			case "tools", "resources", "prompts", "logging":
				capabilities[family] = wire.EmptyObject
			case "completion":
				capabilities["completions"] = wire.EmptyObject
			}
		}
	})
	info := wire.ServerInfo{Capabilities: wire.Marshal(capabilities)}
	if sample.Frame == 0 {
		return info, nil
	}
	answer, err := t.log.Message(sample)
	info.ServerInfo = answer.Result.Get("_meta", wire.MetaServerInfo)
	return info, err
}
