package main

import "fmt"

func init() { benchmarks["timeline"] = (*bench).timeline }

// timeline reads a recording in which every step uses the result of the one before.
func (b *bench) timeline() {
	whole := run(b.inspector("timeline", b.recording(b.megabytes, 2000), "--summary", "--json"))
	tenth := run(b.inspector("timeline", b.recording(b.megabytes/10, 2000), "--summary", "--json"))
	b.report(fmt.Sprintf("`timeline --summary`, %d MB", b.megabytes), "12 s, 300 MiB, linear", "%s, %.0f MiB; %.1f × the time for a tenth",
		brief(whole.time), whole.peakMiB, ratio(whole.time, tenth.time))
}
