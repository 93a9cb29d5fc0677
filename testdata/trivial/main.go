// Command trivial is the cheapest stdio server, the baseline of benchmarks. It
// has one tool, which echoes its request's params as text.
package main

import (
	"bufio"
	"os"

	"mcpg/target/wire"
)

const (
	greeting = `"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"trivial","version":"1"}}`
	tools    = `"result":{"tools":[{"name":"echo","inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}]}`
	unknown  = `"error":{"code":-32601,"message":"method not found"}`
)

func main() {
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(make([]byte, 64<<10), wire.DefaultMaxFrameBytes)
	var reply []byte
	for lines.Scan() {
		request := wire.Parse(lines.Text())[0]
		if request.Kind != wire.Request {
			continue
		}
		reply = append(append(append(reply[:0], `{"jsonrpc":"2.0","id":`...), request.ID...), ',')
		switch request.Method {
		case "initialize":
			reply = append(reply, greeting...)
		case "tools/list":
			reply = append(reply, tools...)
		case "tools/call":
			reply = append(reply, `"result":{"content":[{"type":"text","text":`...)
			reply = append(wire.AppendQuoted(reply, string(request.Params)), `}]}`...)
		default:
			reply = append(reply, unknown...)
		}
		reply = append(reply, "}\n"...)
		if _, err := os.Stdout.Write(reply); err != nil {
			return
		}
	}
}
