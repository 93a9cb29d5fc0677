package check

import (
	"net/http"
	"slices"
	"strings"

	"mcpg/target/log/calls"
	"mcpg/target/remote"
	"mcpg/target/wire"
)

// wrongStateless judges the reply to a request that the stateless era must
// refuse, and reports whether it was one.
func (j *judge) wrongStateless(r *request, got reply) bool {
	version := r.meta(wire.MetaVersion).Str()
	mismatch := headerFault(r)
	// A request with two faults may be refused for either.
	refusedForVersion := got.code() == wire.CodeUnsupportedVersion && (version == futureVersion || j.lacksVersion(version))
	refusedForName := r.Params.Get("uri") == missingURI().Get("uri") && got.code() == wire.CodeInvalidParams
	switch {
	case refusedForVersion:
		j.refusedVersion(got)
	case mismatch != "" && refusedForName:
	case version != "" && r.meta(wire.MetaCapabilities) == "" && mismatch == "":
		j.must(requiredMeta, got.refuses(wire.CodeInvalidParams, http.StatusBadRequest),
			"a request without clientCapabilities got %v, not error -32602 (over HTTP, with 400)", got)
	case mismatch != "" && r.meta(wire.MetaCapabilities) != "":
		j.must(mirroredHeaders, got.refuses(wire.CodeHeaderMismatch, http.StatusBadRequest), "%s got %v, not HTTP 400 with error -32020", mismatch, got)
	case got.code() == wire.CodeUnsupportedVersion:
		j.refusedVersion(got)
	case version == futureVersion && mismatch == "":
		j.find(unsupportedVersion, Fail, "the made-up version %s got %v, not error -32022", version, got)
	case r.probe == probeUnknownMethod || got.code() == wire.CodeMethodNotFound && got.status != 0:
		j.must(unknownMethod, got.refuses(wire.CodeMethodNotFound, http.StatusNotFound), "an unknown method got %v, not error -32601 (over HTTP, with 404)", got)
	default:
		return false
	}
	return true
}

func (j *judge) refusedVersion(got reply) {
	data := got.failure.Get("data")
	j.must(unsupportedVersion, data.Get("supported").IsArray() && data.Get("requested").IsString(), "error -32022 lacks data.supported or data.requested")
}

// lacksVersion reports whether the server is not known to support a version.
func (j *judge) lacksVersion(version string) bool {
	supported := slices.Collect(j.discovered.Get("supportedVersions").Elements())
	return version != j.negotiated && !slices.Contains(supported, wire.Quote(version))
}

// headerFault says how a request's headers fail to mirror its body, if they were recorded and do.
func headerFault(r *request) string {
	if r.exchange == nil || len(r.exchange.headers) == 0 || r.meta(wire.MetaVersion) == "" {
		return ""
	}
	for _, mirror := range [...][2]string{
		{remote.VersionHeader, r.meta(wire.MetaVersion).Str()}, {"Mcp-Method", r.Method}, {"Mcp-Name", wire.Subject(r.Method, r.Params)},
	} {
		name, want := mirror[0], mirror[1]
		value := header(r.exchange.headers, name)
		switch {
		case value == want, want == "", strings.HasPrefix(value, "=?base64?"), masked(wire.JSON(value + want)):
		case value != "":
			return "a request with the wrong " + name
		case name != remote.VersionHeader:
			return "a request without " + name
		}
	}
	return ""
}

func (j *judge) answeredStateless(r *request, got reply) {
	if got.failure != "" {
		code := got.code()
		retired := code == codeResourceNotFound || code == -32042
		undefined := code < wire.CodeUnsupportedVersion && code >= -32099 && !j.mayBeExtended(r)
		j.must(errorCodes, !retired && !undefined, "%s got error %d, which %s does not define", r.Method, code, modern)
		if code == wire.CodeMissingCapability {
			j.must(negotiatedCapabilities, got.failure.Get("data", "requiredCapabilities").IsObject(), "error -32021 lacks data.requiredCapabilities")
		}
		if r.Method == "server/discover" && code == wire.CodeMethodNotFound {
			j.find(discover, Fail, "server/discover got %v", got)
		}
		return
	}
	j.hold(noRequests)
	result := got.result
	kind := result.Get("resultType")
	j.must(resultType, j.allowsResultType(r, kind.Str()), "the resultType of %s is %s", r.Method, quote(kind))
	if result.Get("_meta", wire.MetaServerInfo) == "" {
		j.find(resultType, Warn, "the result of %s has no %s in _meta", r.Method, wire.MetaServerInfo)
	}
	if r.Method == "server/discover" {
		j.discovered = result
		j.must(discover, result.Get("supportedVersions").IsArray() && result.Get("capabilities").IsObject(), "the result of server/discover lacks supportedVersions or capabilities")
	}
	switch {
	case kind.Str() == "input_required":
		j.askedForInput(r, result)
	case cacheable(r):
		ttl, scope := result.Get("ttlMs"), result.Get("cacheScope")
		j.must(cacheHints, isInteger(ttl) && ttl.Float() >= 0, "the ttlMs of %s is %s", r.Method, quote(ttl))
		j.must(cacheHints, scope.Str() == "public" || scope.Str() == "private", "the cacheScope of %s is %s", r.Method, quote(scope))
	}
}

