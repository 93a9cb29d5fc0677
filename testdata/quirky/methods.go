package main

import (
	"cmp"
	"fmt"
	"log"
	"net/http"
	"os"
	"strconv"
	"sync"
	"sync/atomic"

	"mcpg/target/wire"
)

// request is a client's message, with the way back.
type request struct {
	wire.Message
	send   func(wire.JSON)
	header http.Header
}

const (
	capabilities = `"capabilities":{"tools":{"listChanged":true},"resources":{"subscribe":true},"prompts":{},"logging":{},"completions":{}}`
	serverInfo   = `{"name":"quirky","version":"1"}`
)

// canned holds the results that depend on nothing.
var canned = map[string]wire.JSON{
	"ping": `{}`, "logging/setLevel": `{}`, "resources/unsubscribe": `{}`,
	"resources/list":      `{"resources":[{"uri":"quirky://note","name":"note"}]}`,
	"resources/read":      `{"contents":[{"uri":"quirky://note","text":"a note"}]}`,
	"prompts/list":        `{"prompts":[{"name":"greet","arguments":[{"name":"who","required":true}]}]}`,
	"completion/complete": `{"completion":{"values":["one","two"]}}`,
}

func (r request) modern() bool { return r.Params.Get("_meta", wire.MetaVersion) != "" }

func (r request) reply(format string, args ...any) {
	result := wire.JSON(fmt.Sprintf(format, args...))
	if r.modern() && result.Get("resultType") == "" {
		result = result.With("resultType", `"complete"`)
		if r.Method == "tools/call" && has("resultType") {
			result = result.With("resultType", wire.Quote(habits["resultType"]))
		}
	}
	r.send(wire.NewResult(r.ID, result))
}

func (r request) fail(code int64, message string) {
	r.send(wire.NewError(r.ID, &wire.RPCError{Code: code, Message: message}))
}

func (r request) notify(method, format string, args ...any) {
	r.send(wire.NewRequest("", "notifications/"+method, wire.JSON(fmt.Sprintf(format, args...))))
}

func (r request) handle() {
	switch {
	case r.Kind == wire.Response:
		if waiter, ok := questions.LoadAndDelete(r.ID); ok {
			waiter.(chan wire.JSON) <- cmp.Or(r.Result, r.Error)
		}
	case r.Kind != wire.Request, r.Method == habits["silent"]:
	case r.Method == habits["exit"]:
		log.Print("cannot handle ", r.Method)
		os.Exit(3)
	case r.Method == habits["refuse"]:
		r.fail(wire.CodeInternalError, "refused")
	case r.Method == habits["lack"]:
		r.fail(wire.CodeMethodNotFound, "method not found")
	case canned[r.Method] != "":
		r.reply("%s", canned[r.Method])
	default:
		r.answer()
	}
}

func (r request) answer() {
	method := r.Method
	switch {
	case method == "initialize" && habits["modern"] == "only":
		r.fail(wire.CodeUnsupportedVersion, "unsupported version")
	case method == "initialize":
		version := cmp.Or(habits["version"], r.Params.Get("protocolVersion").Str())
		r.reply(`{"protocolVersion":%q,%s,"serverInfo":%s,"instructions":"Expect trouble."}`, version, capabilities, serverInfo)
	case method == "server/discover" && has("modern"):
		r.reply(`{"supportedVersions":[%q],%s,"_meta":{%q:%s}}`, wire.Modern, capabilities, wire.MetaServerInfo, serverInfo)
	case method == "tools/list":
		r.listTools()
	case method == "tools/call":
		r.callTool()
	case method == "prompts/get":
		r.reply(`{"messages":[{"role":"user","content":{"type":"text","text":%s}}]}`, wire.Quote("Greet "+r.Params.Get("arguments", "who").Str()))
	case method == "resources/subscribe":
		subscribed.Store(true)
		r.reply("{}")
		r.notify("resources/updated", `{"uri":%s}`, r.Params.Get("uri"))
	case method == "subscriptions/listen":
		meta := fmt.Sprintf(`"_meta":{%q:%s}`, wire.MetaSubscriptionID, r.ID)
		r.notify("subscriptions/acknowledged", `{%s,"notifications":%s}`, meta, r.Params.Get("notifications"))
		for uri := range r.Params.Get("notifications", "resourceSubscriptions").Elements() {
			r.notify("resources/updated", `{%s,"uri":%s}`, meta, uri)
		}
	case wire.Subject(method, r.Params) == taskID:
		r.serveTask()
	default:
		r.fail(wire.CodeMethodNotFound, "method not found")
	}
}

