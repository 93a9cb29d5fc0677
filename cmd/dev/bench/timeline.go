package main

import (
	"fmt"
	"slices"
	"time"
)

func init() { benchmarks["timeline"] = (*bench).timeline }

// timeline reads a recording in which every step uses the result of the one before.
func (b *bench) timeline() {
	path := b.recording(b.megabytes, 2000)
	summary := b.againstRelease(3, func(b *bench) cost { return run(b.inspector("timeline", path, "--summary", "--json")) })
	b.report(fmt.Sprintf("`timeline --summary`, %d MB, against %s", b.megabytes, releaseCommit), "2 × as fast, 300 MiB", "%s", summary)

	tenth := run(b.inspector("timeline", b.recording(b.megabytes/10, 2000), "--summary", "--json"))
	b.report("The same, against a tenth of the size", "linear", "%.1f × the CPU time", ratio(summary.now.cpu, tenth.cpu))

	steps := b.againstRelease(1, func(b *bench) cost { return run(b.inspector("timeline", path, "--json")) })
	b.report("`timeline`, with every step and link, against "+releaseCommit, "no slower", "%s", steps)
}

// comparison is what the same work costs this build and the release.
type comparison struct{ now, released cost }

// againstRelease has the two builds take turns, and keeps the median run of each.
func (b *bench) againstRelease(runs int, work func(*bench) cost) comparison {
	var now, released []cost
	for range runs {
		released = append(released, work(b.release()))
		now = append(now, work(b))
	}
	medianRun := func(costs []cost) cost {
		slices.SortFunc(costs, func(a, b cost) int { return int((a.time - b.time) / time.Microsecond) })
		return costs[len(costs)/2]
	}
	return comparison{medianRun(now), medianRun(released)}
}

func (c comparison) String() string {
	return fmt.Sprintf("%.1f × as fast (%s against %s), %.1f × in CPU time, %.0f MiB",
		ratio(c.released.time, c.now.time), brief(c.now.time), brief(c.released.time), ratio(c.released.cpu, c.now.cpu), c.now.peakMiB)
}
