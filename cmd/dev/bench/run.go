package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"mcpg/target"
	"mcpg/target/log/recording"
	"mcpg/target/wire"
)

func init() { benchmarks["run"] = (*bench).run }

// run reads a run of ten servers as one timeline, and its sessions one by one, in turns.
func (b *bench) run() {
	const servers, turns = 10, 3
	dir := filepath.Join(b.dir, "run")
	paths := writeRun(dir, servers, b.megabytes/5)
	var together, apart, togetherCPU, apartCPU []time.Duration
	for range turns {
		whole := run(b.inspector("timeline", dir, "--json"))
		var sum cost
		for _, path := range paths {
			one := run(b.inspector("timeline", path, "--json"))
			sum.time += one.time
			sum.cpu += one.cpu
		}
		together = append(together, whole.time)
		togetherCPU = append(togetherCPU, whole.cpu)
		apart = append(apart, sum.time)
		apartCPU = append(apartCPU, sum.cpu)
	}
	b.report(fmt.Sprintf("`timeline` of a run of %d servers, %d MB, against its sessions read apart", servers, b.megabytes/5), "at most 1.2×",
		"%s against %s: %.2f×, and %.2f× in CPU time", brief(median(together)), brief(median(apart)),
		ratio(median(together), median(apart)), ratio(median(togetherCPU), median(apartCPU)))
}

// writeRun records an agent that calls its servers in turn. Each call has, inside a
// sentence, an id from the result before it, so every link crosses from one server to another.
func writeRun(dir string, servers, megabytes int) (paths []string) {
	const frameBytes = 2000
	check(os.MkdirAll(dir, 0o700))
	var writers []*recording.Writer
	for n := range servers {
		header := target.NewHeader("depot", target.Description{Command: "depot"})
		header.Run = "bench"
		header.Server = fmt.Sprint("depot-", n)
		path := filepath.Join(dir, header.Server+".jsonl")
		paths = append(paths, path)
		writers = append(writers, recording.NewWriter(must(recording.Create(path)), header, must(recording.Redaction{}.NewRedactor()), recording.Hooks{}))
	}
	clock := time.Now().Add(-24 * time.Hour)
	note := noteOf(frameBytes)
	for n := range megabytes * 1e6 / (2 * frameBytes) {
		writer := writers[n%servers]
		add := func(direction wire.Direction, body wire.JSON) {
			clock = clock.Add(40 * time.Millisecond)
			writer.Append(wire.Frame{Time: clock, Direction: direction, Channel: wire.Stdio, Body: string(body)})
		}
		id := wire.JSON(fmt.Sprint(n))
		add(wire.Sent, wire.NewRequest(id, "tools/call", wire.JSON(fmt.Sprintf(`{"name":"lookup","arguments":{"ask":"Where is item_%08d now?","note":%s}}`, n, note))))
		add(wire.Received, wire.NewResult(id, wire.JSON(fmt.Sprintf(`{"content":[{"type":"text","text":%s}],"structuredContent":{"next":"item_%08d"}}`, note, n+1))))
		if n%1000 < servers {
			writer.Flush()
		}
	}
	for _, writer := range writers {
		check(writer.Close(nil))
	}
	return paths
}