func (r request) listTools() {
	page, _ := strconv.Atoi(r.Params.Get("cursor").Str()) // no cursor is the first page
	switch {
	case !has("pages"):
		r.reply(`{"tools":%s}`, wire.Array(tools))
	case habits["pages"] == "loop":
		r.reply(`{"tools":[],"nextCursor":"again"}`)
	case habits["pages"] == "endless":
		r.reply(`{"tools":[],"nextCursor":"%d"}`, page+1)
	case page+1 < len(tools):
		r.reply(`{"tools":[%s],"nextCursor":"%d"}`, tools[page], page+1)
	default:
		r.reply(`{"tools":[%s]}`, tools[page])
	}
}

var (
	questions    sync.Map // by id: the channel of the answer
	lastQuestion atomic.Int64
)

// ask puts a question in the request's era, and answers the call with what came back.
func (r request) ask(method string, params wire.JSON) {
	if answer := r.Params.Get("inputResponses", "q"); answer != "" {
		r.text(string(answer))
	} else if r.modern() {
		r.reply(`{"resultType":"input_required","requestState":"s1","inputRequests":{"q":{"method":%q,"params":%s}}}`, method, params)
	} else {
		// These ids are the client's too, which a careless pairing would mix up.
		id := wire.JSON(fmt.Sprint(lastQuestion.Add(1)))
		answered := make(chan wire.JSON, 1)
		questions.Store(id, answered)
		r.send(wire.NewRequest(id, method, params))
		r.text(string(<-answered))
	}
}

const taskID = "task-7"

var task struct {
	sync.Mutex
	plan   string // how it ends: done, instant, nulls, failed, cancelled, stuck or question
	answer wire.JSON
}

func (r request) startTask() {
	task.Lock()
	defer task.Unlock()
	task.plan = cmp.Or(r.Params.Get("arguments", "plan").Str(), "done")
	task.answer = ""
	if task.plan == "instant" {
		r.reply(`{"resultType":"task","taskId":%q,"status":"completed","result":%s}`, taskID, textResult("task done"))
	} else if r.modern() {
		r.reply(`{"resultType":"task","taskId":%q,"status":"working","pollIntervalMs":1}`, taskID)
	} else {
		r.reply(`{"task":{"taskId":%q,"status":"working","pollInterval":1}}`, taskID)
	}
}

func (r request) serveTask() {
	task.Lock()
	defer task.Unlock()
	status := func(rest string, args ...any) { r.reply(`{"taskId":"`+taskID+`","status":`+rest+`}`, args...) }
	result := textResult("task done" + string(task.answer))
	switch {
	case r.Method == "tasks/update":
		task.plan = "done"
		task.answer = r.Params.Get("inputResponses", "q")
		r.reply("{}")
	case r.Method == "tasks/cancel", task.plan == "cancelled" && r.modern():
		status(`"cancelled","statusMessage":"called off"`)
	case r.Method == "tasks/result" && task.plan == "failed":
		r.fail(-32000, "task failed")
	case r.Method == "tasks/result":
		r.reply("%s", result)
	case task.plan == "nulls":
		task.plan = "done"
		status(`"working","pollIntervalMs":1,"result":null,"error":null`)
	case task.plan == "stuck":
		status(`"working","pollInterval":1,"pollIntervalMs":1`)
	case !r.modern():
		status(`"completed"`)
	case task.plan == "failed":
		status(`"failed","error":{"code":-32000,"message":"task failed"}`)
	case task.plan == "question":
		status(`"input_required","pollIntervalMs":1,"inputRequests":{"q":{"method":"elicitation/create","params":%s}}`, form)
	default:
		status(`"completed","result":%s,"error":null`, result)
	}
}
