package main

import (
	"os/exec"
	"strings"
	"time"

	"mcpg/target"
)

func init() { benchmarks["list"] = benchList }

// benchList times the whole list verb against its server fed the same requests, in turns.
func benchList(b *bench) {
	const requests = `{"jsonrpc":"2.0","id":1,"method":"initialize"}` + "\n" + `{"jsonrpc":"2.0","id":2,"method":"tools/list"}` + "\n"
	server := b.build("./testdata/trivial")
	var alone, listed []time.Duration
	var peak float64
	for range 200 {
		baseline := exec.Command(server)
		baseline.Stdin = strings.NewReader(requests)
		alone = append(alone, run(baseline).time)
		took := run(b.inspector("list", "stdio:"+target.ShellJoin([]string{server}), "--json"))
		listed, peak = append(listed, took.time), max(peak, took.peakMiB)
	}
	b.report("`list`, against the server's own run time", "at most 4×", "%s against %s: %.1f×",
		brief(median(listed)), brief(median(alone)), ratio(median(listed), median(alone)))
	b.report("`list`, peak memory", "at most 20 MiB", "%.1f MiB", peak)
}
