package check

import (
	"slices"

	"mcpg/target/wire"
)

// The revisions, by what each brought.
const (
	first      = "2024-11-05"
	streamable = "2025-03-26"
	structured = "2025-06-18"
	lastLegacy = wire.LatestLegacy
	modern     = wire.Modern
)

type ruleID int

const (
	validMessages ruleID = iota
	responseShape
	quietNotifications
	requestIDs
	progress
	cancellation
	declaredCapabilities
	negotiatedCapabilities
	inputSchema
	toolNames
	outputSchema
	structuredText
	invalidParams
	missingResource
	completionSize
	initializeVersion
	earlyRequests
	ping
	batches
	origin
	httpResponses
	versionHeader
	getStream
	sessionIDs
	endedSession
	authorization
	discover
	resultType
	requiredMeta
	unsupportedVersion
	mirroredHeaders
	unknownMethod
	noRequests
	inputRequired
	cacheHints
	subscriptions
	requestLogs
	errorCodes
	stableLists
	statelessLifecycle
	portableSchemas
	messageShapes
	toolDescriptions
	ruleCount
)

// Level is how firmly the specification asks for something.
type Level string

// The levels. Breaking a Must fails, and anything else warns.
const (
	Must   Level = "must"
	Should Level = "should"
	Advice Level = "advice"
)

type rule struct {
	id           string
	level        Level // the firmest of its parts
	since, until string
	description  string
	needs        string // the evidence without which it is skipped
}

func (r rule) covers(revision string) bool {
	return revision >= r.since && (revision <= r.until || r.until == modern)
}

func (r rule) revisions() []string {
	covered := slices.DeleteFunc(slices.Clone(wire.Revisions), func(revision string) bool { return !r.covers(revision) })
	slices.Reverse(covered)
	return covered
}

// IDs returns the id of each rule, in the order of a report.
func IDs() []string {
	var ids []string
	for _, r := range rules {
		ids = append(ids, r.id)
	}
	return ids
}

func overHTTP(id ruleID) bool { return id >= origin && id <= authorization || id == mirroredHeaders }

