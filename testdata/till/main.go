// Command till is a stdio server that keeps state between calls, for rerun and shrink. Its checkout
// crashes on a cart with a refund in it, once the currency has been changed.
//
// With the argument "fixed" it does not. With "flaky=FILE" it does on every other start
// that gets that far, which it counts in FILE.
package main

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"

	"mcpg/target/wire"
)

var (
	carts    = map[string][]int64{}
	currency = "EUR"
)

func main() {
	log.SetFlags(0)
	lines := bufio.NewScanner(os.Stdin)
	for lines.Scan() {
		request := wire.Parse(lines.Text())[0]
		if request.Kind == wire.Request {
			fmt.Println(answer(request))
		}
	}
}

func answer(request wire.Message) wire.JSON {
	switch request.Method {
	case "initialize":
		return wire.NewResult(request.ID, `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"till","version":"1"}}`)
	case "tools/list":
		var tools []wire.JSON
		for _, name := range []string{"new_cart", "add", "set_currency", "receipt", "checkout"} {
			tool := wire.JSON(`{"inputSchema":{"type":"object"}}`).With("name", wire.Quote(name))
			tools = append(tools, tool.With("annotations", wire.EmptyObject.With("readOnlyHint", wire.Marshal(name == "receipt"))))
		}
		return wire.NewResult(request.ID, wire.EmptyObject.With("tools", wire.Array(tools)))
	case "tools/call":
		return wire.NewResult(request.ID, call(request.Params.Get("name").Str(), request.Params.Get("arguments")))
	}
	return wire.NewError(request.ID, &wire.RPCError{Code: wire.CodeMethodNotFound, Message: "method not found"})
}

func say(text string) wire.JSON {
	return `{"content":[{"type":"text","text":` + wire.Quote(text) + `}]}`
}

func call(tool string, arguments wire.JSON) wire.JSON {
	id := arguments.Get("cart").Str()
	prices, known := carts[id]
	switch {
	case tool == "new_cart":
		id = "cart_1" + strings.ToLower(rand.Text()[:7])
		carts[id] = nil
		return say("Made " + id)
	case tool == "set_currency":
		currency = arguments.Get("to").Str()
		return say("set")
	case !known && tool == "checkout":
		crash("panic: nil cart")
	case !known:
		return say("no such cart").With("isError", "true")
	case tool == "add":
		carts[id] = append(prices, arguments.Get("price").Int())
		return say("added")
	case tool == "checkout" && currency != "EUR" && slices.ContainsFunc(prices, func(price int64) bool { return price < 0 }) && bugStrikes():
		crash("panic: no exchange rate for a refund in " + id)
	}
	return receipt(prices)
}

func receipt(prices []int64) wire.JSON {
	footer, logo := "Thank you", "AAAA"
	if slices.Contains(os.Args, "fixed") {
		footer, logo = "Come again", "AAAAAAAA"
	}
	text := fmt.Sprintf("Receipt\n%d items\n%s", len(prices), footer)
	return `{"content":[{"type":"text","text":` + wire.Quote(text) + `},{"type":"image","mimeType":"image/png","data":` + wire.Quote(logo) + `}]}`
}

func bugStrikes() bool {
	counter, flaky := strings.CutPrefix(os.Args[len(os.Args)-1], "flaky=")
	if !flaky {
		return !slices.Contains(os.Args, "fixed")
	}
	marks, _ := os.ReadFile(counter) // at first there is none
	if err := os.WriteFile(counter, append(marks, '.'), 0o600); err != nil {
		log.Fatal(err)
	}
	return len(marks)%2 == 1
}

func crash(why string) {
	log.Print(why)
	os.Exit(2)
}