func cacheable(r *request) bool {
	if r.Method == "resources/read" {
		return r.Params.Get("inputResponses") == "" && r.Params.Get("requestState") == ""
	}
	return r.Method == "server/discover" || slices.ContainsFunc(wire.Surfaces, func(s wire.Surface) bool { return s.Method == r.Method })
}

func (j *judge) askedForInput(r *request, result wire.JSON) {
	requests := result.Get("inputRequests")
	extended := j.mayBeExtended(r)
	j.must(inputRequired, calls.IsStepMethod(r.Method) || extended && !isCoreMethod(r.Method), "%s was answered with input_required", r.Method)
	j.must(inputRequired, requests.IsObject() || result.Get("requestState").IsString(), "input_required has neither inputRequests nor requestState")
	for _, request := range requests.Members() {
		method := request.Get("method")
		j.must(inputRequired, masked(request) || extended && method.IsString() || slices.Contains([]string{wire.Elicitation, wire.Sampling, wire.Roots}, method.Str()),
			"the method of an input request is %s", quote(method))
		j.question(method.Str(), request.Get("params"), r.meta(wire.MetaCapabilities))
	}
}

// statelessOnly returns the server's versions, if none is of the older era.
func (j *judge) statelessOnly() (versions []string) {
	for version := range j.discovered.Get("supportedVersions").Elements() {
		if !wire.IsModern(version.Str()) {
			return nil
		}
		versions = append(versions, version.Str())
	}
	return versions
}

func (j *judge) refusedInitialize(got reply) {
	versions := j.statelessOnly()
	if len(versions) > 0 && got.result == "" {
		j.revision = modern
		named := slices.ContainsFunc(versions, func(version string) bool { return strings.Contains(string(got.failure)+j.frame.Body, version) })
		j.should(statelessLifecycle, named, "the refusal of initialize does not name the versions that the server supports")
	}
}

const listen = "subscriptions/listen"

// filterKey returns the member of a subscription's filter that asks for a notification.
func filterKey(method string) string {
	switch method {
	case "notifications/tools/list_changed":
		return "toolsListChanged"
	case "notifications/prompts/list_changed":
		return "promptsListChanged"
	case "notifications/resources/list_changed":
		return "resourcesListChanged"
	case "notifications/resources/updated":
		return "resourceSubscriptions"
	}
	return ""
}

func (j *judge) notifiedStateless(m wire.Message) {
	tag := m.Params.Get("_meta", wire.MetaSubscriptionID)
	onListenStream := j.exchange != nil && len(j.exchange.requests) == 1 && j.exchange.requests[0].Method == listen
	acknowledges := m.Method == "notifications/subscriptions/acknowledged"
	switch {
	case m.Method == "notifications/cancelled":
		r := j.requestFor(m.Params.Get("requestId"))
		j.must(noRequests, r == nil && tag != "" || r != nil && r.Method == listen, "the server cancelled something other than a subscription")
	case m.Method == "notifications/message" && (onListenStream || tag != ""):
		j.find(requestLogs, Fail, "a log message came on a subscription")
	case m.Method == "notifications/message":
		j.logged(m.Params.Get("level").Str())
	case tag != "":
		j.delivered(j.requestFor(tag), m, acknowledges)
	case onListenStream || acknowledges || filterKey(m.Method) != "":
		j.find(subscriptions, Fail, "%s has no subscriptionId", m.Method)
	}
}

func (j *judge) logged(level string) {
	wanted := len(j.openRequests().logging) > 0
	j.must(requestLogs, wanted, "a log message (%s) came for no request that gave a log level", level)
}

func (j *judge) delivered(r *request, m wire.Message, acknowledges bool) {
	key := filterKey(m.Method)
	switch {
	case r == nil || r.Method != listen:
		j.find(subscriptions, Fail, "%s names a subscription that is not open", m.Method)
	case acknowledges:
		r.acknowledged = true
		j.hold(subscriptions)
	case !r.acknowledged:
		j.find(subscriptions, Fail, "%s came before the acknowledgement", m.Method)
	case key != "":
		wish := r.Params.Get("notifications", key)
		j.must(subscriptions, wish.Bool() || wish.IsArray() && wish.Compact() != "[]", "%s was not asked for", m.Method)
	}
}
