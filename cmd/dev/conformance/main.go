// Command conformance runs the official MCP client conformance suite against
// mcpg's session layer. It is both ends: it starts the suite for each
// scenario, and the suite starts it again as the client under test.
package main

import (
	"flag"
	"fmt"
	"os"
)

func main() {
	suite := flag.String("suite", "", "the `FOLDER` that npm installed the suite in")
	flag.Parse()
	var err error
	scenario := os.Getenv("MCP_CONFORMANCE_SCENARIO") // the suite sets this for the client under test
	if scenario != "" {
		err = drive(scenario, flag.Arg(0))
	} else {
		err = runSuite(*suite, flag.Args())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "error:", err)
		os.Exit(1)
	}
}
