package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

func init() { benchmarks["scenario"] = benchScenario }

// benchScenario takes turns between the test and bench verbs on the same number of calls, each from start to exit.
func benchScenario(b *bench) {
	const rounds, steps = 15, 1000
	trivial := "stdio:" + b.build("./testdata/trivial")
	var text strings.Builder
	text.WriteString("tests:\n  - steps:\n")
	for i := range steps {
		fmt.Fprintf(&text, "      - call: echo\n        arguments: {text: hello %d}\n        expect: {text: {contains: hello %[1]d}}\n", i)
	}
	path := filepath.Join(b.dir, "steps.yaml")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		log.Panic(err)
	}
	var tested, benched []time.Duration
	for range rounds {
		tested = append(tested, run(b.inspector("test", path, "--target", trivial)).time)
		benched = append(benched, run(b.inspector("bench", trivial, "echo", "text=hello", "--calls", strconv.Itoa(steps))).time)
	}
	b.report("`test` of 1,000 steps on the trivial server", "under 2 × the time of `bench`",
		"%.2f × (%s, against %s)", ratio(median(tested), median(benched)), brief(median(tested)), brief(median(benched)))
}
