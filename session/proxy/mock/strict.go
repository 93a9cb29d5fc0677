package mock

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"

	"mcpg/redact"
	"mcpg/session/schema"
	"mcpg/target/remote"
	"mcpg/target/wire"
)

// batchRevision is the only revision that has batches.
const batchRevision = "2025-03-26"

// check returns why a message must be refused, or nil. Without --strict, only a
// revision that the mock does not speak is.
func (c *client) check(ctx context.Context, in input) *refusal {
	version := in.Params.Get("_meta", wire.MetaVersion)
	isStateless := in.Kind == wire.Request && version != ""
	if c.server.Strict && isStateless && c.overHTTP {
		refused := c.checkMirroredHeaders(ctx, in)
		if refused != nil {
			return refused
		}
	}
	if isStateless && !slices.Contains(wire.Revisions, version.Str()) {
		return unsupportedVersion(version)
	}
	if !c.server.Strict {
		return nil
	}
	if refused := checkShape(in.Message); refused != nil {
		return refused
	}
	if isStateless {
		return checkStateless(in.Message)
	}
	return c.checkLegacy(in)
}

func unsupportedVersion(requested wire.JSON) *refusal {
	refused := refuse(wire.CodeUnsupportedVersion, "unsupported protocol version")
	refused.Data = wire.EmptyObject.With("supported", wire.Marshal(wire.Revisions)).With("requested", requested)
	return refused
}

func checkShape(message wire.Message) *refusal {
	// The message is parsed alone, since how its line ended is no reason to refuse it.
	problem := wire.Parse(string(message.Raw))[0].Problem
	if problem != "" {
		return refuse(wire.CodeInvalidRequest, "%s", problem)
	}
	if message.Params != "" && !message.Params.IsObject() {
		return refuse(wire.CodeInvalidRequest, "params must be an object")
	}
	arguments := message.Params.Get("arguments")
	if arguments != "" && !arguments.IsObject() && surfaceOf(message.Method) != nil {
		return refuse(wire.CodeInvalidParams, "arguments must be an object").withStatus(0)
	}
	return nil
}

func checkStateless(request wire.Message) *refusal {
	meta := request.Params.Get("_meta")
	if !meta.Get(wire.MetaCapabilities).IsObject() {
		return refuse(wire.CodeInvalidParams, "_meta lacks the object %s", wire.MetaCapabilities)
	}
	level := meta.Get(wire.MetaLogLevel)
	if level != "" && !slices.Contains(wire.LogLevels, level.Str()) {
		return refuse(wire.CodeInvalidParams, "%s must be one of %s", wire.MetaLogLevel, strings.Join(wire.LogLevels, ", ")).withStatus(0)
	}
	switch request.Method {
	case "initialize", "ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe", "tasks/result", "tasks/list":
		return refuse(wire.CodeMethodNotFound, "revision %s has no %s", wire.Modern, request.Method).withStatus(http.StatusNotFound)
	}
	return nil
}

// checkLegacy checks a message that does not name its revision in _meta.
func (c *client) checkLegacy(in input) *refusal {
	c.mu.Lock()
	initialized := c.capabilities != ""
	c.mu.Unlock()
	headerVersion := in.header.Get(remote.VersionHeader)
	switch {
	case in.Method == "initialize":
		return checkInitialize(in.Params)
	case headerVersion != "" && !slices.Contains(wire.Revisions, headerVersion):
		return unsupportedVersion(wire.Quote(headerVersion))
	case wire.IsModern(headerVersion) && in.Kind == wire.Notification:
		return nil
	case wire.IsModern(headerVersion) && in.Kind == wire.Response:
		return refuse(wire.CodeInvalidRequest, "in revision %s a client sends no responses", headerVersion)
	case wire.IsModern(headerVersion), in.Method == "server/discover", in.Method == "subscriptions/listen":
		return refuse(wire.CodeInvalidParams, "_meta lacks %s", wire.MetaVersion)
	case initialized:
		return nil
	case c.overHTTP:
		return refuse(wire.CodeInvalidParams, "it has neither the %s header that initialize gives, nor %s in _meta", remote.SessionHeader, wire.MetaVersion)
	case in.Kind == wire.Request && in.Method != "ping":
		return refuse(wire.CodeInvalidParams, "it came before initialize, and has no %s in _meta", wire.MetaVersion)
	}
	return nil
}

