package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpg/session"
	"mcpg/target/wire"
)

// reply is what a request got: a response, an HTTP status, both, or nothing.
type reply struct {
	result, failure wire.JSON
	status          int
}

func (r reply) code() int64 { return r.failure.Get("code").Int() }

// refuses reports whether the reply is a JSON-RPC error with a code and, over HTTP, a status.
func (r reply) refuses(code int64, status int) bool {
	return r.code() == code && (r.status == 0 || r.status == status)
}

func (r reply) String() string {
	var parts []string
	if r.status != 0 {
		parts = append(parts, fmt.Sprintf("HTTP %d", r.status))
	}
	if r.failure != "" {
		parts = append(parts, "error "+quote(r.failure.Get("code")))
	} else if r.result != "" {
		parts = append(parts, "a result")
	}
	return cmp.Or(strings.Join(parts, " with "), "no answer")
}

// answered judges the response to a request.
func (j *judge) answered(r *request, m wire.Message) {
	j.close(r)
	j.revision = r.revision
	if r.revision == "" || r.Kind == wire.Malformed {
		return
	}
	got := reply{result: m.Result, failure: m.Error}
	if r.exchange != nil && r.exchange == j.exchange {
		got.status = r.exchange.status
	}
	late := j.frame.Time.Sub(r.cancelledAt)
	if !r.cancelledAt.IsZero() && late > crossing && r.Method != "subscriptions/listen" {
		j.find(cancellation, Warn, "%s was answered over a second after it was cancelled", r.Method)
	}
	j.expectations(r, got)
	if j.modern() {
		j.answeredStateless(r, got)
	}
	if got.failure == "" && got.result.IsObject() {
		j.succeeded(r, got.result)
	}
}

// expectations judges the requests that have one right reply. They are known
// by what they hold, so that a client's own count too, or else by a probe's name.
func (j *judge) expectations(r *request, got reply) {
	if r.batched {
		refused := got.failure != "" && (got.code() == wire.CodeInvalidRequest || got.code() == wire.CodeParseError)
		j.must(batches, !refused && (got.result != "" || got.failure != ""), "a batch got %v", got)
		return
	}
	if r.exchange != nil && r.exchange.deviant {
		return
	}
	wantsInvalidParams := func(what string) {
		if got.code() != wire.CodeMethodNotFound {
			j.should(invalidParams, got.code() == wire.CodeInvalidParams, "%s got %v, not error -32602", what, got)
		}
	}
	level := r.meta(wire.MetaLogLevel)
	if r.Method == "logging/setLevel" {
		level = r.Params.Get("level")
	}
	switch {
	case j.modern() && j.wrongStateless(r, got):
	case r.probe == probeBadCursor:
		// Hardly any server that gives its list in one page looks at the cursor.
		if got.code() != wire.CodeMethodNotFound {
			j.expect(invalidParams, Note, got.code() == wire.CodeInvalidParams, "%s with a made-up cursor got %v, where the specification suggests error -32602", r.Method, got)
		}
	case r.probe == probeUnknownPrompt:
		wantsInvalidParams("an unknown prompt")
	case r.probe == probeMissingArgument:
		wantsInvalidParams("a prompt without its required arguments")
	case level != "" && !masked(level) && !slices.Contains(wire.LogLevels, level.Str()):
		wantsInvalidParams("an invalid log level")
	case r.probe == probeMissingResource:
		j.readMissing(got)
	case r.Method == "resources/read" && (got.result != "" || got.failure != ""):
		j.noteRead(r.Params.Get("uri").Str(), got)
	case r.Method == "ping":
		j.must(ping, got.result.IsObject() && got.result.With("_meta", "") == wire.EmptyObject, "ping got %v, where {} is due", got)
	case r.Method == "initialize":
		j.initialized(r, got)
	}
}

const codeResourceNotFound = -32002

func (j *judge) readMissing(got reply) {
	want := int64(codeResourceNotFound)
	if j.modern() {
		want = wire.CodeInvalidParams
	}
	for range got.result.Get("contents").Elements() {
		return // a template may match any URI
	}
	if got.result.Get("resultType").Str() != "input_required" {
		j.expect(missingResource, j.mustSince(modern), got.code() == want, "reading a missing resource got %v, not error %d", got, want)
	}
}