var rules = [ruleCount]rule{
	validMessages:          {"valid-messages", Must, first, modern, "Sends JSON-RPC 2.0 and nothing else", "message from the server"},
	responseShape:          {"response-shape", Must, first, modern, "A response has its request's id, and a result or a well-formed error", "response"},
	quietNotifications:     {"notifications", Must, first, modern, "Notifications get no answer and have no id", "notification"},
	requestIDs:             {"request-ids", Must, first, lastLegacy, "The server's request ids are strings or integers, used once", "request from the server"},
	progress:               {"progress", Must, first, modern, "Progress names an active request and increases", "progress notification"},
	cancellation:           {"cancellation", Should, first, modern, "A cancelled request is left unanswered", "cancelled request"},
	declaredCapabilities:   {"declared-capabilities", Must, first, modern, "Declares what it offers, and lists what it declares", "use of a capability"},
	negotiatedCapabilities: {"negotiated-capabilities", Must, first, modern, "Asks only for what the client declared", "question to the client"},
	inputSchema:            {"input-schema", Must, first, modern, `Each inputSchema has "type":"object", and from 2026-07-28 only valid x-mcp-header`, "tool"},
	toolNames:              {"tool-names", Should, lastLegacy, modern, "Tool names are unique, and 1 to 128 of A-Z a-z 0-9 _ . -", "tool"},
	outputSchema:           {"output-schema", Must, structured, modern, "structuredContent satisfies the tool's outputSchema", "result of a tool with an outputSchema"},
	structuredText:         {"structured-text", Should, structured, modern, "Structured output is repeated as JSON in a text block", "structured result"},
	invalidParams:          {"invalid-params", Should, first, modern, "A bad prompt, prompt argument or log level gets -32602", "request with bad parameters"},
	missingResource:        {"missing-resource", Must, first, modern, "A missing resource gets -32602, or -32002 before 2026-07-28", "read of a missing resource"},
	completionSize:         {"completion-size", Must, first, modern, "A completion has at most 100 values", "completion"},
	initializeVersion:      {"initialize-version", Must, first, lastLegacy, "initialize gives the version asked for, or another that is supported", "answer to initialize"},
	earlyRequests:          {"early-requests", Should, first, lastLegacy, "Asks nothing before notifications/initialized", "finished handshake"},
	ping:                   {"ping", Must, first, lastLegacy, "ping promptly gets an empty result", "ping"},
	batches:                {"batches", Must, streamable, streamable, "Accepts batches", "batch"},
	origin:                 {"origin", Must, first, modern, "Refuses a foreign Origin, from 2025-11-25 with 403", "request with a foreign Origin"},
	httpResponses:          {"http-responses", Must, streamable, modern, "Requests get JSON or an event stream, and notifications an empty 202", "accepted POST"},
	versionHeader:          {"version-header", Must, structured, modern, "An unsupported MCP-Protocol-Version gets 400", "request with an unsupported version"},
	getStream:              {"get-stream", Must, streamable, lastLegacy, "GET gives 405, or an event stream with responses only when resuming", "GET"},
	sessionIDs:             {"session-ids", Must, streamable, lastLegacy, "Session ids are visible ASCII, event ids unique, and a message is on one stream", "session id or event id"},
	endedSession:           {"ended-session", Must, streamable, lastLegacy, "An ended session gets 404, and a missing session id 400", "request outside its session"},
	authorization:          {"authorization", Must, streamable, modern, "A missing or invalid token gets 401, and metadata names an authorization server", "sign that a token is needed"},
	discover:               {"discover", Must, modern, modern, "Implements server/discover", "server/discover"},
	resultType:             {"result-type", Must, modern, modern, "Every result has a resultType, and should name the server", "result"},
	requiredMeta:           {"required-meta", Must, modern, modern, "A request without the required _meta gets -32602", "request without _meta"},
	unsupportedVersion:     {"unsupported-version", Must, modern, modern, "An unsupported version gets -32022 with supported and requested", "request with an unsupported version"},
	mirroredHeaders:        {"mirrored-headers", Must, modern, modern, "A missing or mismatched MCP header gets 400 and -32020", "request with wrong headers"},
	unknownMethod:          {"unknown-method", Must, modern, modern, "An unknown method gets -32601, over HTTP with 404", "unknown method"},
	noRequests:             {"no-server-requests", Must, modern, modern, "Sends no requests, and cancels only subscriptions", "result"},
	inputRequired:          {"input-required", Must, modern, modern, "input_required answers only the three methods that allow it, and says what is needed", "input_required result"},
	cacheHints:             {"cache-hints", Must, modern, modern, "Cacheable results have ttlMs and cacheScope, with one scope across pages", "cacheable result"},
	subscriptions:          {"subscriptions", Must, modern, modern, "A subscription is acknowledged first, tagged, and carries only what was asked for", "subscription"},
	requestLogs:            {"request-logs", Must, modern, modern, "Logs only for a request that gave a log level", "log message"},
	errorCodes:             {"error-codes", Must, modern, modern, "Uses no retired or undefined error code of the reserved range", "error"},
	stableLists:            {"stable-lists", Must, modern, modern, "Lists are the same on every connection, and tools should keep their order", "list made twice"},
	statelessLifecycle:     {"stateless-lifecycle", Should, modern, modern, "Exits at the end of its input; if stateless only, refuses GET, DELETE and initialize clearly", "such probe"},
	portableSchemas:        {"portable-schemas", Advice, first, modern, "Tool schemas avoid what clients handle badly", "tool"},
	messageShapes:          {"message-shapes", Must, first, modern, "Each message has the fields and types that its revision gives it", "message from the server"},
	toolDescriptions:       {"tool-descriptions", Advice, first, modern, "Tools are described plainly, with nothing hidden, and their ui:// pages exist", "tool"},
}
