package main

import (
	"fmt"
	"strings"
)

func init() { benchmarks["export"] = exportCost }

// exportCost exports a large recording of 2 KB frames to nowhere, once in each format that has no size limit.
func exportCost(b *bench) {
	path := b.recording(b.megabytes, 2048)
	for _, flags := range [][]string{
		{"--format", "recording"}, {"--filter", "outcome:ok", "--redact-key", "email"},
		{"--format", "steps"}, {"--format", "toolscore"}, {"--format", "otlp"},
	} {
		cmd := b.inspector(append([]string{"export", path}, flags...)...)
		took := run(cmd)
		b.report(fmt.Sprintf("`export %s` of %d MB", strings.Join(flags, " "), b.megabytes), "200 MiB at 1 GB", "%.0f MiB, %s", took.peakMiB, brief(took.time))
	}
}