func (j *judge) initialized(r *request, got reply) {
	asked := r.Params.Get("protocolVersion").Str()
	given := got.result.Get("protocolVersion").Str()
	switch {
	case wire.IsModern(j.negotiated) && r.probe != "":
		j.refusedInitialize(got)
		return
	case got.result == "":
		if asked == noSuchVersion {
			j.find(initializeVersion, Warn, "initialize with an unknown version got %v, not a version that the server supports", got)
		}
		return
	case given == "":
		j.find(initializeVersion, Fail, "the result of initialize has no protocolVersion")
	case given == noSuchVersion:
		j.find(initializeVersion, Fail, "the server agreed to the made-up version %s", given)
	default:
		j.must(initializeVersion, given == asked || !j.versions[asked], "asked for %s, which it supports, the server answered %s", asked, given)
	}
	j.versions[given] = true
	own := j.handshake()
	own.server = cmp.Or(got.result.Get("capabilities"), wire.EmptyObject)
	if given >= first && !wire.IsModern(given) {
		own.version = given
	}
	if r.probe == "" {
		j.latest = own
	}
}

// declared returns the server's capabilities, if they are known.
func (j *judge) declared() wire.JSON {
	if j.modern() {
		return j.discovered.Get("capabilities")
	}
	return j.handshake().server
}

// offers notes that the server did something that needs a capability.
func (j *judge) offers(capability, what string) {
	declared := j.declared()
	if declared != "" {
		j.must(declaredCapabilities, declared.Get(capability).Present(), "the server does not declare %s, yet has %s", capability, what)
	}
}

func (j *judge) succeeded(r *request, result wire.JSON) {
	for _, surface := range wire.Surfaces {
		if r.Method == surface.Method {
			j.page(r, surface, result)
		}
	}
	switch r.Method {
	case "tools/call":
		j.toolResult(r, result)
	case "resources/read", "prompts/get":
		capability, _, _ := strings.Cut(r.Method, "/")
		j.offers(capability, r.Method)
	case "completion/complete":
		count := len(slices.Collect(result.Get("completion", "values").Elements()))
		j.must(completionSize, count <= 100, "a completion has %d values", count)
		if count > 0 && j.revision >= streamable {
			j.offers("completions", r.Method)
		}
	case "tasks/get", "tasks/cancel", "tasks/result":
		id := r.Params.Get("taskId").Str()
		started := j.tasks[id]
		if started == nil {
			return
		}
		final := result.Get("result")
		if r.Method == "tasks/result" {
			final = result
		}
		j.taskStatus(result)
		if final.IsObject() {
			j.endProgress(started)
			delete(j.tasks, id)
			j.toolResult(started, final)
		}
	}
}

func (j *judge) taskStatus(task wire.JSON) {
	status := task.Get("status").Str()
	started := j.tasks[task.Get("taskId").Str()]
	if started != nil && (status == "completed" || status == "failed" || status == "cancelled") {
		j.endProgress(started)
	}
}

func (j *judge) toolResult(r *request, result wire.JSON) {
	var kind, task, content, structuredContent, isError wire.JSON
	for key, value := range result.Members() { // once, as results can be large
		switch key {
		case "resultType":
			kind = value
		case "task":
			task = value.Get("taskId")
		case "content":
			content = value
		case "structuredContent":
			structuredContent = value
		case "isError":
			isError = value
		}
	}
	if kind.Str() == "task" {
		task = result.Get("taskId")
	}
	if task != "" {
		j.tasks[strings.Clone(task.Str())], j.tokens[r.token] = r, r
	}
	if task != "" || kind.Str() == "input_required" || isError.Bool() {
		return
	}
	j.offers("tools", r.Method)
	name := r.Params.Get("name").Str()
	tool := j.tools[name]
	if tool.Get("outputSchema").IsObject() {
		j.hold(outputSchema)
		for _, problem := range session.OutputProblems(tool, result) {
			j.find(outputSchema, Fail, "%s: %s", name, problem.Message)
		}
	}
	if !structuredContent.Present() {
		return
	}
	for block := range content.Elements() {
		value, err := wire.ParseJSON(block.Get("text").Str())
		if err == nil && value.Equal(structuredContent) {
			j.hold(structuredText)
			return
		}
	}
	if !masked(result) {
		j.find(structuredText, Warn, "%s: no text block holds the JSON of structuredContent", name)
	}
}
