package replay

import (
	"slices"

	"mcpg/target/wire"
)

const (
	// CodeResourceNotFound is the older era's error for a missing resource.
	CodeResourceNotFound = -32002
	// lowestReservedCode ends the range of error codes that the stateless era reserves.
	lowestReservedCode = -32099
)

// emptyCursor stands in for the cursor "", which a client of the older era takes for the end of a list.
const emptyCursor wire.JSON = `"mcpg-empty-cursor"`

// A translator words one recorded call's messages in the caller's revision.
// Between equal revisions it changes nothing, so a server's mistakes replay too.
type translator struct {
	from, to   string
	request    wire.Message
	logLevel   string    // the least severe that the caller wants, or "" for none
	serverInfo wire.JSON // for a result that enters the stateless era
}

func (p *Player) translatorFor(recorded recordedCall, request wire.Message) (translator, error) {
	from, err := recorded.revision()
	if err != nil {
		return translator{}, err
	}
	t := translator{from: from, to: p.Revision(request), request: request, logLevel: p.wantedLogLevel(request)}
	if t.crossesEras() && wire.IsModern(t.to) {
		t.serverInfo, err = p.index.serverInfo()
	}
	return t, err
}

func (t translator) crossesEras() bool { return wire.IsModern(t.from) != wire.IsModern(t.to) }

// delivers reports whether the caller has asked for a notification, where its era needs that.
func (t translator) delivers(notification wire.Message) bool {
	switch notification.Method {
	case "notifications/progress":
		return t.request.Params.Get("_meta", "progressToken") != ""
	case "notifications/message":
		severity := slices.Index(wire.LogLevels, notification.Params.Get("level").Str())
		return t.logLevel != "" && (severity < 0 || severity >= slices.Index(wire.LogLevels, t.logLevel))
	case "notifications/tasks", "notifications/tasks/status", "notifications/elicitation/complete", "notifications/cancelled":
		return !t.crossesEras()
	}
	// In the stateless era, news of lists and resources comes only on a subscription.
	isNews := notification.Method == "notifications/resources/updated" || wire.IsListChange(notification.Method)
	return !isNews || !t.crossesEras() || !wire.IsModern(t.to)
}

func (t translator) failure(failure wire.JSON) wire.JSON {
	if !t.crossesEras() {
		return failure
	}
	code := failure.Get("code").Int()
	switch {
	case !wire.IsModern(t.to):
		if t.request.Method == "resources/read" && code == wire.CodeInvalidParams {
			return failure.With("code", wire.Marshal(CodeResourceNotFound))
		}
	case code == CodeResourceNotFound:
		return failure.With("code", wire.Marshal(wire.CodeInvalidParams))
	case lowestReservedCode <= code && code <= wire.CodeHeaderMismatch:
		// The older era left these to the server, and the stateless one gives them meanings.
		return failure.With("code", wire.Marshal(wire.CodeInternalError))
	}
	return failure
}

func (t translator) result(result wire.JSON) wire.JSON {
	if t.from == t.to || !result.IsObject() {
		return result
	}
	result = contentFor(t.to, t.request.Method, result)
	if !t.crossesEras() {
		return result
	}
	cursor := result.Get("nextCursor")
	switch {
	case cursor == `""` && !wire.IsModern(t.to):
		result = result.With("nextCursor", emptyCursor)
	case cursor == `""`, cursor == wire.Null:
		result = result.With("nextCursor", "")
	}
	if wire.IsModern(t.to) {
		return withStatelessFields(t.request.Method, result, t.serverInfo)
	}
	return withoutStatelessFields(result)
}

func restoreEmptyCursor(params wire.JSON) wire.JSON {
	if params.Get("cursor") == emptyCursor {
		return params.With("cursor", `""`)
	}
	return params
}

// withStatelessFields adds what the stateless era requires of a result.
func withStatelessFields(method string, result, serverInfo wire.JSON) wire.JSON {
	addMissing := func(key string, value wire.JSON) {
		if result.Get(key) == "" {
			result = result.With(key, value)
		}
	}
	addMissing("resultType", `"complete"`)
	if wire.IsListMethod(method) || method == "server/discover" || method == "resources/read" {
		addMissing("ttlMs", "0")
		addMissing("cacheScope", `"private"`)
	}
	meta := result.Get("_meta")
	if serverInfo != "" && meta.Get(wire.MetaServerInfo) == "" {
		result = result.With("_meta", meta.With(wire.MetaServerInfo, serverInfo))
	}
	return result
}

// withoutStatelessFields takes them out again. Some clients refuse an empty result that has more.
func withoutStatelessFields(result wire.JSON) wire.JSON {
	result = result.With("resultType", "").With("ttlMs", "").With("cacheScope", "")
	meta := result.Get("_meta").With(wire.MetaServerInfo, "")
	if meta == wire.EmptyObject {
		meta = ""
	}
	return result.With("_meta", meta)
}

// capabilitiesAcrossEras takes out what a replay cannot give a caller of the other era.
func capabilitiesAcrossEras(capabilities wire.JSON) wire.JSON {
	capabilities = capabilities.With("tasks", "")
	extensions := capabilities.Get("extensions")
	if extensions.IsObject() {
		capabilities = capabilities.With("extensions", extensions.With("io.modelcontextprotocol/tasks", ""))
	}
	resources := capabilities.Get("resources")
	if resources.IsObject() {
		capabilities = capabilities.With("resources", resources.With("subscribe", ""))
	}
	return capabilities
}

// questionParamsFor words a question's params in a revision.
func questionParamsFor(revision string, question Question) wire.JSON {
	if !question.Params.IsObject() {
		return question.Params
	}
	// These tie the question to the recorded client's progress tokens and tasks.
	params := question.Params.With("_meta", "").With("task", "")
	switch {
	case params.Get("mode").Str() != "url":
	case wire.IsModern(revision):
		params = params.With("elicitationId", "")
	case params.Get("elicitationId") == "":
		params = params.With("elicitationId", wire.Quote(question.Key))
	}
	return params
}
