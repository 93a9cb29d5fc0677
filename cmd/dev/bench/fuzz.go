package main

import (
	"strconv"
	"time"
)

func init() { benchmarks["fuzz"] = benchFuzz }

// benchFuzz runs on a server with no faults, so that the time is that of making, sending and judging calls.
func benchFuzz(b *bench) {
	const rounds, fewer = 3, 300
	server := "stdio:" + b.build("./testdata/fragile") + " fixed"
	timeOf := func(calls int) time.Duration {
		var times []time.Duration
		for range rounds {
			times = append(times, run(b.inspector("fuzz", server, "--seed", "1", "--calls", strconv.Itoa(calls))).time)
		}
		return median(times)
	}
	short := timeOf(fewer)
	long := timeOf(10 * fewer)
	b.report("`fuzz` with 3,000 calls of each tool, against 300", "about 10 ×", "%.1f × (%s against %s)", ratio(long, short), brief(long), brief(short))
}
