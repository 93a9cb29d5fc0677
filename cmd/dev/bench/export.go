package main

import (
	"fmt"
	"strings"
	"time"
)

func init() { benchmarks["export"] = exportCost }

// exportCost exports a large recording of 2 KB frames to nowhere. A plain export is set against
// the release's, and exports that filter and mask against the plain one. Each figure is the
// fastest of three runs. Every filter keeps every step, so that as much is written each time.
func exportCost(b *bench) {
	path := b.recording(b.megabytes, 2048)
	fastest := func(of *bench, flags ...string) cost {
		best := cost{time: time.Hour}
		for range 3 {
			took := run(of.inspector(append([]string{"export", path}, flags...)...))
			if took.time < best.time {
				best = took
			}
		}
		return best
	}
	report := func(flags []string, goal, baseName string, base, took cost) {
		b.report(fmt.Sprintf("`%s` of %d MB", strings.Join(append([]string{"export"}, flags...), " "), b.megabytes), goal,
			"%.2f times %s (%s; %.2f times the CPU), %.0f MiB",
			ratio(took.time, base.time), baseName, brief(took.time), ratio(took.cpu, base.cpu), took.peakMiB)
	}

	plain := fastest(b)
	report(nil, "1 time; 200 MiB at 1 GB", "the release", fastest(b.release()), plain)
	for _, flags := range [][]string{
		{"--filter", "outcome:ok", "--redact-key", "email"},           // a name that no frame has
		{"--filter", "tool:lookup", "--redact-key", "next"},           // a name in every response
		{"--filter", "outcome:ok", "--redact-pattern", `acct-[0-9]+`}, // a pattern
		{"--filter", "carrier", "--redact-key", "email"},              // a text search, which reads every step
	} {
		report(flags, "1.5 times", "a plain export", plain, fastest(b, flags...))
	}
	for _, format := range []string{"steps", "toolscore", "otlp"} {
		flags := []string{"--format", format}
		report(flags, "200 MiB at 1 GB", "a plain export", plain, fastest(b, flags...))
	}
}
