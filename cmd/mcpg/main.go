// Command mcpg inspects, records and replays MCP servers.
package main

import (
	"os"

	"mcpg/faces/verbs"
)

func main() {
	os.Exit(verbs.Main(os.Args[1:], verbs.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr}))
}
