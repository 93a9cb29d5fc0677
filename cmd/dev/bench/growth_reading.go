package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// Every way to read a recording meets every shape of recording.
func init() {
	readers := map[string]func(path string) []string{
		"timeline": func(path string) []string { return []string{"timeline", path, "--json"} },
		"export":   func(path string) []string { return []string{"export", path, "--format", "otlp"} },
		"review":   func(path string) []string { return []string{"review", filepath.Dir(path), "--json"} },
		"replay":   func(path string) []string { return []string{"list", "recording:" + path, "--json"} },
	}
	recordings := []struct {
		name   string
		n      int
		bodies func(n int) []string
	}{
		{"calls in a batch", 100, batchedCalls},
		{"levels of nesting", 90, nestedCall},
		{"members of an object", 5000, wideCall},
		{"calls in flight", 2000, callsInFlight},
	}
	for reader, arguments := range readers {
		for _, recording := range recordings {
			cpu := func(b *bench, n int) time.Duration {
				path := b.conversation(recording.bodies(n)...)
				return run(b.inspector(arguments(path)...)).cpu
			}
			shapes[reader+", "+recording.name] = shape{n: recording.n, cpu: cpu}
		}
	}
}

func lookupCall(id int, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"lookup","arguments":%s}}`, id, arguments)
}

func lookupResult(id int, structured string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":{"content":[],"structuredContent":%s}}`, id, structured)
}

// item is an object of about 130 bytes with an id that a timeline links.
func item(n int) string { return fmt.Sprintf(`{"id":"item_%08d","note":%q}`, n, prose) }

func batchedCalls(n int) []string {
	var calls, results []string
	for id := range n {
		calls = append(calls, lookupCall(id, item(id)))
		results = append(results, lookupResult(id, item(id+1)))
	}
	return []string{"[" + strings.Join(calls, ",") + "]", "[" + strings.Join(results, ",") + "]"}
}

// nestedCall has a few items on every level, so that its size is in proportion to its depth.
func nestedCall(n int) []string {
	var opening strings.Builder
	for level := range n {
		fmt.Fprintf(&opening, `{"a":%s,"b":%s,"c":%s,"inner":`, item(3*level), item(3*level+1), item(3*level+2))
	}
	nested := opening.String() + "null" + strings.Repeat("}", n)
	return []string{lookupCall(1, nested), lookupResult(1, nested), lookupCall(2, nested), lookupResult(2, nested)}
}

func wideCall(n int) []string {
	var members []string
	for i := range n {
		members = append(members, fmt.Sprintf(`"field%d":%s`, i, item(i)))
	}
	wide := "{" + strings.Join(members, ",") + "}"
	return []string{lookupCall(1, wide), lookupResult(1, wide), lookupCall(2, wide), lookupResult(2, wide)}
}

// callsInFlight sends every request before the first is answered.
func callsInFlight(n int) []string {
	const filler = `{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"working"}}`
	var bodies []string
	for id := range n {
		bodies = append(bodies, lookupCall(id, item(id)), filler)
	}
	for id := range n {
		bodies = append(bodies, filler, lookupResult(id, item(id+1)))
	}
	return bodies
}
