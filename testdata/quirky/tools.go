package main

import (
	"fmt"
	"log"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"mcpg/target/wire"
)

// tools are those that are listed. callTool has more, which need no schema.
var tools = []wire.JSON{
	`{"name":"count","inputSchema":{"type":"object"},"annotations":{"destructiveHint":true}}`,
	`{"name":"task","inputSchema":{"type":"object"},"execution":{"taskSupport":"required"}}`,
	`{"name":"headers","inputSchema":{"type":"object","properties":{"city":{"type":"string","x-mcp-header":"City"}}}}`,
	`{"name":"misfit","inputSchema":{"type":"object"},"outputSchema":{"type":"object","required":["total"]}}`,
	`{"name":"echo","description":"Echo the arguments","annotations":{"readOnlyHint":true},"x-vendor":1.10,"inputSchema":{"type":"object",` +
		`"properties":{"id":{"type":"string"},"a":{"type":"number","maximum":1e20},"tags":{"type":"array"},"text":{"type":"string"}}}}`,
}

const form = `{"message":"Who are you?","requestedSchema":{"type":"object","required":["name"],"properties":{` +
	`"name":{"type":"string"},"age":{"type":"integer","default":30}}}}`

var counter atomic.Int64

func textResult(text string) wire.JSON {
	return `{"content":[{"type":"text","text":` + wire.Quote(text) + `}]}`
}

func (r request) text(text string) { r.reply("%s", textResult(text)) }

func (r request) callTool() {
	args := r.Params.Get("arguments")
	n := int(args.Get("n").Int())
	name := r.Params.Get("name").Str()
	switch name {
	case "echo", "misfit":
		r.reply("%s", textResult(string(args)).With("structuredContent", args))
	case "count":
		r.text(fmt.Sprint(counter.Add(1)))
	case "headers":
		var all strings.Builder
		check(r.header.Write(&all))
		r.text(strings.ReplaceAll(all.String(), "\r", ""))
	case "env":
		dir, _ := os.Getwd()
		log.Print("the value is ", os.Getenv(args.Get("name").Str()))
		r.text(os.Getenv(args.Get("name").Str()) + " in " + dir)
	case "log":
		r.notify("message", `{"level":"warning","logger":"db","data":"slow query"}`)
		r.text("logged")
	case "slow": // n steps of 100 ms
		for step := range n {
			r.notify("progress", `{"progressToken":%s,"progress":%d,"total":%d}`, r.Params.Get("_meta", "progressToken"), step+1, n)
			time.Sleep(100 * time.Millisecond)
		}
		r.text("finished")
	case "big":
		r.text(strings.Repeat("x", n) + "end")
	case "image":
		r.reply(`{"content":[{"type":"image","mimeType":"image/png","data":"AAAAAAAA"}]}`)
	case "result": // answers with its arguments as the whole result
		r.reply("%s", args)
	case "complain": // writes on stderr, and then behaves as the tool in "then"
		log.Print(args.Get("text").Str())
		r.misbehave(args.Get("then").Str(), n)
	case "meta":
		r.text(string(r.Params.Get("_meta")))
	case "escape":
		r.text("\x1b]0;title\a\x1b[2J\u009b31m")
	case "elicit":
		r.ask("elicitation/create", form)
	case "sample":
		r.ask("sampling/createMessage", `{"messages":[],"maxTokens":5}`)
	case "roots":
		r.ask("roots/list", `{}`)
	case "task":
		r.startTask()
	default:
		r.misbehave(name, n)
	}
}

func (r request) misbehave(name string, n int) {
	switch name {
	case "fail":
		r.reply("%s", textResult("it broke").With("isError", "true"))
	case "hang":
		r.notify("message", `{"level":"info","data":"hanging"}`)
		time.Sleep(time.Minute)
	case "die":
		log.Print("fatal: out of cheese")
		os.Exit(7)
	case "rounds":
		r.reply(`{"resultType":"input_required","requestState":"again"}`)
	case "deep":
		r.send(`{"jsonrpc":"2.0","id":` + r.ID + `,"result":` + wire.JSON(strings.Repeat("[", n)+strings.Repeat("]", n)) + "}")
	case "broken":
		r.send(`{"jsonrpc":"2.0","id":` + r.ID + `,"result":{"content":NaN}}`)
	case "wrong-id":
		r.send(wire.NewResult("987654", wire.EmptyObject))
	case "null-id":
		r.send(wire.NewError(wire.Null, &wire.RPCError{Code: wire.CodeParseError, Message: "parse error"}))
	case "no-id":
		r.send(wire.NewError("", &wire.RPCError{Code: wire.CodeParseError, Message: "parse error"}))
	case "pester": // asks without end
		for {
			r.send(wire.JSON(strings.Repeat(`{"jsonrpc":"2.0","id":1,"method":"ping"}`+"\n", 10000)))
		}
	case "flood":
		r.send(wire.JSON(strings.Repeat("y\n", n)))
	default:
		r.fail(wire.CodeInvalidParams, "unknown tool "+name)
	}
}
