package main

import (
	"bytes"
	"context"
	"log"
	"os"
	"path/filepath"
	"strings"

	"mcpg/session"
	"mcpg/target"
	"mcpg/target/wire"
)

func init() { benchmarks["shrink"] = benchShrink }

// benchShrink counts the starts of a server whose crash at step 200 has two causes that no link shows.
// A shell around the server does the counting.
func benchShrink(b *bench) {
	till := b.build("./testdata/till")
	most := 0
	for _, causes := range [][2]int{{2, 3}, {37, 151}, {100, 101}, {2, 199}, {198, 199}} {
		recorded := filepath.Join(b.dir, "shopping.jsonl")
		counter := filepath.Join(b.dir, "starts")
		check(os.WriteFile(counter, nil, 0o600))
		recordShopping(till, recorded, causes)
		counted := "stdio:" + target.ShellJoin([]string{"sh", "-c", `printf . >>"$0"; exec "$1"`, counter, till})
		var report bytes.Buffer
		cmd := b.inspector("shrink", recorded, counted, "--include-writes", "--json", "-o", filepath.Join(b.dir, "small.jsonl"))
		cmd.Stdout = &report
		run(cmd)
		if wire.JSON(report.String()).Get("after") != "4" {
			log.Panicf("shrink did not keep just the cart, the two causes and the crash: %s", &report)
		}
		most = max(most, len(must(os.ReadFile(counter))))
	}
	b.report("`shrink` of 200 steps with two causes, the worst of five placings", "at most 60 starts", "%d starts of the server", most)
}

func recordShopping(till, path string, causes [2]int) {
	ctx := context.Background()
	s := must(session.New(ctx, target.Spec{Command: till}, session.Options{Record: path}))
	check(s.Connect(ctx))
	var cart wire.JSON
	for block := range must(s.CallTool(ctx, session.Invocation{Name: "new_cart"})).Get("content").Elements() {
		cart = wire.EmptyObject.With("cart", wire.Quote(strings.TrimPrefix(block.Get("text").Str(), "Made ")))
	}
	for step := 2; step < 200; step++ {
		call := session.Invocation{Name: "add", Arguments: cart.With("price", "5")}
		switch step {
		case causes[0]:
			call = session.Invocation{Name: "set_currency", Arguments: `{"to":"JPY"}`}
		case causes[1]:
			call.Arguments = cart.With("price", "-5")
		}
		must(s.CallTool(ctx, call))
	}
	_, _ = s.CallTool(ctx, session.Invocation{Name: "checkout", Arguments: cart}) // the server crashes, which shrink confirms
	check(s.Close())
}
