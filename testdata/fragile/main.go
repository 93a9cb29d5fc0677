// Command fragile is a stdio server with a planted fault in most of its tools, for fuzz.
// With the argument "fixed" it has none.
package main

import (
	"bufio"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"mcpg/target/wire"
)

var tools = []struct {
	name       string
	properties wire.JSON
}{
	{"initial", `{"name":{"type":"string"},"upper":{"type":"boolean"}}`},
	{"pad", `{"text":{"type":"string"}}`},
	{"scale", `{"by":{"type":"integer"}}`},
	{"countdown", `{"from":{"type":"integer"}}`},
	{"chatty", `{"verbose":{"type":"boolean"}}`},
	{"mean", `{"values":{"type":"array","items":{"type":"number"}}}`},
	{"page", `{"number":{"type":"integer","minimum":1}}`},
	{"lock", `{"action":{"enum":["status","take","release"]}}`},
	{"strict", `{"size":{"type":"integer","minimum":1,"maximum":9}}`},
	{"erase", `{}`},
}

var (
	faulty = !slices.Contains(os.Args, "fixed")
	locked = false
)

func main() {
	log.SetFlags(0)
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, wire.DefaultMaxFrameBytes)
	for lines.Scan() {
		request := wire.Parse(lines.Text())[0]
		if request.Kind != wire.Request {
			continue
		}
		result, refusal := answer(request)
		if refusal != nil {
			fmt.Println(wire.NewError(request.ID, refusal))
		} else if result != "" {
			fmt.Println(wire.NewResult(request.ID, result))
		}
	}
}

func answer(request wire.Message) (wire.JSON, *wire.RPCError) {
	switch request.Method {
	case "initialize":
		return `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"fragile","version":"1"}}`, nil
	case "tools/list":
		return list(), nil
	case "tools/call":
		return call(request.Params.Get("name").Str(), request.Params.Get("arguments"))
	}
	return "", &wire.RPCError{Code: wire.CodeMethodNotFound, Message: "method not found"}
}

func list() wire.JSON {
	var listed []wire.JSON
	for _, tool := range tools {
		definition := wire.EmptyObject.With("name", wire.Quote(tool.name)).
			With("inputSchema", wire.JSON(`{"type":"object"}`).With("properties", tool.properties)).
			With("annotations", wire.EmptyObject.With("readOnlyHint", wire.Marshal(tool.name != "erase")))
		if tool.name == "mean" {
			definition = definition.With("outputSchema", `{"type":"object","properties":{"mean":{"type":"number"}}}`)
		}
		listed = append(listed, definition)
	}
	return wire.EmptyObject.With("tools", wire.Array(listed))
}

func call(tool string, arguments wire.JSON) (wire.JSON, *wire.RPCError) {
	result := wire.JSON(`{"content":[],"structuredContent":{"mean":1}}`)
	internal := func(message string) *wire.RPCError {
		return &wire.RPCError{Code: wire.CodeInternalError, Message: message}
	}
	size := arguments.Get("size")
	switch {
	case tool == "strict" && size != "" && (len(size) != 1 || size == "0"):
		return "", internal("bad size") // which is no fault, as the size is unsound
	case !faulty:
	case tool == "erase":
		log.Fatal("panic: everything was erased")
	case tool == "initial" && arguments.Get("name") == `""`:
		log.Fatal("panic: index out of range [0] with length 0")
	case tool == "pad" && len(arguments.Get("text").Str()) > 40 && strings.HasPrefix(arguments.Get("text").Str(), "aaaa"):
		os.Exit(2)
	case tool == "scale" && (arguments.Get("by") == "0" || arguments.Get("by").Float() > 5000):
		os.Exit(2)
	case tool == "countdown" && arguments.Get("from").Float() < 0:
		return "", nil
	case tool == "chatty" && arguments.Get("verbose").Bool():
		fmt.Println("working...")
	case tool == "mean" && arguments.Get("values") == "[]":
		return result.With("structuredContent", `{"mean":null}`), nil
	case tool == "page" && arguments.Get("number").Float() > 700:
		return "", internal("no page " + string(arguments.Get("number")))
	case tool == "lock" && arguments.Get("action") == `"take"`:
		locked = true
	case tool == "lock" && arguments.Get("action") == `"release"` && locked:
		log.Fatal("fatal error: unlock of a lock that another holds")
	}
	return result, nil
}
