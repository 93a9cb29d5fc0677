package replay

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"mcpg/target/log/calls"
	"mcpg/target/wire"
)

// A handshake is what the recordings tell of their server.
type handshake struct {
	version string
	info    wire.ServerInfo
	// method and result are those of the recorded handshake, if there is one.
	method string
	result wire.JSON
}

func (s *source) hasHandshake() bool {
	recorded := s.log.Handshake()
	return recorded.Initialize != 0 || recorded.Discover != 0
}

// handshakeSource returns the last source that has a handshake, or else the last.
func (x *Index) handshakeSource() *source {
	for _, source := range slices.Backward(x.sources) {
		if source.hasHandshake() {
			return source
		}
	}
	return x.sources[len(x.sources)-1]
}

// Version returns the recorded protocol revision, or the last of the older era
// if the files do not tell.
func (x *Index) Version(ctx context.Context) (string, error) {
	err := x.await(ctx, func() (bool, error) { return !x.isSmall() && x.handshakeSource().hasHandshake(), nil })
	return cmp.Or(x.handshakeSource().log.Handshake().Version, wire.LatestLegacy), err
}

// CheckOneServer fails if the recordings, as far as they have been read, name different servers.
func (x *Index) CheckOneServer() error {
	var firstName string
	for _, source := range x.sources {
		if !source.hasHandshake() {
			continue
		}
		recorded, err := source.readHandshake()
		if err != nil {
			return err
		}
		name := recorded.info.ServerInfo.Get("name").Str()
		firstName = cmp.Or(firstName, name)
		if name != "" && name != firstName {
			return fmt.Errorf("recording %d is of the server %q, and an earlier one of %q; give each server a mock of its own", source.order+1, name, firstName)
		}
	}
	return nil
}

// readHandshake reads the latest handshake of a source that has one.
func (s *source) readHandshake() (handshake, error) {
	recorded := s.log.Handshake()
	id := recorded.Initialize
	if recorded.Discover != 0 && (id == 0 || wire.IsModern(recorded.Version)) {
		id = recorded.Discover
	}
	call := s.log.Call(id)
	response, err := s.message(call.Response)
	return handshake{
		version: cmp.Or(recorded.Version, wire.LatestLegacy),
		info:    wire.ParseServerInfo(response.Result),
		method:  call.Method,
		result:  response.Result,
	}, err
}

// handshake returns the recorded handshake, or else what the answers tell of the server.
func (x *Index) handshake() (handshake, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.catchUp()
	if x.knownHandshake != nil && x.handshakeRead == x.frames {
		return *x.knownHandshake, nil
	}
	source := x.handshakeSource()
	read := x.inferHandshake
	if source.hasHandshake() {
		read = source.readHandshake
	}
	known, err := read()
	if err != nil {
		return handshake{}, err
	}
	if known.info.ServerInfo == "" {
		known.info.ServerInfo = wire.EmptyObject.With("name", wire.Quote(source.log.Header().Target.Name)).With("version", `"unknown"`)
	}
	x.knownHandshake = &known
	x.handshakeRead = x.frames
	return known, nil
}

func (x *Index) serverInfo() (wire.JSON, error) {
	known, err := x.handshake()
	return known.info.ServerInfo, err
}

// inferHandshake describes a server whose handshake is not in the files by what it answered.
func (x *Index) inferHandshake() (handshake, error) {
	capabilities := map[string]wire.JSON{}
	inferred := handshake{version: wire.LatestLegacy}
	for _, source := range x.sources {
		var lastResponse calls.Ref
		source.log.Calls(func(table *calls.Table) {
			for id := calls.ID(1); int(id) <= table.Len(); id++ {
				call := table.Call(id)
				if call.FromServer || call.Outcome != calls.OK && call.Outcome != calls.ToolError {
					continue
				}
				lastResponse = call.Response
				capability := capabilityOf(call.Method)
				if capability != "" {
					capabilities[capability] = wire.EmptyObject
				}
			}
		})
		response, err := source.message(lastResponse)
		if err != nil {
			return handshake{}, err
		}
		inferred.info.ServerInfo = cmp.Or(response.Result.Get("_meta", wire.MetaServerInfo), inferred.info.ServerInfo)
		inferred.version = cmp.Or(source.log.Handshake().Version, inferred.version)
	}
	inferred.info.Capabilities = wire.Marshal(capabilities)
	return inferred, nil
}

// capabilityOf returns the capability that a server declares for a method, or "".
func capabilityOf(method string) string {
	prefix, _, _ := strings.Cut(method, "/")
	switch prefix {
	case "tools", "resources", "prompts", "logging":
		return prefix
	case "completion":
		return "completions"
	}
	return ""
}

// withoutUnrecorded takes out the capabilities of lists of whose methods no call was recorded.
func (x *Index) withoutUnrecorded(capabilities wire.JSON) wire.JSON {
	x.mu.Lock()
	defer x.mu.Unlock()
	recorded := map[string]bool{}
	for method := range x.subjects {
		recorded[capabilityOf(method)] = true
	}
	for _, surface := range wire.Surfaces {
		if !recorded[surface.Capability] {
			capabilities = capabilities.With(surface.Capability, "")
		}
	}
	return capabilities
}
