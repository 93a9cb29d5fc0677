package main

import (
	"bytes"
	"os/exec"
	"strconv"
	"time"

	"mcpg/target/wire"
)

func init() { benchmarks["load"] = benchLoad }

// benchLoad takes turns between the bench verb and a client that only writes a line and reads one.
func benchLoad(b *bench) {
	const rounds, calls = 7, 10_000
	trivial := b.build("./testdata/trivial")
	var bare, measured []time.Duration
	for range rounds {
		pipe := startRelay(exec.Command(trivial))
		start := time.Now()
		for range calls {
			pipe.ask("tools/call", `{"name":"echo","arguments":{"text":"hello"}}`)
		}
		bare = append(bare, time.Since(start)/calls)
		pipe.stop()

		var report bytes.Buffer
		cmd := b.inspector("bench", "stdio:"+trivial, "echo", "text=hello", "--calls", strconv.Itoa(calls), "--json")
		cmd.Stdout = &report
		run(cmd)
		perSecond := wire.JSON(report.String()).Get("per_second").Float()
		measured = append(measured, time.Duration(float64(time.Second)/perSecond))
	}
	b.report("`bench` on the trivial server, one call at a time", "0.5 × the calls a second of a bare pipe client",
		"%.2f × (%s a call, against %s)", ratio(median(bare), median(measured)), brief(median(measured)), brief(median(bare)))
}
