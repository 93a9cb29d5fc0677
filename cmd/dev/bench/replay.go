package main

import (
	"bufio"
	"encoding/json"
	"os"
	"time"
)

func init() { benchmarks["replay"] = benchReplay }

// benchReplay times a call from a large recording, which is indexed whole before it answers.
func benchReplay(b *bench) {
	const frameBytes = 2000
	call := func(megabytes int) (typical time.Duration, peak float64) {
		var times []time.Duration
		for range 3 {
			took := run(b.inspector("call", "recording:"+b.recording(megabytes, frameBytes), "lookup",
				"id=item_00000050", "note:="+string(noteOf(frameBytes)), "--json"))
			times = append(times, took.time)
			peak = max(peak, took.peakMiB)
		}
		return median(times), peak
	}
	whole, peak := call(b.megabytes)
	tenth, _ := call(max(b.megabytes/10, 1))
	baseline := timeUnmarshal(b.recording(b.megabytes, frameBytes))
	b.report("First `call` from a large recording, against encoding/json", "at least 3× faster", "%d MB: %s against %s: %.1f×",
		b.megabytes, brief(whole), brief(baseline), ratio(baseline, whole))
	b.report("The same, peak memory", "at most 150 MiB", "%.0f MiB", peak)
	b.report("The same, at a tenth of the size", "about 0.1 of the time", "%s: %.2f", brief(tenth), ratio(tenth, whole))
}

// timeUnmarshal decodes each line, and the envelope of its body, with encoding/json.
func timeUnmarshal(path string) time.Duration {
	start := time.Now()
	file := must(os.Open(path))
	defer func() { check(file.Close()) }()
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		var frame struct{ Direction, Channel, Body string }
		var message struct{ ID, Method, Params, Result json.RawMessage }
		check(json.Unmarshal(lines.Bytes(), &frame))
		if frame.Body != "" {
			check(json.Unmarshal([]byte(frame.Body), &message))
		}
	}
	check(lines.Err())
	return time.Since(start)
}