func checkInitialize(params wire.JSON) *refusal {
	info := params.Get("clientInfo")
	if params.Get("protocolVersion").IsString() && params.Get("capabilities").IsObject() && info.Get("name").IsString() && info.Get("version").IsString() {
		return nil
	}
	return refuse(wire.CodeInvalidParams, "it needs protocolVersion, capabilities, and clientInfo with a name and a version")
}

func (c *client) checkBatch(messages []wire.Message) *refusal {
	if !c.server.Strict {
		return nil
	}
	for _, message := range messages {
		if message.Method == "initialize" {
			return refuse(wire.CodeInvalidRequest, "initialize must not be in a batch")
		}
		revision := c.player.Revision(message)
		if revision != batchRevision {
			return refuse(wire.CodeInvalidRequest, "revision %s has no batches", revision)
		}
	}
	return nil
}

// checkMediaTypes checks what every POST must say of its body and of the answers that it takes.
func checkMediaTypes(header http.Header) *refusal {
	if !strings.HasPrefix(strings.ToLower(header.Get("Content-Type")), jsonType) {
		return refuse(wire.CodeInvalidRequest, "Content-Type must be %s", jsonType).withStatus(http.StatusUnsupportedMediaType)
	}
	if !accepts(header, jsonType) || !accepts(header, eventStream) {
		return refuse(wire.CodeInvalidRequest, "Accept must list both %s and %s", jsonType, eventStream).withStatus(http.StatusNotAcceptable)
	}
	return nil
}

// checkMirroredHeaders checks the headers that repeat a request's body in the stateless era.
func (c *client) checkMirroredHeaders(ctx context.Context, in input) *refusal {
	wanted := map[string]string{remote.VersionHeader: in.Params.Get("_meta", wire.MetaVersion).Str(), "Mcp-Method": in.Method}
	subject := wire.Subject(in.Method, in.Params)
	if subject != "" {
		wanted["Mcp-Name"] = subject
	}
	if in.Method == "tools/call" {
		// A file that cannot be read fails the request later. Invalid annotations are the server's mistake.
		tool, _ := c.server.Index.Definition(ctx, wire.Tools, wanted["Mcp-Name"])
		params, _ := schema.ParamHeaders(tool.Get("inputSchema"), in.Params.Get("arguments"))
		maps.Copy(wanted, params)
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		values := in.header.Values(name)
		if len(values) == 0 {
			return refuse(wire.CodeHeaderMismatch, "the header %s is missing", name)
		}
		if len(values) > 1 || !sameHeaderValue(remote.DecodeValue(values[0]), wanted[name]) {
			return refuse(wire.CodeHeaderMismatch, "the header %s does not match the body", name)
		}
	}
	return nil
}

// sameHeaderValue compares numbers by their value, and anything else as text.
func sameHeaderValue(given, wanted string) bool {
	a, _ := wire.ParseJSON(given) // empty unless it is JSON
	b, _ := wire.ParseJSON(wanted)
	return given == wanted || a.IsNumber() && b.IsNumber() && a.Equal(b)
}

// surfaceOf returns the list that defines the arguments of a method, if one does.
func surfaceOf(method string) *wire.Surface {
	switch method {
	case "tools/call":
		return &wire.Tools
	case "prompts/get":
		return &wire.Prompts
	}
	return nil
}

// checkArguments validates arguments that the recorded server never saw against its schema.
func (c *client) checkArguments(ctx context.Context, request wire.Message) *refusal {
	surface := surfaceOf(request.Method)
	arguments := cmp.Or(request.Params.Get("arguments"), wire.EmptyObject)
	// A marker that the client passes on from a replayed result need not fit the schema.
	if surface == nil || redact.IsMasked(string(arguments)) {
		return nil
	}
	definition, err := c.server.Index.Definition(ctx, *surface, request.Params.Get("name").Str())
	if err != nil {
		return c.failure(request, err)
	}
	problems := schema.Validate(schema.InputSchema(*surface, definition), arguments)
	if len(problems) == 0 {
		return nil
	}
	refused := refuse(wire.CodeInvalidParams, "invalid arguments: %s", problems[0].Message).withStatus(0)
	refused.asToolError = *surface == wire.Tools && c.player.Revision(request) >= wire.LatestLegacy
	return refused
}
